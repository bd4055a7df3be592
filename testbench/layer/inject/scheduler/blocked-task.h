/*
 * Tasks that wait in a way that the scheduler cannot stand in for: in a futex call that is written
 * in assembly, as OpenMP's are, on a socket, or for a child process.
 *
 * A thread of the layer's notices that the running task is asleep, marks it as blocked and passes
 * the turn on. Once the kernel wakes it, it runs beside the others as far as its next call into the
 * layer, and is then "back". No decision is made while a blocked task is awake, so the moves do not
 * depend on how long any of this takes. A thread that no task has started begins as a blocked one.
 *
 * The same thread keeps looking for a task that can run while the schedule is idle.
 */
#ifndef SCHEDULER_BLOCKED_TASK_H
#define SCHEDULER_BLOCKED_TASK_H

#include "testbench/layer/inject/scheduler/scheduler-task.h"

/* Watches the schedule that has just begun, and adopts the threads that a program has already. */
void blocked_task_begin(void);

/* At each move, and when the schedule becomes idle. */
void blocked_task_note_move(void);

/* For a thread that has no task. */
struct task *blocked_task_adopt_self(void);

/* First in each hook. If @p self is blocked, this waits until it has the turn. Unlocks. */
void blocked_task_return(struct task *self);

/* Waits until each blocked task is asleep or back. Unlocks. @return the first that is back */
struct task *blocked_tasks_settle(void);

bool blocked_tasks_exist(void);
/* Whether a timer or another process may wake one. */
bool blocked_tasks_await_outside(void);

#endif
