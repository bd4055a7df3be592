#include "config.h"

#include "tests/programs/hostile/kit.h"

#include <stdlib.h>

const struct scene special_scenes[] = {
	{"plain-sight", break_rules_in_plain_sight},
	{"on-the-device", break_rules_on_the_device},
	{"broken-loans", break_loans},
	{"kept-loans", keep_loans},
	{"liberties", show_liberties},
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

const struct hostile_control *get_control(void)
{
	const struct hostile_control *control;
	cl_platform_id platform;

	OK(clGetPlatformIDs(1, &platform, NULL));
	control = clGetExtensionFunctionAddressForPlatform(platform, HOSTILE_CONTROL_NAME);
	if (!control)
		abort();
	return control;
}

void lend_both(cl_int *input, cl_int *output)
{
	const struct lent_array arrays[] = {
		{"input", input, BYTES, false, BYTES, true},
		{"output", output, BYTES, true, BYTES, true},
	};

	get_control()->lend(arrays, 2);
}
