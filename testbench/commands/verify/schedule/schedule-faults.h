/* Faults in schedules. */
#ifndef SCHEDULE_SCHEDULE_FAULTS_H
#define SCHEDULE_SCHEDULE_FAULTS_H

#include "testbench/commands/verify/scenario.h"
#include "util/rng.h"

/* Zeros for none. */
struct schedule_faults {
	unsigned int odds;  /* one call in so many fails */
	struct fault fault; /* besides; `times` is 0 if there is none */
};

bool schedule_faults_exist(const struct schedule_faults *schedule_faults);
struct schedule_faults schedule_faults_draw(struct rng *rng, unsigned int requests);

/* @p base says where the status word is. */
struct fault_plan schedule_faults_plan(const struct schedule_faults *schedule_faults,
				       const struct fault_plan *base, uint64_t seed);

#endif
