/* Which trial comes next in a search. It depends only on the seed and on its number. */
#ifndef SCHEDULE_GENERATE_H
#define SCHEDULE_GENERATE_H

#include "testbench/commands/verify/schedule/schedule-run.h"

struct dealer {
	const struct stage_run *run;
	const char *strategy; /* its name */
	bool with_faults;
	unsigned int exits;		/* that faults have led to */
	const char *why_no_more_faults; /* or NULL */
	uint32_t patience;
	uint64_t dealt, faulty;
	uint64_t cost; /* to expect of those dealt, as the table counts it */

	/* Of the first trials, which every shard plays, and by which the others are sized up. */
	uint64_t requests, moves, contested;
	uint32_t processes; /* of a program, which take turns to be scheduled */
	bool needs_processes;
};

struct dealer dealer_for(const struct stage_run *run);

/* @return false if this shard need not play it */
bool dealer_deal(struct dealer *dealer, struct trial *trial);
/* Whether the last one dealt counts for this shard. */
bool dealer_owns_trial(const struct dealer *dealer);

/* Gives the last one dealt faults, of which it may have had none. */
void dealer_add_faults(const struct dealer *dealer, struct trial *trial);
void dealer_drop_faults(struct dealer *dealer, const char *why);
void dealer_learn(struct dealer *dealer, const struct trial *trial, const struct table *table);

#endif
