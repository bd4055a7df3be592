/*
 * A thread that a busy machine merely keeps waiting neither sleeps nor uses its processor time, so
 * it is left alone.
 */
#include "config.h"

#include "testbench/layer/inject/scheduler/blocked-task.h"

#include "testbench/layer/inject/scheduler/device-tasks.h"
#include "testbench/layer/inject/scheduler/turn.h"
#include "testbench/layer/sync/thread-state.h"
#include "util/clock.h"
#include "util/proc.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

/* Between looks: at first, and once a task of this process has blocked. */
#define SLOW_LOOK_NS UINT64_C(20000000)
#define FAST_LOOK_NS UINT64_C(100000)
#define LOOKS_ASLEEP 2
/* A task that may hold the dynamic linker's or the runtime's locks must keep its turn. */
#define LOCKED_SLEEP_NS UINT64_C(300000000)
#define SPIN_NS UINT64_C(250000000)

/* The move that is being watched. */
static struct watched {
	const struct task *task;
	uint64_t turns, since;
	uint64_t processor_time; /* of its thread, when it was first seen in the target; or 0 */
	unsigned looks_asleep;
} watched;

static uint64_t look_ns = SLOW_LOOK_NS;
static size_t n_blocked;
static struct signal moved, idled, came_back;

static uint64_t processor_time(const struct task *task)
{
	struct timespec used = {0};
	clockid_t clock;

	if (pthread_getcpuclockid(task->pthread, &clock) == 0)
		clock_gettime(clock, &used);
	return (uint64_t)used.tv_sec * 1000000000U + (uint64_t)used.tv_nsec;
}

/* One that is inside may be waiting for the layer's lock. With no /proc, any other counts. */
static bool is_asleep(const struct task *task)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", task->tid);

	char state = proc_stat_read(path).state;

	return (!state || state == 'S') &&
	       !__atomic_load_n(&task->thread->inside, __ATOMIC_ACQUIRE);
}

static void abandon_if_it_spins(const struct task *task, uint64_t *first_time)
{
	if (!*first_time)
		*first_time = processor_time(task);
	if (!schedule.block->plan.debugged &&
	    processor_time(task) - *first_time >= SPIN_NS * (task->no_preempt ? 10 : 1))
		turn_abandon("a thread runs on without any call, as in a spin on an atomic");
}

static void block(struct task *task)
{
	if (task->cancelled)
		turn_abandon("a thread is cancelled in a call that the rig cannot see");
	if (task->no_preempt && clock_now() - watched.since >= LOCKED_SLEEP_NS)
		turn_abandon("a thread blocks within a call of the loader or the runtime");
	if (task->no_preempt)
		return;
	task->is_blocked = true;
	task->op = (struct op){.name = task->op.name, .stack = task->op.stack};
	n_blocked++;
	look_ns = FAST_LOOK_NS;
	watched.task = NULL;
	turn_pass();
}

static bool is_any_back(void)
{
	for (size_t i = 0; n_blocked && i < schedule.n_tasks; i++)
		if (schedule.tasks[i]->is_back)
			return true;
	return false;
}

/* @return false if nothing can change before the running task's next move */
static bool look(void)
{
	struct task *task = schedule.running;
	bool stands_still =
		watched.turns == schedule.turns && task && task == watched.task && task->thread;
	bool held_up = stands_still && (turn_has_others(task) || task->cancelled || is_any_back());

	schedule.block->log.held_up = held_up;
	if (!held_up || task->will_return || task->thread->inside) {
		watched = (struct watched){task, schedule.turns, .since = clock_now()};
		return !stands_still || held_up || turn_is_awaited_from_outside();
	}
	watched.looks_asleep = is_asleep(task) ? watched.looks_asleep + 1 : 0;
	if (watched.looks_asleep >= LOOKS_ASLEEP)
		block(task);
	else
		abandon_if_it_spins(task, &watched.processor_time);
	return true;
}

static void *watch(void *unused)
{
	uint64_t idle_since = 0;

	layer_lock();
	for (;;) {
		uint64_t now = clock_now();

		/* The longer it has been idle, the less a little more matters. */
		idle_since = !schedule.is_idle ? 0 : idle_since ?: now;
		signal_wait(&idled, now + (idle_since ? MIN(FAST_LOOK_NS + (now - idle_since) / 8,
							    SLOW_LOOK_NS)
						      : look_ns));
		if (schedule.in_control && schedule.is_idle)
			turn_pass();
		/* Asleep, it lets the supervisor prove that the whole process is. */
		else if (!schedule.in_control || !look())
			signal_wait(&moved, FOREVER);
	}
	return unused;
}

/* In the order in which they started, which is the same in each run. */
static void adopt_threads(const struct thread_state *state) /* NOLINT(misc-no-recursion) */
{
	if (!state)
		return;
	adopt_threads(state->next);
	if (state->thread != layer_thread() && !state->is_foreign &&
	    state->row.state == THREAD_TABLE_ACTIVE) {
		task_adopt(state->thread, state->pthread, state->row.task);
		n_blocked++;
	}
}

void blocked_task_begin(void)
{
	static pid_t watched_process;

	watched = (struct watched){0};
	n_blocked = 0;
	if (schedule.is_program)
		adopt_threads(thread_state_first());
	if (watched_process != getpid())
		device_start_thread(watch, NULL);
	watched_process = getpid();
}

void blocked_task_note_move(void)
{
	schedule.block->log.held_up = false;
	signal_wake_all(&moved);
	if (schedule.is_idle)
		signal_wake_all(&idled);
}

struct task *blocked_task_adopt_self(void)
{
	n_blocked++;
	return task_adopt(layer_thread(), pthread_self(), gettid());
}

void blocked_task_return(struct task *self)
{
	if (!self->is_blocked)
		return;
	if (self->kind == TASK_THREAD && !self->has_end_key)
		task_bind_until_exit(self);
	self->is_back = true;
	signal_wake_all(&came_back);
	blocked_task_note_move();
	turn_await(self);
}

static void settle(const struct task *task)
{
	uint64_t first_time = 0;

	while (task->is_blocked && !task->is_back && !is_asleep(task)) {
		abandon_if_it_spins(task, &first_time);
		signal_wait(&came_back, clock_now() + FAST_LOOK_NS);
	}
}

/* One may wake another that was asleep a moment ago, so it takes a round in which none was awake.
 */
struct task *blocked_tasks_settle(void)
{
	for (bool is_quiet = !n_blocked; !is_quiet;) {
		is_quiet = true;
		for (size_t i = 0; i < schedule.n_tasks; i++) {
			const struct task *task = schedule.tasks[i];

			if (task->is_blocked && !task->is_back && !is_asleep(task)) {
				is_quiet = false;
				settle(task);
			}
		}
	}
	for (size_t i = 0; n_blocked && i < schedule.n_tasks; i++) {
		struct task *task = schedule.tasks[i];

		if (task->is_back) {
			task->is_blocked = task->is_back = false;
			n_blocked--;
			return task;
		}
	}
	return NULL;
}

bool blocked_tasks_exist(void)
{
	return n_blocked;
}

bool blocked_tasks_await_outside(void)
{
	for (size_t i = 0; n_blocked && i < schedule.n_tasks; i++)
		if (schedule.tasks[i]->is_blocked &&
		    !proc_thread_awaits_sibling(getpid(), schedule.tasks[i]->tid))
			return true;
	return false;
}
