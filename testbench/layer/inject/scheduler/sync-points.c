#include "config.h"

#include "testbench/layer/inject/scheduler/sync-points.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/inject/scheduler/device-tasks.h"
#include "testbench/layer/inject/scheduler/lock-order.h"
#include "testbench/layer/inject/scheduler/turn.h"
#include "testbench/layer/inject/scheduler/virtual-time.h"
#include "testbench/layer/inject/scheduler/waits.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000

static bool is_cancelled_anywhere(void)
{
	int type = PTHREAD_CANCEL_DEFERRED;

	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type);
	pthread_setcanceltype(type, NULL);
	return type != PTHREAD_CANCEL_DEFERRED;
}

bool sync_may_cancel(void)
{
	int state = PTHREAD_CANCEL_DISABLE;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_setcancelstate(state, NULL);
	return state == PTHREAD_CANCEL_ENABLE;
}

static bool is_cancellation_point(const struct sync *sync)
{
	bool is_lock = sync->op == SYNC_LOCK || sync->op == SYNC_READ_LOCK;
	bool is_wait = sync->op == SYNC_WAIT || sync->op == SYNC_TAKE || sync->op == SYNC_JOIN ||
		       sync->op == SYNC_SLEEP || sync->op == SYNC_READ || sync->op == SYNC_POLL;

	return !sync->attempt && (is_wait || (is_lock && is_cancelled_anywhere())) &&
	       sync_may_cancel();
}

static struct op op_for(const struct sync *sync)
{
	/* A library often makes these on the target's behalf, as it does any call in a program. */
	bool unwinds = sync->op == SYNC_WAIT || sync->op == SYNC_JOIN || sync->op == SYNC_CREATE ||
		       sync->op == SYNC_FUTEX_WAIT || schedule.is_program;

	return (struct op){
		.name = sync->name,
		.stack = unwinds ? stack_here() : stack_of_address(sync->caller),
		.is_sync = true,
		.objects = {sync->object, sync->mutex},
		.is_cancellable = is_cancellation_point(sync),
	};
}

static struct claim claim_for(const struct task *self, const struct sync *sync, uint32_t stack)
{
	return (struct claim){self,
			      sync->object,
			      sync->type,
			      sync->op == SYNC_READ_LOCK,
			      sync->attempt || sync->deadline,
			      stack};
}

static void answer(struct sync *sync, int result)
{
	sync->answered = true;
	sync->result = result;
}

/* Waits until the op is ready. @return false, having answered the call, if it gives up first */
static bool await(struct task *self, struct sync *sync, struct op op, int busy)
{
	bool (*ready)(const void *data) = op.ready;

	if (sync->attempt)
		op.ready = NULL;
	turn_take(self, &op);
	if (ready(op.data))
		return true;
	answer(sync, sync->attempt ? busy : ETIMEDOUT);
	self->failed_try = true;
	sync->cancels = task_wait_is_cancelled(self);
	if (!sync->attempt && !sync->cancels)
		virtual_time_note_timeout(op.deadline);
	return false;
}

static bool lock(struct task *self, struct sync *sync, struct op op)
{
	struct claim claim = claim_for(self, sync, op.stack);

	op.ready = locks_would_grant;
	op.explain = locks_explain;
	op.data = &claim;
	return await(self, sync, op, EBUSY);
}

/* The loader starts the runtimes there, with the dynamic linker's lock held. */
static bool is_loaders(const struct sync *sync)
{
	Dl_info module;

	return schedule.is_program && dladdr(sync->caller, &module) &&
	       strstr(module.dli_fname, "/libOpenCL.so");
}

static void begin_once(struct task *self, struct sync *sync, struct op op)
{
	struct claim claim = claim_for(self, sync, op.stack);

	lock(self, sync, op);
	locks_take(&claim);
	self->no_preempt += is_loaders(sync);
}

/* A destroyed one has no waiter, and libc may block for ever on what has taken its place. */
static void signal_condition(struct task *self, struct sync *sync, struct op op)
{
	turn_take(self, &op);
	if (schedule.in_control && waits_is_destroyed(sync->object))
		answer(sync, 0);
}

static bool is_posted(const void *semaphore)
{
	int value = 0;

	return sem_getvalue((sem_t *)semaphore, &value) != 0 || value > 0;
}

static void take(struct task *self, struct sync *sync, struct op op)
{
	op.ready = is_posted;
	op.explain = waits_explain_signal;
	op.data = sync->object;
	await(self, sync, op, EAGAIN);
}

static bool has_ended(const void *task)
{
	return ((const struct task *)task)->ended;
}

static void explain_join(const void *task, struct stuck *stuck)
{
	stuck->wait = WAIT_THREAD;
	stuck->other = ((const struct task *)task)->id;
}

static void join(struct task *self, struct sync *sync, struct op op)
{
	struct task *other = task_find((pthread_t)sync->object);

	/* It is the runtime's, or an error that libc reports. */
	if (!other || other == self)
		return;
	op.ready = has_ended;
	op.explain = explain_join;
	op.data = op.objects[0] = other;
	if (!await(self, sync, op, EBUSY))
		return;
	self->will_return = true;
	/* A call that may give up must not do so just because the thread is slow to be gone. */
	layer_unlock();
	while ((sync->attempt || sync->deadline) && tgkill(getpid(), other->tid, 0) == 0)
		sched_yield();
	layer_lock();
}

static bool never(const void *data)
{
	(void)data;
	return false;
}

static void sleep_or_yield(struct task *self, struct sync *sync, struct op op)
{
	op.ready = sync->op == SYNC_SLEEP ? never : NULL;
	op.yields = sync->op == SYNC_YIELD || virtual_time_is_up(op.deadline);
	op.is_return = true;
	turn_take(self, &op);
	answer(sync, 0);
	sync->cancels = task_wait_is_cancelled(self);
}

static bool has_input(const void *data)
{
	const struct sync *sync = data;

	return poll(sync->fds, sync->count, 0) != 0;
}

static bool would_block(const struct sync *sync)
{
	int flags = sync->op == SYNC_READ ? fcntl(sync->fds->fd, F_GETFL) : 0;

	return !sync->attempt && !(flags & O_NONBLOCK) && (flags & O_ACCMODE) != O_WRONLY &&
	       !has_input(sync);
}

/* A thread that is alone is left to the kernel, where a signal can end its wait. */
static void await_input(struct task *self, struct sync *sync, struct op op)
{
	if (!would_block(sync) || (tasks_count_threads() == 1 && !device_has_work()))
		return;
	op.ready = has_input;
	op.data = sync;
	op.is_return = true;
	op.awaits_outside = sync->count > 0;
	await(self, sync, op, EAGAIN);
}

static void create(struct task *self, struct sync *sync, struct op op)
{
	turn_take(self, &op);

	struct task *child = task_new_child(TASK_THREAD, self);

	child->start_token = sync->object;
	child->last_turn = schedule.turns;
	child->op = (struct op){.name = "the thread", .is_beginning = true, .stack = op.stack};
	sync->slot[CLIENT_SCHEDULER] = child;
	task_add(child);
	self->will_return = true;
}

void sync_start_thread(const struct sync *sync)
{
	for (size_t i = 0; i < schedule.n_tasks; i++) {
		struct task *task = schedule.tasks[i];

		if (task->start_token != sync->object)
			continue;
		task->start_token = NULL;
		task_bind_until_exit(task);
		signal_wake_all(&task->turn);
		turn_await(task);
		return;
	}
}

void sync_during(struct task *self, struct sync *sync)
{
	if (sync->op == SYNC_START || sync->op == SYNC_ONCE_RAN || sync->op == SYNC_WRITE)
		return;
	if (sync->op == SYNC_FUTEX_WAKE) {
		sync->n_woken = waits_wake_futex(self, sync);
		return;
	}

	struct op op = op_for(sync);

	if (sync->deadline) {
		if (sync->deadline->tv_nsec < 0 || sync->deadline->tv_nsec >= NS_PER_SECOND) {
			turn_take(self, &op);
			return; /* libc refuses it, unless it has no need to wait */
		}
		op.deadline = virtual_time_deadline(sync->deadline, sync->relative);
	}
	switch (sync->op) {
	case SYNC_LOCK:
	case SYNC_READ_LOCK:
		lock(self, sync, op);
		break;
	case SYNC_ONCE:
		begin_once(self, sync, op);
		break;
	case SYNC_WAIT:
		waits_on_condition(self, sync, op);
		break;
	case SYNC_SIGNAL:
	case SYNC_BROADCAST:
		signal_condition(self, sync, op);
		break;
	case SYNC_ARRIVE:
		waits_at_barrier(self, sync, op);
		break;
	case SYNC_TAKE:
		take(self, sync, op);
		break;
	case SYNC_JOIN:
		join(self, sync, op);
		break;
	case SYNC_CREATE:
		create(self, sync, op);
		break;
	case SYNC_YIELD:
	case SYNC_SLEEP:
		sleep_or_yield(self, sync, op);
		break;
	case SYNC_FUTEX_WAIT:
		waits_on_futex(self, sync, op);
		break;
	case SYNC_READ:
	case SYNC_POLL:
		await_input(self, sync, op);
		break;
	default:
		turn_take(self, &op);
	}
}

/* What a thread does just after it has let others go on is a favourite place for bugs. */
static void let_others_go(struct task *self, const struct sync *sync)
{
	turn_take(self,
		  &(struct op){.name = sync->name,
			       .stack = sync->op == SYNC_FUTEX_WAKE ? stack_here() : self->op.stack,
			       .is_return = true,
			       .is_sync = true,
			       .objects = {sync->object}});
}

static void end_creation(struct task *self, const struct sync *sync)
{
	struct task *child = sync->slot[CLIENT_SCHEDULER];

	if (!child)
		return; /* the call began before the schedule */
	if (sync->result) {
		task_discard(child);
		return;
	}
	while (!child->thread)
		signal_wait(&child->turn, FOREVER);
	let_others_go(self, sync);
}

static bool is_about_to_use(const struct task *task, const void *object)
{
	const struct op *op = &task->op;

	return !task->ended && op->is_sync && !op->is_return && op->objects[0] == object &&
	       (!op->ready || op->ready(op->data));
}

/* The harm is mostly silent, since libc's objects still work after they are destroyed. */
static void check_destruction(const struct task *self, const struct sync *sync)
{
	for (size_t i = 0; i < schedule.n_tasks; i++) {
		const struct task *user = schedule.tasks[i];

		if (user == self || !is_about_to_use(user, sync->object))
			continue;

		struct violation violation = {
			.rule = RULE_USE_AFTER_DESTROY,
			.sides = {{user->op.name, user->thread->id, user->op.stack},
				  {sync->name, self->thread->id, self->op.stack}},
		};

		violation_report(&violation,
				 "%s is called on an object that another thread has destroyed",
				 user->op.name);
	}
}

void sync_after(struct task *self, struct sync *sync)
{
	struct claim claim = claim_for(self, sync, self->op.stack);

	switch (sync->op) {
	case SYNC_LOCK:
	case SYNC_READ_LOCK:
		if (sync->result == 0 || sync->result == EOWNERDEAD)
			locks_take(&claim);
		break;
	case SYNC_WAIT:
		/* It began before the schedule, so libc has taken the mutex again. */
		if (!sync->answered && sync->result != EINVAL)
			locks_take(&(struct claim){
				.task = self, .lock = sync->mutex, .type = SYNC_MUTEX});
		break;
	case SYNC_FUTEX_WAKE:
		if (sync->n_woken)
			let_others_go(self, sync);
		break;
	case SYNC_POLL:
		if (!sync->answered && sync->result == ETIMEDOUT && sync->deadline)
			virtual_time_idle_until(virtual_time_deadline(sync->deadline, true));
		break;
	case SYNC_ONCE:
		locks_drop(self, sync->object);
		self->no_preempt -= is_loaders(sync);
		break;
	case SYNC_UNLOCK:
		if (sync->result == 0)
			locks_drop(self, sync->object);
		let_others_go(self, sync);
		break;
	case SYNC_SIGNAL:
	case SYNC_BROADCAST:
	case SYNC_POST:
		waits_signal(self, sync, self->op.stack);
		let_others_go(self, sync);
		break;
	case SYNC_INIT:
	case SYNC_DESTROY:
		if (sync->result == 0 && sync->op == SYNC_DESTROY)
			check_destruction(self, sync);
		if (sync->result == 0) {
			locks_forget(sync->object);
			waits_reset(sync);
		}
		break;
	case SYNC_CREATE:
		end_creation(self, sync);
		break;
	default:
		break;
	}
	self->will_return = false;
	/* Its clean-up handlers may wait in their turn. */
	self->cancelled &= !sync->cancels;
}
