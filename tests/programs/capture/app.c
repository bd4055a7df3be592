/* Usage: app KERNELS.cl SCENARIO... Objects are left to the end of the process. */
#include "config.h"

#include "tests/programs/capture/app.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;

void give_up(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
	exit(99);
}

cl_program program_from(const char *source)
{
	cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	EXPECT(made);
	return made;
}

cl_kernel new_kernel(const char *name)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);

	EXPECT(kernel);
	return kernel;
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
	cl_command_queue made = clCreateCommandQueue(context, device, properties, NULL);

	EXPECT(made);
	return made;
}

cl_mem new_ramp(cl_mem_flags flags, size_t count, int first)
{
	int *values = malloc(count * sizeof(int));

	EXPECT(values);
	for (size_t i = 0; i < count; i++)
		values[i] = first + (int)i;

	cl_mem buffer = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(int),
				       values, NULL);

	EXPECT(buffer);
	free(values);
	return buffer;
}

cl_mem new_blank(size_t count)
{
	cl_mem buffer = clCreateBuffer(context, 0, count * sizeof(int), NULL, NULL);

	EXPECT(buffer);
	return buffer;
}

void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
	OK(clSetKernelArg(kernel, index, sizeof(buffer), &buffer));
}

void set_int(cl_kernel kernel, cl_uint index, int value)
{
	OK(clSetKernelArg(kernel, index, sizeof(value), &value));
}

cl_int launch_on(cl_command_queue on, cl_kernel kernel, cl_event wait, cl_event *event)
{
	const size_t size = N;

	return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &size, &size, wait != NULL,
				      wait ? &wait : NULL, event);
}

void launch(cl_kernel kernel)
{
	OK(launch_on(queue, kernel, NULL, NULL));
	OK(clFinish(queue));
}

cl_kernel new_add(cl_mem in, cl_mem out, int k)
{
	cl_kernel kernel = new_kernel("add");

	set_buffer(kernel, 0, in);
	set_buffer(kernel, 1, out);
	set_int(kernel, 2, k);
	return kernel;
}

int read_first(cl_mem buffer)
{
	int value;

	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL));
	return value;
}

static void set_up(const char *path)
{
	FILE *file = fopen(path, "r");
	cl_platform_id platform;
	char *source = NULL;
	size_t room = 0;

	EXPECT(file && getdelim(&source, &room, '\0', file) > 0);
	fclose(file);
	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	EXPECT(context);
	queue = new_queue(0);
	program = program_from(source);
	OK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
	free(source);
}

static const struct scenario *find_scenario(const char *name)
{
	const struct scenario *const tables[] = {argument_scenarios, order_scenarios,
						 program_scenarios, NULL};

	for (size_t i = 0; tables[i]; i++) {
		for (const struct scenario *scenario = tables[i]; scenario->name; scenario++) {
			if (strcmp(scenario->name, name) == 0)
				return scenario;
		}
	}
	give_up(__FILE__, __LINE__, name);
}

int main(int argc, char **argv)
{
	EXPECT(argc >= 2);
	set_up(argv[1]);
	for (int i = 2; i < argc; i++)
		find_scenario(argv[i])->run();
	return 0;
}
