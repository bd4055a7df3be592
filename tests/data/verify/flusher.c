/*
 * A correct harness. Thread 0 only flushes a queue, while the others put work on it, flush it
 * themselves, and wait for that work from a second queue.
 */
#include <driver.h>
#include <harness.h>

static CLObject ocl;
static cl_command_queue second;

int clrig_harness_setup(void **state)
{
	const char *source = "kernel void idle(void) {}";
	cl_platform_id platform;

	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &ocl.device_id, NULL);
	ocl.context = clCreateContext(NULL, 1, &ocl.device_id, NULL, NULL, NULL);
	ocl.command_queue = clCreateCommandQueue(ocl.context, ocl.device_id, 0, NULL);
	second = clCreateCommandQueue(ocl.context, ocl.device_id, 0, NULL);
	ocl.program = clCreateProgramWithSource(ocl.context, 1, &source, NULL, NULL);
	clBuildProgram(ocl.program, 0, NULL, NULL, NULL, NULL);
	ocl.kernel = clCreateKernel(ocl.program, "idle", NULL);
	*state = &ocl;
	return 0;
}

enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t why_size)
{
	cl_event launch;

	if (thread == 0) {
		clFlush(ocl.command_queue);
	} else if (clEnqueueTask(ocl.command_queue, ocl.kernel, 0, NULL, &launch) == CL_SUCCESS) {
		clFlush(ocl.command_queue);
		clEnqueueMarkerWithWaitList(second, 1, &launch, NULL);
		clFinish(second);
		clReleaseEvent(launch);
	}
	return CLRIG_ANSWER_RIGHT;
}

int clrig_harness_teardown(void *state)
{
	clReleaseKernel(ocl.kernel);
	clReleaseProgram(ocl.program);
	clReleaseCommandQueue(second);
	clReleaseCommandQueue(ocl.command_queue);
	clReleaseContext(ocl.context);
	return 0;
}
