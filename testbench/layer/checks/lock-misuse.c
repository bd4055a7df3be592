/*
 * Locks that are unlocked without being held, or made anew while they are. Only a worker sees
 * every use of its target's locks, so a program's are not checked.
 */
#include "config.h"

#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/core/call-stack.h"

#include <pthread.h>

/* No label if nobody in the target holds it. */
static struct side find_holder(const void *lock)
{
	for (struct thread_state *state = thread_state_first(); state; state = state->next) {
		const struct thread_table_lock *held = thread_state_find_held(state, lock);

		if (held && state->row.state == THREAD_TABLE_ACTIVE)
			return (struct side){"locked", state->row.id, held->stack};
	}
	return (struct side){0};
}

static struct violation misuse(const struct sync *sync, struct side holder, const char *hint)
{
	return (struct violation){
		.rule = RULE_LOCK_MISUSE,
		.hint = hint,
		.subject = sync->name,
		.lock = sync->op == SYNC_WAIT ? sync->mutex : sync->object,
		.sides = {{sync->name, sync->thread->id, stack_here()}, holder},
	};
}

static bool is_held_by_any(const void *lock)
{
	for (struct thread_state *state = thread_state_first(); state; state = state->next)
		if (state->holds_more || thread_state_find_held(state, lock))
			return true;
	return false;
}

static void check_unlock(const struct sync *sync, const void *lock, bool is_mutex)
{
	struct monitor_thread *own = monitor_thread();
	struct thread_state *state = thread_state_self();

	/* A thread that is cancelled in a wait has its mutex back, unseen. */
	if (state->holds_more || thread_state_find_held(state, lock) || own->waits_with == lock ||
	    (is_mutex && mutex_knows_owner(lock)))
		return;

	struct violation violation = misuse(
		sync, find_holder(lock),
		"unlock once for each lock that succeeded, on the same thread; look at the paths for errors");
	bool is_held = is_held_by_any(lock);

	/* Undefined too, but it works where it is meant as a hand-over. */
	violation.level = is_held ? LEVEL_WARNING : LEVEL_ERROR;
	violation_report(
		&violation, "%s is given a lock that %s", sync->name,
		is_held ? "another thread took"
			: "is not held, which would let a second thread in beside any that had it");
}

static void check_renewal(const struct sync *sync)
{
	struct side holder = find_holder(sync->object);

	if (!holder.label || holder.thread == sync->thread->id)
		return;

	struct violation violation =
		misuse(sync, holder, "make a lock once, before any thread can use it");

	violation_report(&violation, "%s is given a lock that another thread holds", sync->name);
}

static void before(struct sync *sync)
{
	if (!monitor.in_worker)
		return;
	if (sync->op == SYNC_UNLOCK) {
		check_unlock(sync, sync->object, sync->type == SYNC_MUTEX);
	} else if (sync->op == SYNC_WAIT) {
		check_unlock(sync, sync->mutex, true);
		monitor_thread()->waits_with = sync->mutex;
	} else if (sync->op == SYNC_INIT) {
		check_renewal(sync);
	}
}

static void after(struct sync *sync)
{
	if (sync->op == SYNC_WAIT)
		monitor_thread()->waits_with = NULL;
}

const struct check lock_misuse_check = {.shim = {.before = before, .after = after}};
