/* The target's synchronisation calls as scheduling points. */
#ifndef SCHEDULER_SYNC_POINTS_H
#define SCHEDULER_SYNC_POINTS_H

#include "testbench/layer/inject/scheduler/scheduler-task.h"
#include "testbench/layer/sync/shim.h"

/* On a new thread: waits for its first turn. All three unlock. */
void sync_start_thread(const struct sync *sync);

/* Returns once the call will not block, or has been answered. */
void sync_during(struct task *self, struct sync *sync);
void sync_after(struct task *self, struct sync *sync);

/* Whether the calling thread has cancellation enabled. */
bool sync_may_cancel(void);

#endif
