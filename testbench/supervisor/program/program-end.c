#include "config.h"

#include "testbench/supervisor/program/program-end.h"

#include "testbench/protocol/exit-status.h"
#include "testbench/supervisor/machine.h"
#include "util/interrupt.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define SHELL_SIGNAL_BASE 128

/* These come from the kernel or a batch system when memory, file size or CPU time runs out. */
static bool is_limit(int signal)
{
	return signal == SIGKILL || signal == SIGXFSZ || signal == SIGXCPU;
}

static bool is_as_expected(const struct program_run *run)
{
	return run->outcome.exit_status == run->expected_status;
}

/* The first of its processes that such a signal ended, which none of the others sent. */
static struct process_end find_killed(const struct program_run *run, bool (*matches)(int signal))
{
	struct process_end end;

	if (matches(run->outcome.signal) && !is_as_expected(run))
		return (struct process_end){.name = run->name, .signal = run->outcome.signal};
	for (size_t i = 0; watch_get_end(run->watch, i, &end); i++)
		if (matches(end.signal) && end.pid != run->outcome.pid &&
		    !exit_status_was_sent(run->setup->folder, end.signal))
			return end;
	return (struct process_end){0};
}

static bool is_interrupted(struct program_run *run)
{
	int signal = find_killed(run, interrupt_is_kind).signal;

	if (!run->outcome.interrupted)
		run->outcome.interrupted = interrupt_await(
			signal ? signal : run->outcome.exit_status - SHELL_SIGNAL_BASE);
	return run->outcome.interrupted;
}

static bool is_stopped_by_layer(const struct program_run *run)
{
	struct process_end end;

	for (size_t i = 0; watch_get_end(run->watch, i, &end); i++)
		if (end.by_layer)
			return true;
	return false;
}

/* NULL unless one was. A helper may be asked to stop, if the program does not mind. */
static char *describe_outside_kill(const struct program_run *run)
{
	struct process_end end = find_killed(run, is_limit);

	if (!end.signal && !is_as_expected(run))
		end = find_killed(run, interrupt_is_kind);
	if (!end.signal)
		return NULL;

	char *how = describe_signal(end.signal), *why = machine_explain_signal(end.signal);
	char *cause =
		text_format("%s %s: %s", end.name, how, why ? why : "the signal came from outside");

	free(why);
	free(how);
	return cause;
}

static struct finding *add_outcome(const struct program_run *run, enum rule rule,
				   struct findings *findings)
{
	char *how = program_describe_end(&run->outcome);
	struct finding *finding =
		findings_append_blamed(findings, rule, BLAME_UNKNOWN, "%s %s", run->name, how);

	watch_explain(run->watch, 0, finding);
	free(how);
	return finding;
}

/* @return whether there was any */
static bool add_crashes(const struct program_run *run, struct findings *findings)
{
	int signal = run->outcome.signal;
	/* Nothing is known of a program that made no OpenCL call itself, but for its signal. */
	bool own = signal_is_crash(signal) ||
		   (signal && !is_limit(signal) && !interrupt_is_kind(signal) &&
		    !is_as_expected(run) && !run->outcome.interrupted);
	size_t before = findings->count;
	struct process_end end;

	for (size_t i = 0; watch_get_end(run->watch, i, &end); i++) {
		if (!signal_is_crash(end.signal))
			continue;
		watch_add_crash(run->watch, i, end.pid == run->outcome.pid ? run->name : end.name,
				findings);
		/* Some wrappers pass a child's signal on by raising it. */
		own = own && end.pid != run->outcome.pid && end.signal != signal;
	}
	if (own)
		add_outcome(run, RULE_CRASH, findings);
	return findings->count > before;
}

static enum program_end classify(struct program_run *run, struct findings *findings, char **cause)
{
	bool is_stopped = is_stopped_by_layer(run), interrupted = is_interrupted(run);
	bool has_crashed = add_crashes(run, findings);

	if (interrupted)
		return PROGRAM_INTERRUPTED;
	if (is_stopped)
		return PROGRAM_STOPPED;
	if (run->outcome.timed_out) {
		add_outcome(run, RULE_TIMEOUT, findings);
		return PROGRAM_TIMED_OUT;
	}
	if (has_crashed)
		return PROGRAM_CRASHED;
	if ((*cause = describe_outside_kill(run)))
		return PROGRAM_UNJUDGED;
	if (is_as_expected(run))
		return PROGRAM_PASSED;
	return run->outcome.exit_status == EXIT_SKIPPED ? PROGRAM_SKIPPED : PROGRAM_FAILED;
}

/* A program that fails or skips may do so before its first OpenCL call. */
static int check_layer(const struct program_run *run, enum program_end end, char **cause)
{
	if (run->needs_no_loader || end == PROGRAM_SKIPPED)
		return 0;
	return (end == PROGRAM_PASSED ? layer_confirm : layer_find_obstacle)(run->setup, run->name,
									     cause);
}

/* NULL unless a full disk or a limit makes a known-good kernel fail in the same way. */
static char *blame_machine(const struct program_run *run, enum program_end end)
{
	struct failure failure = {end == PROGRAM_TIMED_OUT ? SYMPTOM_HANG : SYMPTOM_DEATH,
				  .device = run->device};
	struct process_end process;

	if (end != PROGRAM_FAILED && end != PROGRAM_CRASHED && end != PROGRAM_TIMED_OUT)
		return NULL;
	if (end == PROGRAM_CRASHED)
		failure.signal = run->outcome.signal;
	for (size_t i = 0; watch_get_end(run->watch, i, &process); i++)
		if (signal_is_crash(process.signal))
			failure.signal = process.signal;
	return machine_explain(&failure);
}

enum program_end program_end_find(struct program_run *run, struct findings *findings, char **cause)
{
	char *damage = NULL;

	watch_read(run->watch, &damage);

	enum program_end end = classify(run, findings, cause);

	if (end == PROGRAM_INTERRUPTED || end == PROGRAM_UNJUDGED) {
		free(damage);
		return end;
	}
	if (!damage && (*cause = blame_machine(run, end))) {
		findings_clear(findings);
		return PROGRAM_UNJUDGED;
	}
	*cause = damage;
	return damage || check_layer(run, end, cause) < 0 ? PROGRAM_UNJUDGED : end;
}

static void list_unfollowed(const char *folder, struct report *report)
{
	DIR *listing = opendir(folder);

	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (text_starts_with(entry->d_name, UNFOLLOWED_PREFIX))
			report_unchecked(
				report,
				"%s, which was started without clrig's environment variables",
				entry->d_name + strlen(UNFOLLOWED_PREFIX));
	}
	if (listing)
		closedir(listing);
}

void program_end_list_unchecked(const struct program_run *run, struct report *report)
{
	struct process_end end;

	list_unfollowed(run->setup->folder, report);
	for (size_t i = 0; watch_get_end(run->watch, i, &end); i++) {
		if (!end.signal || signal_is_crash(end.signal) || run->outcome.timed_out ||
		    end.by_layer)
			continue;

		char *how = describe_signal(end.signal);

		report_unchecked(report, "the rest of the run, since %s %s", end.name, how);
		free(how);
	}
}

static void add_failure(const struct program_run *run, struct findings *findings)
{
	struct finding *finding = add_outcome(run, RULE_EXIT, findings);

	if (run->expected_status)
		text_append(&finding->message, ", but --expect-exit is %d", run->expected_status);
}

void program_end_judge(const struct program_run *run, enum program_end end,
		       struct findings *findings, struct suppressions *suppressions,
		       struct result *result)
{
	suppressions_apply(suppressions, findings);
	/* A suppressed crash does not excuse the wrapper's failure, which may have more causes. */
	if (end == PROGRAM_FAILED || (end == PROGRAM_CRASHED && !findings->count &&
				      !run->outcome.signal && !is_as_expected(run))) {
		add_failure(run, findings);
		suppressions_apply(suppressions, findings);
	}
	if (end == PROGRAM_INTERRUPTED) {
		add_outcome(run, RULE_INTERRUPTED, findings)->severity = SEVERITY_WARNING;
		result->skipped = xstrdup("interrupted");
	}
	if (end == PROGRAM_SKIPPED)
		result->skipped = text_format("%s exited with status %d, so it skipped itself",
					      run->name, EXIT_SKIPPED);
	result->runs = 1;
	result->seconds = run->outcome.seconds;
}
