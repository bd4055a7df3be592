#include "config.h"

#include "testbench/layer/inject/scheduler/scheduler-task.h"

#include "testbench/layer/inject/scheduler/blocked-task.h"
#include "testbench/layer/inject/scheduler/turn.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The target's destructors run in the first round, and the worker's in the second. */
#define LAST_ROUND 3

/* Keeps the ids that are derived apart from those that the rig gives. */
#define DERIVED_ID 0x40000000U

struct schedule schedule;

static pthread_key_t end_key;
static uint32_t n_adopted;

struct task *task_self(void)
{
	return layer_thread()->slot[CLIENT_SCHEDULER];
}

struct task *task_new(enum task_kind kind, uint32_t id)
{
	struct task *task = layer_alloc(sizeof(*task));

	task->kind = kind;
	task->id = task->owner = id;
	return task;
}

struct task *task_new_child(enum task_kind kind, struct task *parent)
{
	uint64_t id = rng_derive(parent->id, ++parent->children) % DERIVED_ID;

	return task_new(kind, DERIVED_ID + (uint32_t)id);
}

struct task *task_adopt(struct thread *thread, pthread_t pthread, pid_t tid)
{
	struct task parent = {.id = DERIVED_ID - 1, .children = n_adopted++};
	struct task *task = task_new_child(TASK_THREAD, &parent);

	task->is_blocked = true;
	task->op.name = "the thread";
	task->thread = thread;
	task->pthread = pthread;
	task->tid = tid;
	thread->slot[CLIENT_SCHEDULER] = task;
	task_add(task);
	return task;
}

void task_add(struct task *task)
{
	*LAYER_PUSH(schedule.tasks, schedule.n_tasks) = task;
}

void task_discard(struct task *task)
{
	size_t i = 0;

	while (schedule.tasks[i] != task)
		i++;
	memmove(&schedule.tasks[i], &schedule.tasks[i + 1],
		(--schedule.n_tasks - i) * sizeof(struct task *));
	free(task);
}

void task_bind(struct task *task)
{
	task->thread = layer_thread();
	task->thread->slot[CLIENT_SCHEDULER] = task;
	task->pthread = pthread_self();
	task->tid = gettid();
}

static void end_thread(void *value)
{
	static _Thread_local unsigned round;
	struct thread *thread = layer_thread();
	struct task *task = task_self();

	if (++round < LAST_ROUND) {
		pthread_setspecific(end_key, value);
		return;
	}
	/* Nothing that the thread does from here on is the target's. */
	thread->inside = true;
	layer_lock();
	if (task && schedule.in_control)
		blocked_task_return(task);
	thread->slot[CLIENT_SCHEDULER] = NULL;
	if (task && schedule.in_control)
		turn_end(task);
	layer_unlock();
}

void task_bind_until_exit(struct task *task)
{
	static bool has_key;

	if (!has_key && pthread_key_create(&end_key, end_thread) != 0)
		turn_abandon("no thread-specific key is left");
	has_key = task->has_end_key = true;
	task_bind(task);
	pthread_setspecific(end_key, task);
}

/* The newest, since a pthread_t is used again. */
struct task *task_find(pthread_t pthread)
{
	for (size_t i = schedule.n_tasks; i--;)
		if (schedule.tasks[i]->thread && pthread_equal(schedule.tasks[i]->pthread, pthread))
			return schedule.tasks[i];
	return NULL;
}

bool task_wait_is_cancelled(const struct task *task)
{
	return task->cancelled && task->op.is_cancellable;
}

void tasks_clear(void)
{
	for (size_t i = 0; i < schedule.n_tasks; i++)
		if (schedule.tasks[i]->ended || schedule.tasks[i] == task_self())
			free(schedule.tasks[i]);
	layer_thread()->slot[CLIENT_SCHEDULER] = NULL;
	schedule.n_tasks = n_adopted = 0;
	schedule.is_idle = schedule.is_draining = false;
	schedule.running = NULL;
}

size_t tasks_count_threads(void)
{
	size_t count = 0;

	for (size_t i = 0; i < schedule.n_tasks; i++) {
		const struct task *task = schedule.tasks[i];

		count += task->kind <= TASK_THREAD && !task->ended && !task->awaits_group;
	}
	return count;
}
