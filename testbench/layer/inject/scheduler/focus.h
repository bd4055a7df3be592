/*
 * The strategies that go for the order of a few steps, which the plan's focus names. A task that
 * comes to such a step is held until nothing else can run. One of those that are held is then
 * drawn.
 */
#ifndef SCHEDULER_FOCUS_H
#define SCHEDULER_FOCUS_H

#include "testbench/layer/inject/scheduler/turn.h"
#include "util/rng.h"

void focus_begin(struct rng *rng);
struct choice focus_choose(const struct choices *choices, struct rng *rng);

#endif
