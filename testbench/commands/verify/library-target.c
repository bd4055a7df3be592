/* A target that is a library, and so runs in supervised workers. */
#include "config.h"

#include "testbench/commands/verify/target-kind.h"

#include "testbench/commands/verify/crash-report.h"
#include "testbench/commands/verify/early-build.h"
#include "testbench/commands/verify/locate.h"
#include "testbench/commands/verify/sanitizer.h"
#include "testbench/commands/verify/worker/verify-service.h"
#include "testbench/protocol/journal-format.h"
#include "testbench/supervisor/compile.h"
#include "testbench/supervisor/driver-stage.h"
#include "testbench/supervisor/machine.h"
#include "testbench/supervisor/program/program-launch.h"
#include "testbench/supervisor/supervisor.h"
#include "testbench/worker/oclgrind-log.h"
#include "testbench/worker/oclgrind-skip.h"
#include "util/cores.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of the timeout: the CPU time that one thread may use while no request returns. */
#define SPIN_SHARE 0.25
/* For free threads, once such have spun. The run has failed, and each stage would wait anew. */
#define REPEAT_SPIN_SHARE 0.025

/* What a driver takes once for each load, such as memory, must not run out. */
#define SCENARIOS_PER_WORKER 1000

struct library {
	struct rig_settings settings;
	struct supervisor *supervisor;
	struct watch *watch;
	char *firmware; /* the file that a driver is given */
	char *built;	/* in a copy: the original's library, so that it is compiled only once */
	unsigned int threads; /* the most in a scenario */
	bool threads_have_spun;
	struct early_builds early_builds;

	/* Of the worker. */
	const struct variant *variant;
	char **environment;
	int pid; /* 0 until it has run a scenario */
	unsigned int n_scenarios;
	bool spent; /* it is kept only until the next scenario, for its shared memory */
};

/* One scenario under way. */
struct library_run {
	struct target *target;
	struct run_result *run_result;
	struct close_watch close_watch;
	bool reusable;
};

static struct layer_setup setup_of(const struct target *target)
{
	return (struct layer_setup){.folder = target->journals, .preload = true};
}

static char **make_environment(struct target *target, const struct variant *variant)
{
	struct layer_setup setup = setup_of(target);
	char *sanitizer = sanitizer_options_setting(target->scratch), *error = NULL;
	/* PoCL otherwise compiles a kernel anew for each work-group size. */
	const char *const always[] = {sanitizer, "POCL_WORK_GROUP_SPECIALIZATION=0",
				      OPENMP_SETTING};
	const char **settings = NULL;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		*PUSH(settings, count) = always[i];
	/* Oclgrind can quote no source of a program that was made from a binary. */
	target->control->clients.build_reuse = !target->is_on_oclgrind;
	for (size_t i = 0; variant && variant->settings && variant->settings[i]; i++)
		*PUSH(settings, count) = variant->settings[i];
	*PUSH(settings, count) = NULL;
	setup.settings = settings;

	char **environment = layer_environment(&setup, &error);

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
	library->n_scenarios = 0;
}

/* Later scenarios run in new workers, which are set up for @p variant. */
static bool renew_environment(struct target *target, const struct variant *variant)
{
	struct library *library = target->library;
	char **environment = make_environment(target, variant);

	if (!environment)
		return false;
	layer_environment_free(library->environment);
	library->environment = environment;
	library->variant = variant;
	discard_worker(library);
	return true;
}

static void use_build_of(struct library *library, const struct target *original)
{
	struct rig_settings *settings = &library->settings;

	if (!rig_settings_get_host_code(settings))
		return;
	library->built = target_get_library(original, NULL);
	*(settings->harness ? &settings->harness : &settings->driver) = library->built;
	settings->firmware = original->library->firmware;
}

/* A failure costs only speed. */
static void share_binaries(const struct target *target)
{
	char *own = text_format("%s/" JOURNAL_BINARIES_FOLDER, target->journals);
	char *original = text_format("%s/" JOURNAL_BINARIES_FOLDER, target->original->journals);

	if (file_make_dirs(original) == 0)
		(void)!symlink(original, own);
	free(original);
	free(own);
}

static bool open_library(struct target *target)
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
	if (target->original) {
		use_build_of(library, target->original);
		share_binaries(target);
	}
	library->watch = watch_new(target->journals, target->suppressions);
	library->firmware =
		library->settings.harness ? NULL : driver_stage_firmware(&library->settings);
	watch_name_kernel_file(library->watch, library->firmware);
	library->supervisor = supervisor_new(&library->settings, target->report);
	if (!library->supervisor)
		return false;
	target->is_on_oclgrind = supervisor_has_oclgrind(library->supervisor);
	return !target->is_on_oclgrind || renew_environment(target, NULL);
}

static void close_library(struct target *target)
{
	struct library *library = target->library;

	early_builds_clear(&library->early_builds);
	if (library->supervisor) {
		discard_worker(library);
		supervisor_finish(library->supervisor, library->threads, NULL);
		watch_report(library->watch, target->report);
	}
	if (library->watch)
		watch_free(library->watch);
	layer_environment_free(library->environment);
	free(library->firmware);
	free(library->built);
	free(library);
}

void target_run_in_this_process(struct target *target)
{
	target->in_this_process = true;
	if (!target->library)
		return;
	discard_worker(target->library);
	worker_start_in_place();
}

char *target_get_library(const struct target *target, const struct variant *variant)
{
	const struct library *library = target->library;

	if (variant)
		return text_format("%s/%s.so", target->scratch, variant->name);
	return driver_stage_library(rig_settings_get_host_code(&library->settings),
				    supervisor_get_scratch(library->supervisor));
}

static bool has_source(const struct library *library)
{
	return text_ends_with(rig_settings_get_host_code(&library->settings) ?: "", ".c");
}

bool target_can_build_early(const struct target *target)
{
	return target->library && has_source(target->library) && cores_count() > 1 &&
	       target->options->jobs != 1;
}

void target_build_early(struct target *target, const struct variant *variant)
{
	struct library *library = target->library;
	char *path = target_get_library(target, variant);

	early_build_start(&library->early_builds, &library->settings, variant->cflags,
			  supervisor_has_gpu(library->supervisor), path);
	free(path);
}

int target_build(struct target *target, const struct variant *variant, char **error)
{
	struct library *library = target->library;

	if (!library)
		return FAIL(error, "a program is run as it was built");
	if (!compile_takes(rig_settings_get_host_code(&library->settings)))
		return FAIL(error, "it takes the source");

	char *path = target_get_library(target, variant);
	enum trouble trouble =
		early_build_finish(&library->early_builds, variant->cflags, path)
			? TROUBLE_NONE
			: driver_stage_compile(&library->settings, variant->cflags,
					       supervisor_has_gpu(library->supervisor), path,
					       error);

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
	struct layer_setup setup = setup_of(target);
	char *error = NULL;

	if (layer_confirm(&setup, "clrig", &error) == 0)
		error = xstrdup("the layer lacks a client; build or install clrig again");
	target_give_up(target, "layer", TROUBLE_MACHINE, error);
	free(error);
}

/* Each stays a finding of its own, since stages count them. */
static void take_findings(struct findings *into, struct findings *from)
{
	for (size_t i = 0; i < from->count; i++)
		*PUSH(into->items, into->count) = from->items[i];
	from->count = 0;
}

static void on_reply(void *message, void *context)
{
	struct library_run *run = context;
	struct run_result *run_result = run->run_result;
	struct verify_reply *reply = message;

	take_findings(&run_result->symptoms, &reply->symptoms);
	take_findings(&run_result->failures, &reply->failures);
	if (reply->bad_input)
		target_give_up(run->target, "driver", TROUBLE_INPUT, reply->bad_input);
	if (reply->skip)
		target_stop(run->target, reply->skip);
	if (reply->lacks_client)
		explain_missing_client(run->target);
	run_result->completed |= reply->completed;
	run->reusable |= reply->completed && !reply->spent;
}

/* The error may have wedged the runtime. */
static bool has_error(void *context)
{
	const struct library_run *run = context;

	return !run->target->suppressions &&
	       watch_has_error(run->target->library->watch, run->run_result->id);
}

static struct verify_request make_request(const struct target *target,
					  const struct scenario *scenario, const char *path)
{
	struct verify_request request = {target->scenarios, *scenario, path};

	request.scenario.layer = (struct layer_plan){0};
	request.scenario.variant = NULL;
	request.scenario.trust_firmware |= target->options->settings.firmware != NULL;
	return request;
}

static const struct worker *ask(struct library_run *run, const struct scenario *scenario,
				const char *path)
{
	const struct target *target = run->target;
	struct verify_request sent = make_request(target, scenario, path);
	struct worker_request request = {
		.type = &verify_request_type,
		.message = &sent,
		.is_sent = target->original != NULL,
		.timeout = target->library->settings.timeout,
		.time_limit = target_get_time_left(target),
		.reply_type = &verify_reply_type,
		.on_reply = on_reply,
		.close_watch = &run->close_watch,
		.context = run,
	};

	return supervisor_ask(target->library->supervisor, &request, &run->run_result->ending);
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

/* The worker has survived, so a request that was not finished has lost its thread. */
static bool find_lost_thread(struct run_result *run_result)
{
	if (!has_unmade_requests(run_result))
		return false;
	findings_append(&run_result->symptoms, RULE_EXIT,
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

/* Code that does not expect a kernel to be refused may crash or exit when Oclgrind refuses one. */
static bool died_of_oclgrind(struct target *target, const struct run_result *run_result)
{
	struct findings said = {0};

	if (!target->is_on_oclgrind || run_result->ending.kind == ENDING_DONE)
		return false;
	oclgrind_recover(supervisor_get_scratch(target->library->supervisor), run_result->pid,
			 &(struct kernel_origin){0}, &said);
	if (oclgrind_get_skip(&said))
		target_stop(target, oclgrind_get_skip(&said));
	findings_clear(&said);
	return target->failed;
}

static bool collect(struct library_run *run, const struct scenario *scenario,
		    const struct worker *worker, const char *path)
{
	struct target *target = run->target;
	struct library *library = target->library;
	struct run_result *run_result = run->run_result;
	const struct worker_shm *worker_shm = worker_get_shm(worker);
	const struct scenario_shm *shared = (const struct scenario_shm *)worker_shm->service;
	char *error = NULL;

	run_result->pid = library->pid = worker_get_pid(worker);
	if (watch_read(library->watch, &error) < 0) {
		target_give_up(target, "layer", TROUBLE_MACHINE, error);
		free(error);
		return false;
	}
	if (is_machines_fault(target, run_result) || died_of_oclgrind(target, run_result))
		return false;
	take_other_crashes(library->watch, run_result);
	copy_steps(run_result, scenario, shared);
	target->launches += shared->launches;
	target->simulated = target->control->sim_counts;
	if (run_result->ending.kind == ENDING_EXIT && shared->cut_short)
		run_result->ending.kind = ENDING_DONE;
	if (run_result->ending.kind != ENDING_DONE)
		crash_report_add(
			&(struct crash_context){.worker = worker,
						.watch = library->watch,
						.spin_seconds = run->close_watch.spin_seconds,
						.scratch = target->scratch,
						.library = path},
			scenario, run_result);
	if (run_result->completed && find_lost_thread(run_result))
		run->reusable = false;
	locate_findings(library->watch, run_result);
	if (target->suppressions && shared->cut_short &&
	    !findings_have_error(&run_result->violations))
		report_unchecked(target->report,
				 "the rest of each scenario that a suppressed finding cut short");
	return true;
}

/* Whether a violation may corrupt the heap or the runtime, and so spoil later scenarios. */
static bool is_damaged(const struct run_result *run_result)
{
	for (size_t i = 0; i < run_result->violations.count; i++) {
		const struct finding *violation = &run_result->violations.items[i];

		if (violation->severity == SEVERITY_ERROR &&
		    rule_get(violation->rule)->harm & HARM_CORRUPTION)
			return true;
	}
	return false;
}

static bool prepare(struct target *target, const struct scenario *scenario)
{
	struct library *library = target->library;

	if (library->spent)
		discard_worker(library);
	if (!choose_worker(target, scenario))
		return false;
	if (scenario->threads > library->threads)
		library->threads = scenario->threads;
	control_block_plan(target->control, &scenario->layer);
	return true;
}

static bool start_library(struct target *target, const struct scenario *scenario)
{
	char *path = target_get_library(target, scenario->variant);
	struct verify_request sent = make_request(target, scenario, path);
	struct worker_request request = {.type = &verify_request_type, .message = &sent};
	bool is_sent =
		prepare(target, scenario) && supervisor_send(target->library->supervisor, &request);

	free(path);
	return is_sent;
}

static void cancel_library(struct target *target)
{
	discard_worker(target->library);
}

static bool run_library(struct target *target, const struct scenario *scenario,
			struct run_result *run_result)
{
	struct library *library = target->library;
	bool has_free_threads = scenario->threads > 1 && !scenario->one_at_a_time;
	double spin_share =
		has_free_threads && library->threads_have_spun ? REPEAT_SPIN_SHARE : SPIN_SHARE;
	struct library_run run = {
		target, run_result,
		.close_watch = {.prover = {.watch = library->watch,
					   .ignores_locks = scenario->one_at_a_time},
				.spin_seconds = spin_share * library->settings.timeout,
				.has_free_threads = has_free_threads,
				.has_error = has_error,
				.context = &run}};

	if (!target->original && !prepare(target, scenario))
		return false;
	run_result->id = target->scenarios;
	run_result->journals = target->journals;

	char *path = target_get_library(target, scenario->variant);
	const struct worker *worker = ask(&run, scenario, path);
	bool is_cut = run_result->ending.kind == ENDING_HANG && !run_result->ending.hang &&
		      target_check_deadline(target);
	bool ran = worker && run_result->ending.kind != ENDING_INTERRUPT && !target->failed &&
		   !is_cut && collect(&run, scenario, worker, path);

	library->threads_have_spun |=
		has_free_threads &&
		(run_result->ending.hang == HANG_SPIN || run_result->ending.hang == HANG_LIVELOCK);
	run_result->spent = !run.reusable;
	library->spent = run_result->spent || is_damaged(run_result) ||
			 ++library->n_scenarios == SCENARIOS_PER_WORKER;

	free(path);
	return ran;
}

const struct target_kind library_target = {open_library,  close_library,  run_library,
					   start_library, cancel_library, .copy_seconds = 0.1};
