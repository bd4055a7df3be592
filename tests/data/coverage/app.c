/* Builds two programs, launches a kernel of one, and crashes. "never" marks what is not reached. */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const pieces[] = {"#define LIMIT 3\n",

				     "kernel void clip(global int *values)\n"
				     "{\n"
				     "	size_t i = get_global_id(0);\n"
				     "	if (values[i] > LIMIT)\n"
				     "		values[i] = LIMIT;\n" /* never */
				     "	else "
				     "\n"
				     "		values[i] += 1;\n"
				     "	if (values[i] < -LIMIT)\n"
				     "		values[i] = -LIMIT;\n" /* never */
				     "}\n"};

static cl_program build(cl_context context, const char *const *texts, cl_uint count)
{
	cl_program program = clCreateProgramWithSource(context, count, (void *)texts, NULL, NULL);

	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
	return program;
}

int main(void)
{
	cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
	cl_device_id device;
	char generated[80];
	int value = 0;

	clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(device), &device, NULL);
	snprintf(generated, sizeof(generated), "kernel void k%d(void) {} /* %s */\n", 7, "never");
	build(context, (const char *[]){generated}, 1);

	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_kernel kernel = clCreateKernel(build(context, pieces, 2), "clip", NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(value), &value, NULL);

	clSetKernelArg(kernel, 0, sizeof(buffer), &buffer);
	clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
	clFinish(queue);
	abort();
}
