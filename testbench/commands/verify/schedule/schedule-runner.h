/* Running one schedule. */
#ifndef SCHEDULE_SCHEDULE_RUNNER_H
#define SCHEDULE_SCHEDULE_RUNNER_H

#include "testbench/commands/verify/schedule/schedule-faults.h"
#include "testbench/commands/verify/stage.h"
#include "testbench/protocol/schedule-log.h"

/* All that it takes to run one order of the threads, as a plain value. */
struct schedule {
	struct scenario scenario; /* without its `layer` */
	struct schedule_faults faults;
	bool unscheduled;  /* plain stress: the plan is not used */
	bool is_simulated; /* so that the bytes which its launches use are known */
	struct schedule_plan plan;
	struct switches switches; /* for STRATEGY_REPLAY */
};

/* Runs schedules, and keeps what came of the last one. */
struct schedule_runner {
	struct stage_run *run;
	size_t n_run, planned;
	const struct variant *variant; /* the instrumented build, or NULL for the plain one */
	/*
	 * With a variant: takes the data races out of each schedule's violations, before it is
	 * judged.
	 */
	void (*filter)(struct findings *violations, void *context);
	void *context;
	struct findings *causes; /* to report with a failure, which comes of them; or NULL */
	struct race_exemption race_exemption;
	uint64_t cost; /* so far, in short schedules; unlike time, it is the same on any machine */

	int pid;		 /* of the last worker */
	struct tries reproduced; /* by the schedule that is about to be reported */

	struct run_result run_result;
	struct schedule_log log;
	const char *lost; /* why the scheduler could not judge it; or NULL */
	const struct finding
		*failure; /* the error that stands for it, in the run result; or NULL */
};

/* All that a search needs to know of a schedule that showed nothing. */
struct schedule_summary {
	uint64_t hash, contested; /* as in the log */
	uint64_t cost;
	uint32_t limits;
};

/* The schedules in which a worker is still starting, and building the firmware. */
#define WARM_UP 4

struct schedule_runner *runner_new(struct stage_run *run);
void runner_free(struct schedule_runner *runner);

/* @return false if the run cannot go on */
bool runner_run(struct schedule_runner *runner, const struct schedule *schedule);

/* Takes a schedule that was run elsewhere for the last one. */
void runner_take_summary(struct schedule_runner *runner, const struct schedule_summary *summary);

/* Tells the last schedule's cycle of locks from others. */
uint64_t runner_digest_cycle(const struct schedule_runner *runner);

/* stage_report() for the last schedule, which then has no failure any more. */
void runner_report(struct schedule_runner *runner, const struct schedule *schedule,
		   const char *circumstance, const char *rerun_options);

/* Adds the kind, message and place of the last schedule's failure, which the next one forgets. */
void runner_copy_failure(const struct schedule_runner *runner, struct findings *findings);

/* Whether the last schedule failed with a finding of that rule. */
bool runner_failed_with(const struct schedule_runner *runner, enum rule rule);

/* Whether the scheduler makes its decisions, so that it can be replayed. */
bool schedule_is_controlled(const struct schedule *schedule);

/* Tells generated schedules apart. */
uint64_t schedule_digest(const struct schedule *schedule);

/* In short schedules. */
uint64_t schedule_cost(const struct schedule *schedule, uint64_t moves, bool in_new_process);

/* Makes @p schedule repeat the decisions of the last one run. */
void schedule_take_decisions(struct schedule *schedule, const struct schedule_runner *runner);

/* Runs it in a fresh process, which waits long before it believes a deadlock or livelock. */
bool runner_confirm(struct schedule_runner *runner, const struct schedule *schedule);

/* The same, and a loop gets about as long to end as it would on free threads. Once is enough. */
bool runner_confirm_at_length(struct schedule_runner *runner, const struct schedule *schedule);

/* Such as "3 threads x 2 requests, with faults". Release it with free(). */
char *schedule_describe(const struct schedule *schedule);

/*
 * Moves for each thread, without progress, that make a livelock: while searching, and to confirm
 * one.
 */
#define SEARCH_PATIENCE 2000
#define FULL_PATIENCE 40000

#endif
