/* The footprints and snapshots of kernels, native ones too. */
#include "config.h"

#include "testbench/layer/core/core.h"
#include "testbench/layer/core/footprint.h"
#include "testbench/layer/core/unknown-calls.h"

#include <string.h>

void describe_native_kernel(struct command *command)
{
	struct clEnqueueNativeKernel_args *a = &command->args.clEnqueueNativeKernel;
	const char *given = a->block;

	if (!a->function || !a->block != !a->size || !a->n_mems != !a->mem_places ||
	    (a->n_mems && !a->block))
		command_fault(command, CL_INVALID_VALUE);
	touch_list(command, &a->mems, a->n_mems, READS | WRITES);
	if (command->flaw)
		return;
	a->block = command_copy(command, given, a->size);
	a->mem_places = command_copy(command, a->mem_places, a->n_mems * sizeof(*a->mem_places));
	for (cl_uint i = 0; i < a->n_mems; i++) {
		size_t offset = (uintptr_t)a->mem_places[i] - (uintptr_t)given;

		if (span_add_product(offset, 1, sizeof(cl_mem)) > a->size)
			command_fault(command, CL_INVALID_VALUE);
		else
			a->mem_places[i] = (char *)a->block + offset;
	}
}

static void touch_from_kernel(struct command *command, struct mem *mem, int arg)
{
	int mode = (mem->flags & CL_MEM_WRITE_ONLY ? 0 : READS) |
		   (mem->flags & CL_MEM_READ_ONLY ? 0 : WRITES);
	struct access *access = touch_all(command, mem, mode);

	access->exact = false;
	access->arg = arg;
}

static void touch_indirect_svm(struct command *command, const struct arg *setting)
{
	if (setting->param != CL_KERNEL_EXEC_INFO_SVM_PTRS || setting->kind != ARG_BYTES)
		return;
	for (size_t at = 0; at + sizeof(void *) <= setting->size; at += sizeof(void *)) {
		struct mem *svm;
		void *pointer;

		memcpy(&pointer, setting->bytes + at, sizeof(pointer));
		svm = mem_find_svm(pointer);
		if (svm)
			touch_from_kernel(command, svm, -1);
	}
}

/* The engine could not keep such an object alive for a held launch. Unlocks. */
static bool has_unknown_handle(const struct launch *launch)
{
	for (cl_uint i = 0; i < launch->kernel->n_args; i++) {
		const struct arg *arg = launch->args[i];
		const struct param *params;

		if (!arg || arg->object || arg->kind != ARG_BYTES || arg->size != sizeof(void *) ||
		    !*(void *const *)arg->bytes)
			continue;
		params = kernel_params(launch->kernel);
		if (!params || params[i].address != CL_KERNEL_ARG_ADDRESS_PRIVATE ||
		    strcmp(params[i].type, "sampler_t") == 0)
			return true;
	}
	return false;
}

static void snapshot_kernel(struct command *command, cl_kernel handle)
{
	struct kernel *kernel = object_find_usable(OBJECT_KERNEL, handle);
	struct launch *launch = &command->launch;

	if (!kernel) {
		command_lack(command, OBJECT_KERNEL, handle, CL_INVALID_KERNEL);
		return;
	}
	launch->kernel = object_pin(kernel);
	launch->args = args_share(kernel->args, kernel->n_args);
	launch->exec_info = args_share(kernel->exec_info, kernel->n_exec_info);
	launch->n_exec_info = kernel->n_exec_info;
	for (cl_uint i = 0; i < kernel->n_args; i++) {
		struct object *object = launch->args[i] ? launch->args[i]->object : NULL;

		command->opaque |= object ? object->opaque : !launch->args[i] && unknown.calls;
		if (!object)
			continue;
		command->opaque |= object->uncounted;
		if (!object_is_usable(object))
			command_fault(command, CL_INVALID_KERNEL_ARGS);
		if (object->kind == OBJECT_MEM || object->kind == OBJECT_SVM)
			touch_from_kernel(command, (struct mem *)object, (int)i);
	}
	for (size_t i = 0; i < launch->n_exec_info; i++)
		touch_indirect_svm(command, launch->exec_info[i]);
	command->opaque |= kernel->object.opaque || (unknown.calls && has_unknown_handle(launch));
}

static void copy_range(const size_t **given, size_t copy[3], cl_uint dimensions)
{
	if (*given)
		*given = memcpy(copy, *given, dimensions * sizeof(*copy));
}

void describe_launch_range(struct command *command)
{
	struct clEnqueueNDRangeKernel_args *a = &command->args.clEnqueueNDRangeKernel;
	struct launch *launch = &command->launch;

	snapshot_kernel(command, a->kernel);
	launch->dimensions = a->dimensions;
	if (a->dimensions < 1 || a->dimensions > 3) {
		command_fault(command, CL_INVALID_WORK_DIMENSION);
		return;
	}
	launch->has_local = a->local;
	copy_range(&a->offset, launch->offset, a->dimensions);
	copy_range(&a->global, launch->global, a->dimensions);
	copy_range(&a->local, launch->local, a->dimensions);
}

void describe_launch_task(struct command *command)
{
	struct launch *launch = &command->launch;

	snapshot_kernel(command, command->args.clEnqueueTask.kernel);
	launch->dimensions = 1;
	launch->global[0] = launch->local[0] = 1;
	launch->has_local = true;
}
