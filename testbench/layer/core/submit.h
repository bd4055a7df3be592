/* Has the runtime carry out one held command, with nothing for it to wait for. All unlock. */
#ifndef CORE_SUBMIT_H
#define CORE_SUBMIT_H

#include "testbench/layer/core/command.h"

/* The answers to clGetEventProfilingInfo, from CL_PROFILING_COMMAND_QUEUED on. */
struct profile {
	cl_ulong times[5];
	cl_int statuses[5];
};

/* Has the runtime carry it out, and gives its final status. */
cl_int submit_command(struct command *command);
/* Chooses the pointer that a held map returns. */
cl_int submit_prepare_map(struct command *command, bool waited_for);
/* Undoes a held mapping in the runtime, if that is not done, and frees its shadow. */
void submit_end_mapping(struct command *command);

#endif
