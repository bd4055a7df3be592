/*
 * The "verify" service: plays one scenario.
 *
 * Request: id, scenario, library, harness.
 * Messages, each with one of: symptoms, failures, bad_input, machine_trouble, no_client, skip; and
 * last, unless the scenario could not begin, completed and spent.
 */
#include "config.h"

#include "testbench/commands/verify/worker/callee.h"

#include "testbench/worker/oclgrind-skip.h"
#include "testbench/worker/service.h"
#include "testbench/worker/timeline-stamp.h"
#include "util/clock.h"
#include "util/json-path.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a library's callbacks and commands, and its threads, may go on after its shutdown. */
#define PENDING_SECONDS 2.0
#define THREAD_SECONDS 0.05
/* Half of the usual limits. */
#define MOST_TAKEN 512

/* The process's way into the layer. */
static struct {
	const struct monitor_api *monitor;
	const struct activity_api *activity;
	struct scenario_shm *shared;
	uint64_t earlier_launches;
	pthread_key_t farewell;
} line;

/* The last call on this thread returned with a lock held. */
static __thread bool holds_lock;

/* Ends the scenario and the process at once, from any thread. The result says ENDING_DONE. */
static void cut_short(void)
{
	line.shared->cut_short = true;
	_exit(0);
}

/*
 * A library's own thread-specific destructors are its calls too. They run in the first round, so
 * this one asks for a second.
 */
static void end_farewell(void *round)
{
	if (round == &line)
		pthread_setspecific(line.farewell, &line.farewell);
	else
		line.monitor->end_driver();
}

static bool connect_to_layer(const struct rig *rig)
{
	struct worker_api *api = rig_find_layer(rig);

	if (!instrument_attach(api, cut_short))
		return false;
	line.activity = api->activity;
	line.monitor = api->monitor;
	line.monitor->begin_rig();
	/* The rig's own context falls to scenario 0, which nobody asks about. */
	line.monitor->check_leaks();
	pthread_key_create(&line.farewell, end_farewell);
	return true;
}

void play_enter(const struct moment *moment, uint64_t limit)
{
	enum step_kind kind = moment->step->kind;

	instrument_begin_call(moment);
	line.activity->begin_call(limit);
	line.monitor->begin_driver(kind == STEP_REQUEST ? DRIVER_REQUEST : DRIVER_ALONE);
}

void play_leave(const struct moment *moment)
{
	size_t held = line.monitor->end_driver();

	line.shared->launches = line.activity->count().launches - line.earlier_launches;
	instrument_end_call(moment);
	holds_lock = held > 0;
}

void play_note_sites(const void *entry)
{
	line.activity->note_sites(entry);
}

static void send_findings(const char *list, struct findings *findings)
{
	if (findings->count)
		service_send(json_pack("{s:o}", list, findings_to_json(findings)));
	findings_clear(findings);
}

/* A schedule's interleaving counts the callers from 1. Other findings have the layer's numbers. */
static struct stamp stamp_step(const struct play *play, const struct step *step)
{
	bool in_interleaving = step->kind == STEP_REQUEST && play->scenario.one_at_a_time;

	if (step->kind == STEP_INIT || step->kind == STEP_SHUTDOWN)
		return stamp_begin(STAMP_NO_NUMBER, step->kind == STEP_INIT ? "start" : "shutdown");
	return stamp_begin(in_interleaving ? step->thread + 1 : STAMP_NO_NUMBER, "request %u",
			   step->index);
}

static bool take_step(struct play *play, struct step *step)
{
	struct findings findings = {0};

	step->answer = ANSWER_PENDING;
	if (!play->scenario.one_at_a_time)
		rig_take_turn(play->rig, 0);

	struct stamp stamp = stamp_step(play, step);

	play->callee->take_step(play, step, &findings);
	if (step->kind != STEP_INIT && step->kind != STEP_SHUTDOWN)
		stamp_count(stamp);
	stamp_end(stamp, step->status, step->answer == ANSWER_WRONG);
	if (!play->scenario.one_at_a_time)
		rig_end_turn(play->rig, 0);
	send_findings(step->answer == ANSWER_CLEAN_ERROR ? "failures" : "symptoms", &findings);
	worker_shm_tick(play->worker_shm);
	/* The next call, or one that is under way, would only hang. */
	if (holds_lock)
		cut_short();
	return step->answer == ANSWER_RIGHT;
}

/* Threads that make their requests side by side. */
struct wave {
	struct play *play;
	struct step *steps;
	unsigned int requests;
};

static void make_requests(unsigned int thread, void *context)
{
	const struct wave *wave = context;
	struct step *steps = wave->steps + (size_t)thread * wave->requests;

	instrument_begin_thread(steps, wave->play->scenario.threads);
	for (unsigned int i = 0; i < wave->requests; i++) {
		if (!take_step(wave->play, &steps[i]) && wave->play->scenario.stop_at_failure)
			break;
	}
	pthread_setspecific(line.farewell, &line);
	line.monitor->begin_driver(DRIVER_REQUEST);
}

/* @return the step after the wave's last */
static struct step *run_wave(struct play *play, struct step *steps, unsigned int threads,
			     unsigned int requests)
{
	struct wave wave = {play, steps, requests};
	int error = threads && requests ? host_run(threads, make_requests, &wave) : 0;

	if (error)
		service_send(json_pack("{s:s+}", "machine_trouble",
				       "cannot start the threads: ", strerror(error)));
	return steps + (size_t)threads * requests;
}

static void live(struct play *play)
{
	const struct scenario *scenario = &play->scenario;
	struct step *step = play->shared->steps;

	if (!take_step(play, step++))
		return;
	worker_shm_enter(play->worker_shm, PHASE_RUN);
	step = run_wave(play, step, 1, scenario->before);
	step = run_wave(play, step, scenario->threads, scenario->requests);
	step = run_wave(play, step, 1, scenario->after);
	take_step(play, step);
}

/* @return whether nothing of the library's is at work any more */
static bool settle(void)
{
	instrument_drain();
	for (uint64_t start = clock_now();; usleep(500)) {
		struct activity_counts counts = line.activity->count();

		if (!counts.pending && !counts.threads)
			return true;
		if (clock_seconds_since(start) >
		    (counts.pending ? PENDING_SECONDS : THREAD_SECONDS))
			return false;
	}
}

/* Constructors and exit handlers are the library's calls too. */
static bool load(struct play *play)
{
	char *error = NULL;

	line.activity->begin_call(0);
	line.monitor->begin_driver(DRIVER_ALONE);
	play->callee->load(play, &error);
	line.monitor->end_driver();
	if (!error)
		return true;
	service_send(json_pack("{s:o}", "bad_input", json_text(error)));
	free(error);
	return false;
}

static void unload(const struct play *play)
{
	if (!play->callee->unload)
		return;
	line.monitor->begin_driver(DRIVER_ALONE);
	play->callee->unload();
	line.monitor->end_driver();
}

/* A library may take keys and descriptors once for each load. New ones get the lowest free number.
 */
static bool is_running_short(void)
{
	int fd = dup(STDIN_FILENO);
	pthread_key_t key;

	if (fd < 0 || close(fd) < 0 || pthread_key_create(&key, NULL) != 0)
		return true;
	pthread_key_delete(key);
	return fd > MOST_TAKEN || key > MOST_TAKEN;
}

/* A simulator's, in the whole scenario: a library's own threads may run its kernels. */
static void send_complaints(const struct play *play)
{
	struct findings findings = {0};

	rig_collect(play->rig, 0, NULL, &findings);
	if (oclgrind_get_skip(&findings))
		service_send(json_pack("{s:o}", "skip", json_text(oclgrind_get_skip(&findings))));
	send_findings("symptoms", &findings);
}

static void perform(struct play *play)
{
	bool quiet = true;

	rig_listen(play->rig, 0);
	instrument_arm();
	if (load(play)) {
		live(play);
		quiet = settle();
		if (quiet)
			unload(play);
	}
	line.monitor->check_leaks();
	send_complaints(play);
	instrument_disarm();
	service_send(
		json_pack("{s:b, s:b}", "completed", true, "spent", !quiet || is_running_short()));
	/* What is still at work may touch the arrays, until the supervisor ends this worker. */
	if (quiet && play->callee->release)
		play->callee->release();
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const json_t *request)
{
	if (!line.monitor && !connect_to_layer(rig)) {
		service_send(json_pack("{s:b}", "no_client", true));
		return;
	}

	char *library = json_path_value(json_object_get(request, "library"));
	bool is_harness = json_is_true(json_object_get(request, "harness"));
	struct findings findings = {0};
	struct play play = {
		.rig = rig,
		.worker_shm = worker_shm,
		.shared = (struct scenario_shm *)worker_shm->service,
		.scenario = scenario_from_json(json_object_get(request, "scenario")),
		.library = library,
		.callee = is_harness ? &harness_callee : &driver_callee,
	};

	worker_shm_enter(worker_shm, PHASE_PREPARE);
	play.n_steps = scenario_list_steps(&play.scenario, play.shared->steps);
	stamp_forget_all();
	line.shared = play.shared;
	line.earlier_launches = line.activity->count().launches;
	line.monitor->begin_scenario((uint64_t)json_integer_value(json_object_get(request, "id")));
	if (!play.callee->prepare || play.callee->prepare(&play, &findings))
		perform(&play);
	send_findings("symptoms", &findings);
	free(library);
}

const struct service verify_service = {.name = "verify", .serve = serve};
