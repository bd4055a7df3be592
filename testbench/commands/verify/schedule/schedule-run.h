/* Playing one schedule. */
#ifndef SCHEDULE_SCHEDULE_RUN_H
#define SCHEDULE_SCHEDULE_RUN_H

#include "testbench/commands/verify/schedule/schedule-faults.h"
#include "testbench/commands/verify/stage.h"
#include "testbench/protocol/schedule-log.h"

/* A plain value that settles a schedule. */
struct trial {
	struct scenario scenario; /* without its `layer` */
	struct schedule_faults schedule_faults;
	bool unscheduled; /* plain stress: the plan is not used */
	struct schedule_plan plan;
	struct switches switches; /* for STRATEGY_REPLAY */
};

/* Plays trials, and keeps what came of the last one. */
struct table {
	struct stage_run *run;
	size_t played, planned;
	const struct variant *variant; /* the instrumented build, or NULL for the plain one */
	/* With a variant: takes the data races out of each trial's violations, before it is judged.
	 */
	void (*sift)(struct findings *violations, void *context);
	void *context;
	struct race_exemption race_exemption;
	uint64_t cost; /* so far, in short schedules; unlike time, it is the same on any machine */

	int pid; /* of the last worker */

	struct run_result run_result;
	struct schedule_log log;
	const char *lost; /* why the scheduler could not judge it; or NULL */
	const struct finding
		*failure; /* the error that stands for it, in the run result; or NULL */
};

/* All that a search needs to know of a trial that showed nothing. */
struct table_summary {
	uint64_t hash, contested; /* as in the log */
	uint64_t cost;
	uint32_t limits;
};

/* The trials in which a worker is still starting, and building the firmware. */
#define WARM_UP 4

struct table *table_new(struct stage_run *run);
void table_free(struct table *table);

/* @return false if the run cannot go on */
bool table_play(struct table *table, const struct trial *trial);

/* Takes a trial that was played elsewhere for the last one. */
void table_take_summary(struct table *table, const struct table_summary *summary);

/* Tells the last trial's cycle of locks from others. */
uint64_t table_digest_cycle(const struct table *table);

/* stage_file() for the last trial, which then has no failure any more. */
void table_file(struct table *table, const struct trial *trial, const char *circumstance,
		const char *rerun_options);

/* Adds the kind, message and place of the last trial's failure, which the next one forgets. */
void table_copy_failure(const struct table *table, struct findings *findings);

/* Whether the last trial failed with a finding of that rule. */
bool table_failed_with(const struct table *table, enum rule rule);

/* Whether the scheduler makes its decisions, so that it can be replayed. */
bool trial_is_controlled(const struct trial *trial);

/* Tells dealt trials apart. */
uint64_t trial_digest(const struct trial *trial);

/* In short schedules. */
uint64_t trial_cost(const struct trial *trial, uint64_t moves, bool in_new_process);

/* Makes @p trial repeat the decisions of the last one played. */
void trial_take_decisions(struct trial *trial, const struct table *table);

/* Plays it in a fresh process, which waits long before it believes a deadlock or livelock. */
bool table_confirm(struct table *table, const struct trial *trial);

/* The same, and a loop gets about as long to end as it would on free threads. Once is enough. */
bool table_confirm_at_length(struct table *table, const struct trial *trial);

/* Such as "3 threads x 2 requests, with faults". Release it with free(). */
char *trial_describe(const struct trial *trial);

/* Moves for each thread, without progress, that make a livelock: while searching, and to confirm
 * one. */
#define SEARCH_PATIENCE 2000
#define FULL_PATIENCE 40000

#endif
