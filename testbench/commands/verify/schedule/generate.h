/* Which schedule comes next in a search. It depends only on the seed and on its number. */
#ifndef SCHEDULE_GENERATE_H
#define SCHEDULE_GENERATE_H

#include "testbench/commands/verify/schedule/conflicts.h"
#include "testbench/commands/verify/schedule/schedule-runner.h"

struct schedule_generator {
	const struct stage_run *run;
	const char *strategy; /* its name */
	bool with_faults;
	unsigned int exits;		/* that faults have led to */
	const char *why_no_more_faults; /* or NULL */
	uint32_t patience;
	uint64_t generated, faulty;
	uint64_t cost; /* to expect of those generated, as the runner counts it */

	/* Of the first schedules, which every shard runs, and by which the others are estimated. */
	uint64_t requests, moves, contested;
	uint32_t processes; /* of a program, which take turns to be scheduled */
	bool needs_processes;
	struct conflicts conflicts;
};

struct schedule_generator generator_for(const struct stage_run *run);

/* @return false if this shard need not run it */
bool generator_next(struct schedule_generator *generator, struct schedule *schedule);
/* Whether the last one generated counts for this shard. */
bool generator_owns_last(const struct schedule_generator *generator);

/* Gives the last one generated faults, of which it may have had none. */
void generator_add_faults(const struct schedule_generator *generator, struct schedule *schedule);
void generator_drop_faults(struct schedule_generator *generator, const char *why);
void generator_learn(struct schedule_generator *generator, const struct schedule *schedule,
		     const struct schedule_runner *runner);

#endif
