#include "config.h"

#include "testbench/layer/inject/hostile/modest-limits.h"

#include "testbench/layer/inject/hostile/hostile-device.h"

#include <sys/param.h>

#define KIB ((size_t)1024)

struct limit {
	const size_t modest; /* the strictest among common GPUs */
	const size_t usual;  /* of most of them */
	bool was_asked;	     /* ever: a library may remember the answer from one run to the next */
	bool was_told;	     /* the modest one, in this run */
};

static struct limit group_size = {.modest = 256, .usual = 1024};
static struct limit local_memory = {.modest = 32 * KIB, .usual = 48 * KIB};
static struct limit alignment = {.modest = 512, .usual = 512};

void limits_forget_answers(void)
{
	group_size.was_told = local_memory.was_told = alignment.was_told = false;
}

/* @return whether to give the modest answer */
static bool ask(struct limit *limit, const void *answer)
{
	bool tells = answer && hostile_does(HOSTILE_MODEST);

	limit->was_asked = true;
	limit->was_told |= tells;
	return tells;
}

/* 0 if there is nothing to hold the program to. */
static size_t get_bound(const struct limit *limit)
{
	return limit->was_told ? limit->modest : limit->was_asked ? 0 : limit->usual;
}

static const char *explain_bound(const struct limit *limit)
{
	return limit->was_told ? "which is what the device reported"
			       : "as on common GPUs, and the program never asked";
}

static void answer_device_query(const struct clGetDeviceInfo_args *args)
{
	size_t *sizes = args->value;
	cl_ulong *bytes = args->value;
	cl_uint *bits = args->value;

	if (args->param == CL_DEVICE_MAX_WORK_GROUP_SIZE && ask(&group_size, sizes))
		*sizes = MIN(*sizes, group_size.modest);
	if (args->param == CL_DEVICE_MAX_WORK_ITEM_SIZES && ask(&group_size, sizes))
		for (size_t i = 0; i < MIN(args->size / sizeof(*sizes), 3); i++)
			sizes[i] = MIN(sizes[i], group_size.modest);
	if (args->param == CL_DEVICE_LOCAL_MEM_SIZE && ask(&local_memory, bytes))
		*bytes = MIN(*bytes, local_memory.modest);
	if (args->param == CL_DEVICE_MEM_BASE_ADDR_ALIGN && ask(&alignment, bits))
		*bits = MAX(*bits, 8 * (cl_uint)alignment.modest);
}

static void answer_kernel_query(const struct clGetKernelWorkGroupInfo_args *args)
{
	size_t *size = args->value;

	if (args->param == CL_KERNEL_WORK_GROUP_SIZE && ask(&group_size, size))
		*size = MIN(*size, group_size.modest);
}

static void check_group_size(const struct command *command)
{
	const struct launch *launch = &command->launch;
	struct violation violation = {.rule = RULE_WORK_GROUP_SIZE,
				      .sides = {side_of_command(command)}};
	size_t items = 1, bound = get_bound(&group_size);

	for (cl_uint i = 0; launch->has_local && i < launch->dimensions; i++)
		items *= launch->local[i];
	if (bound && items > bound)
		violation_report(&violation,
				 "a work-group has %zu work-items; the limit may be %zu, %s", items,
				 bound, explain_bound(&group_size));
}

/* The kernel still has the launch's arguments, which the answer takes in. Unlocks. */
static void check_local_memory(const struct command *command)
{
	struct violation violation = {.rule = RULE_LOCAL_MEMORY_SIZE,
				      .sides = {side_of_command(command)}};
	const struct kernel *kernel = command->launch.kernel;
	size_t bound = get_bound(&local_memory);
	cl_ulong bytes = 0;

	if (bound && object_is_usable(kernel))
		RUNTIME(clGetKernelWorkGroupInfo(
			kernel->object.handle, command->queue->device->object.handle,
			CL_KERNEL_LOCAL_MEM_SIZE, sizeof(bytes), &bytes, NULL));
	if (bytes > bound)
		violation_report(
			&violation,
			"kernel %s takes %ju bytes of local memory; the limit may be %zu, %s",
			kernel->name, (uintmax_t)bytes, bound, explain_bound(&local_memory));
}

static void check_origin(struct call *call)
{
	const struct mem *mem = object_find_usable(OBJECT_MEM, call->result);
	struct violation violation = {.rule = RULE_SUB_BUFFER_ALIGNMENT,
				      .sides = {side_of_call(call)}};
	size_t origin = mem && mem->parent ? mem->origin - mem->parent->origin : 0,
	       bound = get_bound(&alignment);

	if (bound && origin % bound)
		violation_report(
			&violation,
			"a sub-buffer starts at byte %zu; the alignment may be %zu bytes, %s",
			origin, bound, explain_bound(&alignment));
}

void limits_leave(struct call *call)
{
	const struct command *command = call->command;

	if (call->status != CL_SUCCESS)
		return;
	if (call->id == CALL_clGetDeviceInfo)
		answer_device_query(&call->asked.clGetDeviceInfo);
	if (call->id == CALL_clGetKernelWorkGroupInfo)
		answer_kernel_query(&call->asked.clGetKernelWorkGroupInfo);
	if (!hostile.settings.behaviours)
		return;
	if (call->id == CALL_clCreateSubBuffer)
		check_origin(call);
	if (command && command->kind == COMMAND_LAUNCH && !command->flaw) {
		check_group_size(command);
		check_local_memory(command);
	}
}
