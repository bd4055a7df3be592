/* Under the scheduler: a read must not succeed behind a command that was terminated. */
#include "driver/driver.h"
#include "testbench/protocol/worker-api.h"

#include <stdio.h>
#include <string.h>

#define ROUNDS 40

int main(void)
{
	static const struct fault_plan plan = {
		{{FAULT_TERMINATE, "clEnqueueTask", .nth = 1, .times = 1}}, .count = 1};
	static struct run_control run;
	cl_platform_id platform;
	cl_device_id device;
	int injected = 0, silent = 0;

	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);

	const struct worker_api *control =
		clGetExtensionFunctionAddressForPlatform(platform, WORKER_API_NAME);
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
	cl_mem mem = clCreateBuffer(context, 0, sizeof(int), NULL, NULL);
	const char *source = "kernel void put(global int *to, int word) { *to = word; }";
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);

	cl_kernel kernel = clCreateKernel(program, "put", NULL);

	clSetKernelArg(kernel, 0, sizeof(cl_mem), &mem);
	for (int round = 0, word; round < ROUNDS; round++) {
		memset(&run, 0, sizeof(run));
		run.has_faults = true;
		run.faults.plan = plan;
		control->arm(&run);
		clSetKernelArg(kernel, 1, sizeof(round), &round);
		clEnqueueTask(queue, kernel, 0, NULL, NULL);
		if (!clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, sizeof(int), &word, 0, NULL, NULL))
			silent += word != round;
		injected += run.faults.fired[0] != 0;
		control->disarm(&run);
	}
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseMemObject(mem);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);

	FILE *counts = fopen("counts", "a");

	fprintf(counts, "{\"injected\": %d, \"clean\": %d, \"silent\": %d}\n", injected,
		ROUNDS - injected, silent);
	return fclose(counts);
}
