/* Stage 6: do two threads touch the same memory of the target's in no order? */
#include "config.h"

#include "testbench/commands/verify/races/instrumented-build.h"
#include "testbench/commands/verify/races/race-findings.h"
#include "testbench/commands/verify/schedule/generate.h"
#include "testbench/commands/verify/schedule/report-failure.h"
#include "testbench/commands/verify/schedule/schedule-limits.h"
#include "testbench/commands/verify/schedule/search.h"
#include "testbench/commands/verify/schedule/steer.h"
#include "testbench/finding/finding-set.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

/* In the runner's cost. */
#define BUDGET 75
#define SHORT_BUDGET 24
#define ATOMICS_BUDGET 1000
/* By which the runner's cost may exceed what the generator expects. */
#define OVERRUN 3

enum next_action {
	GO_ON,
	STOP,
	FAILED_OTHERWISE,
};

struct race_search {
	struct stage_run *run;
	struct schedule_runner *runner;
	struct schedule_generator generator;
	struct schedule schedule;
	struct race_list list;
	struct steer steer;
	bool has_shown_harm; /* of the races, which have been reported with it */

	uint64_t scenarios, accesses;
	bool has_run, saw_access, has_atomics; /* also in schedules that are other shards' */
	bool met_faults, cut_short;
	char *lost; /* why it fell back to delays */
	struct limit_counts limits;
};

static bool has_race(const struct race_search *search)
{
	return search->has_shown_harm || findings_have_error(&search->list.races);
}

static void take_counts(struct race_search *search)
{
	const struct race_counts *counts = &search->runner->run_result.control->race_counts;

	search->has_run = true;
	search->saw_access |= counts->accesses > 0;
	search->has_atomics |= counts->unlocked > 0;
	if (generator_owns_last(&search->generator)) {
		search->scenarios++;
		limits_count(&search->limits, search->runner->log.limits);
		search->accesses += counts->accesses;
	}
}

/* Atomic operations are scheduling points only here, so a failure may be new. */
static void handle_failure(struct race_search *search)
{
	struct schedule_runner *runner = search->runner;
	struct findings first = {0};

	search->cut_short = true;
	if (finding_set_has_error(search->run->finding_set))
		return;
	if (!schedule_is_controlled(&search->schedule) ||
	    search->run->options->schedule.only_detect) {
		runner_report(runner, &search->schedule, "in a build with the race detector", NULL);
		return;
	}
	runner_copy_failure(runner, &first);
	if (!failure_confirm_and_report(runner, &search->schedule) &&
	    !target_has_failed(search->run->target))
		failure_report_unconfirmed(runner, &search->schedule, first.items, SEVERITY_WARNING,
					   NULL);
	findings_clear(&first);
}

/* The search has little patience, so only a fresh process can tell. */
static bool proves_livelock(struct race_search *search)
{
	if (schedule_faults_exist(&search->schedule.faults) ||
	    finding_set_has_error(search->run->finding_set) || has_race(search))
		return false;
	search->generator.patience = FULL_PATIENCE;
	search->cut_short = search->run->options->schedule.only_detect ||
			    failure_confirm_and_report(search->runner, &search->schedule);
	return search->cut_short;
}

/* Looks for a schedule in which the last one's races make the target fail. */
static void show_harm(struct race_search *search)
{
	struct schedule_runner *runner = search->runner;
	struct schedule *schedule = xmemdup(&search->schedule, sizeof(*schedule));
	bool goes_on = !finding_set_has_error(search->run->finding_set) &&
		       !search->run->options->schedule.only_detect &&
		       !schedule_faults_exist(&schedule->faults) &&
		       steer_begin_at_races(&search->steer, runner, schedule);

	while (goes_on && steer_next(&search->steer, runner, schedule))
		goes_on = runner_run(runner, schedule) && !runner->lost && !runner->failure;
	if (runner->failure && schedule->plan.accesses.count) {
		race_list_soften(&search->list);
		runner->causes = &search->list.races;
		search->has_shown_harm = failure_confirm_and_report(runner, schedule);
		runner->causes = NULL;
	}
	free(schedule);
}

static enum next_action run_schedule(struct race_search *search)
{
	struct schedule_runner *runner = search->runner;
	size_t runs = search->run->result->runs;

	if (!stage_has_time(search->run) || !runner_run(runner, &search->schedule))
		return STOP;
	if (runner->log.end == SCHEDULE_LIVELOCK && proves_livelock(search))
		return STOP;
	if (runner->lost || runner->log.end == SCHEDULE_LIVELOCK) {
		search->generator.strategy = "delay";
		text_replace(&search->lost, "%s",
			     runner->lost ? runner->lost : "a thread loops for very long");
		return GO_ON;
	}
	take_counts(search);
	if (!generator_owns_last(&search->generator))
		search->run->result->runs = runs;
	generator_learn(&search->generator, &search->schedule, runner);
	if (runner->failure && !has_race(search))
		return FAILED_OTHERWISE;
	show_harm(search);
	return has_race(search) ? STOP : GO_ON;
}

static void skip(struct stage_run *run, const char *reason)
{
	stage_left_out(run, "data races: %.*s", (int)strcspn(reason, "\n"), reason);
	/* The compiler's own words. */
	if (strchr(reason, '\n'))
		report_note(run->report, "the build for the races stage failed: %s", reason);
	text_replace(&run->result->skipped, "%.*s", (int)strcspn(reason, "\n"), reason);
}

static void report_search(const struct race_search *search)
{
	struct stage_run *run = search->run;

	json_object_set_new(run->result->facts, "accesses",
			    json_integer((json_int_t)search->accesses));
	if (search->accesses)
		stage_covered(
			run, "data races, judged on happens-before: %ju accesses in %ju scenario%s",
			(uintmax_t)search->accesses, (uintmax_t)search->scenarios,
			text_plural(search->scenarios));
	if (search->lost)
		stage_left_out(run, "exact schedules: %s, so clrig fell back to injected delays",
			       search->lost);
	limits_report(&search->limits, run);
	if (has_race(search))
		stage_left_out(run,
			       "races that only the schedules after the first race would show");
	if (!search->met_faults)
		stage_left_out(run, "data races on the paths that handle errors");
	stage_limit(run,
		    "races on memory that another library allocates, and on __thread variables");
	if (run->options->threads < 2 && !run->options->program)
		stage_left_out(run, "races between requests, which take two threads");
	if (search->cut_short && !has_race(search))
		skip(run, "a scenario failed for another reason, which ended the search");
	else if (!search->saw_access)
		skip(run, "the instrumented build showed no access to memory");
}

/* For the paths that handle errors. What else goes wrong on them is for other stages to judge. */
static void search_with_faults(struct race_search *search, uint64_t budget)
{
	uint64_t expected = search->generator.cost + budget / 3,
		 most = search->runner->cost + budget;
	enum next_action next_action = GO_ON;

	search->met_faults = true;
	while (next_action == GO_ON && search->generator.cost < expected &&
	       search->runner->cost < most) {
		if (!generator_next(&search->generator, &search->schedule))
			continue;
		generator_add_faults(&search->generator, &search->schedule);
		next_action = run_schedule(search);
	}
	if (next_action == FAILED_OTHERWISE ||
	    (next_action == GO_ON && search->generator.cost < expected))
		stage_left_out(search->run, "the rest of its schedules with faults, %s",
			       next_action == GO_ON ? "which take too long"
						    : "after one that failed for another reason");
}

/* A wrong order of atomic operations is no race, so it shows only in a schedule that fails. */
static void search_atomics(struct race_search *search)
{
	if (search->has_atomics && !search->lost && !has_race(search) &&
	    !finding_set_has_error(search->run->finding_set) &&
	    !target_has_failed(search->run->target))
		search_schedules(search->runner,
				 search->run->options->quick ? SHORT_BUDGET : ATOMICS_BUDGET);
}

static void search_all(struct race_search *search)
{
	uint64_t budget = search->run->options->quick ? SHORT_BUDGET : BUDGET;
	uint64_t started = clock_now();
	bool takes_faults = search->generator.with_faults;
	enum next_action next_action = GO_ON;

	search->generator.with_faults = false;
	while (next_action == GO_ON &&
	       (!search->has_run ||
		(search->generator.cost < budget && search->runner->cost < OVERRUN * budget)))
		if (generator_next(&search->generator, &search->schedule))
			next_action = run_schedule(search);
	if (next_action == GO_ON && search->generator.cost < budget)
		stage_left_out(search->run, "the rest of its schedules, which take too long");
	if (next_action == FAILED_OTHERWISE || search->cut_short || has_race(search))
		search_note_failure(search->run, search->generator.generated, started);
	if (next_action == FAILED_OTHERWISE)
		handle_failure(search);
	if (next_action == GO_ON && takes_faults)
		search_with_faults(search, budget);
	if (next_action == GO_ON)
		search_atomics(search);
	race_list_soften(&search->list);
	report_search(search);

	struct run_result found = {.violations = search->list.races};

	search->list.races = (struct findings){0};
	stage_report(search->run, &search->schedule.scenario, &found, NULL, NULL);
	run_result_clear(&found);
}

static void search_races(struct stage_run *run, struct variant *variant)
{
	struct race_search *search = xcalloc(1, sizeof(*search));

	search->run = run;
	search->runner = runner_new(run);
	race_list_begin(&search->list, search->runner, variant);
	search->generator = generator_for(run);
	search->generator.strategy = schedule_get_strategy_name(0);
	search_all(search);
	race_list_end(&search->list);
	free(search->lost);
	runner_free(search->runner);
	free(search);
}

static bool is_plain_program(struct stage_run *run)
{
	struct run_result run_result;

	if (target_can(run->target, TARGET_TAKES_REQUESTS))
		return false;
	/* If no other stage has run it, it takes a run to tell. */
	if (!target_count_launches(run->target) &&
	    target_run(run->target, &(struct scenario){.seed = run->seed}, &run_result))
		run_result_clear(&run_result);
	return !target_is_instrumented(run->target);
}

static void run_races(struct stage_run *run)
{
	if (is_plain_program(run)) {
		skip(run,
		     "the program was not built with `pkg-config --cflags --libs clrig-races`");
		return;
	}

	char *error = NULL;
	struct variant *variant = races_build(run->target, &error);

	if (variant)
		search_races(run, variant);
	else
		skip(run, error);
	free(error);
}

const struct stage races_stage = {.name = "races",
				  .run = run_races,
				  .build_early = races_build_early,
				  .weight = 2,
				  .splits = true};
