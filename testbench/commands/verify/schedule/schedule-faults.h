/* Faults in schedules. */
#ifndef SCHEDULE_SCHEDULE_FAULTS_H
#define SCHEDULE_SCHEDULE_FAULTS_H

#include "testbench/commands/verify/faults/fault-instrument.h"
#include "util/rng.h"

/* Zeros for none. */
struct mishaps {
	unsigned int odds;  /* one call in so many fails */
	struct fault fault; /* besides; `times` is 0 if there is none */
};

bool mishaps_exist(const struct mishaps *mishaps);
struct mishaps mishaps_draw(struct rng *rng, unsigned int requests);

/* @p blank says where the status word is. */
struct fault_plan mishaps_plan(const struct mishaps *mishaps, const struct fault_plan *blank,
			       uint64_t seed);

#endif
