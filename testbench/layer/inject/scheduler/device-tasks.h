/* Commands and event callbacks as tasks. */
#ifndef SCHEDULER_DEVICE_TASKS_H
#define SCHEDULER_DEVICE_TASKS_H

#include "testbench/layer/core/engine.h"
#include "testbench/layer/inject/scheduler/scheduler-task.h"

/* Takes the engine over, and gives it back. */
void device_begin(void);
void device_end(void);

/* The running task has enqueued a command, or registered a callback. */
void device_adopt_command(struct task *self, struct command *command);
/* One that is due at once may run within this, as it does on some runtimes. Unlocks. */
void device_adopt_callback(struct task *self, struct callback *callback);
bool device_is_due(const struct callback *callback);

/* Memory with atomics lets a kernel wait for the host, so from then on launches are not awaited. */
void device_object_created(struct object *object);
bool device_has_resident_launch(void);

void device_command_freed(struct command *command);
void device_callback_freed(struct callback *callback);

/* Visits the commands that may run and the callbacks that are due, which have no thread yet. */
void device_visit_ready(void (*visit)(struct task *task));
bool device_has_work(void);

/* Whether @p task is a command that is sure to run none of the target's code. */
bool device_is_plain_command(const struct task *task);
/* Runs such a one, to its end unless it stays resident. Unlocks. */
void device_run_here(struct task *task);

/* Gives any other a thread, which begins once it is the task's turn. */
void device_assign_thread(struct task *task);

/* Starts a thread of the layer's own, which takes none of the target's signals. */
void device_start_thread(void *(*routine)(void *), void *argument);

#endif
