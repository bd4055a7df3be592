/* A target that is a self-checking program, run once for each scenario. */
#include "config.h"

#include "testbench/commands/verify/target-kind.h"

#include "testbench/commands/verify/locate.h"
#include "testbench/protocol/timeline-ring.h"
#include "testbench/supervisor/hang-proof.h"
#include "testbench/supervisor/program-device.h"
#include "testbench/supervisor/program/program-end.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/worker/oclgrind-skip.h"
#include "util/child.h"
#include "util/clock.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TAIL_BYTES 1500

/*
 * A process can wait for only one program with all its descendants, so a copy of the target has a
 * child do that. This is the memory that they share.
 */
struct launcher {
	atomic_bool is_cancelled;
	enum launch_result result;
	struct program_outcome outcome;
	enum hang hang;
};

struct run {
	struct target *target;
	int output; /* a file with what the program prints */
	struct layer_setup setup;
	struct hang_prover prover;
	enum hang hang;
	struct program_run program;
	double timeout;
	bool is_usual;		   /* on the device that the other runs have */
	uint64_t started;	   /* 0 once it has been said to be slow */
	struct launcher *launcher; /* in a copy of the target */
	pid_t launcher_pid;
};

static const char *const when_scheduled[] = {OPENMP_SETTING, NULL};

struct program {
	struct program_device *device;
	char *output;	/* the file with what it prints */
	struct run run; /* the one that is under way */
};

/* Without --timeout a run may take minutes, which should not pass in silence. */
static void announce_slow_run(struct run *run)
{
	double limit = run->timeout;
	double usual = run->target->options->settings.timeout + run->target->slowest_pass;
	struct findings findings = {0};

	if (!run->started || usual >= limit || clock_seconds_since(run->started) < usual)
		return;
	run->started = 0;

	struct finding *finding =
		findings_append_blamed(&findings, RULE_TIMEOUT, BLAME_UNKNOWN, "%s", "");

	watch_explain(run->program.watch, 0, finding);

	char *line = text_format("%s has run for %.0f seconds, and is given %.0f",
				 run->program.name, usual, limit);

	if (finding->where)
		text_append(&line, "; it was last seen at %s", finding->where);
	report_alert(line);
	findings_clear(&findings);
	free(line);
}

static bool is_stuck(int pid, void *context)
{
	struct run *run = context;
	size_t count;
	struct thread_sample *threads = threads_sample(pid, &count);

	announce_slow_run(run);
	run->hang = hang_prove(&run->prover, threads, count);
	free(threads);
	return run->hang != HANG_NONE || (run->launcher && run->launcher->is_cancelled);
}

static void become_program(struct run *run)
{
	struct target *target = run->target;
	char *error = NULL;
	enum launch_result result =
		program_become(&run->setup, target->options->program, target->scratch, &error);

	target_give_up(target, "program",
		       result == LAUNCH_BAD_PROGRAM ? TROUBLE_INPUT : TROUBLE_MACHINE, error);
	free(error);
}

static void add_output(const struct run *run, struct finding *finding)
{
	char tail[TAIL_BYTES + 1] = "";
	off_t size = lseek(run->output, 0, SEEK_END),
	      from = size > TAIL_BYTES ? size - TAIL_BYTES : 0;

	if (pread(run->output, tail, TAIL_BYTES, from) <= 0)
		return;

	const char *break_at = from ? strchr(tail, '\n') : NULL;
	const char *shown = break_at && break_at[1] ? break_at + 1 : tail;

	text_replace(&finding->detail, "its last output:\n%s%s%s", shown,
		     text_ends_with(shown, "\n") ? "" : "\n",
		     finding->detail ? finding->detail : "");
}

static enum answer answer_of(const struct run *run, enum program_end end)
{
	int clean_exit = run->target->options->clean_failure_exit;

	if (end == PROGRAM_PASSED)
		return ANSWER_RIGHT;
	/* As when a fault hides the device. */
	if (end == PROGRAM_SKIPPED)
		return ANSWER_CLEAN_ERROR;
	if (end != PROGRAM_FAILED)
		return ANSWER_PENDING;
	if (!clean_exit)
		return ANSWER_FAILED;
	return run->program.outcome.exit_status == clean_exit ? ANSWER_CLEAN_ERROR : ANSWER_WRONG;
}

static void add_failure(const struct run *run, enum answer answer, struct run_result *run_result)
{
	bool is_wrong = answer == ANSWER_WRONG;
	char *ending = program_describe_end(&run->program.outcome);
	struct finding *finding =
		findings_append_blamed(is_wrong ? &run_result->symptoms : &run_result->failures,
				       is_wrong ? RULE_WRONG_OUTPUT : RULE_WRONG_STATUS,
				       BLAME_DRIVER, "the program %s", ending);

	finding->hint =
		xstrdup("the program's own check failed; --verbose shows all that it prints");
	add_output(run, finding);
	free(ending);
}

/* The last of the symptoms stands for the end of the run. */
static void explain_crash(const struct run *run, enum program_end end,
			  struct run_result *run_result)
{
	const struct program_outcome *outcome = &run->program.outcome;
	struct findings *symptoms = &run_result->symptoms;

	if (end == PROGRAM_STOPPED)
		findings_append(symptoms, RULE_DEADLOCK, "the scheduler ended the program");
	for (size_t i = 0; i < symptoms->count; i++) {
		symptoms->items[i].blame = BLAME_DRIVER;
		add_output(run, &symptoms->items[i]);
		hang_explain(run->hang, 0, &symptoms->items[i]);
	}
	run_result->ending = (struct ending){end == PROGRAM_TIMED_OUT ? ENDING_HANG : ENDING_CRASH,
					     outcome->signal, outcome->seconds, .hang = run->hang};
}

static void judge(const struct run *run, enum program_end end, struct run_result *run_result)
{
	struct target *target = run->target;
	const struct program_run *program = &run->program;
	enum answer answer = answer_of(run, end);

	*PUSH(run_result->steps, run_result->n_steps) = (struct step){
		STEP_PROGRAM, .answer = answer, .status = program->outcome.exit_status};
	if (answer == ANSWER_RIGHT && run->is_usual)
		target->slowest_pass = fmax(target->slowest_pass, program->outcome.seconds);
	if (answer == ANSWER_PENDING)
		explain_crash(run, end, run_result);
	else if (answer != ANSWER_RIGHT)
		add_failure(run, answer, run_result);
	target->launches += locate_findings(program->watch, run_result);
	watch_report(program->watch, target->report);
	if (answer != ANSWER_RIGHT)
		return;
	if (watch_get_totals(program->watch).unfinished)
		report_unchecked(target->report, UNCHECKED_LEAKS);
	program_end_list_unchecked(program, target->report);
}

static void collect_from_device(const struct run *run, struct findings *complaints)
{
	const struct target *target = run->target;
	char *output =
		target->is_on_oclgrind ? file_read(target->program->output, SIZE_MAX, NULL) : NULL;

	if (output && target->options->settings.show_output)
		fputs(output, stderr);
	program_device_collect(target->program->device, run->program.name, target->journals, output,
			       complaints, target->report);
	run->target->simulated = program_device_count_simulated(target->program->device);
	free(output);
}

static void stop_for_oclgrind(struct target *target, const char *reason, enum program_end end)
{
	target_stop(target, reason);
	if (end == PROGRAM_CRASHED)
		report_unchecked(
			target->report,
			"a crash in the program, which may come of the kernel that Oclgrind refused");
}

static enum launch_result launch_here(struct run *run, char **error)
{
	const struct target *target = run->target;
	double limit = fmin(run->timeout ?: INFINITY, target_get_time_left(target) ?: INFINITY);

	return program_launch(&run->setup, target->options->program, limit, &run->program.outcome,
			      error);
}

static enum launch_result await_launcher(struct run *run, char **error)
{
	struct launcher *launcher = run->launcher;

	launcher->is_cancelled = !child_await(run->launcher_pid, INFINITY);
	child_reap(run->launcher_pid);
	run->program.outcome = launcher->outcome;
	run->hang = launcher->hang;
	if (launcher->result != LAUNCH_RAN)
		text_replace(error, "a copy of the program could not be run");
	return launcher->result;
}

static bool run_and_judge(struct run *run, struct run_result *run_result)
{
	struct target *target = run->target;
	char *error = NULL;
	enum launch_result result =
		run->launcher ? await_launcher(run, &error) : launch_here(run, &error);

	if (run->program.outcome.timed_out && !run->hang && target_check_deadline(target))
		return false;

	enum program_end end =
		result == LAUNCH_RAN
			? program_end_find(&run->program, &run_result->symptoms, &error)
			: PROGRAM_UNJUDGED;
	struct findings complaints = {0};

	collect_from_device(run, &complaints);
	if (end == PROGRAM_UNJUDGED)
		target_give_up(target, "program",
			       result == LAUNCH_BAD_PROGRAM ? TROUBLE_INPUT : TROUBLE_MACHINE,
			       error);
	else if (end == PROGRAM_INTERRUPTED)
		report_set_interrupted(target->report, run->program.outcome.interrupted);
	else if (end == PROGRAM_SKIPPED && target->scenarios == 1 && !target->original)
		target_stop(target, "the program exited with status 77, so it skipped itself");
	else if (oclgrind_get_skip(&complaints))
		stop_for_oclgrind(target, oclgrind_get_skip(&complaints), end);
	else
		judge(run, end, run_result);
	findings_merge(&run_result->symptoms, &complaints);
	free(error);
	return run_result->n_steps > 0;
}

static void close_program(struct target *target)
{
	program_device_close(target->program->device, target->report);
	free(target->program->output);
	free(target->program);
}

static bool open_program(struct target *target)
{
	target->program = xcalloc(1, sizeof(*target->program));
	target->program->output = text_format("%s/output", target->scratch);
	target->program->device =
		program_device_open(&target->options->settings, target->scratch, target->report);
	target->is_on_oclgrind =
		target->program->device && program_device_is_oclgrind(target->program->device);
	return target->program->device != NULL;
}

static bool begin_run(struct target *target, const struct scenario *scenario)
{
	struct run *run = &target->program->run;

	*run = (struct run){target, .output = -1, .started = clock_now()};
	run->is_usual = !scenario->layer.sim || !scenario->layer.sim->budget;
	run->timeout = target_get_timeout(target);
	/* Every kernel is compiled anew, and runs more slowly. */
	if (!run->is_usual)
		run->timeout =
			fmax(run->timeout, FIRST_RUN_SECONDS * !target->options->has_timeout);
	file_remove_tree(target->journals);
	if (!target_make_journals(target,
				  (struct layer_clients){ARMED_BY_PROGRAM, .monitor = true,
							 .races = scenario->variant,
							 .serialises = target->is_on_oclgrind,
							 .probe = scenario->layer.probe}))
		return false;
	control_block_plan(target->control, &scenario->layer);
	target->control->run.faults.phase = STEP_PROGRAM;
	run->output = open(target->program->output,
			   O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
	if (run->output < 0)
		return target_give_up(target, "scratch folder", TROUBLE_MACHINE, strerror(errno));

	/* Oclgrind speaks there too, so then the output is shown once it has been read. */
	bool is_shown = target->options->settings.show_output && !target->is_on_oclgrind;

	run->prover.watch = watch_new(target->journals, target->suppressions);
	run->prover.ignores_locks = scenario->one_at_a_time;
	run->setup = (struct layer_setup){
		.folder = target->journals,
		.preload = true,
		.wants_sources = true,
		.settings = scenario->one_at_a_time ? when_scheduled : NULL,
		.only_device = program_device_get_identity(target->program->device),
		.is_stuck = is_stuck,
		.output = is_shown ? STDERR_FILENO : run->output,
		.context = run};
	run->program = (struct program_run){target->options->program[0], &run->setup,
					    .watch = run->prover.watch,
					    .device = target->options->settings.device};
	return true;
}

static void end_run(struct run *run)
{
	if (run->launcher)
		munmap(run->launcher, sizeof(*run->launcher));
	watch_free(run->prover.watch);
	close(run->output);
}

static bool run_program(struct target *target, const struct scenario *scenario,
			struct run_result *run_result)
{
	struct run *run = &target->program->run;

	if (!target->original && !begin_run(target, scenario))
		return false;
	run_result->journals = target->journals;
	if (target->in_this_process || simulator_is_debugged(&target->options->settings))
		become_program(run);

	bool ran = !target->failed && run_and_judge(run, run_result);

	end_run(run);
	return ran;
}

__attribute__((noreturn)) static void become_launcher(struct run *run)
{
	char *error = NULL;

	unsetenv(TIMELINE_RING_VARIABLE);
	run->launcher->result = launch_here(run, &error);
	run->launcher->outcome = run->program.outcome;
	run->launcher->hang = run->hang;
	_exit(0);
}

static bool start_program(struct target *target, const struct scenario *scenario)
{
	struct run *run = &target->program->run;

	if (!begin_run(target, scenario))
		return false;

	void *shared = mmap(NULL, sizeof(*run->launcher), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared != MAP_FAILED) {
		run->launcher = shared;
		run->launcher->result = LAUNCH_BAD_MACHINE;
		run->launcher_pid = child_fork(0);
		if (run->launcher_pid == 0)
			become_launcher(run);
	}
	if (run->launcher_pid <= 0)
		end_run(run);
	return run->launcher_pid > 0;
}

static void cancel_program(struct target *target)
{
	struct run *run = &target->program->run;

	run->launcher->is_cancelled = true;
	child_reap(run->launcher_pid);
	end_run(run);
}

const struct target_kind program_target = {open_program,  close_program,  run_program,
					   start_program, cancel_program, .copy_seconds = 0.05};
