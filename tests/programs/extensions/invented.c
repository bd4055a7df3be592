#include "config.h"

#include "tests/programs/extensions/invented.h"

#include "tests/programs/extensions/setup.h"

#include <CL/cl_icd.h>
#include <string.h>

/* Every handle begins with the address of its runtime's table. */
#define TABLE_OF(handle) (*(cl_icd_dispatch **)(handle))

static cl_icd_dispatch runtime, extended;
static cl_event pause_event;

cl_int clEnqueueCopyTEST(cl_command_queue on, cl_mem from, cl_mem to, cl_uint n_wait,
			 const cl_event *wait, cl_event *event)
{
	return runtime.clEnqueueCopyBuffer(on, from, to, 0, 0, BYTES, n_wait, wait, event);
}

cl_int clEnqueueReadTEST(cl_command_queue on, cl_mem from, void *to)
{
	return runtime.clEnqueueReadBuffer(on, from, CL_FALSE, 0, BYTES, to, 0, NULL, NULL);
}

cl_int clEnqueueFromSvmTEST(cl_command_queue on, const void *from, void *to)
{
	return runtime.clEnqueueSVMMemcpy(on, CL_TRUE, to, from, BYTES, 0, NULL, NULL);
}

cl_int clEnqueuePauseTEST(cl_command_queue on)
{
	pause_event = runtime.clCreateUserEvent(context, NULL);
	return runtime.clEnqueueBarrierWithWaitList(on, 1, &pause_event, NULL);
}

cl_int clSignalTEST(void)
{
	runtime.clSetUserEventStatus(pause_event, CL_COMPLETE);
	return runtime.clReleaseEvent(pause_event);
}

cl_int clDrainTEST(void)
{
	return runtime.clFinish(queue);
}

cl_int clSetKernelArgBufferTEST(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
	return runtime.clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer);
}

cl_int clBindTEST(const struct binding *binding)
{
	return clSetKernelArgBufferTEST(binding->kernel, 0, binding->buffer);
}

cl_mem clCreateRampTEST(cl_context in)
{
	return runtime.clCreateBuffer(in, CL_MEM_COPY_HOST_PTR, BYTES, ramp, NULL);
}

cl_command_queue clCreateQueueTEST(cl_context in)
{
	return runtime.clCreateCommandQueue(in, device, 0, NULL);
}

cl_int clReleaseBufferTEST(cl_mem buffer)
{
	return runtime.clReleaseMemObject(buffer);
}

cl_int clCallBackTEST(void (*function)(cl_mem), cl_mem buffer)
{
	function(buffer);
	return CL_SUCCESS;
}

double clGetSumTEST(int a, float b, long c, double d, char e, long f, long g, long h, long i,
		    struct many j, float k)
{
	return (double)(a + c + e + f + g + h + i + j.values[0] + j.values[39]) + b + d + k;
}

static void *CL_API_CALL find(cl_platform_id in, const char *name)
{
#define OFFER(function)                       \
	{                                     \
#function, (void *)(function) \
	}
	static const struct {
		const char *name;
		void *address;
	} functions[] = {
		OFFER(clEnqueueCopyTEST),
		OFFER(clEnqueueReadTEST),
		OFFER(clEnqueueFromSvmTEST),
		OFFER(clEnqueuePauseTEST),
		OFFER(clSignalTEST),
		OFFER(clDrainTEST),
		OFFER(clSetKernelArgBufferTEST),
		OFFER(clCreateRampTEST),
		OFFER(clCreateQueueTEST),
		OFFER(clReleaseBufferTEST),
		OFFER(clCallBackTEST),
		OFFER(clGetSumTEST),
		OFFER(clBindTEST),
	};

	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		if (strcmp(name, functions[i].name) == 0)
			return functions[i].address;
	return runtime.clGetExtensionFunctionAddressForPlatform(in, name);
}

static cl_mem CL_API_CALL import(cl_context in, const cl_mem_properties *properties,
				 cl_mem_flags flags, size_t size, void *host_ptr, cl_int *status)
{
	void *storage;

	if (!properties || properties[0] != MEM_IMPORT_TEST || host_ptr)
		return runtime.clCreateBufferWithProperties(in, properties, flags, size, host_ptr,
							    status);
	memcpy(&storage, &properties[1], sizeof(storage));
	return runtime.clCreateBuffer(in, flags | CL_MEM_USE_HOST_PTR, size, storage, status);
}

static void extend(void *handle)
{
	if (!runtime.clFinish) {
		extended = runtime = *TABLE_OF(handle);
		extended.clGetExtensionFunctionAddressForPlatform = find;
		extended.clCreateBufferWithProperties = import;
	}
	TABLE_OF(handle) = &extended;
}

void invented_extend_context(void)
{
	extend(context);
}

void *invented_look_up(const char *name)
{
	void *function;

	extend(platform);
	function = clGetExtensionFunctionAddressForPlatform(platform, name);
	CHECK(function);
	return function;
}
