/* The stage with --replay: a saved schedule in place of the search. */
#ifndef SCHEDULE_REPLAY_SCHEDULE_H
#define SCHEDULE_REPLAY_SCHEDULE_H

#include "testbench/commands/verify/schedule/schedule-runner.h"

void replay_saved(struct schedule_runner *runner);

#endif
