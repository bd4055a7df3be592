/* Usage: cases NAME...; "legal" stands for all of the legal cases. */
#include "config.h"

#include "tests/programs/layer/test-case.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct notice {
	sem_t given;
	cl_int status;
};

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
cl_kernel step;

static const char *source = "#define STEP(name) kernel void name(global int *a, int k) "
			    "{ a[get_global_id(0)] = a[get_global_id(0)] * 10 + k; }\n"
			    "STEP(step_on) STEP(doomed) STEP(idle)\n";

void expect(long value, long expected, const char *text, const char *file, int line)
{
	if (value == expected)
		return;
	fprintf(stderr, "%s:%d: %s is %ld, expected %ld\n", file, line, text, value, expected);
	_exit(1);
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
	cl_int status;
	cl_command_queue made = clCreateCommandQueue(context, device, properties, &status);

	OK(status);
	return made;
}

cl_mem new_zeros(cl_mem_flags flags)
{
	cl_int zeros[N] = {0}, status;
	cl_mem mem = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, BYTES, zeros, &status);

	OK(status);
	return mem;
}

cl_kernel new_kernel(const char *name)
{
	cl_int status;
	cl_kernel kernel = clCreateKernel(program, name, &status);

	OK(status);
	return kernel;
}

void launch(cl_command_queue on, cl_kernel kernel, cl_mem mem, cl_int k, cl_event after,
	    cl_event *event)
{
	size_t global = N, local = 1;

	if (mem)
		OK(clSetKernelArg(kernel, 0, sizeof(mem), &mem));
	OK(clSetKernelArg(kernel, 1, sizeof(k), &k));
	OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &global, &local, after ? 1 : 0,
				  after ? &after : NULL, event));
}

cl_int last_of(cl_mem mem)
{
	cl_int values[N];

	OK(clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	return values[N - 1];
}

cl_int status_of(cl_event event)
{
	cl_int status;

	OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	return status;
}

static void CL_CALLBACK give_notice(cl_event event, cl_int status, void *data)
{
	struct notice *notice = data;

	(void)event;
	notice->status = status;
	sem_post(&notice->given);
}

struct notice *notice_on(cl_event event)
{
	struct notice *notice = malloc(sizeof(*notice));

	OK(sem_init(&notice->given, 0, 0));
	OK(clSetEventCallback(event, CL_COMPLETE, give_notice, notice));
	return notice;
}

cl_int notice_await(struct notice *notice)
{
	cl_int status;

	OK(sem_wait(&notice->given));
	status = notice->status;
	free(notice);
	return status;
}

static void tear_down(void)
{
	OK(clReleaseKernel(step));
	OK(clReleaseProgram(program));
	OK(clReleaseCommandQueue(queue));
	OK(clReleaseContext(context));
}

static void set_up(void)
{
	cl_platform_id platform;
	cl_int status;

	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
	OK(status);
	queue = new_queue(0);
	program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
	/* On PoCL, any options at all hide the argument info. */
	OK(clBuildProgram(program, 0, NULL, "-DHIDDEN", NULL, NULL));
	step = new_kernel("step_on");
	OK(atexit(tear_down));
}

static int run(const struct test_case *cases, const char *name)
{
	int n_run = 0;

	for (const struct test_case *test_case = cases; test_case->name; test_case++) {
		if (!name || strcmp(name, test_case->name) == 0) {
			test_case->run();
			n_run++;
		}
	}
	return n_run;
}

int main(int argc, char **argv)
{
	set_up();
	for (int i = 1; i < argc; i++) {
		const char *name = strcmp(argv[i], "legal") == 0 ? NULL : argv[i];

		EXPECT(run(legal_cases, name) || run(special_cases, name), true);
	}
	return 0;
}
