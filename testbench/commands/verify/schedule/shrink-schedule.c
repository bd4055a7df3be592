#include "config.h"

#include "testbench/commands/verify/schedule/shrink-schedule.h"

#include "util/rng.h"

#include <stdlib.h>
#include <string.h>

/* In the runner's cost. A try that still fails often takes a new process. */
#define SHAPE_BUDGET 600
#define SWITCH_BUDGET 600
#define SEARCHES_PER_SHAPE 60

struct shrinker {
	struct schedule_runner *runner;
	enum rule rule;
	const struct schedule_plan *finder;
	struct schedule *best;
	struct schedule candidate;
	uint64_t limit;
	bool broken;
};

static bool may_go_on(const struct shrinker *shrinker)
{
	return !shrinker->broken && shrinker->runner->cost < shrinker->limit &&
	       stage_has_time(shrinker->runner->run);
}

/* Runs the candidate, and keeps it if it fails alike with at most @p most switches. */
static bool try_candidate(struct shrinker *shrinker, uint32_t most)
{
	struct schedule_runner *runner = shrinker->runner;

	shrinker->broken = !runner_run(runner, &shrinker->candidate);
	if (shrinker->broken || !runner_failed_with(runner, shrinker->rule) ||
	    runner->log.switches.count > most)
		return false;
	schedule_take_decisions(&shrinker->candidate, runner);
	*shrinker->best = shrinker->candidate;
	return true;
}

/* Decisions seldom survive a change of shape, so this also searches the smaller one afresh. */
static bool try_shape(struct shrinker *shrinker, struct scenario scenario, bool with_faults)
{
	static const enum strategy strategies[] = {STRATEGY_SITES, STRATEGY_NAPS, STRATEGY_PCT2,
						   STRATEGY_NAPS, STRATEGY_POS};
	struct schedule *candidate = &shrinker->candidate;
	unsigned int searches = scenario.threads > 1 ? SEARCHES_PER_SHAPE : SEARCHES_PER_SHAPE / 10;

	*candidate = *shrinker->best;
	candidate->scenario = scenario;
	if (!with_faults)
		candidate->faults = (struct schedule_faults){0};
	for (unsigned int i = 0; i <= searches && may_go_on(shrinker); i++) {
		if (try_candidate(shrinker, SCHEDULE_MAX_SWITCHES))
			return true;
		candidate->switches.count = 0;
		candidate->plan = *shrinker->finder;
		candidate->plan.strategy = strategies[i % ARRAY_SIZE(strategies)];
		candidate->plan.seed = rng_derive(scenario.seed, shrinker->runner->n_run);
		candidate->plan.horizon = (uint32_t)shrinker->runner->log.contested;
	}
	return false;
}

/* Some faults wait for the nth request, so fewer threads make as many in all. */
static void lower_threads(struct shrinker *shrinker)
{
	struct scenario scenario = shrinker->best->scenario;
	unsigned int now = scenario.threads, total = now * scenario.requests;

	for (scenario.threads = 1; scenario.threads < now; scenario.threads++) {
		scenario.requests = (total + scenario.threads - 1) / scenario.threads;
		if (try_shape(shrinker, scenario, true))
			return;
	}
}

/* Lowers the count at @p offset of the scenario, trying the lowest first. */
static void lower(struct shrinker *shrinker, size_t offset, unsigned int least)
{
	struct scenario scenario = shrinker->best->scenario;
	unsigned int *count = (unsigned int *)((char *)&scenario + offset), now = *count;

	for (*count = least; *count < now; ++*count)
		if (try_shape(shrinker, scenario, true))
			return;
}

static void shrink_shape(struct shrinker *shrinker)
{
	const struct schedule *best = shrinker->best;

	if (schedule_faults_exist(&best->faults))
		try_shape(shrinker, best->scenario, false);
	lower_threads(shrinker);
	lower(shrinker, offsetof(struct scenario, requests), 1);
	lower(shrinker, offsetof(struct scenario, before), 0);
}

static bool try_without(struct shrinker *shrinker, uint32_t first, uint32_t count)
{
	struct switches *switches = &shrinker->candidate.switches;

	shrinker->candidate = *shrinker->best;
	if (count > switches->count - first)
		count = switches->count - first;
	switches->count -= count;
	memmove(&switches->items[first], &switches->items[first + count],
		(switches->count - first) * sizeof(*switches->items));
	return try_candidate(shrinker, shrinker->best->switches.count - 1);
}

/* From the end, since what comes after the harm is done goes most easily. */
static bool remove_runs(struct shrinker *shrinker, uint32_t length)
{
	const struct switches *switches = &shrinker->best->switches;
	bool removed = false;

	for (uint32_t end = switches->count; end && may_go_on(shrinker);) {
		uint32_t first = end > length ? end - length : 0;

		removed |= try_without(shrinker, first, end - first);
		end = first < switches->count ? first : switches->count;
	}
	return removed;
}

static uint32_t swap_with_first(uint32_t task, uint32_t other)
{
	return task == other ? 1 : task == 1 ? other : task;
}

/* The callers are alike, so it seldom matters which of them starts. */
static void let_first_start(struct shrinker *shrinker)
{
	struct switches *switches = &shrinker->candidate.switches;
	uint32_t starter = shrinker->best->switches.items[0].to;

	if (!shrinker->best->switches.count || starter > shrinker->best->scenario.threads)
		return;
	shrinker->candidate = *shrinker->best;
	switches->count--;
	for (uint32_t i = 0; i < switches->count; i++) {
		struct task_switch *item = &switches->items[i];

		*item = item[1];
		item->at.thread = swap_with_first(item->at.thread, starter);
		item->to = swap_with_first(item->to, starter);
	}
	try_candidate(shrinker, switches->count);
}

static void shrink_switches(struct shrinker *shrinker)
{
	for (uint32_t length = shrinker->best->switches.count; length > 1;
	     length = (length + 1) / 2)
		remove_runs(shrinker, length);
	while (remove_runs(shrinker, 1))
		;
	if (may_go_on(shrinker))
		let_first_start(shrinker);
}

bool shrink_schedule(struct schedule_runner *runner, struct schedule *schedule, enum rule rule,
		     const struct schedule_plan *finder)
{
	struct shrinker *shrinker = xcalloc(1, sizeof(*shrinker));

	shrinker->runner = runner;
	shrinker->rule = rule;
	shrinker->finder = finder;
	shrinker->best = schedule;
	shrinker->limit = runner->cost + SHAPE_BUDGET;
	if (schedule->scenario.threads)
		shrink_shape(shrinker);
	shrinker->limit = runner->cost + SWITCH_BUDGET;
	shrink_switches(shrinker);

	bool broken = shrinker->broken;

	if (!broken && !may_go_on(shrinker))
		report_note(
			runner->run->report,
			"shrinking used up its budget, so the schedule may have switches that it does not need");
	free(shrinker);
	return !broken;
}
