#include "config.h"

#include "tests/programs/hostile/memory-helpers.h"

#include <stdlib.h>

const struct test_case special_cases[] = {
	{"monitor-violations", break_monitor_rules},
	{"device-violations", break_device_rules},
	{"misused-arrays", misuse_arrays},
	{"proper-arrays", use_arrays_properly},
	{"behaviours", show_behaviours},
	{0},
};

cl_int *new_ints(size_t count, cl_int value)
{
	cl_int *ints = malloc(count * sizeof(*ints));

	if (!ints)
		abort();
	for (size_t i = 0; i < count; i++)
		ints[i] = value;
	return ints;
}

cl_mem new_many(cl_int value)
{
	cl_int *ints = new_ints(MANY, value);
	cl_mem mem = BUFFER(CL_MEM_COPY_HOST_PTR, MANY_BYTES, ints);

	free(ints);
	return mem;
}

void finish_and_release(cl_mem mem)
{
	OK(clFinish(queue));
	OK(clReleaseMemObject(mem));
}

static struct run_control run;

static const struct worker_api *get_layer(void)
{
	const struct worker_api *layer;
	cl_platform_id platform;

	OK(clGetPlatformIDs(1, &platform, NULL));
	layer = clGetExtensionFunctionAddressForPlatform(platform, WORKER_API_NAME);
	if (!layer || !layer->hostile)
		abort();
	return layer;
}

const struct hostile_api *get_hostile(void)
{
	return get_layer()->hostile;
}

void arm(uint64_t seed, enum hostile_poison poison, unsigned behaviours)
{
	run.has_hostile = true;
	run.hostile = (struct hostile_settings){seed, poison, behaviours};
	get_layer()->arm(&run);
}

struct hostile_counts disarm(void)
{
	run.has_hostile = true;
	get_layer()->disarm(&run);
	return run.hostile_counts;
}

void begin_arrays(cl_int *input, cl_int *output)
{
	const struct caller_array arrays[] = {
		{"input", input, BYTES, false, BYTES, true},
		{"output", output, BYTES, true, BYTES, true},
	};

	get_hostile()->begin_arrays(arrays, 2);
}
