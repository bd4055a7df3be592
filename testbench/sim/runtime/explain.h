/* From a launch's events to its findings. */
#ifndef SIM_RUNTIME_EXPLAIN_H
#define SIM_RUNTIME_EXPLAIN_H

#include "testbench/sim/runtime/event.h"

/*
 * Reports each event once for its lines, leaving out those that only follow from another, and
 * describes the launch's taints. It also reports arguments whose size does not fit their struct.
 */
void explain_events(const struct run *run, struct event_log *log);

#endif
