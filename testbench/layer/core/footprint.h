/* What footprint.c and footprint-kernel.c share. */
#ifndef CORE_FOOTPRINT_H
#define CORE_FOOTPRINT_H

#include "testbench/layer/core/command.h"

enum {
	READS = 1,
	WRITES = 2
};

struct access *touch_all(struct command *command, struct mem *mem, int mode);
/* Touches the whole of each, and makes the list the command's own. */
void touch_list(struct command *command, const cl_mem **list, cl_uint count, int mode);

void describe_launch_range(struct command *command);
void describe_launch_task(struct command *command);
void describe_native_kernel(struct command *command);

#endif
