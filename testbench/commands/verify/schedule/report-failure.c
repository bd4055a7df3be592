#include "config.h"

#include "testbench/commands/verify/schedule/report-failure.h"

#include "testbench/commands/verify/schedule/deadlock-findings.h"
#include "testbench/commands/verify/schedule/print-interleaving.h"
#include "testbench/commands/verify/schedule/schedule-file.h"
#include "testbench/commands/verify/schedule/shrink-schedule.h"
#include "testbench/finding/finding-set.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void explain(struct table *table, struct task_names *task_names)
{
	struct findings *symptoms = &table->run_result.symptoms;
	struct finding *failure = (struct finding *)table->failure;
	char *interleaving = interleaving_tell(&table->log, task_names);

	if (table->log.end != SCHEDULE_RAN)
		stuck_explain(&table->log, task_names, &symptoms->items[symptoms->count - 1]);
	if (interleaving && failure->detail && !text_ends_with(failure->detail, "\n"))
		text_append(&failure->detail, "\n");
	if (interleaving)
		text_append(&failure->detail, "the schedule:\n%s", interleaving);
	free(interleaving);
}

/* Nothing but the request's last call or launch speaks for the line of such a finding. */
static bool is_only_a_wrong_result(const struct table *table)
{
	const struct run_result *run_result = &table->run_result;

	return rule_get(table->failure->rule)->class == CLASS_SYMPTOM && table->failure->where &&
	       !run_result->evidence.count && run_result->ending.kind == ENDING_DONE &&
	       table->log.end == SCHEDULE_RAN;
}

/* It is filed under its first line, so that it joins what other stages saw of it by luck. */
static void explain_and_file(struct table *table, const struct trial *trial,
			     const char *circumstance, const char *options)
{
	struct task_names *task_names = task_names_new(&table->log, table->run_result.journals);
	const char *turning_point =
		task_names_where(task_names, interleaving_find_turning_point(&table->log));
	char *vague = is_only_a_wrong_result(table) ? xstrdup(table->failure->where) : NULL;

	explain(table, task_names);
	table_file(table, trial, circumstance, options);
	if (vague && turning_point)
		finding_set_move_symptoms(table->run->finding_set, vague, turning_point);
	free(vague);
	task_names_free(task_names);
}

void accuse_file(struct table *table, const struct trial *trial, const char *path)
{
	uint32_t switches = table->log.switches.count;
	char *shape = trial_describe(trial), *options = NULL;
	char *circumstance = text_format("in a schedule of %s and %u forced switch%s", shape,
					 switches, switches == 1 ? "" : "es");

	json_object_set_new(table->run->result->facts, "schedule",
			    json_pack("{s:o*, s:o, s:i, s:i, s:i}", "file", json_text(path),
				      "trace", json_sprintf("%016" PRIx64, table->log.hash),
				      "threads", trial->scenario.threads, "requests",
				      trial->scenario.requests, "switches", switches));
	if (path) {
		text_append_word(&options, "--replay");
		text_append_word(&options, path);
	}

	const struct stage *finder = table->run->stage;

	table->run->stage = &schedule_stage;
	explain_and_file(table, trial, circumstance, options);
	table->run->stage = finder;
	free(options);
	free(circumstance);
	free(shape);
}

static void save_and_file(struct table *table, struct saved *saved)
{
	const struct stage_run *run = table->run;
	const char *folder = run->options->schedule.save;

	saved->subject = saved_digest_subject(run->options);
	saved->trace = table->log.hash;
	saved->instrumented = table->variant;

	char *path = saved_write(saved, folder, run->result->file ? run->result->file : "driver");

	if (!path)
		report_note(run->report, "the failing schedule could not be saved in %s: %s",
			    folder, strerror(errno));
	accuse_file(table, &saved->trial, path);
	free(path);
}

static bool confirm(struct table *table, const struct saved *saved)
{
	return table_confirm(table, &saved->trial) &&
	       table_failed_with(table, rule_find(saved->kind));
}

/* The table is left with a confirmed failure of @p saved. */
static bool shrink_and_confirm(struct table *table, struct saved *saved,
			       const struct schedule_plan *finder)
{
	struct trial *whole = xmemdup(&saved->trial, sizeof(*whole));
	bool confirmed = shrink_trial(table, &saved->trial, rule_find(saved->kind), finder) &&
			 confirm(table, saved);

	if (!confirmed) {
		saved->trial = *whole;
		confirmed = confirm(table, saved);
	}
	free(whole);
	return confirmed;
}

void accuse_file_unconfirmed(struct table *table, const struct trial *trial,
			     const struct finding *failure, enum severity severity,
			     const char *rerun_options)
{
	struct run_result run_result = {0};
	struct finding *finding = findings_append(
		&run_result.violations, RULE_UNCONFIRMED,
		"a schedule failed, and then passed in a fresh process; it was a %s: %s",
		failure->kind, failure->message);

	finding->severity = severity;
	finding->where = xstrdup(failure->where);
	stage_file(table->run, &trial->scenario, &run_result, NULL, rerun_options);
}

bool accuse_pursue(struct table *table, const struct trial *trial)
{
	struct saved *saved = xcalloc(1, sizeof(*saved));

	saved->trial = *trial;
	trial_take_decisions(&saved->trial, table);

	/*
	 * Memory that is misused can fail in another way in another process. A hang that has used
	 * up the time for hangs is taken as it is.
	 */
	bool confirmed = (target_has_failed(table->run->target) ||
			  table_confirm_at_length(table, &saved->trial)) &&
			 table->failure;

	if (confirmed)
		snprintf(saved->kind, sizeof(saved->kind), "%s", table->failure->kind);
	/* Each try at a hang would take the whole timeout. */
	if (confirmed && table->run_result.ending.kind != ENDING_HANG)
		confirmed = shrink_and_confirm(table, saved, &trial->plan);
	if (confirmed)
		save_and_file(table, saved);
	free(saved);
	return confirmed;
}
