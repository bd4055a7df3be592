#include "config.h"

#include "testbench/commands/verify/schedule/schedule-runner.h"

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
#define IDLE_COST 24

struct schedule_runner *runner_new(struct stage_run *run)
{
	struct schedule_runner *runner = xcalloc(1, sizeof(*runner));

	runner->run = run;
	return runner;
}

static void clear(struct schedule_runner *runner)
{
	run_result_clear(&runner->run_result);
	memset(&runner->log, 0, offsetof(struct schedule_log, stuck));
	runner->log.switches.count = 0;
	runner->lost = NULL;
	runner->failure = NULL;
}

void runner_free(struct schedule_runner *runner)
{
	clear(runner);
	free(runner);
}

bool schedule_is_controlled(const struct schedule *schedule)
{
	return !schedule->unscheduled && schedule->plan.strategy != STRATEGY_DELAY;
}

uint64_t schedule_digest(const struct schedule *schedule)
{
	const struct schedule_plan *plan = &schedule->plan;
	const uint64_t parts[] = {plan->strategy,
				  plan->horizon,
				  plan->patience,
				  schedule->scenario.threads,
				  schedule->scenario.requests,
				  schedule_faults_exist(&schedule->faults)};
	uint64_t digest = plan->seed;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		digest = rng_derive(digest, parts[i]);
	return digest;
}

uint64_t schedule_cost(const struct schedule *schedule, uint64_t moves, bool in_new_process)
{
	return (schedule_is_controlled(schedule) ? 1 + moves / MOVES_PER_COST : DELAY_COST) +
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
	log->n_stuck = at_most(log->n_stuck, SCHEDULE_MAX_STUCK);
	log->n_cycle = at_most(log->n_cycle, SCHEDULE_MAX_CYCLE);
	log->n_names = at_most(log->n_names, SCHEDULE_MAX_NAMES);
	log->n_moves = at_most(log->n_moves, SCHEDULE_MAX_MOVES);
	log->switches.count = at_most(from->switches.count, SCHEDULE_MAX_SWITCHES);
	log->suspects.count = at_most(log->suspects.count, SCHEDULE_MAX_SITES);
	log->racing.count = at_most(log->racing.count, SCHEDULE_MAX_SITES);
	memcpy(log->stuck, from->stuck, log->n_stuck * sizeof(*log->stuck));
	memcpy(log->cycle, from->cycle, sizeof(log->cycle));
	memcpy(log->moves, from->moves, log->n_moves * sizeof(*log->moves));
	memcpy(log->switches.items, from->switches.items,
	       log->switches.count * sizeof(*log->switches.items));
	for (size_t i = 0; i < log->n_names; i++)
		memcpy(log->names[i], from->names[i], SCHEDULE_NAME_SIZE - 1);
}

/* A known error that does no harm, such as a leak, says nothing about this schedule. */
static const struct finding *first_error(const struct schedule_runner *runner,
					 const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		if (finding->severity == SEVERITY_ERROR &&
		    (finding_can_do_harm(finding) ||
		     !finding_set_has(runner->run->finding_set, finding)))
			return finding;
	}
	return NULL;
}

/* When the scheduler ends a process, that ending is not the target's. */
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
		log->limits |= 1U << LIMIT_SKIPPED_TIME;
	findings_clear(&run_result->failures);
}

static void judge(struct schedule_runner *runner, const struct schedule *schedule)
{
	struct run_result *run_result = &runner->run_result;
	const struct schedule_log *log = &runner->log;

	if (log->end == SCHEDULE_LOST)
		runner->lost = log->why_lost;
	else if (log->end == SCHEDULE_RAN && run_result->ending.kind == ENDING_HANG && log->held_up)
		runner->lost = "a thread blocks inside the runtime while others could run";
	if (runner->lost) {
		run_result_clear(run_result);
		return;
	}
	if (log->end != SCHEDULE_RAN)
		drop_ending(run_result);
	if (schedule_faults_exist(&schedule->faults))
		faults_judge(run_result, &schedule->scenario, &run_result->control->faults,
			     runner->run->target);
	if (log->end != SCHEDULE_RAN)
		deadlock_add_finding(log, &run_result->symptoms);
	if (log->skipped_time)
		excuse_timeouts(run_result, &runner->log);
	runner->failure = first_error(runner, &run_result->violations);
	if (!runner->failure)
		runner->failure = first_error(runner, &run_result->symptoms);
	if (!runner->failure)
		runner->failure = first_error(runner, &run_result->failures);
}

bool runner_run(struct schedule_runner *runner, const struct schedule *schedule)
{
	bool is_program = !target_can(runner->run->target, TARGET_TAKES_REQUESTS);
	struct scenario scenario = schedule->scenario;
	struct schedule_plan plan = schedule->plan;
	struct fault_plan faults;
	struct sim_settings sim;

	clear(runner);
	scenario.variant = runner->variant;
	scenario.one_at_a_time = schedule_is_controlled(schedule);
	scenario.layer.race_exemption = runner->race_exemption;
	if (schedule_faults_exist(&schedule->faults)) {
		faults = schedule_faults_plan(&schedule->faults, &runner->run->options->faults,
					      scenario.seed);
		scenario.layer.faults = &faults;
	}
	if (schedule->is_simulated) {
		sim = stage_get_sim_settings(runner->run, scenario.seed);
		scenario.layer.sim = &sim;
	}
	if (!schedule->unscheduled) {
		plan.is_light = target_can(runner->run->target, TARGET_TAKES_TRAFFIC);
		scenario.layer.schedule = &plan;
		scenario.layer.switches = &schedule->switches;
	}
	if (!stage_execute(runner->run, &scenario, runner->n_run++, runner->planned,
			   &runner->run_result))
		return false;
	if (!schedule->unscheduled)
		copy_log(&runner->log, &runner->run_result.control->schedule.log);
	runner->cost +=
		schedule_cost(schedule, runner->log.total,
			      is_program || (runner->pid && runner->run_result.pid != runner->pid));
	runner->cost += runner->log.has_idled ? IDLE_COST : 0;
	runner->pid = runner->run_result.pid;
	if (runner->filter)
		runner->filter(&runner->run_result.violations, runner->context);
	judge(runner, schedule);
	return true;
}

void runner_take_summary(struct schedule_runner *runner, const struct schedule_summary *summary)
{
	clear(runner);
	runner->log.hash = summary->hash;
	runner->log.contested = summary->contested;
	runner->log.limits = summary->limits;
	runner->cost += summary->cost;
	runner->run->result->runs++;
	report_progress_of(runner->run->stage->name, ++runner->n_run, runner->planned);
}

uint64_t runner_digest_cycle(const struct schedule_runner *runner)
{
	uint64_t digest = 0;

	for (size_t i = 0; i < runner->log.n_cycle; i++)
		digest += runner->log.cycle[i].site;
	return digest;
}

static bool confirm(struct schedule_runner *runner, const struct schedule *schedule,
		    double stall_seconds)
{
	struct schedule *strict = xmemdup(schedule, sizeof(*schedule));

	strict->scenario.fresh_process = true;
	strict->plan.patience = FULL_PATIENCE;
	strict->plan.grace_ms = GRACE_MS;
	strict->plan.stall_ms = (uint32_t)fmin(stall_seconds * 1000, INT32_MAX);

	bool n_run = runner_run(runner, strict);

	free(strict);
	return n_run;
}

bool runner_confirm(struct schedule_runner *runner, const struct schedule *schedule)
{
	return confirm(runner, schedule, 0);
}

bool runner_confirm_at_length(struct schedule_runner *runner, const struct schedule *schedule)
{
	return confirm(runner, schedule, STALL_SHARE * target_get_timeout(runner->run->target));
}

void runner_report(struct schedule_runner *runner, const struct schedule *schedule,
		   const char *circumstance, const char *rerun_options)
{
	runner->failure = NULL;
	stage_report(runner->run, &schedule->scenario, &runner->run_result, circumstance,
		     rerun_options);
}

void runner_copy_failure(const struct schedule_runner *runner, struct findings *findings)
{
	findings_append(findings, runner->failure->rule, "%s", runner->failure->message)->where =
		xstrdup(runner->failure->where);
}

bool runner_failed_with(const struct schedule_runner *runner, enum rule rule)
{
	return runner->failure && runner->failure->rule == rule;
}

void schedule_take_decisions(struct schedule *schedule, const struct schedule_runner *runner)
{
	schedule->plan = (struct schedule_plan){
		STRATEGY_REPLAY, .patience = schedule->plan.patience,
		.process = schedule->plan.process, .accesses = schedule->plan.accesses};
	schedule->switches = runner->log.switches;
}

char *schedule_describe(const struct schedule *schedule)
{
	const struct scenario *scenario = &schedule->scenario;
	char *text = text_format("%u thread%s x %u request%s", scenario->threads,
				 text_plural(scenario->threads), scenario->requests,
				 text_plural(scenario->requests));

	if (!scenario->threads)
		text_replace(&text, "the program's threads");
	if (schedule->plan.process)
		text_replace(&text, "the threads of the program's process %u",
			     schedule->plan.process + 1);
	if (scenario->before)
		text_append(&text, " after %u alone", scenario->before);
	if (schedule_faults_exist(&schedule->faults))
		text_append(&text, ", with faults");
	if (schedule->is_simulated)
		text_append(&text, ", on the simulator");
	return text;
}
