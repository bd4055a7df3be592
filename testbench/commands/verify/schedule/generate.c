#include "config.h"

#include "testbench/commands/verify/schedule/generate.h"

#include "testbench/finding/finding-set.h"
#include "util/rng.h"

#include <string.h>

#define MAX_BEFORE 3
#define CROWDED_ONE_IN 4
#define FAULTY_ONE_IN 5
#define MAX_EXITS 3
#define MIX_LENGTH 8
#define CALIBRATION_RUNS 2
#define MOVES_PER_REQUEST 40
/* With more threads than this, chance seldom picks the right one, so the mix also has surw. */
#define FEW_THREADS 8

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
	{"surw", {STRATEGY_SURW}},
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

struct schedule_generator generator_for(const struct stage_run *run)
{
	const struct schedule_options *options = &run->options->schedule;

	return (struct schedule_generator){
		.run = run,
		.strategy = options->strategy ? options->strategy : mixes[0].name,
		.with_faults = takes_faults(run),
		.patience = SEARCH_PATIENCE,
	};
}

static enum strategy next_strategy(const struct schedule_generator *generator)
{
	const struct mix *mix = mixes;
	size_t length = 1;

	while (strcmp(mix->name, generator->strategy) != 0)
		mix++;
	if (mix == mixes && generator->conflicts.n_threads > FEW_THREADS &&
	    generator->generated % 2)
		return STRATEGY_SURW;
	while (length < MIX_LENGTH && mix->strategies[length] != STRATEGY_REPLAY)
		length++;
	return mix->strategies[generator->generated % length];
}

static void choose_shape(const struct schedule_generator *generator, struct rng *rng,
			 struct scenario *scenario)
{
	const struct verify_options *options = generator->run->options;
	size_t shape = generator->generated % ARRAY_SIZE(shapes);

	if (rng_below(rng, 2) && !generator->run->takes_one_size)
		scenario->traffic = TRAFFIC_MIXED;
	scenario->threads = options->schedule.threads;
	scenario->requests = options->schedule.requests;
	if (scenario->threads)
		return;
	scenario->threads =
		shapes[shape].threads < options->threads ? shapes[shape].threads : options->threads;
	scenario->requests = shapes[shape].requests;
	if (options->threads > FEW_THREADS && generator->generated % CROWDED_ONE_IN == 1) {
		scenario->threads = options->threads;
		scenario->requests = 1;
	}
	if (rng_below(rng, 4) == 0)
		scenario->before = 1 + (unsigned int)rng_below(rng, MAX_BEFORE);
}

/* A program counts as one. */
static uint64_t count_requests(const struct scenario *scenario)
{
	return scenario->threads ? (uint64_t)scenario->threads * scenario->requests : 1;
}

/* Scales a sum over the calibration runs to @p schedule. */
static uint64_t expect(const struct schedule_generator *generator, uint64_t sum,
		       const struct schedule *schedule)
{
	return generator->requests ? sum * count_requests(&schedule->scenario) / generator->requests
				   : 0;
}

void generator_add_faults(const struct schedule_generator *generator, struct schedule *schedule)
{
	struct rng rng = {rng_derive(schedule->plan.seed, 0)};
	uint64_t requests =
		schedule->scenario.threads
			? count_requests(&schedule->scenario)
			: 1 + expect(generator, generator->moves, schedule) / MOVES_PER_REQUEST;

	schedule->faults = schedule_faults_draw(&rng, (unsigned int)requests);
}

bool generator_owns_last(const struct schedule_generator *generator)
{
	return shard_owns(generator->run->options->settings.shard, generator->generated - 1);
}

/* Each round starts one further on, so that no process has only one strategy, or all the faults. */
static uint32_t choose_process(const struct schedule_generator *generator)
{
	uint64_t count = generator->processes;

	return count ? (uint32_t)((generator->generated + generator->generated / count) % count)
		     : 0;
}

bool generator_next(struct schedule_generator *generator, struct schedule *schedule)
{
	struct rng rng = {rng_derive(generator->run->seed, generator->generated)};

	schedule->scenario = (struct scenario){.seed = rng_next(&rng)};
	if (target_can(generator->run->target, TARGET_TAKES_REQUESTS))
		choose_shape(generator, &rng, &schedule->scenario);
	schedule->plan = (struct schedule_plan){
		.strategy = next_strategy(generator),
		.seed = rng_next(&rng),
		.horizon = (uint32_t)expect(generator, generator->contested, schedule),
		.patience = generator->patience,
		.process = choose_process(generator),
	};
	if (schedule->plan.strategy == STRATEGY_SURW && generator->conflicts.count)
		schedule->plan.focus = *conflicts_draw(&generator->conflicts, &rng);
	schedule->is_simulated = false;
	schedule->unscheduled = schedule->plan.strategy == STRATEGY_REPLAY;
	schedule->switches.count = 0;
	schedule->faults = (struct schedule_faults){0};
	if (generator->with_faults && generator->generated % FAULTY_ONE_IN == FAULTY_ONE_IN - 1)
		generator_add_faults(generator, schedule);
	generator->faulty += schedule_faults_exist(&schedule->faults);
	generator->cost += schedule_cost(schedule, expect(generator, generator->moves, schedule),
					 generator->needs_processes);
	return ++generator->generated <= CALIBRATION_RUNS || generator_owns_last(generator);
}

void generator_drop_faults(struct schedule_generator *generator, const char *why)
{
	generator->with_faults = false;
	generator->why_no_more_faults = why;
}

void generator_learn(struct schedule_generator *generator, const struct schedule *schedule,
		     const struct schedule_runner *runner)
{
	/* Each costs a process, and says nothing new about a driver that exits on any error. */
	if (runner->run_result.ending.kind == ENDING_EXIT && ++generator->exits == MAX_EXITS)
		generator_drop_faults(generator, "they had ended the process three times");
	if (generator->generated > CALIBRATION_RUNS)
		return;
	generator->requests += count_requests(&schedule->scenario);
	generator->moves += runner->log.total;
	generator->contested += runner->log.contested;
	conflicts_find(&generator->conflicts, &runner->log);
	generator->processes = runner->log.processes;
	generator->needs_processes = !schedule->scenario.threads || runner->run_result.spent;
}
