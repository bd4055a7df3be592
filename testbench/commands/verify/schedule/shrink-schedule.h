/* Making a failing schedule as small as it can be. */
#ifndef SCHEDULE_SHRINK_SCHEDULE_H
#define SCHEDULE_SHRINK_SCHEDULE_H

#include "testbench/commands/verify/schedule/schedule-run.h"

/*
 * Replaces @p trial, which holds decisions that fail with @p rule, by one that does so with fewer
 * threads, requests and switches. @p finder is the plan that found it. The effort is bounded.
 * @return false if the run cannot go on
 */
bool shrink_trial(struct table *table, struct trial *trial, enum rule rule,
		  const struct schedule_plan *finder);

#endif
