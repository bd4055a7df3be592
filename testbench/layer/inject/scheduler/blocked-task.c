/*
 * Real time decides only whether the scheduler gives up, never what runs. A thread that a busy
 * machine merely keeps waiting neither sleeps nor uses its processor time, so it is left alone.
 */
#include "config.h"

#include "testbench/layer/inject/scheduler/blocked-task.h"

#include "testbench/layer/inject/scheduler/device-tasks.h"
#include "testbench/layer/inject/scheduler/turn.h"
#include "util/clock.h"
#include "util/proc.h"

#include <stdio.h>
#include <unistd.h>

#define LOOK_NS UINT64_C(50000000)
#define SPIN_NS UINT64_C(250000000)
#define LOOKS_ASLEEP 6

/* The move that is being watched. */
static struct watched {
	uint64_t turns;
	uint64_t processor_time; /* of its thread, when it was first seen in the target; or 0 */
	unsigned looks_asleep;
} watched;

static struct signal moved;

static uint64_t processor_time(const struct task *task)
{
	struct timespec used = {0};
	clockid_t clock;

	if (pthread_getcpuclockid(task->pthread, &clock) == 0)
		clock_gettime(clock, &used);
	return (uint64_t)used.tv_sec * 1000000000U + (uint64_t)used.tv_nsec;
}

static bool is_asleep(const struct task *task)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", task->tid);

	char state = proc_stat_read(path).state;

	/* With no /proc, giving up too soon is better than hanging. */
	return !state || state == 'S';
}

/* @return false if nothing can change before the running task's next move */
static bool look(void)
{
	const struct task *task = schedule.running;
	bool stands_still = watched.turns == schedule.turns && task && task->thread;

	schedule.block->log.held_up = stands_still && (turn_has_others(task) || task->cancelled);
	if (!schedule.block->log.held_up || task->will_return || task->thread->inside) {
		watched = (struct watched){.turns = schedule.turns};
		return !stands_still || schedule.block->log.held_up;
	}
	if (!watched.processor_time)
		watched.processor_time = processor_time(task);
	watched.looks_asleep += is_asleep(task);
	if (watched.looks_asleep >= LOOKS_ASLEEP)
		turn_abandon(
			"a thread blocks in a call that the rig cannot see, such as a raw futex");
	if (processor_time(task) - watched.processor_time >= SPIN_NS * (task->no_preempt ? 10 : 1))
		turn_abandon("a thread runs on without any call, as in a spin on an atomic");
	return true;
}

static void *watch(void *unused)
{
	struct signal never = {0};

	layer_lock();
	for (;;) {
		signal_wait(&never, clock_now() + LOOK_NS);
		/* Asleep, it lets the supervisor prove that the whole process is. */
		if (!schedule.in_control || schedule.block->plan.debugged || !look())
			signal_wait(&moved, FOREVER);
	}
	return unused;
}

void blocked_task_begin(void)
{
	static bool started;

	watched = (struct watched){.turns = UINT64_MAX};
	if (!started)
		device_start_thread(watch, NULL);
	started = true;
}

void blocked_task_note_move(void)
{
	if (schedule.block->plan.debugged)
		return;
	schedule.block->log.held_up = false;
	signal_wake_all(&moved);
}
