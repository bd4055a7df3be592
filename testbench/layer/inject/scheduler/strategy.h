/* The seeded ways of choosing the next task. */
#ifndef SCHEDULER_STRATEGY_H
#define SCHEDULER_STRATEGY_H

#include "testbench/layer/inject/scheduler/turn.h"

void strategy_begin(void);
struct choice strategy_choose(const struct choices *choices);

#endif
