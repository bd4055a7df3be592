/* What the scheduler runs, one at a time: threads, commands and callbacks. */
#ifndef SCHEDULER_SCHEDULER_TASK_H
#define SCHEDULER_SCHEDULER_TASK_H

#include "testbench/layer/core/layer.h"
#include "testbench/protocol/schedule-log.h"

#include <pthread.h>

/* What a task is about to do, and what it needs for that. */
struct op {
	const char *name; /* a constant */
	uint32_t stack;
	bool is_return, is_beginning; /* as in struct move */
	bool is_sync, awaits_device;
	bool awaits_outside;	/* another process may be the one to end its wait */
	bool awaits_python;	/* its global lock */
	bool is_between_calls;	/* of a caller that is outside the target */
	bool yields;		/* others should go first */
	const void *objects[2]; /* by which it conflicts with other ops */

	bool (*ready)(const void *data); /* NULL if it never waits */
	bool (*gate)(const void *data);	 /* NULL, or what it needs however it wakes */
	const void *data;
	uint64_t deadline; /* in virtual time; 0 for none */
	bool may_wake_spuriously;
	bool is_cancellable;	   /* so it is ready once its task has been cancelled */
	struct callback *callback; /* which it may run itself, while that is due; or NULL */
	void (*explain)(const void *data, struct stuck *stuck); /* or NULL */
};

struct task {
	enum task_kind kind;
	uint32_t id, owner; /* ids follow from who made the task, so they hold in other schedules */
	uint32_t moves, device_moves; /* see struct instant */
	uint32_t children;
	uint64_t last_turn;
	struct op op;
	enum wake_reason wake_reason; /* in which it last went on */
	bool ended;
	bool cancelled;	     /* another has asked for that, and it has yet to act on it */
	bool awaits_group;   /* the main thread, while it waits for a group */
	bool will_return;    /* it is in a call that is sure to return without other tasks */
	bool failed_try;     /* it has just tried something in vain */
	unsigned no_preempt; /* while not 0, it keeps its turn for as long as it can run */

	/* See blocked-task.h. */
	bool is_blocked, is_back;
	bool has_end_key;      /* so its thread's end is seen */
	bool asked_for_python; /* it has told Python's running thread to give up the global lock */

	/* Its last access that was a point, and what it found there. */
	struct last_read {
		const void *address;
		uint64_t value;
		uint32_t stack;
	} last_read;

	/* For strategy.c. */
	double priority;
	bool ranked, demoted;
	uint64_t nap_end;	 /* the turn at which it is back, or 0 */
	bool prioritised;	 /* its present op has been looked at */
	bool is_in_focus;	 /* that op is at one of the plan's sites */
	uint32_t steps_in_focus; /* that it has taken */

	struct command *command;
	struct callback *callback;
	const void *start_token; /* a thread's, until it has started */
	struct thread *thread;	 /* NULL while it has none */
	pthread_t pthread;
	pid_t tid;
	struct signal turn;
};

/* The schedule that is under way. */
struct schedule {
	struct schedule_block *block; /* NULL if there is none */
	bool in_control;	      /* there is one, and it is not STRATEGY_DELAY */
	bool is_program, is_exiting, is_draining;
	bool is_idle; /* no task has the turn, and one may yet be woken from outside */
	void (*give_up)(void);

	struct task **tasks; /* those that have or will have a thread, oldest first */
	size_t n_tasks;
	struct task *running;
	uint64_t turns; /* moves, those that are not logged included */
};

extern struct schedule schedule;

static inline void schedule_reach_limit(enum schedule_limit limit)
{
	schedule.block->log.limits |= 1U << limit;
}

/* The calling thread's task, or NULL. */
struct task *task_self(void);

struct task *task_new(enum task_kind kind, uint32_t id);
struct task *task_new_child(enum task_kind kind, struct task *parent);
/* For a thread that no task has started. It is added, and counts as blocked. */
struct task *task_adopt(struct thread *thread, pthread_t pthread, pid_t tid);

/* Adds it to schedule.tasks; or takes it out and frees it. */
void task_add(struct task *task);
void task_discard(struct task *task);

/* Makes the calling thread that of @p task. */
void task_bind(struct task *task);
/* The same, and ends the task when the thread has run its last destructor. */
void task_bind_until_exit(struct task *task);

/* The task of a thread that has started, or NULL. */
struct task *task_find(pthread_t pthread);

/* Whether a cancellation ends the wait that it is in. */
bool task_wait_is_cancelled(const struct task *task);

/* Frees all tasks, but for those on which a thread still waits. */
void tasks_clear(void);

/* How many of the kinds that are threads have not ended, and await no group. */
size_t tasks_count_threads(void);

#endif
