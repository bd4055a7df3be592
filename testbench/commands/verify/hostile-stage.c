/* Stage 3: does it still work on a device that takes every liberty that OpenCL allows? */
#include "config.h"

#include "testbench/commands/verify/stage.h"
#include "util/rng.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define ONE_THREAD_REQUESTS 8
#define THREADED_REQUESTS 32
#define QUICK_ROUNDS 5
#define SHUFFLED (HOSTILE_ALL & ~HOSTILE_MODEST)
#define IN_ORDER (SHUFFLED & ~HOSTILE_SHUFFLE)

static const struct round {
	unsigned int behaviours, poison;
	bool is_threaded;
} rounds[] = {
	{IN_ORDER, HOSTILE_POISON_RANDOM, false},   {SHUFFLED, HOSTILE_POISON_ZEROS, false},
	{SHUFFLED, HOSTILE_POISON_ONES, false},	    {SHUFFLED, HOSTILE_POISON_VARIED, true},
	{HOSTILE_ALL, HOSTILE_POISON_ZEROS, false}, {IN_ORDER, HOSTILE_POISON_ZEROS, true},
	{SHUFFLED, HOSTILE_POISON_VARIED, false},   {SHUFFLED, HOSTILE_POISON_RANDOM, true},
};

static const char *const circumstances[HOSTILE_POISON_COUNT] = {
	[HOSTILE_POISON_VARIED] = "on a device that runs commands late, with junk in fresh memory",
	[HOSTILE_POISON_ZEROS] = "on a device that runs commands late, with zeros in fresh memory",
	[HOSTILE_POISON_ONES] =
		"on a device that runs commands late, with all bits set in fresh memory",
	[HOSTILE_POISON_RANDOM] = "on a device that runs commands late, with junk in fresh memory",
};

static bool has_gone_wrong(const struct run_result *run_result)
{
	return findings_have_error(&run_result->symptoms) ||
	       findings_have_error(&run_result->failures);
}

static struct finding *find_suspect(const struct findings *violations)
{
	for (size_t i = 0; i < violations->count; i++)
		if (rule_get(violations->items[i].rule)->harm != HARM_NONE)
			return &violations->items[i];
	return NULL;
}

/* To refuse a device that is too small is honest, also by an assertion. */
static void excuse_refusals(struct run_result *run_result)
{
	struct finding *crash = findings_find_last(&run_result->symptoms, RULE_CRASH);

	if (crash && run_result->ending.code == SIGABRT)
		crash->severity = SEVERITY_WARNING;
	for (size_t i = 0; i < run_result->failures.count; i++)
		run_result->failures.items[i].severity = SEVERITY_WARNING;
}

/* A warning becomes an error when the device's liberties, and only they, turn it into harm. */
static void prove_warnings(struct stage_run *run, struct scenario scenario,
			   struct run_result *run_result)
{
	struct run_result plain;
	struct finding *suspect = find_suspect(&run_result->violations);

	if (!has_gone_wrong(run_result) || !suspect || findings_have_error(&run_result->violations))
		return;
	scenario.layer.hostile.behaviours = 0;
	if (!target_run(run->target, &scenario, &plain))
		return;
	if (!has_gone_wrong(&plain))
		suspect->severity = SEVERITY_ERROR;
	run_result_clear(&plain);
}

static void add_count(json_t *totals, const char *key, uint64_t count)
{
	json_int_t sum = json_integer_value(json_object_get(totals, key)) + (json_int_t)count;

	json_object_set_new(totals, key, json_integer(sum));
}

static void add_counts(json_t *totals, const struct hostile_counts *counts)
{
	add_count(totals, "held", counts->held);
	add_count(totals, "reordered", counts->reordered);
	add_count(totals, "poisoned", counts->poisoned);
	add_count(totals, "veiled", counts->poisoned_reads);
	add_count(totals, "cached", counts->cached);
	add_count(totals, "shadowed", counts->shadowed);
	add_count(totals, "compared", counts->compared);
}

/* @return whether to go on */
static bool run_round(struct stage_run *run, size_t index, size_t count, json_t *totals)
{
	const struct round *round = &rounds[index];
	struct scenario scenario =
		round->is_threaded ? stage_multi_threaded(run, TRAFFIC_MIXED, THREADED_REQUESTS)
				   : stage_single_threaded(run, ONE_THREAD_REQUESTS);
	bool is_modest = round->behaviours & HOSTILE_MODEST;
	struct run_result run_result;

	scenario.seed = rng_derive(run->seed, index);
	scenario.layer.hostile =
		(struct hostile_settings){scenario.seed, round->poison, round->behaviours};

	bool ran = stage_execute(run, &scenario, index, count, &run_result);
	bool goes_on = ran && !stage_has_timed_out(run, &run_result);

	if (ran) {
		if (run_result.completed)
			add_counts(totals, &run_result.control->hostile_counts);
		if (is_modest)
			excuse_refusals(&run_result);
		else
			prove_warnings(run, scenario, &run_result);
		stage_report(run, &scenario, &run_result,
			     is_modest ? "on a device with the limits of a small GPU"
				       : circumstances[round->poison],
			     NULL);
	}
	run_result_clear(&run_result);
	return goes_on;
}

static intmax_t total_of(const json_t *totals, const char *key)
{
	return json_integer_value(json_object_get(totals, key));
}

static void run_hostile(struct stage_run *run)
{
	size_t count = run->options->quick ? QUICK_ROUNDS : ARRAY_SIZE(rounds);
	json_t *totals = must(json_object());

	run->result->planned = count;
	for (size_t i = 0; i < count && stage_has_time(run) && run_round(run, i, count, totals);)
		i++;
	stage_covered(
		run,
		"%zu runs with late and reordered commands, poisoned memory and cached host pointers",
		run->result->runs);
	if (json_object_size(totals))
		stage_covered(
			run,
			"%jd commands held, %jd reordered; %jd buffers poisoned, %jd cached; %jd maps guarded",
			total_of(totals, "held"), total_of(totals, "reordered"),
			total_of(totals, "poisoned"), total_of(totals, "cached"),
			total_of(totals, "shadowed"));
	stage_limit(run, "the order of work-items within a launch, which is the real device's");
	json_object_set_new(run->result->facts, "counts", totals);
}

const struct stage hostile_stage = {.name = "hostile", .run = run_hostile, .weight = 2};
