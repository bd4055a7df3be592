/*
 * Schedules that are steered at what an earlier one could only suspect. They make the same
 * requests, and have the threads take turns at the suspected calls or accesses.
 */
#ifndef SCHEDULE_STEER_H
#define SCHEDULE_STEER_H

#include "testbench/commands/verify/schedule/schedule-runner.h"

/* Zeros make one that has steered at nothing. */
struct steer {
	struct site_set known;
	unsigned int rounds, tried;
	uint64_t cost_limit;
	bool needs_bytes;
};

/* Aims @p schedule, which has just run, at the hazards that it suspected. False if none is new. */
bool steer_begin_at_hazards(struct steer *steer, const struct schedule_runner *runner,
			    struct schedule *schedule);

/* The same for its data races, whose accesses become scheduling points. */
bool steer_begin_at_races(struct steer *steer, const struct schedule_runner *runner,
			  struct schedule *schedule);

/* Makes @p schedule the next one to run. False if there have been enough. */
bool steer_next(struct steer *steer, const struct schedule_runner *runner,
		struct schedule *schedule);

#endif
