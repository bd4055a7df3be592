/* Makes two buffers for each tile. If the first fails on a later pass, the second is stale. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main(void)
{
	const char *source = "kernel void k() {}";
	cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
	cl_device_id device;
	cl_mem in = NULL, out = NULL;
	cl_int err = 0;

	clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(device), &device, NULL);

	cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);

	cl_kernel kernel = clCreateKernel(program, "k", NULL);

	clEnqueueTask(queue, kernel, 0, NULL, NULL);
	clFinish(queue);
	for (int tile = 0; tile < 3 && !err; tile++) {
		if (tile) {
			clReleaseMemObject(in);
			clReleaseMemObject(out);
		}
		in = clCreateBuffer(context, 0, 64, NULL, &err);
		if (!err)
			out = clCreateBuffer(context, 0, 64, NULL, &err);
	}
	if (in)
		clReleaseMemObject(in);
	if (out)
		clReleaseMemObject(out);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
	return err != 0;
}
