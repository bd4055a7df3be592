/* Making a failing schedule as small as it can be. */
#ifndef SCHEDULE_SHRINK_SCHEDULE_H
#define SCHEDULE_SHRINK_SCHEDULE_H

#include "testbench/commands/verify/schedule/schedule-runner.h"

/*
 * Replaces @p schedule, which holds decisions that fail with @p rule, by one that does so with
 * fewer threads, requests and switches. @p finder is the plan that found it. The effort is bounded.
 * @return false if the run cannot go on
 */
bool shrink_schedule(struct schedule_runner *runner, struct schedule *schedule, enum rule rule,
		     const struct schedule_plan *finder);

#endif
