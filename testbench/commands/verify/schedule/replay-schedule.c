#include "config.h"

#include "testbench/commands/verify/schedule/replay-schedule.h"

#include "testbench/commands/verify/races/instrumented-build.h"
#include "testbench/commands/verify/schedule/report-failure.h"
#include "testbench/commands/verify/schedule/schedule-file.h"

#include <stdlib.h>

static bool fits(const struct table *table, const struct saved *saved)
{
	return !table->lost && table->log.hash == saved->trace;
}

/* A run that went another way has not shown that the fault is gone. */
static void explain_misfit(struct table *table, const struct saved *saved)
{
	struct stage_run *run = table->run;
	bool changed = saved->subject != saved_digest_subject(run->options);
	char *text = text_format(
		"%s: %sthe schedule no longer fits: %s", run->options->schedule.replay,
		changed ? "the code has changed, and " : "",
		table->lost ? table->lost : "the threads make other calls than when it was saved");

	if (table->failure)
		report_note(run->report, "%s; it fails all the same", text);
	else
		result_set_trouble(run->result, TROUBLE_INPUT, "%s; search again, without --replay",
				   text);
	free(text);
}

static void conclude(struct table *table, const struct saved *saved, uint64_t count, uint64_t alike)
{
	struct stage_run *run = table->run;

	json_object_set_new(run->result->facts, "schedules", json_integer((json_int_t)count));
	json_object_set_new(run->result->facts, "reproduced", json_integer((json_int_t)alike));
	stage_covered(run, "the saved schedule: its %s and its trace came again in %ju of %ju runs",
		      saved->kind, (uintmax_t)alike, (uintmax_t)count);
	stage_left_out(run, "all other schedules");
	if (!fits(table, saved))
		explain_misfit(table, saved);
	if (table->failure)
		accuse_file(table, &saved->trial, run->options->schedule.replay);
	else
		table_file(table, &saved->trial, NULL, NULL);
}

/* Where the code has changed, what looks like the livelock may be a loop that ends. */
static bool confirm(struct table *table, const struct saved *saved)
{
	if (!table_confirm(table, &saved->trial))
		return false;
	if (table->log.end != SCHEDULE_LIVELOCK ||
	    saved->subject == saved_digest_subject(table->run->options))
		return true;
	return table_confirm_at_length(table, &saved->trial);
}

static void replay(struct table *table, struct saved *saved)
{
	const struct schedule_options *options = &table->run->options->schedule;
	uint64_t count = 0, alike = 0;

	table->planned = options->count && !options->in_process ? options->count : 1;
	saved->trial.plan.debugged = options->in_process;
	if (options->in_process)
		target_run_in_this_process(table->run->target);
	while (count < table->planned) {
		if (!confirm(table, saved))
			return;
		count++;
		alike += fits(table, saved) && table_failed_with(table, rule_find(saved->kind));
		/* The last run is the one that is reported, and a later one must not hide this. */
		if (table->failure && alike < count)
			break;
	}
	if (alike && !table->failure)
		result_set_trouble(table->run->result, TROUBLE_INPUT,
				   "%s: the schedule fails in some runs only", options->replay);
	conclude(table, saved, count, alike);
}

/* They are for the races stage to name and judge. */
static void drop_races(struct findings *violations, void *unused)
{
	(void)unused;
	findings_take(violations, RULE_DATA_RACE, NULL);
}

void replay_saved(struct table *table)
{
	struct stage_run *run = table->run;
	const char *path = run->options->schedule.replay;
	bool is_program = !target_can(run->target, TARGET_TAKES_REQUESTS);
	struct saved *saved = xcalloc(1, sizeof(*saved));
	char *error = NULL;

	if (saved_read(saved, path, &error) == 0 && is_program != !saved->trial.scenario.threads)
		error = text_format("%s: the schedule is for a %s", path,
				    is_program ? "driver or a harness" : "program");
	if (!error && saved->instrumented) {
		table->variant = races_build(run->target, &error);
		table->sift = drop_races;
		if (error)
			text_replace(&error, "%s: the schedule is of atomic operations: %s", path,
				     error);
	}
	if (error)
		result_set_trouble(run->result, TROUBLE_INPUT, "%s", error);
	else
		replay(table, saved);
	free(error);
	free(saved);
}
