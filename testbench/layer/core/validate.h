/*
 * Foresees the errors that the runtime would give for a command, so that they can come from the
 * enqueue call although the command is held. A false prediction costs only an early run.
 */
#ifndef CORE_VALIDATE_H
#define CORE_VALIDATE_H

#include "testbench/layer/core/command.h"

struct prediction {
	cl_int status; /* what the runtime may say to the command; 0 if nothing looks wrong */
	bool certain;  /* the specification leaves it no choice */
};

/* Unlocks. */
struct prediction validate_command(const struct command *command);

#endif
