#include "config.h"

#include "testbench/layer/core/route-call.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/callback.h"
#include "testbench/layer/core/command-buffer.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/engine.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/program-object.h"
#include "testbench/layer/core/track-objects.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/core/wrappers.h"

#include <string.h>

static void track_extension(struct call *call)
{
	const char *name = *(const char **)call_arg(call->id, &call->args, "name");
	const cl_platform_id *platform = call_arg(call->id, &call->args, "platform");

	if (name && strcmp(name, WORKER_API_NAME) == 0) {
		call->result = &worker_api;
		return;
	}
	call_forward(call);
	if (call->result && name)
		call->result =
			wrappers_for_extension(platform ? *platform : NULL, name, call->result);
}

static void track_svm_free(struct call *call)
{
	struct object *svm = object_pin(object_find(OBJECT_SVM, call->args.clSVMFree.pointer));

	object_release(call, svm);
	object_unpin(svm);
}

static void (*const trackers[CALL_COUNT])(struct call *call) = {
	[CALL_clGetDeviceIDs] = track_devices,
	[CALL_clCreateSubDevices] = track_devices,
	[CALL_clCreateSubDevicesEXT] = track_devices,
	[CALL_clGetExtensionFunctionAddress] = track_extension,
	[CALL_clGetExtensionFunctionAddressForPlatform] = track_extension,
	[CALL_clCreateContext] = track_context,
	[CALL_clCreateContextFromType] = track_context,
	[CALL_clCreateCommandQueue] = track_queue,
	[CALL_clCreateCommandQueueWithProperties] = track_queue,
	[CALL_clSetCommandQueueProperty] = track_queue_property,
	[CALL_clCreateBuffer] = track_buffer,
	[CALL_clCreateBufferWithProperties] = track_buffer,
	[CALL_clCreateSubBuffer] = track_sub_buffer,
	[CALL_clCreateImage] = track_other_mem,
	[CALL_clCreateImageWithProperties] = track_other_mem,
	[CALL_clCreateImage2D] = track_other_mem,
	[CALL_clCreateImage3D] = track_other_mem,
	[CALL_clCreatePipe] = track_other_mem,
	[CALL_clCreateFromGLBuffer] = track_other_mem,
	[CALL_clCreateFromGLTexture] = track_other_mem,
	[CALL_clCreateFromGLTexture2D] = track_other_mem,
	[CALL_clCreateFromGLTexture3D] = track_other_mem,
	[CALL_clCreateFromGLRenderbuffer] = track_other_mem,
	[CALL_clCreateFromEGLImageKHR] = track_other_mem,
	[CALL_clGetMemObjectInfo] = track_mem_info,
	[CALL_clSVMAlloc] = track_svm,
	[CALL_clSVMFree] = track_svm_free,
	[CALL_clHostMemAllocINTEL] = track_usm,
	[CALL_clDeviceMemAllocINTEL] = track_usm,
	[CALL_clSharedMemAllocINTEL] = track_usm,
	[CALL_clMemFreeINTEL] = track_svm_free,
	[CALL_clMemBlockingFreeINTEL] = track_svm_free,
	[CALL_clCreateSampler] = track_sampler,
	[CALL_clCreateSamplerWithProperties] = track_sampler,
	[CALL_clCreateProgramWithSource] = track_program,
	[CALL_clCreateProgramWithBinary] = track_program,
	[CALL_clCreateProgramWithBuiltInKernels] = track_program,
	[CALL_clCreateProgramWithIL] = track_program,
	[CALL_clSetProgramSpecializationConstant] = track_constant,
	[CALL_clBuildProgram] = track_build,
	[CALL_clCompileProgram] = track_build,
	[CALL_clLinkProgram] = track_link,
	[CALL_clCreateKernel] = track_kernel,
	[CALL_clCloneKernel] = track_kernel,
	[CALL_clCreateKernelsInProgram] = track_kernels,
	[CALL_clSetKernelArg] = track_arg,
	[CALL_clSetKernelArgSVMPointer] = track_arg,
	[CALL_clSetKernelArgMemPointerINTEL] = track_arg,
	[CALL_clSetKernelArgDevicePointerEXT] = track_arg,
	[CALL_clSetKernelExecInfo] = track_arg,
	[CALL_clCreateUserEvent] = track_event,
	[CALL_clCreateEventFromGLsyncKHR] = track_event,
	[CALL_clCreateEventFromEGLSyncKHR] = track_event,
	[CALL_clSetUserEventStatus] = track_user_status,
};

static void carry_out(struct call *call)
{
	enum call_shape shape = call_shape(call->id);

	if (process.wants_engine && engine_take_call(call))
		return;
	if (shape == SHAPE_ENQUEUE || shape == SHAPE_MAP)
		track_enqueue(call);
	else if (shape == SHAPE_RETAIN)
		object_retain(call, call->subject);
	else if (shape == SHAPE_RELEASE)
		object_release(call, call->subject);
	else if (trackers[call->id])
		trackers[call->id](call);
	else
		call_forward(call);
}

static void route(struct call *call, struct thread *thread)
{
	struct call *outer = thread->call;

	thread->call = call;
	call->thread = thread;
	call->serial = ++process.calls;
	call->asked = call->args;
	call->subject = object_pin(call_find_subject(call));
	if (unknown.calls || unknown.enqueues || call->id == CALL_unknown)
		unknown_begin_call(call);

	/* It waits for whichever commands the runtime thinks may use the memory. */
	if (call->id == CALL_clMemBlockingFreeINTEL)
		call->effects = EFFECT_WAITS;
	TELL_CLIENTS(enter, call);
	if (!call->answered) {
		callback_intercept(call);
		carry_out(call);
		if (call->status != CL_SUCCESS)
			callback_cancel(call);
	}
	if (unknown.calls || unknown.enqueues)
		unknown_end_call(call);
	if (call->id == CALL_clGetEventInfo)
		command_buffer_mend_answer(call);
	TELL_CLIENTS_BACKWARDS(leave, call);

	callback_unpin(call->callback);
	command_unpin(call->command);
	object_unpin(call->subject);
	thread->call = outer;
}

/*
 * A callback that was given to an unknown function has no trampoline to mark it as the program's.
 */
static bool may_be_in_unknown_callback(const struct thread *thread)
{
	return thread->call
		       ? thread->call->id == CALL_unknown
		       : thread->of_runtime && __atomic_load_n(&unknown.calls, __ATOMIC_RELAXED);
}

void route_call(struct call *call)
{
	struct thread *thread = layer_thread();

	if (thread->inside && !may_be_in_unknown_callback(thread)) {
		call_forward_unlocked(call);
		return;
	}

	bool was_inside = layer_enter_nested();

	route(call, thread);
	layer_leave_nested(was_inside);
}
