/* Deciding which task is next, and logging the decision so that it can be made again. */
#ifndef SCHEDULER_DECIDE_H
#define SCHEDULER_DECIDE_H

#include "testbench/layer/inject/scheduler/turn.h"

void decide_begin(void);

/* Some choice must be ready. */
struct choice decide(const struct choices *choices);

/* The ready task that has waited longest. It is not logged, since it never varies. */
struct choice decide_fairly(const struct choices *choices);

/* The move that @p task would make next. */
struct move decide_describe(const struct task *task);

#endif
