/* Fills a buffer on each of six passes. Its argument says what goes wrong once a fill has failed.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <string.h>

int main(int argc, char **argv)
{
	const char *source = "kernel void k() {}";
	cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
	cl_device_id device;
	int zero = 0, failed = 0;

	clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(device), &device, NULL);

	cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);

	cl_kernel kernel = clCreateKernel(program, "k", NULL);

	for (int pass = 0; pass < 6; pass++) {
		cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL);

		if (strcmp(argv[1], "leaks-once") == 0)
			failed = 0;
		failed |= clEnqueueFillBuffer(queue, buffer, &zero, 4, 0, 64, 0, NULL, NULL);
		if (failed && strcmp(argv[1], "exits") == 0)
			return 2;
		if (failed && strcmp(argv[1], "cleans-some") == 0)
			return clReleaseKernel(kernel) + 2;
		clEnqueueTask(queue, kernel, 0, NULL, NULL);
		clFinish(queue);
		/* The last one is kept until exit. */
		if (!failed && pass < 5)
			clReleaseMemObject(buffer);
	}
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
	return 0;
}
