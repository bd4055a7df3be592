#include "config.h"

#include "testbench/commands/verify/schedule/schedule-run.h"

#include "testbench/commands/verify/faults/fault-verdict.h"
#include "testbench/commands/verify/schedule/deadlock-findings.h"
#include "testbench/finding/finding-set.h"
#include "util/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* OpenCL's CL_INVALID_VALUE to CL_INVALID_SPEC_ID. */
#define FIRST_INVALID_STATUS (-30)
#define LAST_INVALID_STATUS (-71)

#define GRACE_MS 300
/* Of the timeout. After as long, free threads that only lock and yield are taken to hang too. */
#define STALL_SHARE 0.075
#define MOVES_PER_COST 400
#define PROCESS_COST 40
#define DELAY_COST 8

struct table *table_new(struct stage_run *run)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->run = run;
	return table;
}

static void clear(struct table *table)
{
	run_result_clear(&table->run_result);
	memset(&table->log, 0, offsetof(struct schedule_log, stuck));
	table->log.switches.count = 0;
	table->lost = NULL;
	table->failure = NULL;
}

void table_free(struct table *table)
{
	clear(table);
	free(table);
}

bool trial_is_controlled(const struct trial *trial)
{
	return !trial->unscheduled && trial->plan.strategy != STRATEGY_DELAY;
}

uint64_t trial_digest(const struct trial *trial)
{
	const struct schedule_plan *plan = &trial->plan;
	const uint64_t parts[] = {
		plan->strategy,		  plan->horizon,
		plan->patience,		  trial->scenario.threads,
		trial->scenario.requests, schedule_faults_exist(&trial->schedule_faults)};
	uint64_t digest = plan->seed;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		digest = rng_derive(digest, parts[i]);
	return digest;
}

uint64_t trial_cost(const struct trial *trial, uint64_t moves, bool in_new_process)
{
	return (trial_is_controlled(trial) ? 1 + moves / MOVES_PER_COST : DELAY_COST) +
	       (in_new_process ? PROCESS_COST : 0);
}

static uint32_t at_most(uint32_t count, size_t limit)
{
	return count < limit ? count : (uint32_t)limit;
}

/* The log is within reach of a wild write, and most of it is never touched. */
static void copy_log(struct schedule_log *log, const struct schedule_log *from)
{
	memcpy(log, from, offsetof(struct schedule_log, stuck));
	log->why_lost[sizeof(log->why_lost) - 1] = '\0';
	log->n_stuck = at_most(log->n_stuck, SHEET_MAX_STUCK);
	log->n_cycle = at_most(log->n_cycle, SHEET_MAX_CYCLE);
	log->n_names = at_most(log->n_names, SHEET_MAX_NAMES);
	log->n_moves = at_most(log->n_moves, SHEET_MAX_MOVES);
	log->switches.count = at_most(from->switches.count, SHEET_MAX_SWITCHES);
	memcpy(log->stuck, from->stuck, log->n_stuck * sizeof(*log->stuck));
	memcpy(log->cycle, from->cycle, sizeof(log->cycle));
	memcpy(log->moves, from->moves, log->n_moves * sizeof(*log->moves));
	memcpy(log->switches.items, from->switches.items,
	       log->switches.count * sizeof(*log->switches.items));
	for (size_t i = 0; i < log->n_names; i++)
		memcpy(log->names[i], from->names[i], SHEET_NAME_SIZE - 1);
}

/* A known error that spoils nothing, such as a leak, says nothing about this schedule. */
static const struct finding *first_error(const struct table *table, const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		if (finding->severity == SEVERITY_ERROR &&
		    (finding_can_do_harm(finding) ||
		     !finding_set_has(table->run->finding_set, finding)))
			return finding;
	}
	return NULL;
}

/* When the scheduler ends a process, that ending is not the subject's. */
static void drop_ending(struct run_result *run_result)
{
	if (run_result->ending.kind != ENDING_DONE && run_result->symptoms.count)
		finding_clear(&run_result->symptoms.items[--run_result->symptoms.count]);
}

/* To give up when time has run out is an honest answer, but no clock makes a call invalid. */
static void excuse_timeouts(struct run_result *run_result, struct schedule_log *log)
{
	for (size_t i = 0; i < run_result->failures.count; i++) {
		int status = run_result->failures.items[i].status;

		if (status <= FIRST_INVALID_STATUS && status >= LAST_INVALID_STATUS)
			return;
	}
	if (run_result->failures.count)
		log->limits |= 1U << LIMIT_HURRY;
	findings_clear(&run_result->failures);
}

static void judge(struct table *table, const struct trial *trial)
{
	struct run_result *run_result = &table->run_result;
	const struct schedule_log *log = &table->log;

	if (log->end == SCHEDULE_LOST)
		table->lost = log->why_lost;
	else if (log->end == SCHEDULE_RAN && run_result->ending.kind == ENDING_HANG && log->held_up)
		table->lost = "a thread blocks inside the runtime while others could run";
	if (table->lost) {
		run_result_clear(run_result);
		return;
	}
	if (log->end != SCHEDULE_RAN)
		drop_ending(run_result);
	if (schedule_faults_exist(&trial->schedule_faults))
		faults_judge(run_result, &trial->scenario, &run_result->control->faults,
			     table->run->target);
	if (log->end != SCHEDULE_RAN)
		stuck_add_finding(log, &run_result->symptoms);
	if (log->hurried)
		excuse_timeouts(run_result, &table->log);
	table->failure = first_error(table, &run_result->violations);
	if (!table->failure)
		table->failure = first_error(table, &run_result->symptoms);
	if (!table->failure)
		table->failure = first_error(table, &run_result->failures);
}

bool table_play(struct table *table, const struct trial *trial)
{
	bool is_program = !target_can(table->run->target, TARGET_TAKES_REQUESTS);
	struct scenario scenario = trial->scenario;
	struct schedule_plan plan = trial->plan;
	struct fault_plan faults;

	clear(table);
	scenario.variant = table->variant;
	scenario.one_at_a_time = trial_is_controlled(trial);
	scenario.layer.race_exemption = table->race_exemption;
	if (schedule_faults_exist(&trial->schedule_faults)) {
		faults = schedule_faults_plan(&trial->schedule_faults, &table->run->options->faults,
					      scenario.seed);
		scenario.layer.faults = &faults;
	}
	if (!trial->unscheduled) {
		plan.is_light = target_can(table->run->target, TARGET_TAKES_TRAFFIC);
		scenario.layer.schedule = &plan;
		scenario.layer.switches = &trial->switches;
	}
	if (!stage_play(table->run, &scenario, table->played++, table->planned, &table->run_result))
		return false;
	if (!trial->unscheduled)
		copy_log(&table->log, &table->run_result.control->schedule.log);
	table->cost +=
		trial_cost(trial, table->log.total,
			   is_program || (table->pid && table->run_result.pid != table->pid));
	table->pid = table->run_result.pid;
	if (table->sift)
		table->sift(&table->run_result.violations, table->context);
	judge(table, trial);
	return true;
}

void table_take_summary(struct table *table, const struct table_summary *summary)
{
	clear(table);
	table->log.hash = summary->hash;
	table->log.contested = summary->contested;
	table->log.limits = summary->limits;
	table->cost += summary->cost;
	table->run->result->runs++;
	report_progress("%s: scenario %zu", table->run->stage->name, ++table->played);
}

uint64_t table_digest_cycle(const struct table *table)
{
	uint64_t digest = 0;

	for (size_t i = 0; i < table->log.n_cycle; i++)
		digest += table->log.cycle[i].site;
	return digest;
}

static bool confirm(struct table *table, const struct trial *trial, double stall_seconds)
{
	struct trial *strict = xmemdup(trial, sizeof(*trial));

	strict->scenario.fresh_process = true;
	strict->plan.patience = FULL_PATIENCE;
	strict->plan.grace_ms = GRACE_MS;
	strict->plan.stall_ms = (uint32_t)fmin(stall_seconds * 1000, INT32_MAX);

	bool played = table_play(table, strict);

	free(strict);
	return played;
}

bool table_confirm(struct table *table, const struct trial *trial)
{
	return confirm(table, trial, 0);
}

bool table_confirm_at_length(struct table *table, const struct trial *trial)
{
	return confirm(table, trial, STALL_SHARE * target_get_timeout(table->run->target));
}

void table_file(struct table *table, const struct trial *trial, const char *circumstance,
		const char *rerun_options)
{
	table->failure = NULL;
	stage_file(table->run, &trial->scenario, &table->run_result, circumstance, rerun_options);
}

void table_copy_failure(const struct table *table, struct findings *findings)
{
	findings_append(findings, table->failure->rule, "%s", table->failure->message)->where =
		xstrdup(table->failure->where);
}

bool table_failed_with(const struct table *table, enum rule rule)
{
	return table->failure && table->failure->rule == rule;
}

void trial_take_decisions(struct trial *trial, const struct table *table)
{
	trial->plan = (struct schedule_plan){STRATEGY_REPLAY, .patience = trial->plan.patience,
					     .process = trial->plan.process};
	trial->switches = table->log.switches;
}

char *trial_describe(const struct trial *trial)
{
	const struct scenario *scenario = &trial->scenario;
	char *text = text_format("%u thread%s x %u request%s", scenario->threads,
				 text_plural(scenario->threads), scenario->requests,
				 text_plural(scenario->requests));

	if (!scenario->threads)
		text_replace(&text, "the program's threads");
	if (trial->plan.process)
		text_replace(&text, "the threads of the program's process %u",
			     trial->plan.process + 1);
	if (scenario->before)
		text_append(&text, " after %u alone", scenario->before);
	if (schedule_faults_exist(&trial->schedule_faults))
		text_append(&text, ", with faults");
	return text;
}
