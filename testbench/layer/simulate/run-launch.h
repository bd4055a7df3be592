/* Runs one held launch on the simulator. */
#ifndef SIMULATE_RUN_LAUNCH_H
#define SIMULATE_RUN_LAUNCH_H

#include "testbench/layer/core/command.h"
#include "testbench/layer/simulate/scope.h"

/* What became of a launch. It is counted once the command has ended. */
struct launch_outcome {
	struct sim_counts counts;
	const char *cause; /* why it was not checked, or not for everything; or NULL */
};

/* As a client's `run` hook. Unlocks. */
bool run_launch(struct command *command, struct scope *scope, struct launch_outcome *outcome,
		cl_int *status);

#endif
