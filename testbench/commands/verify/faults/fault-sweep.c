#include "config.h"

#include "testbench/commands/verify/faults/fault-sweep.h"

#include "testbench/commands/verify/faults/fault-verdict.h"
#include "testbench/commands/verify/target-copies.h"
#include "testbench/protocol/fault-notation.h"
#include "util/clock.h"
#include "util/digest.h"
#include "util/file.h"

#include <math.h>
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
/* By then the first runs, which are long, no longer weigh much in the mean time of one. */
#define MEASURED_RUNS 32

void sweep_open(struct sweep *sweep, struct stage_run *run)
{
	*sweep = (struct sweep){.run = run, .base_plan = run->options->faults};
	sweep->base_plan.count = 0;
	sweep->base_plan.survey = true;
	sweep->base_plan.poisons_queries = target_can(run->target, TARGET_HAS_SOURCE);
}

void sweep_close(struct sweep *sweep)
{
	target_close_copies(sweep->run->target);
	free(sweep->fault_sites.points);
	free(sweep->confirmed);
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
	bool right = block && run_result_is_right(&run_result) &&
		     ((is_plain && fault_config.traffic != FAULT_CONFIG_THREADS) ||
		      !is_costly(&run_result));

	if (fault_config.traffic == FAULT_CONFIG_ONE_THREAD)
		sweep->seconds = run_result.seconds;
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

void sweep_spread(struct sweep *sweep, struct fault_config fault_config)
{
	struct stage_run *run = sweep->run;
	size_t done = run->result->runs, left = sweep->planned - MIN(done, sweep->planned);
	/* Retries and delays can make runs with faults far slower than those without. */
	double each = done > MEASURED_RUNS ? clock_seconds_since(run->started) / (double)done : 0;
	unsigned int copies =
		target_count_copies(run->target, (double)left * fmax(sweep->seconds, each));

	if (sweep->has_spread || !copies || left < 2 || !stage_has_time(run))
		return;

	struct scenario trial = fault_config_make_scenario(fault_config, run, 0);

	trial.layer.faults = &sweep->base_plan;
	sweep->has_spread = true;
	if (target_open_copies(run->target, copies, &trial))
		json_object_set_new(run->result->facts, "jobs", json_integer(copies));
}

static struct scenario make_scenario(const struct sweep *sweep, const struct fault_run *fault_run,
				     struct fault_plan *plan)
{
	/* One more request hangs on what was not given back, and two tell a lasting harm. */
	unsigned int later = fault_run->faults[fault_run->count - 1].times == FAULT_FOREVER ? 1 : 2;
	struct scenario scenario =
		fault_config_make_scenario(fault_run->fault_config, sweep->run, later);

	*plan = sweep->base_plan;
	memcpy(plan->faults, fault_run->faults, sizeof(plan->faults));
	plan->count = fault_run->count;
	plan->retry_limit = choose_retry_limit(sweep, fault_run, &scenario);
	scenario.layer.faults = plan;
	scenario.ticket = fault_run->ticket;
	return scenario;
}

bool sweep_begin_ahead(struct sweep *sweep, struct fault_run *fault_run)
{
	struct fault_plan plan;
	struct scenario scenario = make_scenario(sweep, fault_run, &plan);

	if (!target_run_ahead(sweep->run->target, &scenario))
		return false;
	fault_run->ticket = scenario.ticket;
	return true;
}

static bool is_unconfirmed(struct sweep *sweep, const struct findings *findings)
{
	bool any = false;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];
		uint64_t digest = digest_text(finding->rule, finding->where);
		size_t k = 0;

		while (k < sweep->n_confirmed && sweep->confirmed[k] != digest)
			k++;
		if (k < sweep->n_confirmed || finding->severity != SEVERITY_ERROR)
			continue;
		*PUSH(sweep->confirmed, sweep->n_confirmed) = digest;
		any = true;
	}
	return any;
}

/* Another copy may have overwritten a file that this one checks, which no fault is to blame for. */
static bool must_run_alone(struct sweep *sweep, const struct fault_block *block,
			   const struct run_result *run_result)
{
	if (!run_result->had_company || run_result->ending.kind == ENDING_HANG)
		return false;
	return !block->firings ? !run_result_is_right(run_result)
			       : is_unconfirmed(sweep, &run_result->symptoms);
}

void sweep_try(struct sweep *sweep, struct fault_run *fault_run)
{
	struct fault_plan plan;
	struct scenario scenario = make_scenario(sweep, fault_run, &plan);
	struct run_result run_result;
	struct fault_block *block = run_scenario(sweep, &scenario, &plan, &run_result);

	fault_run->ticket = 0;
	if (block && must_run_alone(sweep, block, &run_result)) {
		sweep->run->result->runs--;
		sweep_try(sweep, fault_run);
	} else if (block) {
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
