/*
 * Who holds which lock, and in which order locks nest. The locks themselves are really taken, but
 * only once this says that it will not block. A once flag counts as a lock around its routine.
 */
#ifndef SCHEDULER_LOCK_ORDER_H
#define SCHEDULER_LOCK_ORDER_H

#include "testbench/layer/inject/scheduler/scheduler-task.h"
#include "testbench/layer/sync/shim.h"

struct claim {
	const struct task *task;
	const void *lock;
	enum sync_type type;
	bool shared;
	bool may_give_up; /* a "try" or a timed call */
	uint32_t stack;
};

void locks_begin(void);

/* These two take a struct claim, as the functions of a struct op. */
bool locks_would_grant(const void *data);
void locks_explain(const void *data, struct stuck *stuck);

void locks_take(const struct claim *claim);
void locks_drop(const struct task *task, const void *lock);
/* The lock is made anew or destroyed. */
void locks_forget(const void *lock);

bool locks_held_by(const struct task *task);

#endif
