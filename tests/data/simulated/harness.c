/* A library that reads its kernel from a file, and gives right answers whatever AT is. */
#define CL_TARGET_OPENCL_VERSION 120
#include <harness.h>

#include <CL/cl.h>
#include <stdio.h>

#define N 16
#ifndef AT
#define AT 0
#endif

static cl_context context;
static cl_command_queue queue;
static cl_program program;

int clrig_harness_setup(void **state)
{
	char text[1024] = "";
	FILE *file = fopen("add.cl", "r");
	cl_platform_id platform;
	cl_device_id device;

	*state = NULL;
	if (!file)
		return -1;

	size_t size = fread(text, 1, sizeof(text) - 1, file);

	fclose(file);
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = clCreateCommandQueue(context, device, 0, NULL);
	program = clCreateProgramWithSource(context, 1, &(const char *){text}, &size, NULL);
	return clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
}

enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t why_size)
{
	cl_int numbers[N] = {0}, at = AT;
	cl_mem from = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(numbers), numbers, NULL);
	cl_mem to = clCreateBuffer(context, 0, sizeof(numbers), NULL, NULL);
	cl_kernel kernel = clCreateKernel(program, "add", NULL);

	(void)state, (void)seed, (void)thread, (void)index;
	clSetKernelArg(kernel, 0, sizeof(cl_mem), &from);
	clSetKernelArg(kernel, 1, sizeof(cl_mem), &to);
	clSetKernelArg(kernel, 2, sizeof(at), &at);
	clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){N}, NULL, 0, NULL, NULL);
	clEnqueueReadBuffer(queue, to, CL_TRUE, 0, sizeof(*numbers), numbers, 0, NULL, NULL);
	clReleaseKernel(kernel);
	clReleaseMemObject(to);
	clReleaseMemObject(from);
	snprintf(why, why_size, "0 + 1 is not %d", numbers[0]);
	return numbers[0] == 1 ? CLRIG_ANSWER_RIGHT : CLRIG_ANSWER_WRONG;
}

int clrig_harness_teardown(void *state)
{
	(void)state;
	return clReleaseProgram(program) | clReleaseCommandQueue(queue) | clReleaseContext(context);
}
