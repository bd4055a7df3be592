/* Work-groups that only a generous device takes, from a program that never asked. */
#include "config.h"

#include "testbench/layer/inject/hostile/hostile-device.h"

/* The limit of common GPUs. */
#define USUAL_GROUP_SIZE 1024

static bool has_asked;

void limits_enter(const struct call *call)
{
	if (call->id == CALL_clGetDeviceInfo)
		has_asked |= call->asked.clGetDeviceInfo.param == CL_DEVICE_MAX_WORK_GROUP_SIZE ||
			     call->asked.clGetDeviceInfo.param == CL_DEVICE_MAX_WORK_ITEM_SIZES;
	else if (call->id == CALL_clGetKernelWorkGroupInfo)
		has_asked = true;
}

void limits_check(const struct command *command)
{
	const struct launch *launch = &command->launch;
	size_t items = 1;

	if (has_asked || !hostile.settings.behaviours || !launch->has_local)
		return;
	for (cl_uint i = 0; i < launch->dimensions; i++)
		items *= launch->local[i];
	if (items <= USUAL_GROUP_SIZE)
		return;

	struct violation violation = {
		.rule = RULE_WORK_GROUP_SIZE,
		.sides = {side_of_command(command)},
	};

	violation_report(
		&violation,
		"a work-group has %zu work-items, more than common GPUs take, and the program never asked for the limit",
		items);
}
