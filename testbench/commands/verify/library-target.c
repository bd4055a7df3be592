/* A target that is a library, and so lives in supervised workers. */
#include "config.h"

#include "testbench/commands/verify/target-parts.h"

#include "testbench/commands/verify/crash-report.h"
#include "testbench/commands/verify/locate.h"
#include "testbench/commands/verify/sanitizer.h"
#include "testbench/supervisor/driver-stage.h"
#include "testbench/supervisor/hang-detect.h"
#include "testbench/supervisor/machine.h"
#include "testbench/supervisor/program/program-launch.h"
#include "testbench/supervisor/supervisor.h"
#include "util/file.h"
#include "util/json-path.h"
#include "util/json.h"
#include "util/process-info.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Of the timeout: the CPU time that one thread may use while no request returns. */
#define SPIN_SHARE 0.25
/* For free threads, once such have spun. The run has failed, and each stage would wait anew. */
#define REPEAT_SPIN_SHARE 0.025
/* Once a scenario has an error, a runtime that it has wedged is not worth the whole timeout. */
#define TICKS_AFTER_ERROR 30
/* What a driver takes once for each load, such as memory, must not run out. */
#define SCENARIOS_PER_WORKER 1000

struct library {
	struct rig_settings settings;
	struct supervisor *supervisor;
	struct watch *watch;
	unsigned int threads; /* the most in a scenario */
	bool crowd_has_spun;

	/* Of the worker. */
	const struct variant *variant;
	char **environment;
	int pid; /* 0 until it has played a scenario */
	unsigned int played;
	bool spent; /* it is kept only until the next scenario, for its shared memory */
};

/* One scenario under way. */
struct hearing {
	struct target *target;
	struct run_result *run_result;
	struct hang_detector hang_detector;
	uint64_t progress;
	unsigned int idle_ticks; /* in a row, with no progress and no thread that wants a core */
	double spin_share;
	bool reusable;
};

static struct trace_setup setup_of(const struct target *target)
{
	return (struct trace_setup){.folder = target->journals, .preload = true};
}

static char **make_environment(struct target *target, const struct variant *variant)
{
	struct trace_setup setup = setup_of(target);
	char *sanitizer = sanitizer_options_setting(target->scratch), *error = NULL;
	/* PoCL otherwise compiles a kernel anew for each work-group size. */
	const char *const always[] = {sanitizer, "POCL_WORK_GROUP_SPECIALIZATION=0"};
	const char **settings = NULL;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		*PUSH(settings, count) = always[i];
	/* Oclgrind can quote no source of a program that was made from a binary. */
	target->control->clients.build_reuse = !target->is_simulated;
	for (size_t i = 0; variant && variant->settings && variant->settings[i]; i++)
		*PUSH(settings, count) = variant->settings[i];
	*PUSH(settings, count) = NULL;
	setup.settings = settings;

	char **environment = trace_environment(&setup, &error);

	if (!environment)
		target_give_up(target, "layer", TROUBLE_MACHINE, error);
	free(error);
	free(settings);
	free(sanitizer);
	return environment;
}

/* A worker has shut the library down after each scenario, so its own end can show nothing more. */
static void discard_worker(struct library *library)
{
	supervisor_discard(library->supervisor, library->environment);
	if (library->pid)
		watch_forget(library->watch, library->pid);
	library->pid = 0;
	library->played = 0;
}

/* Later scenarios run in new workers, which are set up for @p variant. */
static bool renew_environment(struct target *target, const struct variant *variant)
{
	struct library *library = target->library;
	char **environment = make_environment(target, variant);

	if (!environment)
		return false;
	trace_environment_free(library->environment);
	library->environment = environment;
	library->variant = variant;
	discard_worker(library);
	return true;
}

bool library_open(struct target *target)
{
	static const struct layer_clients clients = {ARMED_BY_WORKER, .monitor = true,
						     .hostile = true, .races = true,
						     .faults = true,  .scheduler = true};
	struct library *library = target->library = xcalloc(1, sizeof(*library));

	if (!target_make_journals(target, clients))
		return false;
	library->environment = make_environment(target, NULL);
	if (!library->environment)
		return false;
	library->settings = target->options->settings;
	library->settings.environment = library->environment;
	if (target->options->harness)
		library->settings.driver = target->options->harness;
	library->watch = watch_new(target->journals, target->suppressions);
	library->supervisor = supervisor_new(&library->settings, target->report);
	if (!library->supervisor)
		return false;
	target->is_simulated = supervisor_has_simulator(library->supervisor);
	return !target->is_simulated || renew_environment(target, NULL);
}

void library_close(struct target *target)
{
	struct library *library = target->library;

	if (library->supervisor) {
		discard_worker(library);
		supervisor_finish(library->supervisor, library->threads, NULL);
		watch_report(library->watch, target->report);
	}
	if (library->watch)
		watch_free(library->watch);
	trace_environment_free(library->environment);
	free(library);
}

void target_run_in_this_process(struct target *target)
{
	target->in_this_process = true;
	if (!target->library)
		return;
	discard_worker(target->library);
	worker_trade_places();
}

char *target_get_library(const struct target *target, const struct variant *variant)
{
	const struct library *library = target->library;

	if (variant)
		return text_format("%s/%s.so", target->scratch, variant->name);
	return driver_stage_library(library->settings.driver,
				    supervisor_get_scratch(library->supervisor));
}

int library_build(struct target *target, const struct variant *variant, char **error)
{
	const struct library *library = target->library;

	if (!library->settings.driver || !text_ends_with(library->settings.driver, ".c"))
		return FAIL(error, "it takes the source");

	char *path = target_get_library(target, variant);
	enum trouble trouble =
		driver_stage_compile(&library->settings, variant->cflags,
				     supervisor_has_gpu(library->supervisor), path, error);

	if (trouble == TROUBLE_MACHINE)
		target_give_up(target, "machine", trouble, *error);
	free(path);
	return trouble == TROUBLE_NONE ? 0 : -1;
}

static bool choose_worker(struct target *target, const struct scenario *scenario)
{
	struct library *library = target->library;

	if (scenario->variant != library->variant)
		return renew_environment(target, scenario->variant);
	if (scenario->fresh_process && library->pid)
		discard_worker(library);
	return true;
}

static void explain_missing_client(struct target *target)
{
	struct trace_setup setup = setup_of(target);
	char *error = NULL;

	if (trace_confirm(&setup, "clrig", &error) == 0)
		error = xstrdup("the layer lacks a client; build or install clrig again");
	target_give_up(target, "layer", TROUBLE_MACHINE, error);
	free(error);
}

static void on_message(const json_t *message, void *context)
{
	struct hearing *hearing = context;
	struct run_result *run_result = hearing->run_result;
	const char *bad_input = json_string_value(json_object_get(message, "bad_input"));
	const char *machine = json_string_value(json_object_get(message, "machine_trouble"));

	findings_from_json(&run_result->symptoms, json_object_get(message, "symptoms"));
	findings_from_json(&run_result->failures, json_object_get(message, "failures"));
	if (bad_input || machine)
		target_give_up(hearing->target, "driver", machine ? TROUBLE_MACHINE : TROUBLE_INPUT,
			       machine ? machine : bad_input);
	if (json_get_text(message, "skip"))
		target_stop(hearing->target, json_get_text(message, "skip"));
	if (json_object_get(message, "no_client"))
		explain_missing_client(hearing->target);
	if (json_object_get(message, "completed")) {
		run_result->completed = true;
		hearing->reusable = !json_is_true(json_object_get(message, "spent"));
	}
}

static void on_tick(const struct worker_shm *worker_shm, void *context)
{
	struct hearing *hearing = context;
	double timeout = hearing->target->library->settings.timeout;

	if (worker_shm->progress != hearing->progress) {
		hang_detector_reset(&hearing->hang_detector);
		hearing->idle_ticks = 0;
	}
	hearing->progress = worker_shm->progress;
	/* In the other phases a compiler may be at work. */
	hearing->hang_detector.spin_limit =
		worker_shm->phase == PHASE_RUN ? hearing->spin_share * timeout : 0;
}

static bool is_stuck(int pid, void *context)
{
	struct hearing *hearing = context;
	struct hang_detector *hang_detector = &hearing->hang_detector;

	hearing->idle_ticks = process_is_busy(pid) ? 0 : hearing->idle_ticks + 1;
	return hang_detector_is_proven(hang_detector, pid) ||
	       (hearing->idle_ticks > TICKS_AFTER_ERROR && !hearing->target->suppressions &&
		watch_has_error(hang_detector->watch, hearing->run_result->id));
}

static const struct worker *ask(struct hearing *hearing, const struct scenario *scenario,
				const char *path)
{
	const struct target *target = hearing->target;
	struct scenario sent = *scenario;

	sent.trust_firmware |= target->options->settings.firmware != NULL;

	struct worker_request request = {
		.body = json_pack("{s:s, s:I, s:o, s:o, s:b}", "service", "verify", "id",
				  (json_int_t)hearing->run_result->id, "scenario",
				  scenario_to_json(&sent), "library", json_path(path), "harness",
				  target->options->harness != NULL),
		.timeout = target->library->settings.timeout,
		.on_message = on_message,
		.on_tick = on_tick,
		.is_stuck = is_stuck,
		.context = hearing,
	};
	const struct worker *worker =
		supervisor_ask(target->library->supervisor, &request, &hearing->run_result->ending);

	json_decref(request.body);
	return worker;
}

/* The list is made here, since the shared memory is within reach of a wild write. */
static void copy_steps(struct run_result *run_result, const struct scenario *scenario,
		       const struct scenario_shm *shared)
{
	run_result->n_steps = scenario_list_steps(scenario, NULL);
	run_result->steps = xcalloc(run_result->n_steps, sizeof(*run_result->steps));
	scenario_list_steps(scenario, run_result->steps);
	for (size_t i = 0; i < run_result->n_steps; i++) {
		run_result->steps[i].count = shared->steps[i].count;
		run_result->steps[i].odd_firmware = shared->steps[i].odd_firmware;
		run_result->steps[i].answer = shared->steps[i].answer;
		run_result->steps[i].status = shared->steps[i].status;
		run_result->steps[i].faults_before = shared->steps[i].faults_before;
		run_result->steps[i].faults_after = shared->steps[i].faults_after;
	}
}

/* Only an answer that is not right is a reason to leave the later requests out. */
static bool has_unmade_requests(const struct run_result *run_result)
{
	size_t right = 0, unmade = 0;

	for (size_t i = 0; i < run_result->n_steps; i++) {
		if (run_result->steps[i].answer == ANSWER_PENDING)
			return true;
		right += run_result->steps[i].answer == ANSWER_RIGHT;
		unmade += run_result->steps[i].answer == ANSWER_NOT_ASKED;
	}
	return unmade && right + unmade == run_result->n_steps;
}

/* The worker has lived on, so a request that was not finished has lost its thread. */
static bool find_lost_thread(struct run_result *run_result)
{
	if (!has_unmade_requests(run_result))
		return false;
	findings_add(&run_result->symptoms, "exit", BLAME_DRIVER,
		     "a request ended the caller's thread instead of returning")
		->hint = xstrdup(
		"return an error instead of calling pthread_exit() or cancelling the thread");
	return true;
}

/* Of the processes that the target started. They come after a worker, which is the oldest. */
static void take_other_crashes(struct watch *watch, struct run_result *run_result)
{
	struct findings crashes = {0};
	struct process_end end;

	for (size_t i = 1; watch_get_end(watch, i, &end); i++) {
		if (end.pid == run_result->pid || !signal_is_crash(end.signal))
			continue;
		watch_add_crash(watch, i--, end.name, &crashes);
		watch_forget(watch, end.pid);
	}
	for (size_t i = 0; i < crashes.count; i++)
		crashes.items[i].blame = BLAME_DRIVER;
	findings_merge(&run_result->symptoms, &crashes);
}

/* The supervisor does this for a worker that dies. */
static bool is_machines_fault(struct target *target, const struct run_result *run_result)
{
	struct failure failure = {SYMPTOM_ERROR, .device = target->options->settings.device};

	if (run_result->ending.kind != ENDING_DONE ||
	    (!run_result->failures.count && !run_result->symptoms.count))
		return false;

	char *cause = machine_explain(&failure);

	if (cause)
		target_give_up(target, "machine", TROUBLE_MACHINE, cause);
	free(cause);
	return target->failed;
}

static bool collect(struct hearing *hearing, const struct scenario *scenario,
		    const struct worker *worker, const char *path)
{
	struct target *target = hearing->target;
	struct library *library = target->library;
	struct run_result *run_result = hearing->run_result;
	const struct worker_shm *worker_shm = worker_get_shm(worker);
	const struct scenario_shm *shared = (const struct scenario_shm *)worker_shm->service;
	char *error = NULL;

	run_result->pid = library->pid = worker_get_pid(worker);
	if (watch_read(library->watch, &error) < 0) {
		target_give_up(target, "layer", TROUBLE_MACHINE, error);
		free(error);
		return false;
	}
	if (is_machines_fault(target, run_result))
		return false;
	take_other_crashes(library->watch, run_result);
	copy_steps(run_result, scenario, shared);
	target->launches += shared->launches;
	if (run_result->ending.kind == ENDING_EXIT && shared->cut_short)
		run_result->ending.kind = ENDING_DONE;
	if (run_result->ending.kind != ENDING_DONE)
		death_explain(&(struct death){.worker = worker,
					      .is_harness = target->options->harness != NULL,
					      .hang_detector = &hearing->hang_detector,
					      .scratch = target->scratch,
					      .library = path},
			      scenario, run_result);
	if (run_result->completed && find_lost_thread(run_result))
		hearing->reusable = false;
	locate_findings(library->watch, run_result);
	if (target->suppressions && shared->cut_short &&
	    !findings_have_error(&run_result->violations))
		report_unchecked(target->report,
				 "the rest of each scenario that a suppressed finding cut short");
	return true;
}

/* Whether a violation may have corrupted the heap or the runtime, and so would spoil later
 * scenarios.
 */
static bool is_damaged(const struct run_result *run_result)
{
	static const char *const corrupting[] = {
		"arg-race",	"use-after-release",  "double-release", "failed-call-output",
		"freed-in-use", "host-pointer-freed", "dead-frame"};

	for (size_t i = 0; i < run_result->violations.count; i++) {
		const struct finding *violation = &run_result->violations.items[i];

		for (size_t k = 0; k < ARRAY_SIZE(corrupting); k++) {
			if (violation->severity == SEVERITY_ERROR &&
			    strcmp(violation->kind, corrupting[k]) == 0)
				return true;
		}
	}
	return false;
}

bool library_run(struct target *target, const struct scenario *scenario,
		 struct run_result *run_result)
{
	struct library *library = target->library;
	bool is_crowd = scenario->threads > 1 && !scenario->one_at_a_time;
	struct hearing hearing = {target, run_result,
				  .hang_detector = {.watch = library->watch,
						    .ignores_locks = scenario->one_at_a_time,
						    .is_crowd = is_crowd}};

	hearing.spin_share = is_crowd && library->crowd_has_spun ? REPEAT_SPIN_SHARE : SPIN_SHARE;
	if (library->spent)
		discard_worker(library);
	if (!choose_worker(target, scenario))
		return false;
	if (scenario->threads > library->threads)
		library->threads = scenario->threads;
	run_result->id = target->scenarios;
	run_result->journals = target->journals;
	control_block_plan(target->control, &scenario->layer);

	char *path = target_get_library(target, scenario->variant);
	const struct worker *worker = ask(&hearing, scenario, path);
	bool played = worker && run_result->ending.kind != ENDING_INTERRUPT && !target->failed &&
		      collect(&hearing, scenario, worker, path);

	library->crowd_has_spun |= is_crowd &&
				   hearing.hang_detector.verdict != HANG_DETECTOR_UNPROVEN &&
				   hearing.hang_detector.verdict != HANG_DETECTOR_ASLEEP;
	run_result->spent = !hearing.reusable;
	library->spent = run_result->spent || is_damaged(run_result) ||
			 ++library->played == SCENARIOS_PER_WORKER;
	hang_detector_reset(&hearing.hang_detector);
	free(path);
	return played;
}
