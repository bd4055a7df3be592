#include "config.h"

#include "testbench/commands/verify/schedule/search.h"

#include "testbench/commands/verify/schedule/deadlock-findings.h"
#include "testbench/commands/verify/schedule/generate.h"
#include "testbench/commands/verify/schedule/parallel-search.h"
#include "testbench/commands/verify/schedule/report-failure.h"
#include "testbench/commands/verify/schedule/schedule-limits.h"
#include "testbench/commands/verify/schedule/steer.h"
#include "testbench/finding/finding-set.h"
#include "util/clock.h"
#include "util/rng.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* By which the runner's cost may exceed what the generator expects. */
#define OVERRUN 2
/* For a target so slow that the budget would take minutes. */
#define BUDGET_SECONDS 60

/* Most failures come sooner than this, and searchers take about so many schedules to pay. */
#define SEARCHERS_AFTER 50
#define WORTH_SEARCHERS 300
#define WORTH_SEARCHERS_SECONDS 2

#define STEERED_SCHEDULES 24
#define MAX_CYCLES 4
#define MAX_UNCONFIRMED 3

struct search {
	struct schedule_runner *runner;
	struct stage_run *run;
	struct schedule_generator generator;
	struct schedule schedule;
	uint64_t started, budget, first_cost;
	uint64_t warm, warm_count; /* the time and the count from which the rate is taken */
	char *rerun_options;
	bool over, is_costly;

	uint64_t count, faulty, uncontrolled, contested, steered;
	uint64_t digest;  /* of the schedules that count, in any order */
	uint64_t *hashes; /* of the controlled ones */
	size_t n_hashes;
	char *lost;	    /* why it fell back to delays */
	uint32_t processes; /* the most that a program had */
	struct limit_counts limits;
	unsigned int unconfirmed;

	struct searchers *searchers;
	uint64_t next_start; /* a count */
	bool searchers_were_warm;

	uint64_t cycles[MAX_CYCLES]; /* those that have been steered at */
	size_t n_cycles;
	bool has_more_cycles;
	struct steer steer;
};

static bool goes_on(struct search *search)
{
	const struct schedule_options *options = &search->run->options->schedule;
	double seconds = clock_seconds_since(search->started);

	if (search->over || (options->count && search->generator.generated >= options->count))
		return false;
	if (!stage_has_time(search->run))
		return false;
	if (options->duration > 0)
		return !search->count || seconds < options->duration;
	if (options->count)
		return true;
	search->is_costly = seconds >= BUDGET_SECONDS ||
			    search->runner->cost - search->first_cost > OVERRUN * search->budget;
	return search->generator.cost < search->budget && !search->is_costly;
}

static void report_last(struct search *search, const char *circumstance)
{
	runner_report(search->runner, &search->schedule, circumstance, search->rerun_options);
}

static void fall_back(struct search *search, const char *why)
{
	/*
	 * A program that gives up ends amid its threads, which says nothing about its other runs.
	 */
	if (!search->schedule.scenario.threads && schedule_faults_exist(&search->schedule.faults)) {
		generator_drop_faults(&search->generator,
				      "the scheduler lost control of the program after one");
		return;
	}
	search->lost = xstrdup(why);
	search->generator.strategy = "delay";
	search->over |= search->runner->variant != NULL;
}

/* Often is an error. */
static void report_unconfirmed(struct search *search, const struct finding *failure)
{
	search->over = ++search->unconfirmed == MAX_UNCONFIRMED;
	failure_report_unconfirmed(search->runner, &search->schedule, failure,
				   search->over ? SEVERITY_ERROR : SEVERITY_WARNING,
				   search->rerun_options);
}

static void report_as_seen(struct search *search, struct findings *failure)
{
	struct run_result run_result = {.symptoms = *failure};

	*failure = (struct findings){0};
	stage_report(search->run, &search->schedule.scenario, &run_result,
		     "in a schedule that --budget left no time to save", search->rerun_options);
	run_result_clear(&run_result);
	search->over = true;
}

static void confirm_failure(struct search *search)
{
	struct schedule_runner *runner = search->runner;
	bool was_livelock = runner->log.end == SCHEDULE_LIVELOCK;
	struct findings first = {0};

	runner_copy_failure(runner, &first);

	bool is_reported = failure_confirm_and_report(runner, &search->schedule);

	if (!is_reported && target_is_out_of_time(search->run->target))
		report_as_seen(search, &first);
	else if (is_reported || target_has_failed(search->run->target))
		search->over = true;
	else if (runner->lost)
		fall_back(search, runner->lost);
	else if (was_livelock && search->generator.patience < FULL_PATIENCE)
		search->generator.patience = FULL_PATIENCE;
	else if (was_livelock)
		fall_back(
			search,
			"a thread loops for very long, or polls for something outside the process");
	else
		report_unconfirmed(search, first.items);
	findings_clear(&first);
}

void search_note_failure(struct stage_run *run, uint64_t count, uint64_t started)
{
	json_object_set_new(run->result->facts, "first_failure",
			    json_pack("{s:I, s:f}", "schedules", (json_int_t)count, "seconds",
				      clock_seconds_since(started)));
}

static void handle_failure(struct search *search)
{
	const struct schedule_runner *runner = search->runner;
	bool is_controlled = schedule_is_controlled(&search->schedule);

	search_note_failure(search->run, search->count, search->started);
	if (is_controlled && !search->run->options->schedule.only_detect) {
		if (!finding_set_has(search->run->finding_set, runner->failure)) {
			confirm_failure(search);
			return;
		}
		if (finding_is_between_threads(runner->failure)) {
			failure_save_known(search->runner, &search->schedule);
			search->over = true;
			return;
		}
	}
	report_last(search,
		    is_controlled || search->schedule.unscheduled
			    ? NULL
			    : "with injected delays, so it may take several runs to show again");
	search->over = true;
}

static void count_schedule(struct search *search)
{
	const struct schedule *schedule = &search->schedule;
	const struct schedule_log *log = &search->runner->log;
	uint64_t shape = (uint64_t)schedule->scenario.threads << 32 | schedule->scenario.requests;
	bool has_warm_searchers = search->searchers && searchers_are_warm(search->searchers);

	if (++search->count == WARM_UP || (has_warm_searchers && !search->searchers_were_warm)) {
		search->warm = clock_now();
		search->warm_count = search->count;
	}
	search->searchers_were_warm |= has_warm_searchers;
	search->digest += schedule_digest(schedule);
	search->faulty += schedule_faults_exist(&schedule->faults);
	if (log->processes > search->processes)
		search->processes = log->processes;
	limits_count(&search->limits, log->limits);
	search->contested += log->contested > 0;
	if (schedule_is_controlled(schedule))
		*PUSH(search->hashes, search->n_hashes) = rng_derive(log->hash, shape);
	else
		search->uncontrolled++;
}

/* @return whether it ran to its end and passed */
static bool run_schedule(struct search *search, bool counts)
{
	struct schedule_runner *runner = search->runner;
	size_t runs = search->run->result->runs;

	if (!runner_run(runner, &search->schedule)) {
		search->over = true;
		return false;
	}
	if (runner->lost) {
		fall_back(search, runner->lost);
		/* It is run again, so that the count is as asked. */
		search->generator.generated -= search->lost && counts;
		return false;
	}
	if (counts || runner->failure)
		count_schedule(search);
	else
		search->run->result->runs = runs;
	if (runner->failure) {
		handle_failure(search);
		return false;
	}
	report_last(search, NULL);
	return true;
}

static bool is_worth_searchers(const struct search *search)
{
	const struct verify_options *options = search->run->options;
	uint64_t shards = options->settings.shard.count ? options->settings.shard.count : 1;

	/* Any other target runs in the user's folder, where two might get in each other's way. */
	if (!target_can(search->run->target, TARGET_RUNS_IN_PARALLEL) || search->runner->variant ||
	    options->settings.show_output || !schedule_is_controlled(&search->schedule) ||
	    search->lost)
		return false;
	if (options->schedule.count)
		return options->schedule.count >=
		       search->generator.generated + WORTH_SEARCHERS * shards;
	if (options->schedule.duration > 0)
		return options->schedule.duration >=
		       clock_seconds_since(search->started) + WORTH_SEARCHERS_SECONDS;
	return search->budget >= search->generator.cost + WORTH_SEARCHERS * shards;
}

static void stop_searchers(struct search *search)
{
	searchers_stop(search->searchers);
	search->searchers = NULL;
	/* Ever later, in case they are stopped each time. */
	search->next_start = 2 * search->count;
}

/* As run_schedule(), for the schedule that has just been generated. */
static bool run_or_take_result(struct search *search)
{
	enum searcher_answer answer =
		search->searchers
			? searchers_ask(search->searchers, &search->schedule, search->runner)
			: SEARCHER_NO_ANSWER;
	struct findings searcher_failure = {0};

	if (answer == SEARCHER_PASSED) {
		count_schedule(search);
		return true;
	}
	if (answer == SEARCHER_FAILED)
		searchers_add_failure(search->searchers, &searcher_failure);
	if (answer != SEARCHER_NO_ANSWER)
		stop_searchers(search);

	bool passed = run_schedule(search, generator_owns_last(&search->generator));

	if (passed && searcher_failure.count)
		report_unconfirmed(search, searcher_failure.items);
	findings_clear(&searcher_failure);
	return passed;
}

static bool is_new_cycle(struct search *search)
{
	uint64_t key = runner_digest_cycle(search->runner);

	for (size_t i = 0; i < search->n_cycles; i++)
		if (search->cycles[i] == key)
			return false;
	if (!search->runner->log.n_cycle)
		return false;
	search->has_more_cycles |= search->n_cycles == MAX_CYCLES;
	if (search->has_more_cycles)
		return false;
	search->cycles[search->n_cycles++] = key;
	return true;
}

/* Runs the same requests again, holding each thread up between the two locks that it nests. */
static void steer_at_cycle(struct search *search)
{
	const struct schedule_log *log = &search->runner->log;
	struct schedule_plan *plan = &search->schedule.plan;
	struct task_names *task_names = task_names_new(log, search->runner->run_result.journals);
	struct run_result warning = {0};

	deadlock_add_cycle(log, task_names, &warning.violations);
	task_names_free(task_names);
	for (size_t i = 0; i < log->n_cycle; i++)
		plan->delay_sites[i] = log->cycle[i].site;
	for (unsigned int i = 0; i < STEERED_SCHEDULES && !search->over && !search->lost; i++) {
		plan->strategy = i % 2 ? STRATEGY_SITES : STRATEGY_PCT1;
		plan->seed = rng_derive(plan->seed, i);
		search->steered += run_schedule(search, false);
	}
	if (!search->over)
		stage_report(search->run, &search->schedule.scenario, &warning, NULL,
			     search->rerun_options);
	run_result_clear(&warning);
}

static void steer_at_hazards(struct search *search)
{
	while (!search->over && !search->lost &&
	       steer_next(&search->steer, search->runner, &search->schedule))
		search->steered += run_schedule(search, false);
}

static int compare_hashes(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static size_t count_distinct(uint64_t *hashes, size_t count)
{
	size_t distinct = 0;

	if (count)
		qsort(hashes, count, sizeof(*hashes), compare_hashes);
	for (size_t i = 0; i < count; i++)
		distinct += !i || hashes[i] != hashes[i - 1];
	return distinct;
}

static void report_limits(const struct search *search)
{
	const struct schedule_generator *generator = &search->generator;
	struct stage_run *run = search->run;
	uint64_t scheduled = MIN(generator->processes, generator->generated);

	if (generator->why_no_more_faults && generator->faulty)
		stage_left_out(run, "more schedules with faults, since %s",
			       generator->why_no_more_faults);
	if (search->processes > MAX(scheduled, 1))
		stage_left_out(run, "all but %ju of the program's %u processes that use OpenCL",
			       (uintmax_t)MAX(scheduled, 1), search->processes);
	if (search->has_more_cycles)
		stage_left_out(run, "cycles in the order of locks after the first %d", MAX_CYCLES);
	if (search->is_costly)
		stage_left_out(run,
			       "the rest of its schedules, which take too long; see --duration");
	limits_report(&search->limits, run);
}

static void report_search(struct search *search)
{
	struct stage_run *run = search->run;
	size_t distinct = count_distinct(search->hashes, search->n_hashes);

	json_object_update_new(
		run->result->facts,
		json_pack("{s:I, s:I, s:I, s:I, s:I, s:o, s:s*}", "schedules",
			  (json_int_t)search->count, "distinct", (json_int_t)distinct,
			  "with_faults", (json_int_t)search->faulty, "uncontrolled",
			  (json_int_t)search->uncontrolled, "steered", (json_int_t)search->steered,
			  "digest", json_sprintf("%016" PRIx64, search->digest), "fell_back",
			  search->lost));
	if (search->warm && search->count > search->warm_count && !search->over)
		json_object_set_new(run->result->facts, "per_second",
				    json_real((double)(search->count - search->warm_count) /
					      clock_seconds_since(search->warm)));
	if (search->n_hashes)
		stage_covered(run, "%zu schedule%s%s, %zu distinct, %ju with faults",
			      search->n_hashes, text_plural(search->n_hashes),
			      search->runner->variant ? " of atomic operations" : "", distinct,
			      (uintmax_t)search->faulty);
	if (search->uncontrolled)
		stage_covered(run, "%ju run%s of free threads%s", (uintmax_t)search->uncontrolled,
			      text_plural(search->uncontrolled),
			      search->schedule.unscheduled ? "" : ", with injected delays");
	if (search->count && !search->generator.faulty && !search->over && !search->runner->variant)
		stage_left_out(run, "schedules with faults");
	if (search->lost && search->runner->variant)
		stage_left_out(run, "more schedules of atomic operations: %s", search->lost);
	else if (search->lost)
		stage_left_out(run, "exact schedules: %s, so clrig fell back to injected delays",
			       search->lost);
	if (search->n_hashes && !search->contested)
		stage_left_out(run, "orders of threads, since there were never two at a time");
	report_limits(search);
	/* A failure that could not be pinned down is still no pass. */
	if (search->unconfirmed && !finding_set_has_error(run->finding_set))
		run->result->skipped = xstrdup("a schedule failed, but not in a fresh process");
}

static char *make_rerun_options(const struct schedule_options *options)
{
	char *text = NULL;

	if (options->count)
		text_append(&text, " --schedules %ju", (uintmax_t)options->count);
	if (options->duration > 0)
		text_append(&text, " --duration %g", options->duration);
	if (options->strategy)
		text_append(&text, " --strategy %s", options->strategy);
	return text;
}

void search_schedules(struct schedule_runner *runner, uint64_t budget)
{
	struct stage_run *run = runner->run;
	struct search *search = xcalloc(1, sizeof(*search));

	search->runner = runner;
	search->run = run;
	search->generator = generator_for(run);
	/* How it handles errors does not depend on the build. */
	search->generator.with_faults &= !runner->variant;
	search->started = clock_now();
	search->budget = budget;
	search->next_start = SEARCHERS_AFTER;
	search->first_cost = runner->cost;
	search->rerun_options = make_rerun_options(&run->options->schedule);
	runner->planned = run->options->schedule.count;
	while (goes_on(search)) {
		if (!search->searchers && search->count >= search->next_start &&
		    is_worth_searchers(search))
			search->searchers = searchers_start(&search->generator);
		if (!generator_next(&search->generator, &search->schedule) ||
		    !run_or_take_result(search))
			continue;
		generator_learn(&search->generator, &search->schedule, runner);
		if (is_new_cycle(search))
			steer_at_cycle(search);
		else if (steer_begin_at_hazards(&search->steer, runner, &search->schedule))
			steer_at_hazards(search);
	}
	report_search(search);
	stop_searchers(search);
	free(search->rerun_options);
	free(search->hashes);
	free(search->lost);
	free(search);
}
