#include "config.h"

#include "testbench/commands/verify/schedule/replay-schedule.h"

#include "testbench/commands/verify/races/instrumented-build.h"
#include "testbench/commands/verify/races/race-findings.h"
#include "testbench/commands/verify/schedule/report-failure.h"
#include "testbench/commands/verify/schedule/schedule-file.h"

#include <stdlib.h>

static bool fits(const struct schedule_runner *runner, const struct saved_schedule *saved)
{
	return !runner->lost && runner->log.hash == saved->trace;
}

/* A run that went another way has not shown that the fault is gone. */
static void explain_mismatch(struct schedule_runner *runner, const struct saved_schedule *saved)
{
	struct stage_run *run = runner->run;
	bool changed = saved->subject != schedule_file_digest_target(run->options);
	char *text =
		text_format("%s: %sthe schedule no longer fits: %s", run->options->schedule.replay,
			    changed ? "the code has changed, and " : "",
			    runner->lost ? runner->lost
					 : "the threads make other calls than when it was saved");

	if (runner->failure)
		report_note(run->report, "%s; it fails all the same", text);
	else
		result_set_trouble(run->result, TROUBLE_INPUT, "%s; search again, without --replay",
				   text);
	free(text);
}

static void conclude(struct schedule_runner *runner, const struct saved_schedule *saved,
		     uint64_t count, uint64_t alike)
{
	struct stage_run *run = runner->run;

	json_object_set_new(run->result->facts, "schedules", json_integer((json_int_t)count));
	json_object_set_new(run->result->facts, "reproduced", json_integer((json_int_t)alike));
	stage_covered(run, "the saved schedule: its %s and its trace came again in %ju of %ju runs",
		      saved->kind, (uintmax_t)alike, (uintmax_t)count);
	stage_left_out(run, "all other schedules");
	if (!fits(runner, saved))
		explain_mismatch(runner, saved);
	if (runner->causes)
		race_list_soften(runner->context);
	runner->reproduced = (struct tries){alike ?: 1, count};
	if (runner->failure)
		failure_report(runner, &saved->schedule, run->options->schedule.replay);
	else
		runner_report(runner, &saved->schedule, NULL, NULL);
}

/* Where the code has changed, what looks like the livelock may be a loop that ends. */
static bool confirm(struct schedule_runner *runner, const struct saved_schedule *saved)
{
	if (!runner_confirm(runner, &saved->schedule))
		return false;
	if (runner->log.end != SCHEDULE_LIVELOCK ||
	    saved->subject == schedule_file_digest_target(runner->run->options))
		return true;
	return runner_confirm_at_length(runner, &saved->schedule);
}

static void replay(struct schedule_runner *runner, struct saved_schedule *saved)
{
	const struct schedule_options *options = &runner->run->options->schedule;
	uint64_t count = 0, alike = 0;

	runner->planned = options->count && !options->in_process ? options->count : 1;
	saved->schedule.plan.debugged = options->in_process;
	if (options->in_process)
		target_run_in_this_process(runner->run->target);
	while (count < runner->planned) {
		if (!confirm(runner, saved))
			return;
		count++;
		alike += fits(runner, saved) && runner_failed_with(runner, rule_find(saved->kind));
		/* The last run is the one that is reported, and a later one must not hide this. */
		if (runner->failure && alike < count)
			break;
	}
	if (alike && !runner->failure)
		result_set_trouble(runner->run->result, TROUBLE_INPUT,
				   "%s: the schedule fails in some runs only", options->replay);
	conclude(runner, saved, count, alike);
}

void replay_saved(struct schedule_runner *runner)
{
	struct stage_run *run = runner->run;
	const char *path = run->options->schedule.replay;
	bool is_program = !target_can(run->target, TARGET_TAKES_REQUESTS);
	struct saved_schedule *saved = xcalloc(1, sizeof(*saved));
	struct race_list races = {0};
	char *error = NULL;

	if (schedule_file_read(saved, path, &error) == 0 &&
	    is_program != !saved->schedule.scenario.threads)
		error = text_format("%s: the schedule is for a %s", path,
				    is_program ? "driver or a harness" : "program");
	if (!error && saved->instrumented) {
		const struct variant *variant = races_build(run->target, &error);

		if (variant)
			race_list_begin(&races, runner, variant);
		/* Any others are for the races stage to judge. */
		if (saved->schedule.plan.accesses.count)
			runner->causes = &races.races;
		if (error)
			text_replace(&error, "%s: the schedule is of the races stage: %s", path,
				     error);
	}
	if (error)
		result_set_trouble(run->result, TROUBLE_INPUT, "%s", error);
	else
		replay(runner, saved);
	runner->causes = NULL;
	race_list_end(&races);
	free(error);
	free(saved);
}
