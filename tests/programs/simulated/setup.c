#include "config.h"

#include "tests/programs/simulated/setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_KEPT 64
#define EIGHT(n) n, (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_kernel kernel;
const cl_int counting[N] = {EIGHT(0),  EIGHT(8),  EIGHT(16), EIGHT(24),
			    EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)};
cl_int result[N];

static cl_mem mems[MAX_KEPT];
static cl_program programs[MAX_KEPT];
static cl_command_queue queues[MAX_KEPT];
static size_t n_mems, n_programs, n_queues;

static void release_all(void)
{
	for (size_t i = 0; i < n_queues; i++)
		clFinish(queues[i]);
	if (kernel)
		clReleaseKernel(kernel);
	while (n_mems)
		clReleaseMemObject(mems[--n_mems]);
	while (n_programs)
		clReleaseProgram(programs[--n_programs]);
	while (n_queues)
		clReleaseCommandQueue(queues[--n_queues]);
	clReleaseContext(context);
}

void expect(long value, long expected, const char *text, int line)
{
	if (value == expected)
		return;
	fprintf(stderr, "line %d: %s is %ld, not %ld\n", line, text, value, expected);
	release_all();
	exit(1);
}

cl_mem keep(cl_mem mem)
{
	EXPECT(mem && n_mems < MAX_KEPT, true);
	return mems[n_mems++] = mem;
}

cl_program keep_program(cl_program program)
{
	EXPECT(program && n_programs < MAX_KEPT, true);
	return programs[n_programs++] = program;
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
	EXPECT(n_queues < MAX_KEPT, true);
	return queues[n_queues++] = clCreateCommandQueue(context, device, properties, NULL);
}

cl_program build(const char *source, const char *options)
{
	cl_program program =
		keep_program(clCreateProgramWithSource(context, 1, &source, NULL, NULL));

	OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
	return program;
}

void use_kernel(cl_program program, const char *name)
{
	cl_int status;

	if (kernel)
		clReleaseKernel(kernel);
	kernel = clCreateKernel(program, name, &status);
	OK(status);
}

static bool run(const struct test_case *cases, const char *name)
{
	while (cases->name && strcmp(cases->name, name) != 0)
		cases++;
	if (cases->name)
		cases->run();
	return cases->name != NULL;
}

int main(int argc, char **argv)
{
	cl_platform_id platform;

	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = new_queue(0);
	for (int i = 1; i < argc; i++)
		EXPECT(run(correct_cases, argv[i]) || run(defective_cases, argv[i]), true);
	release_all();
	return 0;
}
