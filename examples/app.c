/*
 * A small OpenCL application with one bug, which -DFIXED removes. It checks its own result.
 *
 *     cc -g -o app app.c -lOpenCL
 *     clrig monitor -- ./app
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 4

static const char *source = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }";

static void check(cl_int err)
{
	if (err != CL_SUCCESS) {
		fprintf(stderr, "OpenCL error %d\n", err);
		exit(2);
	}
}

/* Doubles @p values, with one queue for kernels and another for transfers. */
static void twice(cl_context context, cl_device_id device, cl_kernel kernel, int *values)
{
	const size_t count = COUNT, size = COUNT * sizeof(int);
	cl_int err;

	cl_command_queue compute = clCreateCommandQueue(context, device, 0, &err);
	check(err);
	cl_command_queue transfer = clCreateCommandQueue(context, device, 0, &err);
	check(err);
	cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &err);
	check(err);

	cl_event written, doubled;

	check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &x));
	check(clEnqueueWriteBuffer(transfer, x, CL_FALSE, 0, size, values, 0, NULL, &written));
#ifdef FIXED
	check(clFlush(transfer));
#endif
	check(clEnqueueNDRangeKernel(compute, kernel, 1, NULL, &count, NULL, 1, &written,
				     &doubled));
	check(clWaitForEvents(1, &doubled));
	check(clEnqueueReadBuffer(transfer, x, CL_TRUE, 0, size, values, 0, NULL, NULL));

	clReleaseEvent(doubled);
	clReleaseEvent(written);
	clReleaseMemObject(x);
	clReleaseCommandQueue(transfer);
	clReleaseCommandQueue(compute);
}

int main(void)
{
	int values[COUNT] = {1, 2, 3, 4};
	cl_platform_id platform;
	cl_device_id device;
	cl_int err;

	check(clGetPlatformIDs(1, &platform, NULL));
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
	check(err);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
	check(err);
	check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "twice", &err);
	check(err);

	twice(context, device, kernel, values);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseContext(context);

	printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
	for (int i = 0; i < COUNT; i++) {
		if (values[i] != 2 * (i + 1))
			return 1;
	}
	return 0;
}
