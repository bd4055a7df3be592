/* Passing the turn from task to task. There is no thread for it: whoever stops picks the next. */
#ifndef SCHEDULER_TURN_H
#define SCHEDULER_TURN_H

#include "testbench/layer/inject/scheduler/scheduler-task.h"

/* A task that could go on now. */
struct choice {
	struct task *task;
	enum wake_reason wake_reason;
};

struct choices {
	struct choice *items; /* first those that are WAKE_REASON_READY */
	size_t count, n_ready;
};

void turn_begin(void);

/* A scheduling point of the running task. It returns when @p op can be done. Unlocks. */
void turn_take(struct task *self, const struct op *op);

/* Picks the next task, for a thread that has no op of its own to wait with. Unlocks. */
void turn_pass(void);
/* Waits until @p self is picked. Unlocks. */
void turn_await(struct task *self);
/* The running task is over. A thread's struct stays, for those that join it. Unlocks. */
void turn_end(struct task *self);

/* Something got done, so what came before was no livelock. */
void turn_note_progress(void);
/* Whether the access that is about to be made is to be no point. */
bool turn_skips_access(void);
/* A variable has another value than when the running task last looked. */
void turn_note_change(void);

/* Whether a task other than @p self can run, or will when its time is up. */
bool turn_has_others(const struct task *self);

/* Whether a resident kernel, another process or a real timer may yet make a task ready. */
bool turn_is_awaited_from_outside(void);

/* Ends the process, since the scheduler cannot vouch for what happens next. */
__attribute__((noreturn)) void turn_abandon(const char *why);

#endif
