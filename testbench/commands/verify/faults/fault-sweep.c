#include "config.h"

#include "testbench/commands/verify/faults/fault-sweep.h"

#include "testbench/commands/verify/faults/fault-verdict.h"
#include "testbench/protocol/fault-notation.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Twenty times the tries that the three-call contract allows. */
#define TRIES 2000
/* How many of a program's requests can be under way, or still to come, at its last launch. */
#define LAST_REQUESTS 32
/* Enough for a defect that shows only now and then to show without a fault. */
#define CONTROL_REQUESTS 16

void sweep_open(struct sweep *sweep, struct stage_run *run)
{
	*sweep = (struct sweep){.run = run, .base_plan = run->options->faults};
	sweep->base_plan.count = 0;
	sweep->base_plan.survey = true;
}

void sweep_close(struct sweep *sweep)
{
	free(sweep->fault_sites.points);
}

/*
 * @return a copy of what came of the faults, to release with free(); NULL if the run cannot go on
 */
static struct fault_block *run_scenario(struct sweep *sweep, struct scenario *scenario,
					const struct fault_plan *plan,
					struct run_result *run_result)
{
	scenario->layer.faults = plan;
	sweep->stopped |= !stage_execute(sweep->run, scenario, sweep->run->result->runs,
					 sweep->planned, run_result);
	if (sweep->stopped)
		return NULL;

	struct fault_block *block = xmemdup(&run_result->control->faults, sizeof(*block));

	/* It was within reach of the target's wild writes. */
	block->plan = *plan;
	return block;
}

static bool is_all_right(const struct run_result *run_result)
{
	for (size_t i = 0; i < run_result->n_steps; i++)
		if (run_result->steps[i].answer != ANSWER_RIGHT)
			return false;
	return !findings_have_error(&run_result->symptoms);
}

static bool has_harmful_violation(const struct run_result *run_result)
{
	for (size_t i = 0; i < run_result->violations.count; i++)
		if (finding_can_do_harm(&run_result->violations.items[i]))
			return true;
	return false;
}

static bool is_costly(const struct run_result *run_result)
{
	return has_harmful_violation(run_result) || run_result->ending.kind != ENDING_DONE;
}

/*
 * Runs @p fault_config without faults. @return whether faults could be blamed for what goes wrong
 * in it
 */
static bool run_without_faults(struct sweep *sweep, struct fault_config fault_config,
			       unsigned int later)
{
	struct scenario scenario = fault_config_make_scenario(fault_config, sweep->run, later);
	struct run_result run_result;
	struct fault_block *block = run_scenario(sweep, &scenario, &sweep->base_plan, &run_result);
	bool is_plain = fault_config.poison == FAULT_CONFIG_NO_POISON;
	/* Among threads or on a hostile device, a broken rule may damage any run. */
	bool right = block && is_all_right(&run_result) &&
		     ((is_plain && fault_config.traffic != FAULT_CONFIG_THREADS) ||
		      !is_costly(&run_result));

	if (right && !later)
		fault_sites_enter(&sweep->fault_sites, block, fault_config.traffic);
	/* What a poison does by itself is the hostile stage's to report. */
	if (block && (right || is_plain))
		stage_report(sweep->run, &scenario, &run_result, NULL, NULL);
	run_result_clear(&run_result);
	free(block);
	return right;
}

bool sweep_survey(struct sweep *sweep, struct fault_config fault_config)
{
	bool is_program = !target_can(sweep->run->target, TARGET_TAKES_REQUESTS);

	return (is_program || run_without_faults(sweep, fault_config, CONTROL_REQUESTS)) &&
	       run_without_faults(sweep, fault_config, 0);
}

static uint64_t choose_retry_limit(const struct sweep *sweep, const struct fault_run *fault_run,
				   const struct scenario *scenario)
{
	bool busy = fault_run->faults[fault_run->count - 1].kind == FAULT_BUSY;

	/* Nobody sees a program's requests end, so each of its calls may be one that is retried. */
	if (!target_can(sweep->run->target, TARGET_TAKES_REQUESTS))
		return (uint64_t)TRIES *
		       MAX(busy ? MIN(fault_run->calls, LAST_REQUESTS) : fault_run->calls, 1);
	/* A driver's launches are counted in every scenario. */
	if (busy && target_can(sweep->run->target, TARGET_TAKES_TRAFFIC))
		return 0;
	return (uint64_t)TRIES * scenario->threads + fault_run->calls;
}

static char *describe_circumstance(const struct fault_plan *plan, const struct scenario *scenario)
{
	char *text = NULL;

	for (size_t i = 0; i < plan->count; i++) {
		char *fault = fault_describe(&plan->faults[i]);

		text_append(&text, "%s %s", i ? " and then" : "when", fault);
		free(fault);
	}
	if (scenario->threads > 1)
		text_append(&text, ", among %u threads", scenario->threads);
	return text;
}

static void report_findings(struct sweep *sweep, const struct fault_run *fault_run,
			    const struct fault_plan *plan, const struct scenario *scenario,
			    struct run_result *run_result)
{
	char *circumstance = describe_circumstance(plan, scenario);
	char *faults = fault_plan_format(plan);
	char *options = text_format("--fault %s --fault-scene %s,%s", faults,
				    fault_config_traffic_names[fault_run->fault_config.traffic],
				    fault_config_poison_names[fault_run->fault_config.poison]);

	/* The layer's violations have been through this, but not those of faults_judge(). */
	suppressions_apply(target_get_suppressions(sweep->run->target), &run_result->violations);
	stage_report(sweep->run, scenario, run_result, circumstance, options);
	free(options);
	free(faults);
	free(circumstance);
}

static void count_outcome(struct sweep *sweep, struct fault_run *fault_run,
			  const struct fault_block *block, const struct run_result *run_result)
{
	fault_run->fired = block->fired[fault_run->count - 1] != 0;
	fault_run->costly = is_costly(run_result);
	fault_run->failed =
		has_harmful_violation(run_result) || findings_have_error(&run_result->symptoms);
	fault_run->went_on = block->went_on;
	sweep->fired[fault_run->faults[fault_run->count - 1].kind] += fault_run->fired;
	sweep->hangs += run_result->ending.kind == ENDING_HANG;
	sweep->unjudged += run_result->steps[0].answer == ANSWER_FAILED;
	/* The calls that follow a wrong turn are no error path. */
	if (!fault_run->costly && !findings_have_error(&run_result->symptoms))
		fault_sites_enter(&sweep->fault_sites, block, fault_run->fault_config.traffic);
}

void sweep_try(struct sweep *sweep, struct fault_run *fault_run)
{
	/* One more request hangs on what was not given back, and two tell a lasting harm. */
	unsigned int later = fault_run->faults[fault_run->count - 1].times == FAULT_FOREVER ? 1 : 2;
	struct scenario scenario =
		fault_config_make_scenario(fault_run->fault_config, sweep->run, later);
	struct fault_plan plan = sweep->base_plan;
	struct run_result run_result;

	memcpy(plan.faults, fault_run->faults, sizeof(plan.faults));
	plan.count = fault_run->count;
	plan.retry_limit = choose_retry_limit(sweep, fault_run, &scenario);

	struct fault_block *block = run_scenario(sweep, &scenario, &plan, &run_result);

	if (block) {
		struct fault_plan fired = plan;

		/* What did not fire has no part in the findings. */
		while (fired.count > 1 && !block->fired[fired.count - 1])
			fired.count--;
		block->plan = fired;
		faults_judge(&run_result, &scenario, block, sweep->run->target);
		block->plan = plan;
		count_outcome(sweep, fault_run, block, &run_result);
		if (block->firings)
			report_findings(sweep, fault_run, &fired, &scenario, &run_result);
		else
			stage_report(sweep->run, &scenario, &run_result, NULL, NULL);
	}
	run_result_clear(&run_result);
	free(block);
}
