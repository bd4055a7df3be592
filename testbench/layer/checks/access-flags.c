#include "config.h"

#include "testbench/layer/checks/access-flags.h"

#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/violation.h"

#include <string.h>

#define FIRMWARE_ARGS 7

static const struct {
	const char *name;
	bool is_written;
} buffers[] = {{"input1", false}, {"input2", false}, {"output", true}, {"status", true}};

static void check_buffer(struct command *command, size_t index)
{
	const struct arg *arg = command->launch.args[index];
	bool is_written = buffers[index].is_written;

	if (!arg || !arg->object || arg->object->kind != OBJECT_MEM ||
	    !(((struct mem *)arg->object)->flags &
	      (is_written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)))
		return;

	struct violation violation = {
		.rule = RULE_ACCESS_FLAGS,
		.subject = buffers[index].name,
		.sides = {side_labelled(side_of_creation(arg->object), "created"),
			  side_of_command(command)},
	};

	violation_report(&violation,
			 "the firmware %s %s, but its buffer is %s, so a GPU may give wrong data",
			 is_written ? "writes" : "reads", buffers[index].name,
			 is_written ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
}

void access_flags_check(struct command *command)
{
	const struct kernel *kernel = command->launch.kernel;

	if (command->flaw || command->kind != COMMAND_LAUNCH || !kernel || !kernel->name ||
	    strcmp(kernel->name, "firmware") != 0 || kernel->n_args != FIRMWARE_ARGS)
		return;
	for (size_t i = 0; i < sizeof(buffers) / sizeof(*buffers); i++)
		check_buffer(command, i);
}
