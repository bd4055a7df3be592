#include "config.h"

#include "testbench/commands/verify/worker/verify-service.h"

#include "testbench/commands/verify/worker/driver-call.h"
#include "testbench/worker/executor.h"
#include "testbench/worker/oclgrind-skip.h"
#include "util/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* How long a library's callbacks and commands, and its threads, may go on after its shutdown. */
#define PENDING_SECONDS 2.0
#define THREAD_SECONDS 0.05
/* Half of the usual limits. */
#define MOST_TAKEN 512
/* Ten times the tries that a driver's contract allows. */
#define TRIES_PER_THREAD 1000

MESSAGE_TYPE(verify_request, MESSAGE_POINTER(verify_request, library));
MESSAGE_TYPE(verify_reply, MESSAGE_POINTER(verify_reply, symptoms),
	     MESSAGE_POINTER(verify_reply, failures), MESSAGE_POINTER(verify_reply, bad_input),
	     MESSAGE_POINTER(verify_reply, skip));

/* One scenario under way. */
struct scenario_run {
	struct rig *rig;
	struct plugin *plugin;
	struct worker_shm *worker_shm;
	struct scenario_shm *shared;
	struct scenario scenario;
	uint64_t try_limit; /* on launches and failed calls while no call returns; or 0 */
};

/* The process's way into the layer. */
static struct {
	const struct monitor_api *monitor;
	const struct activity_api *activity;
	const struct libc_api *libc;
	struct scenario_shm *shared;
	uint64_t earlier_launches;
	pthread_key_t thread_end;
} layer;

/* The last call on this thread returned with a lock held. */
static __thread bool holds_lock;

/* Ends the scenario and the process at once, from any thread. The result says ENDING_DONE. */
static void cut_short(void)
{
	layer.shared->cut_short = true;
	_exit(0);
}

/*
 * A library's own thread-specific destructors are its calls too. They run in the first round, so
 * this one asks for a second.
 */
static void on_thread_end(void *round)
{
	if (round == &layer)
		pthread_setspecific(layer.thread_end, &layer.thread_end);
	else
		layer.monitor->end_driver();
}

static bool connect_to_layer(const struct rig *rig)
{
	struct worker_api *api = rig_find_layer(rig);

	if (!instrument_attach(api, cut_short))
		return false;
	layer.activity = api->activity;
	layer.libc = api->libc;
	layer.monitor = api->monitor;
	layer.monitor->begin_worker();
	/* The rig's own context falls to scenario 0, which nobody asks about. */
	layer.monitor->check_leaks();
	pthread_key_create(&layer.thread_end, on_thread_end);
	return true;
}

/* These bracket each call into the library. */
static void begin_call(const struct scenario_run *run, const struct library_call *library_call)
{
	enum step_kind kind = library_call->step->kind;

	instrument_begin_call(library_call);
	layer.activity->begin_call(run->try_limit);
	layer.monitor->begin_driver(kind == STEP_REQUEST ? DRIVER_REQUEST : DRIVER_EXCLUSIVE);
}

static void end_call(const struct library_call *library_call)
{
	size_t held = layer.monitor->end_driver();

	layer.shared->launches = layer.activity->count().launches - layer.earlier_launches;
	instrument_end_call(library_call);
	holds_lock = held > 0;
}

/* The next four set the step's answer and status. */
static void start(struct scenario_run *run, struct step *step, struct findings *findings)
{
	struct plugin *plugin = run->plugin;
	struct library_call library_call = {.step = step};

	begin_call(run, &library_call);

	struct finding *failure = plugin_start(plugin, findings);

	library_call.object = plugin->is_harness ? NULL : plugin->object;
	end_call(&library_call);
	step->answer = failure ? ANSWER_CLEAN_ERROR : ANSWER_RIGHT;
	if (!failure)
		return;
	step->status = -1;
	layer.activity->note_sites(plugin->is_harness ? (void *)plugin->setup
						      : (void *)plugin->init);
	if (!plugin->is_harness)
		rig_explain_failed_init(run->rig, failure);
}

static void stop(struct scenario_run *run, struct step *step, struct findings *findings)
{
	struct library_call library_call = {.step = step};

	begin_call(run, &library_call);
	step->status = plugin_stop(run->plugin, findings);
	end_call(&library_call);
	step->answer = step->status ? ANSWER_CLEAN_ERROR : ANSWER_RIGHT;
	if (!step->status)
		return;
	layer.activity->note_sites(run->plugin->shutdown);
	text_replace(&findings->items->hint, "return 0 when every release has succeeded");
}

static void call_driver(struct scenario_run *run, struct step *step, struct findings *findings)
{
	size_t index = (size_t)(step - run->shared->steps);
	struct caller_array arrays[CALL_BUFFERS];
	struct library_call library_call = {
		.step = step, .arrays = arrays, .n_arrays = driver_call_open(index, arrays)};

	begin_call(run, &library_call);
	step->status = driver_call_make(run->plugin, index);
	end_call(&library_call);
	step->answer = driver_call_judge(index, step->status, findings);
	if (findings->count)
		layer.activity->note_sites(run->plugin->run);
}

static void call_harness(struct scenario_run *run, struct step *step, struct findings *findings)
{
	struct stimulus_key key = {run->scenario.seed, step->thread, step->index};
	struct library_call library_call = {.step = step};

	begin_call(run, &library_call);

	enum clrig_answer answer = plugin_call_harness(run->plugin, key, findings);

	end_call(&library_call);
	step->answer = answer == CLRIG_ANSWER_RIGHT	    ? ANSWER_RIGHT
		       : answer == CLRIG_ANSWER_CLEAN_ERROR ? ANSWER_CLEAN_ERROR
							    : ANSWER_WRONG;
	step->status = step->answer == ANSWER_CLEAN_ERROR ? -1 : 0;
	if (step->answer != ANSWER_RIGHT)
		layer.activity->note_sites(run->plugin->request);
}

static struct request describe_step(const struct scenario_run *run, const struct step *step)
{
	struct request request = {.worker_shm = run->worker_shm,
				  .shown_thread = REQUEST_NO_THREAD,
				  .index = step->index};

	if (step->kind == STEP_INIT || step->kind == STEP_SHUTDOWN)
		request.name = step->kind == STEP_INIT ? "start" : "shutdown";
	else
		request.shows_index = request.counts_toward_latency = true;
	/* An interleaving counts the callers from 1. Other findings have the layer's numbers. */
	if (step->kind == STEP_REQUEST && run->scenario.one_at_a_time)
		request.shown_thread = step->thread + 1;
	return request;
}

static bool take_step(struct scenario_run *run, struct step *step)
{
	struct request request = describe_step(run, step);
	struct findings findings = {0};

	step->answer = ANSWER_PENDING;
	if (!run->scenario.one_at_a_time)
		rig_take_turn(run->rig, 0);
	request_begin(&request);
	if (step->kind == STEP_INIT)
		start(run, step, &findings);
	else if (step->kind == STEP_SHUTDOWN)
		stop(run, step, &findings);
	else if (run->plugin->is_harness)
		call_harness(run, step, &findings);
	else
		call_driver(run, step, &findings);
	request_answered(&request, step->status, step->answer == ANSWER_WRONG);
	if (!run->scenario.one_at_a_time)
		rig_end_turn(run->rig, 0);
	if (findings.count && step->answer == ANSWER_CLEAN_ERROR)
		SERVICE_REPLY(verify_reply, .failures = findings);
	else if (findings.count)
		SERVICE_REPLY(verify_reply, .symptoms = findings);
	findings_clear(&findings);
	request_end(&request);
	/* The next call, or one that is under way, would only hang. */
	if (holds_lock)
		cut_short();
	return step->answer == ANSWER_RIGHT;
}

/* Threads that make their requests side by side. */
struct group {
	struct scenario_run *run;
	struct step *steps;
	unsigned int requests;
};

static bool take_turn(unsigned int thread, uint64_t turn, void *context)
{
	const struct group *group = context;
	struct step *step = group->steps + (size_t)thread * group->requests + turn;

	if (turn == 0)
		instrument_begin_thread(step, group->run->scenario.threads);
	if ((take_step(group->run, step) || !group->run->scenario.stop_at_failure) &&
	    turn + 1 < group->requests)
		return true;
	pthread_setspecific(layer.thread_end, &layer);
	layer.monitor->begin_driver(DRIVER_REQUEST);
	return false;
}

/* @return the step after the group's last */
static struct step *run_group(struct scenario_run *run, struct step *steps, unsigned int threads,
			      unsigned int requests)
{
	struct group group = {run, steps, requests};

	if (threads && requests)
		executor_run(&(struct executor){.worker_shm = run->worker_shm,
						.threads = threads,
						.take_turn = take_turn,
						.context = &group,
						.is_followed = true});
	return steps + (size_t)threads * requests;
}

static void take_steps(struct scenario_run *run)
{
	const struct scenario *scenario = &run->scenario;
	struct step *step = run->shared->steps;

	if (!take_step(run, step++))
		return;
	worker_shm_enter(run->worker_shm, PHASE_RUN);
	step = run_group(run, step, 1, scenario->before);
	step = run_group(run, step, scenario->threads, scenario->requests);
	step = run_group(run, step, 1, scenario->after);
	take_step(run, step);
}

/* @return whether nothing of the library's is at work any more */
static bool settle(void)
{
	instrument_drain();
	for (uint64_t start = clock_now();; usleep(500)) {
		struct activity_counts counts = layer.activity->count();

		if (!counts.pending && !counts.threads)
			return true;
		if (clock_seconds_since(start) >
		    (counts.pending ? PENDING_SECONDS : THREAD_SECONDS))
			return false;
	}
}

/* Constructors and exit handlers are the library's calls too. */
static bool load(struct scenario_run *run, const char *library)
{
	char *error = NULL;

	layer.activity->begin_call(0);
	layer.monitor->begin_driver(DRIVER_EXCLUSIVE);
	plugin_load(library, run->plugin, &error);
	layer.monitor->end_driver();
	if (!error)
		return true;
	SERVICE_REPLY(verify_reply, .bad_input = error);
	free(error);
	return false;
}

static void unload(const struct scenario_run *run)
{
	layer.libc->find_kept();
	layer.monitor->begin_driver(DRIVER_EXCLUSIVE);
	plugin_unload(run->plugin);
	layer.monitor->end_driver();
}

/*
 * A library may take keys and descriptors once for each load. New ones get the lowest free number.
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
static void send_simulator_findings(const struct scenario_run *run)
{
	struct findings findings = {0};

	rig_collect(run->rig, 0, NULL, &findings);
	if (findings.count)
		SERVICE_REPLY(verify_reply, .symptoms = findings,
			      .skip = oclgrind_get_skip(&findings));
	findings_clear(&findings);
}

static void run_scenario(struct scenario_run *run, const char *library)
{
	struct run_control *control = &rig_find_layer(run->rig)->block->run;
	bool quiet = true;

	rig_listen(run->rig, 0, NULL);
	rig_arm(run->rig, control);
	if (load(run, library)) {
		if (run->scenario.watches_libc)
			layer.libc->watch(run->plugin->handle);
		take_steps(run);
		quiet = settle();
		if (quiet)
			unload(run);
		layer.libc->conclude(quiet);
	}
	layer.monitor->check_leaks();
	send_simulator_findings(run);
	rig_disarm(run->rig, control);
	SERVICE_REPLY(verify_reply, .completed = true, .spent = !quiet || is_running_short());
	/* What is still at work may touch the arrays, until the supervisor ends this worker. */
	if (quiet && !run->plugin->is_harness)
		driver_calls_clear();
}

/* A driver may cut a request into as many launches as it has elements. */
static uint64_t get_try_limit(const struct scenario_run *run, size_t n_steps)
{
	unsigned int largest = 0;

	for (size_t i = 0; i < n_steps; i++)
		largest = MAX(largest, run->shared->steps[i].count);
	return (uint64_t)MAX(run->scenario.threads, 1) * (TRIES_PER_THREAD + largest);
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const void *message)
{
	if (!layer.monitor && !connect_to_layer(rig)) {
		SERVICE_REPLY(verify_reply, .lacks_client = true);
		return;
	}

	const struct verify_request *request = message;
	struct findings findings = {0};
	struct scenario_run run = {
		.rig = rig,
		.worker_shm = worker_shm,
		.shared = (struct scenario_shm *)worker_shm->service,
		.plugin = rig_get_plugin(rig),
		.scenario = request->scenario,
	};

	worker_shm_enter(worker_shm, PHASE_PREPARE);

	size_t n_steps = scenario_list_steps(&run.scenario, run.shared->steps);

	executor_rewind_timeline();
	layer.shared = run.shared;
	layer.earlier_launches = layer.activity->count().launches;
	layer.monitor->begin_scenario(request->id);
	if (run.plugin->is_harness) {
		run_scenario(&run, request->library);
	} else if (driver_calls_prepare(rig, worker_shm, &run.scenario, &findings)) {
		run.try_limit = get_try_limit(&run, n_steps);
		run_scenario(&run, request->library);
	} else {
		SERVICE_REPLY(verify_reply, .symptoms = findings);
	}
	findings_clear(&findings);
}

const struct service verify_service = {.request_type = &verify_request_type, .run = serve};
