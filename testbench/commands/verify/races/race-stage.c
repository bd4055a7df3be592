/* Stage 6: do two threads touch the same memory of the subject's in no order? */
#include "config.h"

#include "driver/driver.h"
#include "testbench/commands/verify/races/instrumented-build.h"
#include "testbench/commands/verify/races/race-findings.h"
#include "testbench/commands/verify/races/unmodelled-sync.h"
#include "testbench/commands/verify/schedule/generate.h"
#include "testbench/commands/verify/schedule/report-failure.h"
#include "testbench/commands/verify/schedule/schedule-limits.h"
#include "testbench/commands/verify/schedule/search.h"
#include "testbench/finding/finding-set.h"
#include "testbench/protocol/race-control.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

#define EXEMPT_MEMBER "thread_num"

/* In the table's cost. */
#define BUDGET 75
#define SHORT_BUDGET 24
#define ATOMICS_BUDGET 1000
/* By which the table's cost may exceed what the dealer expects. */
#define OVERRUN 3

enum sequel {
	GO_ON,
	STOP,
	FAILED_OTHERWISE,
};

struct hunt {
	struct stage_run *run;
	struct table *table;
	struct dealer dealer;
	struct trial trial;
	char *library;
	struct variables *variables;

	const char *unmodelled_sync; /* how the subject may synchronise unseen */
	struct findings races;
	uint64_t scenarios, accesses;
	bool has_played, saw_access, has_atomics; /* also in trials that are other shards' */
	bool met_faults, cut_short;
	char *lost; /* why it fell back to delays */
	struct limit_counts limits;
};

static void take_tally(struct hunt *hunt)
{
	const struct race_counts *tally = &hunt->table->run_result.control->race_counts;

	hunt->has_played = true;
	hunt->saw_access |= tally->accesses > 0;
	hunt->has_atomics |= tally->unlocked > 0;
	if (dealer_owns_trial(&hunt->dealer)) {
		hunt->scenarios++;
		limits_count(&hunt->limits, hunt->table->log.limits);
		hunt->accesses += tally->accesses;
	}
	if (tally->bare_futex)
		hunt->unmodelled_sync = "a futex without atomic operations";
}

static void take_races(struct findings *violations, void *context)
{
	struct hunt *hunt = context;

	races_take(&hunt->races, violations, hunt->variables);
}

/* Atomic operations are scheduling points only here, so a failure may be new. */
static void deal_with_failure(struct hunt *hunt)
{
	struct table *table = hunt->table;
	struct findings first = {0};

	hunt->cut_short = true;
	if (finding_set_has_error(hunt->run->finding_set))
		return;
	if (!trial_is_controlled(&hunt->trial) || hunt->run->options->schedule.only_detect) {
		table_file(table, &hunt->trial, "in a build with the race detector", NULL);
		return;
	}
	table_copy_failure(table, &first);
	if (!accuse_pursue(table, &hunt->trial) && !target_has_failed(hunt->run->target))
		accuse_file_unconfirmed(table, &hunt->trial, first.items, SEVERITY_WARNING, NULL);
	findings_clear(&first);
}

/* The search has little patience, so only a fresh process can tell. */
static bool proves_livelock(struct hunt *hunt)
{
	if (schedule_faults_exist(&hunt->trial.schedule_faults) ||
	    finding_set_has_error(hunt->run->finding_set) || findings_have_error(&hunt->races))
		return false;
	hunt->dealer.patience = FULL_PATIENCE;
	hunt->cut_short = hunt->run->options->schedule.only_detect ||
			  accuse_pursue(hunt->table, &hunt->trial);
	return hunt->cut_short;
}

static enum sequel play(struct hunt *hunt)
{
	struct table *table = hunt->table;
	size_t runs = hunt->run->result->runs;

	if (!table_play(table, &hunt->trial))
		return STOP;
	if (table->log.end == SCHEDULE_LIVELOCK && proves_livelock(hunt))
		return STOP;
	if (table->lost || table->log.end == SCHEDULE_LIVELOCK) {
		hunt->dealer.strategy = "delay";
		text_replace(&hunt->lost, "%s",
			     table->lost ? table->lost : "a thread loops for very long");
		return GO_ON;
	}
	take_tally(hunt);
	if (!dealer_owns_trial(&hunt->dealer))
		hunt->run->result->runs = runs;
	dealer_learn(&hunt->dealer, &hunt->trial, table);
	if (findings_have_error(&hunt->races))
		return STOP;
	return table->failure ? FAILED_OTHERWISE : GO_ON;
}

static void soften_if_sync_is_unseen(struct hunt *hunt)
{
	if (!hunt->unmodelled_sync && findings_have_error(&hunt->races))
		hunt->unmodelled_sync =
			races_find_unmodelled_sync(hunt->run->target, hunt->library);
	for (size_t i = 0; hunt->unmodelled_sync && i < hunt->races.count; i++) {
		struct finding *race = &hunt->races.items[i];

		if (race->severity == SEVERITY_ERROR)
			text_append(&race->message, ", unless by %s, which the rig cannot see",
				    hunt->unmodelled_sync);
		race->severity = SEVERITY_WARNING;
	}
}

static void skip(struct stage_run *run, const char *reason)
{
	stage_left_out(run, "data races: %.*s", (int)strcspn(reason, "\n"), reason);
	text_replace(&run->result->skipped, "%.*s", (int)strcspn(reason, "\n"), reason);
}

static void report_hunt(const struct hunt *hunt)
{
	struct stage_run *run = hunt->run;

	json_object_set_new(run->result->facts, "accesses",
			    json_integer((json_int_t)hunt->accesses));
	if (hunt->accesses)
		stage_covered(
			run, "data races, judged on happens-before: %ju accesses in %ju scenario%s",
			(uintmax_t)hunt->accesses, (uintmax_t)hunt->scenarios,
			text_plural(hunt->scenarios));
	if (hunt->lost)
		stage_left_out(run, "exact schedules: %s, so the rig fell back to injected delays",
			       hunt->lost);
	limits_report(&hunt->limits, run);
	if (findings_have_error(&hunt->races))
		stage_left_out(run,
			       "races that only the schedules after the first race would show");
	if (!hunt->met_faults)
		stage_left_out(run, "data races on the paths that handle errors");
	stage_limit(run,
		    "races on memory that another library allocates, and on __thread variables");
	if (run->options->threads < 2)
		stage_left_out(run, "races between requests, which take two threads");
	if (hunt->cut_short && !findings_have_error(&hunt->races))
		skip(run, "a scenario failed for another reason, which ended the search");
	else if (!hunt->saw_access)
		skip(run, "the instrumented build showed no access to memory");
}

/* For the paths that handle errors. What else goes wrong on them is for other stages to judge. */
static void search_with_faults(struct hunt *hunt, uint64_t budget)
{
	uint64_t expected = hunt->dealer.cost + budget / 3, most = hunt->table->cost + budget;
	enum sequel sequel = GO_ON;

	hunt->met_faults = true;
	while (sequel == GO_ON && hunt->dealer.cost < expected && hunt->table->cost < most) {
		if (!dealer_deal(&hunt->dealer, &hunt->trial))
			continue;
		dealer_add_faults(&hunt->dealer, &hunt->trial);
		sequel = play(hunt);
	}
	if (sequel == FAILED_OTHERWISE || (sequel == GO_ON && hunt->dealer.cost < expected))
		stage_left_out(hunt->run, "the rest of its schedules with faults, %s",
			       sequel == GO_ON ? "which take too long"
					       : "after one that failed for another reason");
}

/* A wrong order of atomic operations is no race, so it shows only in a schedule that fails. */
static void search_atomics(struct hunt *hunt)
{
	if (hunt->has_atomics && !hunt->lost && !findings_have_error(&hunt->races) &&
	    !finding_set_has_error(hunt->run->finding_set) && !target_has_failed(hunt->run->target))
		search_schedules(hunt->table,
				 hunt->run->options->quick ? SHORT_BUDGET : ATOMICS_BUDGET);
}

static void search(struct hunt *hunt)
{
	uint64_t budget = hunt->run->options->quick ? SHORT_BUDGET : BUDGET;
	uint64_t started = clock_now();
	bool takes_faults = hunt->dealer.with_faults;
	enum sequel sequel = GO_ON;

	hunt->dealer.with_faults = false;
	while (sequel == GO_ON && (!hunt->has_played || (hunt->dealer.cost < budget &&
							 hunt->table->cost < OVERRUN * budget)))
		if (dealer_deal(&hunt->dealer, &hunt->trial))
			sequel = play(hunt);
	if (sequel == GO_ON && hunt->dealer.cost < budget)
		stage_left_out(hunt->run, "the rest of its schedules, which take too long");
	if (sequel == FAILED_OTHERWISE || hunt->cut_short || findings_have_error(&hunt->races))
		search_note_failure(hunt->run, hunt->dealer.dealt, started);
	if (sequel == FAILED_OTHERWISE)
		deal_with_failure(hunt);
	if (sequel == GO_ON && takes_faults)
		search_with_faults(hunt, budget);
	if (sequel == GO_ON)
		search_atomics(hunt);
	soften_if_sync_is_unseen(hunt);
	report_hunt(hunt);

	struct run_result found = {.violations = hunt->races};

	stage_file(hunt->run, &hunt->trial.scenario, &found, NULL, NULL);
	run_result_clear(&found);
}

static void hunt_races(struct stage_run *run, struct variant *variant)
{
	struct hunt *hunt = xcalloc(1, sizeof(*hunt));
	uint64_t offset;

	hunt->run = run;
	hunt->table = table_new(run);
	hunt->table->variant = variant;
	hunt->table->sift = take_races;
	hunt->table->context = hunt;
	hunt->dealer = dealer_for(run);
	hunt->dealer.strategy = schedule_get_strategy_name(0);
	hunt->library = target_get_library(run->target, variant);
	hunt->variables = variables_open(hunt->library);
	if (variables_find_member(hunt->variables, EXEMPT_MEMBER, &offset))
		hunt->table->race_exemption =
			(struct race_exemption){offset, sizeof(((CLObject *)NULL)->thread_num)};
	search(hunt);
	variables_close(hunt->variables);
	free(hunt->library);
	free(hunt->lost);
	table_free(hunt->table);
	free(hunt);
}

static void run_races(struct stage_run *run)
{
	char *error = NULL;
	struct variant *variant = races_build(run->target, &error);

	if (variant)
		hunt_races(run, variant);
	else
		skip(run, error);
	free(error);
}

const struct stage races_stage = {.name = "races", .run = run_races, .splits = true};
