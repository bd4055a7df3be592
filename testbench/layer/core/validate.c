#include "config.h"

#include "testbench/layer/core/validate.h"

#include "testbench/layer/core/command.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/program-object.h"

#include <string.h>

#define ALL_MAP_FLAGS (CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

static void insist(struct doubt *doubt, bool wrong, cl_int status)
{
	if (wrong && !doubt->certain)
		*doubt = (struct doubt){status, true};
}

/* For what depends on the runtime, or on its version of OpenCL. */
static void suspect(struct doubt *doubt, bool odd, cl_int status)
{
	if (odd && !doubt->status)
		doubt->status = status;
}

static void check_access(struct doubt *doubt, const struct command *command,
			 const struct access *access)
{
	const struct queue *queue = command->queue;
	const struct span *span = &access->span;
	const struct mem *mem = access->mem;

	suspect(doubt, span_is_empty(span), CL_INVALID_VALUE);
	insist(doubt, span->row_pitch < span->width, CL_INVALID_VALUE);
	suspect(doubt, span->slice_pitch < span_add_product(0, span->rows, span->row_pitch),
		CL_INVALID_VALUE);
	suspect(doubt, span->row_pitch && span->slice_pitch % span->row_pitch, CL_INVALID_VALUE);
	if (!mem)
		return;
	/* For a kernel, the object may be no more than a number that equals a handle. */
	(command->kind == COMMAND_LAUNCH ? suspect : insist)(
		doubt, mem->object.context != queue->object.context, CL_INVALID_CONTEXT);
	insist(doubt, span_end(span) > mem->origin + mem->size, CL_INVALID_VALUE);
	suspect(doubt, mem->origin % queue->device->alignment, CL_MISALIGNED_SUB_BUFFER_OFFSET);
	suspect(doubt, mem_is_image(mem) && !queue->device->has_images, CL_INVALID_OPERATION);
	suspect(doubt, mem->object.kind == OBJECT_SVM && !queue->device->has_svm,
		CL_INVALID_OPERATION);
}

static void check_host_flags(struct doubt *doubt, const struct mem *mem, bool reads, bool writes)
{
	insist(doubt, reads && mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS),
	       CL_INVALID_OPERATION);
	insist(doubt, writes && mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS),
	       CL_INVALID_OPERATION);
}

static void check_transfer(struct doubt *doubt, const struct command *command)
{
	bool reads = command->kind == COMMAND_READ;
	const struct mem *mem = command->accesses[reads ? 0 : 1].mem;
	bool is_flat = mem_is_image(mem) && mem->type != CL_MEM_OBJECT_IMAGE3D &&
		       mem->type != CL_MEM_OBJECT_IMAGE2D_ARRAY &&
		       mem->type != CL_MEM_OBJECT_IMAGE1D_ARRAY;

	check_host_flags(doubt, mem, reads, !reads);
	suspect(doubt, is_flat && command->args.clEnqueueReadImage.slice_pitch, CL_INVALID_VALUE);
}

static void check_map(struct doubt *doubt, const struct mapping *mapping)
{
	cl_map_flags flags = mapping->flags;

	suspect(doubt, flags & ~(cl_map_flags)ALL_MAP_FLAGS, CL_INVALID_VALUE);
	insist(doubt,
	       flags & CL_MAP_WRITE_INVALIDATE_REGION && flags & (CL_MAP_READ | CL_MAP_WRITE),
	       CL_INVALID_VALUE);
	check_host_flags(doubt, mapping->mem, flags & CL_MAP_READ,
			 flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION));
	for (const struct mapping *other = mapping->mem->mappings; other; other = other->next)
		suspect(doubt,
			(flags != CL_MAP_READ || other->flags != CL_MAP_READ) &&
				span_overlaps(&mapping->span, &other->span),
			CL_INVALID_OPERATION);
}

static void check_copy(struct doubt *doubt, const struct command *command)
{
	const struct access *from = &command->accesses[0], *to = &command->accesses[1];
	bool one_object = from->mem && to->mem && from->mem->root == to->mem->root;

	if (command->id == CALL_clEnqueueCopyImage && from->mem && to->mem)
		insist(doubt,
		       memcmp(&from->mem->format, &to->mem->format, sizeof(to->mem->format)) != 0,
		       CL_IMAGE_FORMAT_MISMATCH);
	/* Spans that are out of bounds may have more rows than can be compared. */
	if (!doubt->certain)
		(one_object ? insist : suspect)(doubt, access_conflicts(from, to),
						CL_MEM_COPY_OVERLAP);
	suspect(doubt, one_object && command->id != CALL_clEnqueueCopyBuffer, CL_INVALID_VALUE);
}

/* Only OpenCL C 2.0 and later allow work-groups of uneven size. */
static bool needs_uniform_groups(const struct command *command)
{
	const struct program *program = command->launch.kernel->program;
	const struct build *build = build_for_device(program->builds, command->queue->device);

	return program->origin == PROGRAM_SOURCE && build &&
	       !(build->options && strstr(build->options, "-cl-std="));
}

static void check_groups(struct doubt *doubt, const struct command *command)
{
	const struct launch *launch = &command->launch;
	const struct device *device = command->queue->device;
	cl_kernel kernel = launch->kernel->object.handle;
	size_t largest = 0, required[3] = {0}, items = 1;
	cl_ulong local_memory = 0;

#define ASK_KERNEL(param, answer)                                                              \
	RUNTIME(clGetKernelWorkGroupInfo(kernel, device->object.handle, param, sizeof(answer), \
					 &(answer), NULL))
	suspect(doubt, ASK_KERNEL(CL_KERNEL_WORK_GROUP_SIZE, largest) != CL_SUCCESS,
		CL_INVALID_PROGRAM_EXECUTABLE);
	ASK_KERNEL(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
	ASK_KERNEL(CL_KERNEL_LOCAL_MEM_SIZE, local_memory);
	suspect(doubt, local_memory > device->local_memory, CL_OUT_OF_RESOURCES);
	suspect(doubt, required[0] && !launch->has_local, CL_INVALID_WORK_GROUP_SIZE);
	if (!launch->has_local)
		return;
	for (cl_uint i = 0; i < 3; i++) {
		size_t local = i < launch->dimensions ? launch->local[i] : 1;

		items = span_add_product(0, items, local);
		insist(doubt, required[i] && required[i] != local, CL_INVALID_WORK_GROUP_SIZE);
		insist(doubt, device->max_work_items[i] && local > device->max_work_items[i],
		       CL_INVALID_WORK_ITEM_SIZE);
		suspect(doubt, !local, CL_INVALID_WORK_GROUP_SIZE);
		if (local && launch->global[i] % local)
			(needs_uniform_groups(command) ? insist : suspect)(
				doubt, true, CL_INVALID_WORK_GROUP_SIZE);
	}
	/* Some runtimes launch more than they say a kernel can take. */
	suspect(doubt, items > largest, CL_INVALID_WORK_GROUP_SIZE);
}

static void check_launch(struct doubt *doubt, const struct command *command)
{
	const struct launch *launch = &command->launch;
	const struct kernel *kernel = launch->kernel;

	insist(doubt, kernel->object.context != command->queue->object.context, CL_INVALID_CONTEXT);
	for (cl_uint i = 0; i < kernel->n_args; i++)
		insist(doubt, !launch->args[i], CL_INVALID_KERNEL_ARGS);
	for (cl_uint i = 0; i < launch->dimensions; i++) {
		suspect(doubt, !launch->global[i] || launch->global[i] > UINT32_MAX,
			CL_INVALID_GLOBAL_WORK_SIZE);
		insist(doubt, launch->offset[i] > SIZE_MAX - launch->global[i],
		       CL_INVALID_GLOBAL_OFFSET);
	}
	suspect(doubt, !build_for_device(kernel->program->builds, command->queue->device),
		CL_INVALID_PROGRAM_EXECUTABLE);
	if (!doubt->certain)
		check_groups(doubt, command);
}

struct doubt validate_command(const struct command *command)
{
	const struct queue *queue = command->queue;
	struct doubt doubt = {0};

	for (size_t i = 0; i < command->n_wait; i++)
		insist(&doubt, command->wait[i]->object.context != queue->object.context,
		       CL_INVALID_CONTEXT);
	for (size_t i = 0; i < command->n_accesses; i++)
		check_access(&doubt, command, &command->accesses[i]);
	switch (command->kind) {
	case COMMAND_READ:
	case COMMAND_WRITE:
		check_transfer(&doubt, command);
		break;
	case COMMAND_COPY:
		check_copy(&doubt, command);
		break;
	case COMMAND_MAP:
	case COMMAND_UNMAP:
		suspect(&doubt, !command->mapping, CL_INVALID_VALUE);
		if (command->mapping && command->kind == COMMAND_MAP)
			check_map(&doubt, command->mapping);
		break;
	case COMMAND_LAUNCH:
		check_launch(&doubt, command);
		break;
	case COMMAND_NATIVE:
		insist(&doubt, !queue->device->has_native_kernels, CL_INVALID_OPERATION);
		break;
	case COMMAND_SHARE:
		/* The other API's state is beyond the layer's sight. */
		suspect(&doubt, true, CL_INVALID_CONTEXT);
		break;
	default:
		break;
	}
	return doubt;
}
