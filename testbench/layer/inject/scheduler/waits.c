#include "config.h"

#include "testbench/layer/inject/scheduler/waits.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/inject/scheduler/blocked-task.h"
#include "testbench/layer/inject/scheduler/lock-order.h"
#include "testbench/layer/inject/scheduler/turn.h"
#include "testbench/layer/inject/scheduler/virtual-time.h"
#include "util/proc.h"

#include <errno.h>
#include <unistd.h>

/* What is known about one condition variable, semaphore or barrier. */
struct sync_object {
	const void *object;
	uint32_t signaller, signal_stack;
	unsigned parties;  /* of a barrier */
	bool is_destroyed; /* a condition variable, and not seen in use since */
};

/* It lives on the waiting thread's stack. */
struct waiter {
	const void *object;
	uint64_t since;
	bool woken;
	bool times_out; /* at once, if it is picked first */
	uint32_t bits;	/* on a futex */
	struct claim mutex;
};

/*
 * A signal that wakes one of those who waited at the time. It goes to the first of them to be
 * scheduled, so which one it wakes takes no decision of its own.
 */
struct token {
	const void *object;
	uint64_t since;
};

static struct sync_object *sync_objects;
static struct waiter **waiters;
static struct token *tokens;
static size_t n_sync_objects, n_waiters, n_tokens;
static uint64_t stamps;

void waits_begin(void)
{
	n_sync_objects = n_waiters = n_tokens = 0;
}

static struct sync_object *sync_object_of(const void *object)
{
	for (size_t i = 0; i < n_sync_objects; i++)
		if (sync_objects[i].object == object)
			return &sync_objects[i];

	struct sync_object *sync_object = LAYER_PUSH(sync_objects, n_sync_objects);

	sync_object->object = object;
	return sync_object;
}

void waits_reset(const struct sync *sync)
{
	struct sync_object *sync_object = sync_object_of(sync->object);

	*sync_object = (struct sync_object){.object = sync->object, .parties = sync->count};
	if (sync->op == SYNC_DESTROY && sync->type == SYNC_CONDITION)
		sync_object->is_destroyed = true;
	else if (sync->op == SYNC_DESTROY)
		*sync_object = sync_objects[--n_sync_objects];
}

bool waits_is_destroyed(const void *condition)
{
	return sync_object_of(condition)->is_destroyed;
}

static size_t count_sleepers(const void *object)
{
	size_t count = 0;

	for (size_t i = 0; i < n_waiters; i++)
		count += waiters[i]->object == object && !waiters[i]->woken;
	return count;
}

static void wake_all(const void *object)
{
	for (size_t i = 0; i < n_waiters; i++)
		waiters[i]->woken |= waiters[i]->object == object;
	for (size_t i = n_tokens; i--;)
		if (tokens[i].object == object)
			tokens[i] = tokens[--n_tokens];
}

void waits_signal(const struct task *self, const struct sync *sync, uint32_t stack)
{
	struct sync_object *sync_object = sync_object_of(sync->object);
	size_t given = 1;

	sync_object->signaller = self->id;
	sync_object->signal_stack = stack;
	for (size_t i = 0; i < n_tokens; i++)
		given += tokens[i].object == sync->object;
	if (sync->op == SYNC_BROADCAST || given >= count_sleepers(sync->object))
		wake_all(sync->object);
	else
		*LAYER_PUSH(tokens, n_tokens) = (struct token){sync->object, ++stamps};
}

/* The oldest, which leaves later ones to those who came later. */
static struct token *find_token(const struct waiter *waiter)
{
	struct token *oldest = NULL;

	for (struct token *token = tokens; token < tokens + n_tokens; token++)
		if (token->object == waiter->object && token->since > waiter->since &&
		    (!oldest || token->since < oldest->since))
			oldest = token;
	return oldest;
}

static bool is_signalled(const void *data)
{
	const struct waiter *waiter = data;

	return waiter->woken || find_token(waiter);
}

static bool can_relock(const void *data)
{
	return locks_would_grant(&((const struct waiter *)data)->mutex);
}

void waits_explain_signal(const void *object, struct stuck *stuck)
{
	const struct sync_object *sync_object = sync_object_of(object);

	stuck->wait = WAIT_SIGNAL;
	stuck->other = sync_object->signaller;
	stuck->other_stack = sync_object->signal_stack;
}

static void explain_waiter(const void *data, struct stuck *stuck)
{
	const struct waiter *waiter = data;

	if (is_signalled(waiter))
		locks_explain(&waiter->mutex, stuck);
	else
		waits_explain_signal(waiter->object, stuck);
}

/* @return whether it was signalled */
static bool sleep_as(struct task *self, struct waiter *waiter, struct op op)
{
	size_t i = 0;

	waiter->since = ++stamps;
	*LAYER_PUSH(waiters, n_waiters) = waiter;
	op.is_return = true;
	op.ready = waiter->times_out ? NULL : is_signalled;
	op.data = waiter;
	turn_take(self, &op);
	while (waiters[i] != waiter)
		i++;
	waiters[i] = waiters[--n_waiters];

	struct token *token = waiter->woken ? NULL : find_token(waiter);

	if (token)
		*token = tokens[--n_tokens];
	return waiter->woken || token;
}

/* A signal can come between the caller's test and its wait, unless the mutex keeps it out. */
static void before_waiting(struct task *self, struct sync *sync, struct op op)
{
	op.deadline = 0;
	turn_take(self, &op);
	sync->answered = true;
}

void waits_on_condition(struct task *self, struct sync *sync, struct op op)
{
	struct waiter waiter = {
		.object = sync->object,
		.mutex = {.task = self, .lock = sync->mutex, .type = SYNC_MUTEX, .stack = op.stack},
	};

	before_waiting(self, sync, op);
	sync_object_of(sync->object)->is_destroyed = false;
	sync->result = pthread_mutex_unlock(sync->mutex);
	if (sync->result)
		return;
	locks_drop(self, sync->mutex);
	op.gate = can_relock;
	op.may_wake_spuriously = true;
	op.explain = explain_waiter;

	bool is_signal = sleep_as(self, &waiter, op);

	sync->cancels = !is_signal && task_wait_is_cancelled(self);
	if (!is_signal && !sync->cancels && self->wake_reason != WAKE_REASON_SPURIOUS) {
		sync->result = ETIMEDOUT;
		virtual_time_note_timeout(op.deadline);
	}
	layer_unlock();

	int error = pthread_mutex_lock(sync->mutex);

	layer_lock();
	locks_take(&waiter.mutex);
	sync->result = error ? error : sync->result;
}

void waits_at_barrier(struct task *self, struct sync *sync, struct op op)
{
	struct waiter waiter = {.object = sync->object};

	before_waiting(self, sync, op);

	unsigned parties = sync_object_of(sync->object)->parties;

	if (!parties)
		turn_abandon("a barrier dates from before the schedule");
	if (count_sleepers(sync->object) + 1 == parties) {
		wake_all(sync->object);
		waiter.woken = true;
		sync->result = PTHREAD_BARRIER_SERIAL_THREAD;
	}
	sleep_as(self, &waiter, op);
}

static void explain_futex(const void *waiter, struct stuck *stuck)
{
	waits_explain_signal(((const struct waiter *)waiter)->object, stuck);
}

void waits_on_futex(struct task *self, struct sync *sync, struct op op)
{
	struct waiter waiter = {.object = sync->object, .bits = sync->bits};

	/* The kernel refuses these at once. */
	if (!sync->object || !sync->bits ||
	    __atomic_load_n((const uint32_t *)sync->object, __ATOMIC_SEQ_CST) != sync->count)
		return;
	/* Only the kernel hears of another process's wake. */
	if (sync->may_be_shared && !proc_memory_is_private(getpid(), (uintptr_t)sync->object))
		return;
	op.may_wake_spuriously = true;
	op.explain = explain_futex;
	sync->answered = true;
	if (!sleep_as(self, &waiter, op) && self->wake_reason != WAKE_REASON_SPURIOUS) {
		sync->result = ETIMEDOUT;
		virtual_time_note_timeout(op.deadline);
	}
}

/* Those who have waited longest, as in Linux. */
unsigned waits_wake_futex(const struct task *self, const struct sync *sync)
{
	unsigned n_woken = 0;

	for (; n_woken < (sync->count ?: 1); n_woken++) {
		struct waiter *oldest = NULL;

		for (size_t i = 0; i < n_waiters; i++) {
			struct waiter *waiter = waiters[i];

			if ((waiter->object == sync->object || waiter->object == sync->mutex) &&
			    waiter->bits & sync->bits && !waiter->woken &&
			    (!oldest || waiter->since < oldest->since))
				oldest = waiter;
		}
		if (!oldest)
			break;
		oldest->woken = true;
	}
	sync_object_of(sync->object)->signaller = self->id;
	sync_object_of(sync->object)->signal_stack = stack_of_address(sync->caller);
	return n_woken;
}

/*
 * The lock is a flag, with a mutex and condition variables around it. A thread whose wait for it
 * times out tells the holder to give it up at the next bytecode. That is how Python preempts, so
 * such a wait may time out whenever the thread is picked, and the clock is left alone.
 *
 * No task stops while it has that mutex, which is why the scheduler need not know of it.
 */
void waits_for_python(struct sync *sync)
{
	if (sync->op == SYNC_SIGNAL || sync->op == SYNC_BROADCAST)
		wake_all(sync->object);
	if (sync->op != SYNC_WAIT)
		return;

	struct task *self = task_self() ?: blocked_task_adopt_self();
	struct waiter waiter = {.object = sync->object,
				.times_out = sync->deadline && !self->asked_for_python};

	pthread_mutex_unlock(sync->mutex);
	self->asked_for_python = !sleep_as(self, &waiter,
					   (struct op){.name = "a wait for Python's global lock",
						       .awaits_python = true,
						       .objects = {sync->object}});
	sync->answered = true;
	sync->result = self->asked_for_python ? ETIMEDOUT : 0;
	layer_unlock();
	pthread_mutex_lock(sync->mutex);
	layer_lock();
}
