#include "config.h"

#include "tests/programs/extensions/setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
int ramp[COUNT];

void check(bool condition, int status, const char *text, int line)
{
	if (condition)
		return;
	fprintf(stderr, "line %d: not true: %s\n", line, text);
	exit(status);
}

cl_mem new_buffer(cl_mem_flags flags, size_t size, void *contents)
{
	cl_mem buffer = clCreateBuffer(context, flags, size, contents, NULL);

	CHECK(buffer);
	return buffer;
}

cl_kernel new_kernel(const char *name, cl_mem first_argument)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);

	CHECK(kernel);
	if (first_argument)
		OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &first_argument));
	return kernel;
}

void launch(cl_kernel kernel, size_t items, cl_event after)
{
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, after != NULL,
				  after ? &after : NULL, NULL));
}

int run_cases(const char *source, const struct test_case *cases, char **names)
{
	for (int i = 0; i < COUNT; i++)
		ramp[i] = i;
	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	CHECK((context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)));
	CHECK((queue = clCreateCommandQueue(context, device, 0, NULL)));
	CHECK((program = clCreateProgramWithSource(context, 1, &source, NULL, NULL)));
	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	for (; *names; names++) {
		const struct test_case *chosen = cases;

		while (chosen->name && strcmp(chosen->name, *names) != 0)
			chosen++;
		if (!chosen->name)
			return 2;
		chosen->run();
	}
	OK(clFinish(queue));
	OK(clReleaseProgram(program));
	OK(clReleaseCommandQueue(queue));
	OK(clReleaseContext(context));
	return 0;
}
