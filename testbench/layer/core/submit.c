#include "config.h"

#include "testbench/layer/core/submit.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/program-object.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

/* No device asks more of a mapped pointer. */
#define SHADOW_ALIGNMENT 4096

static cl_int set_arg(cl_kernel kernel, cl_uint index, const struct arg *arg)
{
	if (!arg)
		return CL_INVALID_KERNEL_ARGS;
	if (arg->kind != ARG_SVM)
		return RUNTIME(clSetKernelArg(kernel, index, arg->size,
					      arg->kind == ARG_BYTES ? arg->bytes : NULL));

	struct call call = {.id = arg->setter,
			    .args.clSetKernelArgSVMPointer = {kernel, .index = index}};

	memcpy(&call.args.clSetKernelArgSVMPointer.pointer, arg->bytes, sizeof(void *));
	call_forward(&call);
	return call.status;
}

static cl_int set_up_kernel(cl_kernel kernel, const struct launch *launch)
{
	cl_int status = CL_SUCCESS;

	for (cl_uint i = 0; status == CL_SUCCESS && i < launch->kernel->n_args; i++)
		status = set_arg(kernel, i, launch->args[i]);
	for (size_t i = 0; status == CL_SUCCESS && i < launch->n_exec_info; i++) {
		const struct arg *setting = launch->exec_info[i];

		status = RUNTIME(
			clSetKernelExecInfo(kernel, setting->param, setting->size,
					    setting->kind == ARG_BYTES ? setting->bytes : NULL));
	}
	return status;
}

/* The application's own kernel object may have other arguments by now. */
static void enqueue_launch(struct call *call, const struct launch *launch)
{
	struct kernel *kernel = launch->kernel;
	cl_kernel spare = kernel->spare;

	kernel->spare = NULL;
	if (!spare)
		spare = RUNTIME(clCreateKernel(kernel->program->object.handle, kernel->name,
					       &call->status));
	if (!spare)
		return;
	call->args.clEnqueueTask.kernel = spare; /* where both kinds of launch have it */
	call->status = set_up_kernel(spare, launch);
	if (call->status == CL_SUCCESS)
		call_forward(call);
	if (kernel->spare)
		RUNTIME(clReleaseKernel(spare));
	else
		kernel->spare = spare;
}

cl_int submit_prepare_map(struct command *command, bool waited_for)
{
	struct mapping *mapping = command->mapping;
	void *shadow;

	if (!mapping || command->id == CALL_clEnqueueSVMMap)
		return CL_SUCCESS;
	mapping->held = true;
	if (mapping->mem->host_ptr)
		mapping->pointer =
			mapping->mem->host_ptr + (mapping->span.start - mapping->mem->origin);
	if (mapping->pointer || waited_for)
		return CL_SUCCESS;
	if (posix_memalign(&shadow, SHADOW_ALIGNMENT, span_end(&mapping->host)) != 0)
		return CL_OUT_OF_HOST_MEMORY;
	mapping->pointer = shadow;
	mapping->owns_pointer = true;
	return CL_SUCCESS;
}

static void enqueue_map(struct call *call, struct mapping *mapping)
{
	struct clEnqueueMapImage_args *image = &call->args.clEnqueueMapImage;
	size_t row_pitch = 0, slice_pitch = 0;

	image->blocking = CL_TRUE; /* where maps of buffers have it too */
	if (call->id == CALL_clEnqueueMapImage) {
		image->row_pitch = &row_pitch;
		image->slice_pitch = &slice_pitch;
	}
	call_forward(call);
	/* An unmap that the application failed to order after this may have ended the mapping. */
	if (call->status != CL_SUCCESS || !mapping->held)
		return;
	mapping->runtime_pointer = call->result;
	mapping->runtime_span = mapping->host;
	if (call->id == CALL_clEnqueueMapImage)
		mapping->runtime_span =
			mem_image_layout(mapping->mem, image->region, row_pitch, slice_pitch);
	if (!mapping->pointer) {
		mapping->pointer = mapping->runtime_pointer;
		mapping->host = mapping->runtime_span;
	}
	if (mapping->pointer != mapping->runtime_pointer &&
	    !(mapping->flags & CL_MAP_WRITE_INVALIDATE_REGION))
		span_copy(mapping->pointer, &mapping->host, mapping->runtime_pointer,
			  &mapping->runtime_span);
}

static void enqueue_unmap(struct call *call, struct mapping *mapping)
{
	char *pointer = mapping->runtime_pointer;

	if (pointer != mapping->pointer && mapping->flags != CL_MAP_READ)
		span_copy(pointer, &mapping->runtime_span, mapping->pointer, &mapping->host);
	mapping->runtime_pointer = NULL;
	call->args.clEnqueueUnmapMemObject.pointer = pointer;
	call_forward(call);
}

void submit_end_mapping(struct command *command)
{
	struct mapping *mapping = command->mapping;
	cl_command_queue queue = queue_for_held(command->queue);
	void *pointer;

	/* An unmap that was refused within its call has had no effect. */
	if (!mapping || !mapping->held ||
	    (command->kind == COMMAND_UNMAP && command->refused && command->enqueuing))
		return;
	pointer = mapping->runtime_pointer;
	mapping->runtime_pointer = NULL;
	mapping->held = false;
	if (mapping->owns_pointer)
		free(mapping->pointer);
	if (pointer) {
		RUNTIME(clEnqueueUnmapMemObject(queue, mapping->mem->object.handle, pointer, 0,
						NULL, NULL));
		RUNTIME(clFinish(queue));
	}
}

static bool does_nothing(const struct command *command)
{
	const struct mapping *mapping = command->mapping;

	switch (command->kind) {
	case COMMAND_MARKER:
	case COMMAND_BARRIER:
		return true;
	case COMMAND_MAP:
		return false;
	case COMMAND_UNMAP:
		/* Its map was terminated. */
		return mapping && mapping->held && !mapping->runtime_pointer;
	default:
		return command->skip;
	}
}

static cl_int enqueue(struct command *command, cl_event *event)
{
	struct call call = {.id = command->id, .args = command->args};
	struct common_args common = command_common_args(call.id, &call.args);

	call.args.clFinish.queue = queue_for_held(command->queue); /* every enqueue begins so */
	*common.n_wait = 0;
	*common.wait = NULL;
	*common.event = event;
	if (command->kind == COMMAND_LAUNCH)
		enqueue_launch(&call, &command->launch);
	else if (call_shape(call.id) == SHAPE_MAP)
		enqueue_map(&call, command->mapping);
	else if (command->kind == COMMAND_UNMAP && command->mapping && command->mapping->held)
		enqueue_unmap(&call, command->mapping);
	else
		call_forward(&call);
	return call.status;
}

static void take_profile(struct command *command, cl_event event)
{
	struct profile *profile = layer_alloc(sizeof(*profile));

	for (cl_uint i = 0; i < COUNT_OF(profile->times); i++)
		profile->statuses[i] = ASK(clGetEventProfilingInfo, event,
					   CL_PROFILING_COMMAND_QUEUED + i, profile->times[i]);
	command->profile = profile;
}

/* Outside the layer, as on the runtime's thread, since the host's memory may have a trap. */
static bool copy_directly(const struct command *command)
{
	bool reads = command->id == CALL_clEnqueueReadBuffer;

	if ((!reads && command->id != CALL_clEnqueueWriteBuffer) || command->is_doubtful)
		return false;

	const struct clEnqueueReadBuffer_args *args = &command->args.clEnqueueReadBuffer;
	const struct mem *mem = command->accesses[!reads].mem;

	if (!mem->root->storage || args->mem != mem->object.handle || args->offset > mem->size ||
	    args->size > mem->size - args->offset)
		return false;

	char *bytes = mem->root->storage + mem->origin + args->offset;

	layer_leave();
	memmove(reads ? args->pointer : bytes, reads ? bytes : args->pointer, args->size);
	layer_enter();
	return true;
}

static bool is_run_by_client(struct command *command, cl_int *status)
{
	for (unsigned i = 0; command->kind == COMMAND_LAUNCH && i < process.n_clients; i++)
		if (process.clients[i]->run && process.clients[i]->run(command, status))
			return true;
	return false;
}

/* A marker at its end has given the profile, and the launch began @p duration before that. */
static void backdate_profile(struct profile *profile, cl_ulong duration)
{
	for (cl_uint i = 0; i <= CL_PROFILING_COMMAND_START - CL_PROFILING_COMMAND_QUEUED; i++)
		profile->times[i] -= duration < profile->times[i] ? duration : profile->times[i];
}

cl_int submit_command(struct command *command)
{
	cl_command_queue queue = queue_for_held(command->queue);
	bool profiled = command->token && command->queue->properties & CL_QUEUE_PROFILING_ENABLE;
	cl_event event = NULL;
	cl_int status = CL_SUCCESS;
	uint64_t start = clock_now();
	bool by_client =
		!command->skip && (copy_directly(command) || is_run_by_client(command, &status));
	uint64_t duration = clock_now() - start;

	if (status != CL_SUCCESS)
		return status;
	if (!by_client && !does_nothing(command))
		status = enqueue(command, &event);
	else if (profiled)
		status = RUNTIME(clEnqueueMarker(queue, &event));
	command->refused = status != CL_SUCCESS;
	if (command->refused || !event)
		return status;
	status = RUNTIME(clWaitForEvents(1, &event));
	if (status != CL_SUCCESS) {
		cl_int cause = 0;

		ASK(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, cause);
		status = cause < 0 ? cause : status;
	} else if (profiled) {
		take_profile(command, event);
		if (by_client)
			backdate_profile(command->profile, duration);
	}
	RUNTIME(clReleaseEvent(event));
	return status;
}
