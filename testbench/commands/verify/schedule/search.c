#include "config.h"

#include "testbench/commands/verify/schedule/search.h"

#include "testbench/commands/verify/schedule/deadlock-findings.h"
#include "testbench/commands/verify/schedule/generate.h"
#include "testbench/commands/verify/schedule/parallel-search.h"
#include "testbench/commands/verify/schedule/report-failure.h"
#include "testbench/commands/verify/schedule/schedule-limits.h"
#include "testbench/finding/finding-set.h"
#include "util/clock.h"
#include "util/rng.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* By which the table's cost may exceed what the dealer expects. */
#define OVERRUN 2
/* For a subject so slow that the budget would take minutes. */
#define BUDGET_SECONDS 60

/* Most failures come sooner than this, and searchers take about so many schedules to pay. */
#define HIRE_AFTER 50
#define WORTH_SEARCHERS 300
#define WORTH_SEARCHERS_SECONDS 2

#define STEERED_TRIALS 24
#define MAX_CYCLES 4
#define MAX_UNCONFIRMED 3

struct search {
	struct table *table;
	struct stage_run *run;
	struct dealer dealer;
	struct trial trial;
	uint64_t started, budget, first_cost;
	uint64_t warm, warm_count; /* the time and the count from which the rate is taken */
	char *rerun_options;
	bool over, is_costly;

	uint64_t count, faulty, uncontrolled, contested, steered;
	uint64_t digest;  /* of the trials that count, in any order */
	uint64_t *hashes; /* of the controlled ones */
	size_t n_hashes;
	char *lost;	    /* why it fell back to delays */
	uint32_t processes; /* the most that a program had */
	struct limit_counts limits;
	unsigned int unconfirmed;

	struct searchers *searchers;
	uint64_t next_hire; /* a count */
	bool searchers_were_warm;

	uint64_t cycles[MAX_CYCLES]; /* those that have been steered at */
	size_t n_cycles;
	bool has_more_cycles;
};

static bool goes_on(struct search *search)
{
	const struct schedule_options *options = &search->run->options->schedule;
	double seconds = clock_seconds_since(search->started);

	if (search->over || (options->count && search->dealer.dealt >= options->count))
		return false;
	if (options->duration > 0)
		return !search->count || seconds < options->duration;
	if (options->count)
		return true;
	search->is_costly = seconds >= BUDGET_SECONDS ||
			    search->table->cost - search->first_cost > OVERRUN * search->budget;
	return search->dealer.cost < search->budget && !search->is_costly;
}

static void file(struct search *search, const char *circumstance)
{
	table_file(search->table, &search->trial, circumstance, search->rerun_options);
}

static void fall_back(struct search *search, const char *why)
{
	/* A program that gives up ends amid its threads, which says nothing about its other runs.
	 */
	if (!search->trial.scenario.threads &&
	    schedule_faults_exist(&search->trial.schedule_faults)) {
		dealer_drop_faults(&search->dealer,
				   "the scheduler lost control of the program after one");
		return;
	}
	search->lost = xstrdup(why);
	search->dealer.strategy = "delay";
	search->over |= search->table->variant != NULL;
}

/* Often is an error. */
static void file_unconfirmed(struct search *search, const struct finding *failure)
{
	search->over = ++search->unconfirmed == MAX_UNCONFIRMED;
	accuse_file_unconfirmed(search->table, &search->trial, failure,
				search->over ? SEVERITY_ERROR : SEVERITY_WARNING,
				search->rerun_options);
}

static void pursue(struct search *search)
{
	struct table *table = search->table;
	bool was_livelock = table->log.end == SCHEDULE_LIVELOCK;
	struct findings first = {0};

	table_copy_failure(table, &first);
	if (accuse_pursue(table, &search->trial) || target_has_failed(search->run->target))
		search->over = true;
	else if (table->lost)
		fall_back(search, table->lost);
	else if (was_livelock && search->dealer.patience < FULL_PATIENCE)
		search->dealer.patience = FULL_PATIENCE;
	else if (was_livelock)
		fall_back(
			search,
			"a thread loops for very long, or polls for something outside the process");
	else
		file_unconfirmed(search, first.items);
	findings_clear(&first);
}

void search_note_failure(struct stage_run *run, uint64_t count, uint64_t started)
{
	json_object_set_new(run->result->facts, "first_failure",
			    json_pack("{s:I, s:f}", "schedules", (json_int_t)count, "seconds",
				      clock_seconds_since(started)));
}

static void deal_with_failure(struct search *search)
{
	const struct table *table = search->table;
	bool is_controlled = trial_is_controlled(&search->trial);

	search_note_failure(search->run, search->count, search->started);
	if (is_controlled && !search->run->options->schedule.only_detect &&
	    !finding_set_has(search->run->finding_set, table->failure)) {
		pursue(search);
		return;
	}
	file(search, is_controlled || search->trial.unscheduled
			     ? NULL
			     : "with injected delays, so it may take several runs to show again");
	search->over = true;
}

static void count_trial(struct search *search)
{
	const struct trial *trial = &search->trial;
	const struct schedule_log *log = &search->table->log;
	uint64_t shape = (uint64_t)trial->scenario.threads << 32 | trial->scenario.requests;
	bool has_warm_searchers = search->searchers && searchers_are_warm(search->searchers);

	if (++search->count == WARM_UP || (has_warm_searchers && !search->searchers_were_warm)) {
		search->warm = clock_now();
		search->warm_count = search->count;
	}
	search->searchers_were_warm |= has_warm_searchers;
	search->digest += trial_digest(trial);
	search->faulty += schedule_faults_exist(&trial->schedule_faults);
	if (log->processes > search->processes)
		search->processes = log->processes;
	limits_count(&search->limits, log->limits);
	search->contested += log->contested > 0;
	if (trial_is_controlled(trial))
		*PUSH(search->hashes, search->n_hashes) = rng_derive(log->hash, shape);
	else
		search->uncontrolled++;
}

/* @return whether it ran to its end and passed */
static bool play(struct search *search, bool counts)
{
	struct table *table = search->table;
	size_t runs = search->run->result->runs;

	if (!table_play(table, &search->trial)) {
		search->over = true;
		return false;
	}
	if (table->lost) {
		fall_back(search, table->lost);
		/* It is played again, so that the count is as asked. */
		search->dealer.dealt -= search->lost && counts;
		return false;
	}
	if (counts || table->failure)
		count_trial(search);
	else
		search->run->result->runs = runs;
	if (table->failure) {
		deal_with_failure(search);
		return false;
	}
	file(search, NULL);
	return true;
}

static bool is_worth_searchers(const struct search *search)
{
	const struct verify_options *options = search->run->options;
	uint64_t shards = options->settings.shard.count ? options->settings.shard.count : 1;

	/* Any other subject runs in the user's folder, where two might get in each other's way. */
	if (!target_can(search->run->target, TARGET_RUNS_IN_PARALLEL) || search->table->variant ||
	    options->settings.show_output || !trial_is_controlled(&search->trial) || search->lost)
		return false;
	if (options->schedule.count)
		return options->schedule.count >= search->dealer.dealt + WORTH_SEARCHERS * shards;
	if (options->schedule.duration > 0)
		return options->schedule.duration >=
		       clock_seconds_since(search->started) + WORTH_SEARCHERS_SECONDS;
	return search->budget >= search->dealer.cost + WORTH_SEARCHERS * shards;
}

static void dismiss_searchers(struct search *search)
{
	searchers_dismiss(search->searchers);
	search->searchers = NULL;
	/* Ever later, in case they are sent away each time. */
	search->next_hire = 2 * search->count;
}

/* As play(), for the trial that has just been dealt. */
static bool settle(struct search *search)
{
	enum word word = search->searchers
				 ? searchers_ask(search->searchers, &search->trial, search->table)
				 : WORD_NONE;
	struct findings hearsay = {0};

	if (word == WORD_PASSED) {
		count_trial(search);
		return true;
	}
	if (word == WORD_FAILED)
		searchers_add_failure(search->searchers, &hearsay);
	if (word != WORD_NONE)
		dismiss_searchers(search);

	bool passed = play(search, dealer_owns_trial(&search->dealer));

	if (passed && hearsay.count)
		file_unconfirmed(search, hearsay.items);
	findings_clear(&hearsay);
	return passed;
}

static bool is_new_cycle(struct search *search)
{
	uint64_t key = table_digest_cycle(search->table);

	for (size_t i = 0; i < search->n_cycles; i++)
		if (search->cycles[i] == key)
			return false;
	if (!search->table->log.n_cycle)
		return false;
	search->has_more_cycles |= search->n_cycles == MAX_CYCLES;
	if (search->has_more_cycles)
		return false;
	search->cycles[search->n_cycles++] = key;
	return true;
}

/* Plays the same requests again, holding each thread up between the two locks that it nests. */
static void steer_at_cycle(struct search *search)
{
	const struct schedule_log *log = &search->table->log;
	struct schedule_plan *plan = &search->trial.plan;
	struct task_names *task_names = task_names_new(log, search->table->run_result.journals);
	struct run_result warning = {0};

	stuck_add_cycle(log, task_names, &warning.violations);
	task_names_free(task_names);
	for (size_t i = 0; i < log->n_cycle; i++)
		plan->steer[i] = log->cycle[i].site;
	for (unsigned int i = 0; i < STEERED_TRIALS && !search->over && !search->lost; i++) {
		plan->strategy = i % 2 ? STRATEGY_SITES : STRATEGY_PCT1;
		plan->seed = rng_derive(plan->seed, i);
		search->steered += play(search, false);
	}
	if (!search->over)
		stage_file(search->run, &search->trial.scenario, &warning, NULL,
			   search->rerun_options);
	run_result_clear(&warning);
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
	const struct dealer *dealer = &search->dealer;
	struct stage_run *run = search->run;
	uint64_t scheduled = MIN(dealer->processes, dealer->dealt);

	if (dealer->why_no_more_faults && dealer->faulty)
		stage_left_out(run, "more schedules with faults, since %s",
			       dealer->why_no_more_faults);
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
			      search->table->variant ? " of atomic operations" : "", distinct,
			      (uintmax_t)search->faulty);
	if (search->uncontrolled)
		stage_covered(run, "%ju run%s of free threads%s", (uintmax_t)search->uncontrolled,
			      text_plural(search->uncontrolled),
			      search->trial.unscheduled ? "" : ", with injected delays");
	if (search->count && !search->dealer.faulty && !search->over && !search->table->variant)
		stage_left_out(run, "schedules with faults");
	if (search->lost && search->table->variant)
		stage_left_out(run, "more schedules of atomic operations: %s", search->lost);
	else if (search->lost)
		stage_left_out(run, "exact schedules: %s, so the rig fell back to injected delays",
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

void search_schedules(struct table *table, uint64_t budget)
{
	struct stage_run *run = table->run;
	struct search *search = xcalloc(1, sizeof(*search));

	search->table = table;
	search->run = run;
	search->dealer = dealer_for(run);
	/* How it handles errors does not depend on the build. */
	search->dealer.with_faults &= !table->variant;
	search->started = clock_now();
	search->budget = budget;
	search->next_hire = HIRE_AFTER;
	search->first_cost = table->cost;
	search->rerun_options = make_rerun_options(&run->options->schedule);
	table->planned = run->options->schedule.count;
	while (goes_on(search)) {
		if (!search->searchers && search->count >= search->next_hire &&
		    is_worth_searchers(search))
			search->searchers = searchers_hire(&search->dealer);
		if (!dealer_deal(&search->dealer, &search->trial) || !settle(search))
			continue;
		dealer_learn(&search->dealer, &search->trial, table);
		if (is_new_cycle(search))
			steer_at_cycle(search);
	}
	report_search(search);
	dismiss_searchers(search);
	free(search->rerun_options);
	free(search->hashes);
	free(search->lost);
	free(search);
}
