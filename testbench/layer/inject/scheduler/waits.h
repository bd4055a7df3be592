/*
 * Condition variables, barriers and futexes, which the scheduler stands in for, and the last signal
 * that each semaphore had.
 */
#ifndef SCHEDULER_WAITS_H
#define SCHEDULER_WAITS_H

#include "testbench/layer/inject/scheduler/scheduler-task.h"
#include "testbench/layer/sync/shim.h"

void waits_begin(void);

/* Each carries out the call from @p op, which has its name, stack and deadline. They unlock. */
void waits_on_condition(struct task *self, struct sync *sync, struct op op);
void waits_at_barrier(struct task *self, struct sync *sync, struct op op);
void waits_on_futex(struct task *self, struct sync *sync, struct op op);

/* For SYNC_FUTEX_WAKE. @return how many it has woken */
unsigned waits_wake_futex(const struct task *self, const struct sync *sync);

/* For any call on a condition variable of Python's global lock. Only a wait is a point. Unlocks. */
void waits_for_python(struct sync *sync);

/* For SYNC_SIGNAL, SYNC_BROADCAST and SYNC_POST. */
void waits_signal(const struct task *self, const struct sync *sync, uint32_t stack);

/* For SYNC_INIT and SYNC_DESTROY. */
void waits_reset(const struct sync *sync);
bool waits_is_destroyed(const void *condition);

/* Takes a semaphore or condition variable, as a function of a struct op. */
void waits_explain_signal(const void *object, struct stuck *stuck);

#endif
