#include "config.h"

#include "testbench/layer/core/validate.h"

#include "testbench/layer/core/command.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/program-object.h"

#include <string.h>

#define ALL_MAP_FLAGS (CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

static void predict(struct prediction *prediction, bool wrong, cl_int status)
{
	if (wrong && !prediction->certain)
		*prediction = (struct prediction){status, true};
}

/* For what depends on the runtime, or on its version of OpenCL. */
static void predict_maybe(struct prediction *prediction, bool odd, cl_int status)
{
	if (odd && !prediction->status)
		prediction->status = status;
}

static void check_access(struct prediction *prediction, const struct command *command,
			 const struct access *access)
{
	const struct queue *queue = command->queue;
	const struct span *span = &access->span;
	const struct mem *mem = access->mem;

	predict_maybe(prediction, span_is_empty(span), CL_INVALID_VALUE);
	predict(prediction, span->row_pitch < span->width, CL_INVALID_VALUE);
	predict_maybe(prediction,
		      span->slice_pitch < span_add_product(0, span->rows, span->row_pitch),
		      CL_INVALID_VALUE);
	predict_maybe(prediction, span->row_pitch && span->slice_pitch % span->row_pitch,
		      CL_INVALID_VALUE);
	if (!mem)
		return;
	/* For a kernel, the object may be no more than a number that equals a handle. */
	(command->kind == COMMAND_LAUNCH ? predict_maybe : predict)(
		prediction, mem->object.context != queue->object.context, CL_INVALID_CONTEXT);
	predict(prediction, span_end(span) > mem->origin + mem->size, CL_INVALID_VALUE);
	predict_maybe(prediction, mem->origin % queue->device->alignment,
		      CL_MISALIGNED_SUB_BUFFER_OFFSET);
	predict_maybe(prediction, mem_is_image(mem) && !queue->device->has_images,
		      CL_INVALID_OPERATION);
	predict_maybe(prediction,
		      mem->object.kind == OBJECT_SVM && !mem->usm && !queue->device->has_svm,
		      CL_INVALID_OPERATION);
}

static void check_host_flags(struct prediction *prediction, const struct mem *mem, bool reads,
			     bool writes)
{
	predict(prediction, reads && mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS),
		CL_INVALID_OPERATION);
	predict(prediction, writes && mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS),
		CL_INVALID_OPERATION);
}

static void check_transfer(struct prediction *prediction, const struct command *command)
{
	bool reads = command->kind == COMMAND_READ;
	const struct mem *mem = command->accesses[reads ? 0 : 1].mem;
	bool is_flat = mem_is_image(mem) && mem->type != CL_MEM_OBJECT_IMAGE3D &&
		       mem->type != CL_MEM_OBJECT_IMAGE2D_ARRAY &&
		       mem->type != CL_MEM_OBJECT_IMAGE1D_ARRAY;

	check_host_flags(prediction, mem, reads, !reads);
	predict_maybe(prediction, is_flat && command->args.clEnqueueReadImage.slice_pitch,
		      CL_INVALID_VALUE);
}

static void check_map(struct prediction *prediction, const struct mapping *mapping)
{
	cl_map_flags flags = mapping->flags;

	predict_maybe(prediction, flags & ~(cl_map_flags)ALL_MAP_FLAGS, CL_INVALID_VALUE);
	predict(prediction,
		flags & CL_MAP_WRITE_INVALIDATE_REGION && flags & (CL_MAP_READ | CL_MAP_WRITE),
		CL_INVALID_VALUE);
	check_host_flags(prediction, mapping->mem, flags & CL_MAP_READ,
			 flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION));
	for (const struct mapping *other = mapping->mem->mappings; other; other = other->next)
		predict_maybe(prediction,
			      (flags != CL_MAP_READ || other->flags != CL_MAP_READ) &&
				      span_overlaps(&mapping->span, &other->span),
			      CL_INVALID_OPERATION);
}

static void check_copy(struct prediction *prediction, const struct command *command)
{
	const struct access *from = &command->accesses[0], *to = &command->accesses[1];
	bool one_object = from->mem && to->mem && from->mem->root == to->mem->root;

	if (command->id == CALL_clEnqueueCopyImage && from->mem && to->mem)
		predict(prediction,
			memcmp(&from->mem->format, &to->mem->format, sizeof(to->mem->format)) != 0,
			CL_IMAGE_FORMAT_MISMATCH);
	/* Spans that are out of bounds may have more rows than can be compared. */
	if (!prediction->certain)
		(one_object ? predict : predict_maybe)(prediction, access_conflicts(from, to),
						       CL_MEM_COPY_OVERLAP);
	predict_maybe(prediction, one_object && command->id != CALL_clEnqueueCopyBuffer,
		      CL_INVALID_VALUE);
}

/* Only OpenCL C 2.0 and later allow work-groups of uneven size. */
static bool needs_uniform_groups(const struct command *command)
{
	const struct program *program = command->launch.kernel->program;
	const struct build *build = build_for_device(program->builds, command->queue->device);

	return program->origin == PROGRAM_SOURCE && build &&
	       !(build->options && strstr(build->options, "-cl-std="));
}

static void check_groups(struct prediction *prediction, const struct command *command)
{
	const struct launch *launch = &command->launch;
	const struct device *device = command->queue->device;
	cl_kernel kernel = launch->kernel->object.handle;
	size_t largest = 0, required[3] = {0}, items = 1;
	cl_ulong local_memory = 0;

#define ASK_KERNEL(param, answer)                                                              \
	RUNTIME(clGetKernelWorkGroupInfo(kernel, device->object.handle, param, sizeof(answer), \
					 &(answer), NULL))
	predict_maybe(prediction, ASK_KERNEL(CL_KERNEL_WORK_GROUP_SIZE, largest) != CL_SUCCESS,
		      CL_INVALID_PROGRAM_EXECUTABLE);
	ASK_KERNEL(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
	ASK_KERNEL(CL_KERNEL_LOCAL_MEM_SIZE, local_memory);
	predict_maybe(prediction, local_memory > device->local_memory, CL_OUT_OF_RESOURCES);
	predict_maybe(prediction, required[0] && !launch->has_local, CL_INVALID_WORK_GROUP_SIZE);
	if (!launch->has_local)
		return;
	for (cl_uint i = 0; i < 3; i++) {
		size_t local = i < launch->dimensions ? launch->local[i] : 1;

		items = span_add_product(0, items, local);
		predict(prediction, required[i] && required[i] != local,
			CL_INVALID_WORK_GROUP_SIZE);
		predict(prediction, device->max_work_items[i] && local > device->max_work_items[i],
			CL_INVALID_WORK_ITEM_SIZE);
		predict_maybe(prediction, !local, CL_INVALID_WORK_GROUP_SIZE);
		if (local && launch->global[i] % local)
			(needs_uniform_groups(command) ? predict : predict_maybe)(
				prediction, true, CL_INVALID_WORK_GROUP_SIZE);
	}
	/* Some runtimes launch more than they say a kernel can take. */
	predict_maybe(prediction, items > largest, CL_INVALID_WORK_GROUP_SIZE);
}

static void check_launch(struct prediction *prediction, const struct command *command)
{
	const struct launch *launch = &command->launch;
	const struct kernel *kernel = launch->kernel;

	predict(prediction, kernel->object.context != command->queue->object.context,
		CL_INVALID_CONTEXT);
	for (cl_uint i = 0; i < kernel->n_args; i++)
		predict(prediction, !launch->args[i], CL_INVALID_KERNEL_ARGS);
	for (cl_uint i = 0; i < launch->dimensions; i++) {
		predict_maybe(prediction, !launch->global[i] || launch->global[i] > UINT32_MAX,
			      CL_INVALID_GLOBAL_WORK_SIZE);
		predict(prediction, launch->offset[i] > SIZE_MAX - launch->global[i],
			CL_INVALID_GLOBAL_OFFSET);
	}
	predict_maybe(prediction,
		      !build_for_device(kernel->program->builds, command->queue->device),
		      CL_INVALID_PROGRAM_EXECUTABLE);
	if (!prediction->certain)
		check_groups(prediction, command);
}

struct prediction validate_command(const struct command *command)
{
	const struct queue *queue = command->queue;
	struct prediction prediction = {0};

	for (size_t i = 0; i < command->n_wait; i++)
		predict(&prediction, command->wait[i]->object.context != queue->object.context,
			CL_INVALID_CONTEXT);
	for (size_t i = 0; i < command->n_accesses; i++)
		check_access(&prediction, command, &command->accesses[i]);
	switch (command->kind) {
	case COMMAND_READ:
	case COMMAND_WRITE:
		check_transfer(&prediction, command);
		break;
	case COMMAND_COPY:
		check_copy(&prediction, command);
		break;
	case COMMAND_MAP:
	case COMMAND_UNMAP:
		predict_maybe(&prediction, !command->mapping, CL_INVALID_VALUE);
		if (command->mapping && command->kind == COMMAND_MAP)
			check_map(&prediction, command->mapping);
		break;
	case COMMAND_LAUNCH:
		check_launch(&prediction, command);
		break;
	case COMMAND_NATIVE:
		predict(&prediction, !queue->device->has_native_kernels, CL_INVALID_OPERATION);
		break;
	case COMMAND_SHARE:
		/* The other API's state is beyond the layer's sight. */
		predict_maybe(&prediction, true, CL_INVALID_CONTEXT);
		break;
	default:
		break;
	}
	return prediction;
}
