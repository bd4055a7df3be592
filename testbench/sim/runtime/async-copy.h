/*
 * async_work_group_copy() and wait_group_events().
 *
 * A copy may happen at any time between the call and the wait, so its accesses are checked at both,
 * as those of one more work-item. The data moves at the wait.
 */
#ifndef SIM_RUNTIME_ASYNC_COPY_H
#define SIM_RUNTIME_ASYNC_COPY_H

#include "testbench/sim/runtime/run.h"

void async_copy_start_group(struct group *group);

/* Reports the copies that nothing waited for, and makes them. */
void async_copy_end_group(struct group *group);

#endif
