/*
 * Which groups run when, and on which thread.
 *
 * Groups start in a seeded order, the first and the last before the others. One thread begins, and
 * others join it once the launch has proved long enough. That gives what one thread would, as long
 * as groups do not communicate. So a kernel whose atomics let them runs on one thread, and a race
 * or a wait ends the attempt with STOP_REPEAT_IN_ORDER.
 *
 * While all resident groups wait, the lowest that have not started are made resident too.
 */
#ifndef SIM_RUNTIME_DISPATCH_H
#define SIM_RUNTIME_DISPATCH_H

#include "testbench/sim/runtime/run.h"

/*
 * Runs the launch's groups, or as many as its budget allows, and counts them in @p result. Each of
 * the @p runners needs its `run` and `events`, and is left with what it logged and printed.
 */
void dispatch_groups(struct run *run, struct runner *runners, size_t n_runners,
		     struct sim_result *result);

#endif
