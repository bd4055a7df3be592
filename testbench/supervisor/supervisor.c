#include "config.h"

#include "testbench/supervisor/supervisor.h"

#include "testbench/protocol/control-block.h"
#include "testbench/protocol/journal-format.h"
#include "testbench/supervisor/driver-stage.h"
#include "testbench/supervisor/hang-budget.h"
#include "testbench/supervisor/machine.h"
#include "testbench/supervisor/program/layer-environment.h"
#include "testbench/supervisor/program/used-devices.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/supervisor/timeline/timeline.h"
#include "testbench/worker/oclgrind-skip.h"
#include "testbench/worker/open-devices.h"
#include "testbench/worker/run-statistics.h"
#include "testbench/worker/service.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* A signal that ends a worker later than this is taken to come from outside. */
#define MAX_REPEATED_SECONDS 5
/* Each hang costs a new worker too. */
#define RESTART_SECONDS 0.2

struct supervisor {
	struct rig_settings settings;
	struct report *report;
	char *scratch;
	struct worker *worker;
	bool alive, used; /* of the worker */
	bool failed;
	bool hangs_in_close; /* so no other worker is asked to */
	int repeated_signal; /* that dies_again() has shown to come of the code under test */
	struct rig_description *description; /* of the latest worker that answered */
	struct concurrency concurrency;
	struct findings shutdown;
	json_t *run_statistics;
	char **layered_environment; /* if it was the supervisor that added the layer; else NULL */
};

static int give_up(struct supervisor *supervisor, const char *name, enum trouble trouble,
		   const char *cause)
{
	result_set_trouble(report_add(supervisor->report, name, NULL), trouble, "%s", cause);
	supervisor->failed = true;
	return -1;
}

/* Takes @p cause, which may be NULL. @return whether the run has to end */
static bool blame_machine(struct supervisor *supervisor, char *cause)
{
	/* The signal may have ended the control kernel, too. */
	if (cause && !interrupt_signal())
		give_up(supervisor, "machine", TROUBLE_MACHINE, cause);
	free(cause);
	return cause != NULL;
}

/* For a failed set-up, which is the machine's fault in any case. */
static int give_up_with_suspects(struct supervisor *supervisor, const char *name, const char *cause)
{
	char *suspects = machine_list_suspects();
	int first_line = (int)strcspn(cause, "\n");
	char *text = text_format("%.*s%s%s%s", first_line, cause, suspects ? "; note that " : "",
				 suspects ? suspects : "", cause + first_line);

	give_up(supervisor, name, TROUBLE_MACHINE, text);
	free(text);
	free(suspects);
	return -1;
}

static bool check_symptom(const struct worker_shm *worker_shm, void *context)
{
	struct supervisor *supervisor = context;
	struct failure failure = {.symptom = worker_shm->symptom,
				  .out_of_memory = worker_shm->out_of_memory,
				  .device = supervisor->settings.device};

	return blame_machine(supervisor, machine_explain(&failure));
}

static void keep_description(void *reply, void *context)
{
	struct supervisor *supervisor = context;

	message_free(&rig_description_type, supervisor->description);
	supervisor->description = message_copy(&rig_description_type, reply);
}

static int get_signal(struct ending ending)
{
	return ending.kind == ENDING_CRASH ? ending.code : 0;
}

static int open_rig(struct supervisor *supervisor)
{
	const struct rig_settings *settings = &supervisor->settings;
	char *library =
		driver_stage_library(rig_settings_get_host_code(settings), supervisor->scratch);
	char *firmware = settings->harness ? NULL : driver_stage_firmware(settings);
	struct rig_request rig = {
		.device = settings->device,
		.second_device = settings->second_device,
		.partition = settings->partition,
		.sweep = settings->sweep,
		.tolerance = settings->tolerance,
		.profile = settings->profile,
		.hides_others = settings->device && rig_settings_get_host_code(settings),
		.scratch = supervisor->scratch,
		.library = library,
		.firmware = firmware,
		.harness = settings->harness,
		.suppressions = settings->suppressions ? settings->suppressions->path : NULL,
	};
	struct worker_request request = {
		.type = &rig_request_type,
		.message = &rig,
		.timeout = settings->timeout,
		.reply_type = &rig_description_type,
		.on_reply = keep_description,
		.context = supervisor,
	};
	struct ending ending = worker_ask(supervisor->worker, &request);
	const char *error = supervisor->description->error;
	struct findings crash = {0};

	free(firmware);
	free(library);
	if (ending.kind == ENDING_DONE)
		return error ? give_up_with_suspects(supervisor, "device", error) : 0;
	if (ending.kind != ENDING_INTERRUPT && !interrupt_await(get_signal(ending))) {
		struct finding *finding =
			worker_explain(supervisor->worker, ending, BLAME_DEVICE, &crash);

		if (finding->detail)
			text_append(&finding->message, "\n%s", finding->detail);
		give_up_with_suspects(supervisor, "device", finding->message);
		findings_clear(&crash);
	}
	return -1;
}

static int ensure_worker(struct supervisor *supervisor)
{
	if (supervisor->failed || interrupt_signal())
		return -1;
	if (supervisor->alive)
		return 0;
	worker_free(supervisor->worker);
	supervisor->worker =
		worker_start(supervisor->settings.environment, supervisor->settings.show_output);
	if (!supervisor->worker) {
		char *cause = text_format("cannot start a worker: %s", strerror(errno));

		give_up_with_suspects(supervisor, "worker", cause);
		free(cause);
		return -1;
	}
	worker_check_symptoms(supervisor->worker, check_symptom, supervisor);
	supervisor->used = false;
	supervisor->alive = open_rig(supervisor) == 0;
	return supervisor->alive ? 0 : -1;
}

bool supervisor_has_gpu(const struct supervisor *supervisor)
{
	return supervisor->description->is_gpu;
}

bool supervisor_has_oclgrind(const struct supervisor *supervisor)
{
	return supervisor->description->is_oclgrind;
}

void supervisor_excuse_oclgrind(const struct supervisor *supervisor, struct result *result)
{
	const struct rig_settings *settings = &supervisor->settings;

	if (supervisor_has_oclgrind(supervisor) && !settings->second_device &&
	    !rig_settings_get_host_code(settings) && !result->skipped)
		result->skipped = oclgrind_excuse_crash(&result->findings);
}

static int stage_driver(struct supervisor *supervisor)
{
	bool gpu = supervisor_has_gpu(supervisor);
	char *error = NULL;
	enum trouble trouble =
		driver_stage(&supervisor->settings, gpu, supervisor->scratch, &error);

	if (trouble != TROUBLE_NONE && !interrupt_signal()) /* which may have ended the compiler */
		give_up(supervisor, "driver", trouble, error);
	free(error);
	return trouble == TROUBLE_NONE ? 0 : -1;
}

static void release(struct supervisor *supervisor)
{
	if (interrupt_signal())
		report_set_interrupted(supervisor->report, interrupt_signal());
	worker_free(supervisor->worker);
	if (supervisor->scratch)
		file_remove_tree(supervisor->scratch);
	findings_clear(&supervisor->shutdown);
	json_decref(supervisor->run_statistics);
	message_free(&rig_description_type, supervisor->description);
	layer_environment_free(supervisor->layered_environment);
	free(supervisor->scratch);
	free(supervisor);
}

/* The folder of the workers' journals, or NULL if they are not under the layer. */
static const char *find_journals(const struct supervisor *supervisor)
{
	for (char *const *entry = supervisor->settings.environment; entry && *entry; entry++) {
		if (text_starts_with(*entry, JOURNAL_FOLDER_VARIABLE "="))
			return strchr(*entry, '=') + 1;
	}
	return getenv(JOURNAL_FOLDER_VARIABLE);
}

static bool wants_sim(const struct supervisor *supervisor)
{
	return device_is_sim(supervisor->settings.device) ||
	       device_is_sim(supervisor->settings.second_device);
}

/* What the run cannot do without the layer; or NULL. */
static const char *name_need_for_layer(const struct supervisor *supervisor)
{
	if (wants_sim(supervisor))
		return "simulator";
	return supervisor->settings.injects_faults ? "faults" : NULL;
}

/* Later workers run under the layer, if the machine allows it. */
static void add_layer(struct supervisor *supervisor)
{
	/* As under `clrig monitor`. The layer must then keep its journal. */
	if (find_journals(supervisor))
		return;

	char *folder = text_format("%s/.journals", supervisor->scratch), *error = NULL;
	struct layer_setup setup = {.folder = folder,
				    .settings =
					    (const char *const *)supervisor->settings.environment,
				    .keeps_build_cache = true};

	if (file_make_dirs(folder) == 0)
		supervisor->layered_environment = layer_environment(&setup, &error);
	if (supervisor->layered_environment)
		supervisor_discard(supervisor, supervisor->layered_environment);
	else if (name_need_for_layer(supervisor))
		give_up(supervisor, name_need_for_layer(supervisor), TROUBLE_MACHINE,
			error ?: strerror(errno));
	free(error);
	free(folder);
}

static void enable_clients(struct supervisor *supervisor)
{
	const char *folder = find_journals(supervisor);
	struct control_block *control = control_block_map(folder, CONTROL_BLOCK_SIZE(clients));

	if (control) {
		control->clients.faults |= supervisor->settings.injects_faults;
		if (wants_sim(supervisor))
			simulator_enable(&control->clients, &supervisor->settings, false);
		control_block_unmap(control);
		return;
	}

	char *cause = text_format("%s: %s", folder, strerror(errno));

	give_up(supervisor, name_need_for_layer(supervisor), TROUBLE_MACHINE, cause);
	free(cause);
}

static int confirm_sim(struct supervisor *supervisor)
{
	if (!wants_sim(supervisor) || supervisor->description->has_sim)
		return 0;
	return give_up(
		supervisor, "simulator", TROUBLE_MACHINE,
		"the simulator is in clrig's layer, which did not load; it needs an ICD loader such as ocl-icd 2.3");
}

static bool host_code_has_a_choice(const struct supervisor *supervisor)
{
	return rig_settings_get_host_code(&supervisor->settings) &&
	       supervisor->description->visible > 1;
}

/* The layer hides the other devices or, without --device, tells which one was taken. */
static int control_devices(struct supervisor *supervisor)
{
	if (host_code_has_a_choice(supervisor))
		add_layer(supervisor);
	if (ensure_worker(supervisor) < 0)
		return -1;
	if (!host_code_has_a_choice(supervisor) || !supervisor->settings.device)
		return 0;
	return give_up(
		supervisor, "device", TROUBLE_MACHINE,
		"--device cannot hide the other devices from the code under test, because clrig's layer did not load; it needs an ICD loader such as ocl-icd 2.3");
}

/* @return it even after a failure, which its first worker then shows */
static struct supervisor *create(const struct rig_settings *settings, struct report *report)
{
	struct supervisor *supervisor = xcalloc(1, sizeof(*supervisor));

	interrupt_catch();
	supervisor->settings = *settings;
	supervisor->report = report;
	supervisor->description = xcalloc(1, sizeof(*supervisor->description));
	supervisor->run_statistics = json_object();
	supervisor->scratch = file_make_scratch();
	if (!supervisor->scratch) {
		char *cause =
			text_format("cannot make a scratch folder in $TMPDIR: %s", strerror(errno));

		give_up(supervisor, "scratch folder", TROUBLE_MACHINE, cause);
		free(cause);
	}
	return supervisor;
}

struct supervisor *supervisor_new(const struct rig_settings *settings, struct report *report)
{
	struct supervisor *supervisor = create(settings, report);

	if (!supervisor->failed && (timeline_is_on() || name_need_for_layer(supervisor)))
		add_layer(supervisor);
	if (!supervisor->failed && name_need_for_layer(supervisor))
		enable_clients(supervisor);
	if (simulator_is_debugged(settings))
		worker_start_in_place();
	if (ensure_worker(supervisor) < 0 || confirm_sim(supervisor) < 0 ||
	    control_devices(supervisor) < 0 || stage_driver(supervisor) < 0) {
		release(supervisor);
		return NULL;
	}
	return supervisor;
}

struct rig_description *supervisor_describe_device(const struct rig_settings *settings,
						   struct report *report)
{
	struct supervisor *supervisor = create(settings, report);
	struct rig_description *description =
		ensure_worker(supervisor) == 0
			? message_copy(&rig_description_type, supervisor->description)
			: NULL;

	release(supervisor);
	return description;
}

/*
 * A driver may get itself sent SIGTERM in a way that own-signal.h does not see, as by a child. So a
 * fresh worker gets the same request, and about as long as the first had.
 */
static bool dies_again(struct supervisor *supervisor, const struct worker_request *request,
		       int signal, double seconds)
{
	struct worker_request again = {.type = request->type,
				       .message = request->message,
				       .timeout = request->timeout,
				       .is_probe = true,
				       .time_limit = 2 * seconds + 1};
	struct worker *first = supervisor->worker;

	if (seconds > MAX_REPEATED_SECONDS)
		return false;
	supervisor->worker = NULL;
	supervisor->alive = false;

	bool dies = ensure_worker(supervisor) == 0 &&
		    get_signal(worker_ask(supervisor->worker, &again)) == signal;

	worker_free(supervisor->worker);
	supervisor->worker = first;
	supervisor->alive = false;
	return dies;
}

/* @return the cause if it is the machine, or someone outside */
static char *explain_crash(struct supervisor *supervisor, const struct worker_request *request,
			   struct ending ending, double seconds)
{
	const struct worker *worker = supervisor->worker;
	struct failure failure = {
		.symptom = ending.kind == ENDING_HANG ? SYMPTOM_HANG : SYMPTOM_DEATH,
		.signal = get_signal(ending),
		.only_kernels = !rig_settings_get_host_code(&supervisor->settings),
		.device = supervisor->settings.device,
	};
	const struct worker_shm *worker_shm = worker_get_shm(worker);
	/* A kernel cannot call abort(), and does not run in a build. */
	bool in_runtime = failure.only_kernels && ending.kind != ENDING_HANG &&
			  (ending.phase != PHASE_RUN || failure.signal == SIGABRT);

	failure.out_of_memory =
		worker_shm->out_of_memory || (worker_shm->low_on_memory && in_runtime);

	if (worker_get_machine_trouble(worker))
		return xstrdup(worker_get_machine_trouble(worker));
	if (!interrupt_is_kind(failure.signal) || failure.signal == supervisor->repeated_signal)
		return machine_explain(&failure);
	if (failure.only_kernels || !dies_again(supervisor, request, failure.signal, seconds))
		return text_format("the process was killed from outside by signal %d (%s)",
				   failure.signal, strsignal(failure.signal));
	supervisor->repeated_signal = failure.signal;
	return NULL;
}

/* With a close watch, the caller charges the budget and announces the hang itself. */
static struct ending ask_within_budget(struct supervisor *supervisor,
				       const struct worker_request *request)
{
	struct worker_request bounded = *request;
	double timeout = fmax(supervisor->settings.timeout, request->timeout);
	bool is_free = request->close_watch || supervisor->settings.is_sim_pass;

	if (is_free)
		bounded.is_probe = true;
	else
		bounded.timeout = fmin(request->timeout, hang_budget_get_wait(timeout));
	bounded.has_harness = supervisor->settings.harness != NULL;
	bounded.is_short = bounded.timeout < timeout;

	struct ending ending = worker_ask(supervisor->worker, &bounded);

	if (ending.kind == ENDING_HANG && !is_free)
		hang_budget_charge(worker_get_waited(supervisor->worker) + RESTART_SECONDS);
	return ending;
}

/* A crash that is not the fault of the code under test ends the run, as an interrupt does. */
static struct ending ask(struct supervisor *supervisor, const struct worker_request *request)
{
	uint64_t start = clock_now();
	struct ending ending = ask_within_budget(supervisor, request);
	double seconds = clock_seconds_since(start);
	int signal = get_signal(ending);

	if (ending.kind == ENDING_DONE || ending.kind == ENDING_INTERRUPT ||
	    (ending.kind == ENDING_EXIT && ending.code == 0))
		return ending;
	if (signal && signal == worker_get_shm(supervisor->worker)->own_signal)
		return ending;
	if (interrupt_await(signal == supervisor->repeated_signal ? 0 : signal) ||
	    blame_machine(supervisor, explain_crash(supervisor, request, ending, seconds)) ||
	    interrupt_signal())
		ending.kind = ENDING_INTERRUPT;
	return ending;
}

bool supervisor_send(struct supervisor *supervisor, const struct worker_request *request)
{
	if (ensure_worker(supervisor) < 0)
		return false;
	worker_send(supervisor->worker, request);
	return true;
}

const struct worker *supervisor_ask(struct supervisor *supervisor,
				    const struct worker_request *request, struct ending *ending)
{
	timeline_stop_if_failed();
	if (ensure_worker(supervisor) < 0)
		return NULL;
	*ending = ask(supervisor, request);
	supervisor->used = true;
	if (ending->kind != ENDING_DONE && ending->kind != ENDING_INTERRUPT &&
	    !supervisor->settings.is_sim_pass)
		timeline_note_crash(worker_get_pid(supervisor->worker));
	run_statistics_merge(supervisor->run_statistics,
			     worker_get_run_statistics(supervisor->worker));
	supervisor->alive = ending->kind == ENDING_DONE;
	concurrency_add(&supervisor->concurrency, &worker_get_shm(supervisor->worker)->concurrency);
	return supervisor->worker;
}

static void keep_shutdown_findings(void *reply, void *context)
{
	findings_merge(context, &((struct close_message *)reply)->findings);
}

/* A worker is never just dropped: damage that no run showed may surface in the shutdown. */
static void close_worker(struct supervisor *supervisor)
{
	struct findings findings = {0};
	struct worker_request request = {
		.type = &close_message_type,
		.message = &(struct close_message){.findings.count = 0},
		.timeout = supervisor->settings.timeout,
		.reply_type = &close_message_type,
		.on_reply = keep_shutdown_findings,
		.context = &findings,
	};

	if (supervisor->alive && !supervisor->hangs_in_close && !interrupt_signal()) {
		struct ending ending = ask(supervisor, &request);
		bool in_driver = ending.phase == PHASE_DRIVER_SHUTDOWN;
		bool clean = ending.kind == ENDING_EXIT && ending.code == 0 && !in_driver;

		supervisor->hangs_in_close = ending.kind == ENDING_HANG;
		if (supervisor->hangs_in_close && ending.seconds < request.timeout)
			report_unchecked(
				supervisor->report,
				"shutdown_driver: it did not return in the %g seconds that other hangs had left",
				ending.seconds);
		else if (!clean && ending.kind != ENDING_INTERRUPT)
			worker_explain(supervisor->worker, ending,
				       in_driver ? BLAME_DRIVER : BLAME_UNKNOWN, &findings);
		findings_merge(&supervisor->shutdown, &findings);
	}
	supervisor->alive = false;
	findings_clear(&findings);
}

void supervisor_refresh(struct supervisor *supervisor)
{
	if (supervisor->used)
		close_worker(supervisor);
}

void supervisor_discard(struct supervisor *supervisor, char *const *environment)
{
	worker_free(supervisor->worker);
	supervisor->worker = NULL;
	supervisor->alive = false;
	supervisor->settings.environment = environment;
}

const char *supervisor_get_scratch(const struct supervisor *supervisor)
{
	return supervisor->scratch;
}

static void report_shutdown(struct supervisor *supervisor, const char *rerun)
{
	if (!supervisor->shutdown.count)
		return;

	struct result *result = report_add(supervisor->report, "shutdown",
					   rig_settings_get_host_code(&supervisor->settings));

	for (size_t i = 0; i < supervisor->shutdown.count; i++)
		supervisor->shutdown.items[i].rerun = xstrdup(rerun);
	findings_merge(&result->findings, &supervisor->shutdown);
}

static void report_devices(const struct supervisor *supervisor)
{
	json_t *opened = supervisor->description->devices;
	json_t *used = must(json_array_size(opened) > 1 ? json_copy(opened) : json_array());
	const char *journals = find_journals(supervisor);
	bool had_choice = host_code_has_a_choice(supervisor);

	if (had_choice && !(journals && used_devices_read(journals, used)))
		report_unchecked(supervisor->report, "which device %s ran on: no launch was seen",
				 rig_settings_get_host_code(&supervisor->settings));
	devices_report(json_array_size(used) ? used : opened, supervisor->report);
	json_decref(used);
}

static void report_simulator(const struct supervisor *supervisor)
{
	const struct rig_settings *settings = &supervisor->settings;
	/* A driver reads a copy of it, which is not the file to name. */
	char *firmware = settings->harness ? NULL : driver_stage_firmware(settings);
	struct sim_counts counts = {0};

	if (supervisor->description->has_sim)
		simulator_collect(find_journals(supervisor), firmware, &counts, supervisor->report);
	simulator_report(&counts, supervisor->report);
	free(firmware);
}

static void report_concurrency(const struct supervisor *supervisor, unsigned int threads)
{
	unsigned int peak = supervisor->concurrency.peak;
	double mean = concurrency_get_mean(&supervisor->concurrency);
	char *text = text_format(
		"concurrency: %u thread%s, at most %u request%s in flight, %.1f on average\n",
		threads, text_plural(threads), peak, text_plural(peak), mean);

	report_set_section(
		supervisor->report, "concurrency",
		json_pack("{s:i, s:i, s:f}", "threads", threads, "peak", peak, "mean", mean),
		peak ? text : NULL);
	if (threads > 1 && peak == 1)
		report_unchecked(supervisor->report,
				 "concurrency: no two requests were in flight together");
	free(text);
}

void supervisor_finish(struct supervisor *supervisor, unsigned int threads, const char *rerun)
{
	close_worker(supervisor);
	report_shutdown(supervisor, rerun);
	report_devices(supervisor);
	report_simulator(supervisor);
	if (threads)
		report_concurrency(supervisor, threads);
	run_statistics_report(supervisor->run_statistics, supervisor->description->devices,
			      supervisor->report);
	run_statistics_count_suppressed(supervisor->run_statistics,
					supervisor->settings.suppressions);
	if (!supervisor->settings.is_sim_pass)
		timeline_report(supervisor->report, NULL);
	release(supervisor);
}
