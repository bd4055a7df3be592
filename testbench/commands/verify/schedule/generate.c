#include "config.h"

#include "testbench/commands/verify/schedule/generate.h"

#include "testbench/finding/finding-set.h"
#include "util/rng.h"

#include <string.h>

#define MAX_BEFORE 3
#define FAULTY_ONE_IN 5
#define MAX_EXITS 3
#define MIX_LENGTH 8
#define GAUGES 2
#define MOVES_PER_REQUEST 40

/*
 * naps, pos, sites and random each find every defect of the test corpus that a schedule can show,
 * so they make up most of the mix. naps has the largest share, since it is by far the quickest
 * where a thread must come back at just the right moment.
 */
static const struct mix {
	const char *name;
	enum strategy strategies[MIX_LENGTH]; /* in turn, up to the first STRATEGY_REPLAY */
} mixes[] = {
	{"mix",
	 {STRATEGY_NAPS, STRATEGY_POS, STRATEGY_RANDOM, STRATEGY_NAPS, STRATEGY_SITES,
	  STRATEGY_NAPS, STRATEGY_PCT3}},
	{"random", {STRATEGY_RANDOM}},
	{"pct1", {STRATEGY_PCT1}},
	{"pct2", {STRATEGY_PCT2}},
	{"pct3", {STRATEGY_PCT3}},
	{"pos", {STRATEGY_POS}},
	{"sites", {STRATEGY_SITES}},
	{"naps", {STRATEGY_NAPS}},
	{"delay", {STRATEGY_DELAY}},
	{"stress", {STRATEGY_REPLAY}}, /* no scheduler at all */
};

/* Small ones are cheap and find most. The larger ones exhaust a driver's pools. */
static const struct {
	unsigned int threads, requests;
} shapes[] = {{2, 1}, {2, 2}, {3, 1}, {3, 2}, {4, 1}, {2, 3}, {4, 2},
	      {3, 1}, {6, 1}, {2, 2}, {4, 1}, {3, 3}, {8, 1}};

const char *schedule_get_strategy_name(size_t index)
{
	return index < ARRAY_SIZE(mixes) ? mixes[index].name : NULL;
}

/* After an error in another stage, faults would mostly meet that again. */
static bool takes_faults(const struct stage_run *run)
{
	const struct verify_options *options = run->options;

	return !options->schedule.threads && !options->fault_calls && !options->faults.count &&
	       !finding_set_has_error(run->finding_set);
}

struct dealer dealer_for(const struct stage_run *run)
{
	const struct schedule_options *options = &run->options->schedule;

	return (struct dealer){
		.run = run,
		.strategy = options->strategy ? options->strategy : mixes[0].name,
		.with_faults = takes_faults(run),
		.patience = SEARCH_PATIENCE,
	};
}

static enum strategy next_strategy(const struct dealer *dealer)
{
	const struct mix *mix = mixes;
	size_t length = 1;

	while (strcmp(mix->name, dealer->strategy) != 0)
		mix++;
	while (length < MIX_LENGTH && mix->strategies[length] != STRATEGY_REPLAY)
		length++;
	return mix->strategies[dealer->dealt % length];
}

static void deal_shape(const struct dealer *dealer, struct rng *rng, struct scenario *scenario)
{
	const struct verify_options *options = dealer->run->options;
	size_t shape = dealer->dealt % ARRAY_SIZE(shapes);

	if (rng_below(rng, 2) && !dealer->run->takes_one_size)
		scenario->traffic = TRAFFIC_MIXED;
	scenario->threads = options->schedule.threads;
	scenario->requests = options->schedule.requests;
	if (scenario->threads)
		return;
	scenario->threads =
		shapes[shape].threads < options->threads ? shapes[shape].threads : options->threads;
	scenario->requests = shapes[shape].requests;
	if (rng_below(rng, 4) == 0)
		scenario->before = 1 + (unsigned int)rng_below(rng, MAX_BEFORE);
}

/* A program counts as one. */
static uint64_t count_requests(const struct scenario *scenario)
{
	return scenario->threads ? (uint64_t)scenario->threads * scenario->requests : 1;
}

/* Scales a sum over the gauges to @p trial. */
static uint64_t expect(const struct dealer *dealer, uint64_t sum, const struct trial *trial)
{
	return dealer->requests ? sum * count_requests(&trial->scenario) / dealer->requests : 0;
}

void dealer_add_faults(const struct dealer *dealer, struct trial *trial)
{
	struct rng rng = {rng_derive(trial->plan.seed, 0)};
	uint64_t requests = trial->scenario.threads
				    ? count_requests(&trial->scenario)
				    : 1 + expect(dealer, dealer->moves, trial) / MOVES_PER_REQUEST;

	trial->schedule_faults = schedule_faults_draw(&rng, (unsigned int)requests);
}

bool dealer_owns_trial(const struct dealer *dealer)
{
	return shard_owns(dealer->run->options->settings.shard, dealer->dealt - 1);
}

/* Each round starts one further on, so that no process has only one strategy, or all the faults. */
static uint32_t choose_process(const struct dealer *dealer)
{
	uint64_t count = dealer->processes;

	return count ? (uint32_t)((dealer->dealt + dealer->dealt / count) % count) : 0;
}

bool dealer_deal(struct dealer *dealer, struct trial *trial)
{
	struct rng rng = {rng_derive(dealer->run->seed, dealer->dealt)};

	trial->scenario = (struct scenario){.seed = rng_next(&rng)};
	if (target_can(dealer->run->target, TARGET_TAKES_REQUESTS))
		deal_shape(dealer, &rng, &trial->scenario);
	trial->plan = (struct schedule_plan){
		.strategy = next_strategy(dealer),
		.seed = rng_next(&rng),
		.horizon = (uint32_t)expect(dealer, dealer->contested, trial),
		.patience = dealer->patience,
		.process = choose_process(dealer),
	};
	trial->unscheduled = trial->plan.strategy == STRATEGY_REPLAY;
	trial->switches.count = 0;
	trial->schedule_faults = (struct schedule_faults){0};
	if (dealer->with_faults && dealer->dealt % FAULTY_ONE_IN == FAULTY_ONE_IN - 1)
		dealer_add_faults(dealer, trial);
	dealer->faulty += schedule_faults_exist(&trial->schedule_faults);
	dealer->cost +=
		trial_cost(trial, expect(dealer, dealer->moves, trial), dealer->needs_processes);
	return ++dealer->dealt <= GAUGES || dealer_owns_trial(dealer);
}

void dealer_drop_faults(struct dealer *dealer, const char *why)
{
	dealer->with_faults = false;
	dealer->why_no_more_faults = why;
}

void dealer_learn(struct dealer *dealer, const struct trial *trial, const struct table *table)
{
	/* Each costs a process, and says nothing new about a driver that exits on any error. */
	if (table->run_result.ending.kind == ENDING_EXIT && ++dealer->exits == MAX_EXITS)
		dealer_drop_faults(dealer, "they had ended the process three times");
	if (dealer->dealt > GAUGES)
		return;
	dealer->requests += count_requests(&trial->scenario);
	dealer->moves += table->log.total;
	dealer->contested += table->log.contested;
	dealer->processes = table->log.processes;
	dealer->needs_processes = !trial->scenario.threads || table->run_result.spent;
}
