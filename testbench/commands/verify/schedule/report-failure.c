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

static void explain(struct schedule_runner *runner, struct task_names *task_names)
{
	struct findings *symptoms = &runner->run_result.symptoms;
	struct finding *cause = runner->causes ? findings_find_error(runner->causes) : NULL;
	struct finding *failure = cause ?: (struct finding *)runner->failure;
	char *interleaving = interleaving_print(&runner->log, task_names);

	if (runner->log.end != SCHEDULE_RAN)
		deadlock_explain(&runner->log, task_names, &symptoms->items[symptoms->count - 1]);
	if (interleaving && failure->detail && !text_ends_with(failure->detail, "\n"))
		text_append(&failure->detail, "\n");
	if (interleaving)
		text_append(&failure->detail, "the schedule:\n%s", interleaving);
	free(interleaving);
}

/* Nothing but the request's last call or launch speaks for the line of such a finding. */
static bool is_only_a_wrong_result(const struct schedule_runner *runner)
{
	const struct run_result *run_result = &runner->run_result;

	return rule_get(runner->failure->rule)->class == CLASS_SYMPTOM && runner->failure->where &&
	       !run_result->evidence.count && run_result->ending.kind == ENDING_DONE &&
	       runner->log.end == SCHEDULE_RAN;
}

/* Where a thread is first held up in the code that uses OpenCL, not in a pool such as TBB's. */
static const char *find_preemption(const struct schedule_log *log, struct task_names *task_names,
				   const struct site *launch)
{
	size_t count;
	uint32_t *stacks = interleaving_list_preemptions(log, &count);
	const char *found = NULL;

	for (size_t i = 0; !found && i < count; i++) {
		const char *where = task_names_where(task_names, stacks[i]);
		const struct site *site = where ? site_find(where) : NULL;

		if (!site || !launch || site->owner == OWNER_USER ||
		    (site->owner == launch->owner && text_equal(site->module, launch->module)))
			found = where;
	}
	free(stacks);
	return found;
}

/* They may be from another process, so they count as coming before all that this one did. */
static void add_causes(struct schedule_runner *runner)
{
	struct findings *violations = &runner->run_result.violations;

	for (size_t i = 0; runner->causes && i < runner->causes->count; i++) {
		struct finding *cause = PUSH(violations->items, violations->count);

		*cause = runner->causes->items[i];
		cause->order = cause->first_request = 1;
		cause->last_request = UINT64_MAX;
	}
	if (runner->causes)
		runner->causes->count = 0;
}

/* It is reported under its first line, so that it joins what other stages saw of it by luck. */
static void explain_and_report(struct schedule_runner *runner, const struct schedule *schedule,
			       const char *circumstance, const char *options)
{
	struct task_names *task_names = task_names_new(&runner->log, runner->run_result.journals);
	char *guessed = is_only_a_wrong_result(runner) ? xstrdup(runner->failure->where) : NULL;
	const char *preemption =
		guessed ? find_preemption(&runner->log, task_names, site_find(guessed)) : NULL;

	explain(runner, task_names);
	add_causes(runner);
	runner_report(runner, schedule, circumstance, options);
	if (preemption)
		finding_set_move_symptoms(runner->run->finding_set, guessed, preemption);
	free(guessed);
	task_names_free(task_names);
}

void failure_report(struct schedule_runner *runner, const struct schedule *schedule,
		    const char *path)
{
	uint32_t switches = runner->log.switches.count;
	char *shape = schedule_describe(schedule), *options = NULL;
	char *circumstance = text_format("in a schedule of %s and %u forced switch%s", shape,
					 switches, switches == 1 ? "" : "es");

	json_object_set_new(runner->run->result->facts, "schedule",
			    json_pack("{s:o*, s:o, s:i, s:i, s:i}", "file", json_text(path),
				      "trace", json_sprintf("%016" PRIx64, runner->log.hash),
				      "threads", schedule->scenario.threads, "requests",
				      schedule->scenario.requests, "switches", switches));
	if (path) {
		text_append_word(&options, "--replay");
		text_append_word(&options, path);
	}

	const struct stage *finder = runner->run->stage;

	runner->run->stage = &schedule_stage;
	runner->run->reproduced = path ? runner->reproduced : (struct tries){0};
	explain_and_report(runner, schedule, circumstance, options);
	runner->run->stage = finder;
	runner->run->reproduced = (struct tries){0};
	free(options);
	free(circumstance);
	free(shape);
}

static void save_and_report(struct schedule_runner *runner, struct saved_schedule *saved)
{
	const struct stage_run *run = runner->run;
	const char *folder = run->options->schedule.save;

	saved->subject = schedule_file_digest_target(run->options);
	saved->trace = runner->log.hash;
	saved->instrumented = runner->variant;

	char *path = schedule_file_write(saved, folder,
					 run->result->file ? run->result->file : "driver");

	if (!path)
		report_note(run->report, "the failing schedule could not be saved in %s: %s",
			    folder, strerror(errno));
	failure_report(runner, &saved->schedule, path);
	free(path);
}

static bool confirm(struct schedule_runner *runner, const struct saved_schedule *saved)
{
	bool fails = runner_confirm(runner, &saved->schedule) &&
		     runner_failed_with(runner, rule_find(saved->kind));

	runner->reproduced = (struct tries){fails, 1};
	return fails;
}

/* The runner is left with a confirmed failure of @p saved. */
static bool shrink_and_confirm(struct schedule_runner *runner, struct saved_schedule *saved,
			       const struct schedule_plan *finder)
{
	struct schedule *whole = xmemdup(&saved->schedule, sizeof(*whole));
	bool confirmed =
		shrink_schedule(runner, &saved->schedule, rule_find(saved->kind), finder) &&
		confirm(runner, saved);

	if (!confirmed) {
		saved->schedule = *whole;
		confirmed = confirm(runner, saved);
	}
	free(whole);
	return confirmed;
}

void failure_report_unconfirmed(struct schedule_runner *runner, const struct schedule *schedule,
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
	stage_report(runner->run, &schedule->scenario, &run_result, NULL, rerun_options);
}

void failure_save_known(struct schedule_runner *runner, const struct schedule *schedule)
{
	struct saved_schedule *saved = xcalloc(1, sizeof(*saved));
	struct run_result first = {0};

	saved->schedule = *schedule;
	schedule_take_decisions(&saved->schedule, runner);
	snprintf(saved->kind, sizeof(saved->kind), "%s", runner->failure->kind);
	findings_merge(&first.violations, &runner->run_result.violations);
	if (confirm(runner, saved))
		save_and_report(runner, saved);
	else
		stage_report(runner->run, &schedule->scenario, &first, NULL, NULL);
	run_result_clear(&first);
	free(saved);
}

bool failure_confirm_and_report(struct schedule_runner *runner, const struct schedule *schedule)
{
	struct saved_schedule *saved = xcalloc(1, sizeof(*saved));

	saved->schedule = *schedule;
	schedule_take_decisions(&saved->schedule, runner);

	/*
	 * Memory that is misused can fail in another way in another process. A hang that has used
	 * up the time for hangs is taken as it is.
	 */
	bool confirmed = (target_has_failed(runner->run->target) ||
			  runner_confirm_at_length(runner, &saved->schedule)) &&
			 runner->failure;

	runner->reproduced = (struct tries){confirmed, 1};
	if (confirmed)
		snprintf(saved->kind, sizeof(saved->kind), "%s", runner->failure->kind);
	/* Each try at a hang would take the whole timeout. */
	if (confirmed && runner->run_result.ending.kind != ENDING_HANG)
		confirmed = shrink_and_confirm(runner, saved, &schedule->plan);
	if (confirmed)
		save_and_report(runner, saved);
	free(saved);
	return confirmed;
}
