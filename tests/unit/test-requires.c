#include "config.h"

#include "testbench/vector/load.h"
#include "testbench/vector/requires.h"
#include "tests/unit/suite.h"
#include "util/text.h"

#include <stdlib.h>

#define VIEW(at) "buffers: {a: {type: char, count: 8192}, b: {view: {buffer: a, offset: " at "}}}"
#define IMAGE(format) "buffers: {a: {image: {type: 2d, width: 1, height: 1, " format "}}}"

/* On PoCL's CPU device. */
static const struct {
	const char *line, *reason;
} cases[] = {
	{"requires: {}", NULL},
	{"requires: {extensions: cl_khr_byte_addressable_store, platform_extensions: [cl_khr_icd]}",
	 NULL},
	{"requires: {extensions: [cl_khr_byte_addressable]}",
	 "the device lacks cl_khr_byte_addressable"},
	{"requires: {platform_extensions: cl_khr_icd cl_none}", "the platform lacks cl_none"},
	{"requires: {opencl: 1.2, opencl_c: {min: 1.1, max: 9}}", NULL},
	{"requires: {opencl: 9}", "needs OpenCL 9,"},
	{"requires: {opencl_c: 9.1}", "needs OpenCL C 9.1,"},
	{"requires: {opencl_c: {max: 1.0}}", "needs OpenCL C 1.0 at most"},
	{"requires: {device: 'gpu, CPU', platform: pocl, platform_regex: ^Port}", NULL},
	{"requires: {device: gpu}", "needs a device that matches 'gpu'"},
	{"requires: {platform: other}", "needs a platform that matches"},
	{"requires: {device_regex: ^$}", "needs a device that matches"},
	{"requires: {max_compute_units: 1, max_work_item_sizes: [2, 2], images: true}", NULL},
	{"requires: {max_compute_units: 1e6}", "max_compute_units of 1000000"},
	{"requires: {limits: {CL_DEVICE_LOCAL_MEM_SIZE: 1e15}}", "needs a local_mem_size"},
	{"requires: {max_work_item_sizes: [1, 1e12]}", "in dimension 1"},
	{VIEW("4096"), NULL},
	{VIEW("4"), "a view starts at byte 4"},
	{IMAGE("order: rgba, channel: float"), NULL},
	{IMAGE("order: srgb, channel: float"), "no 2d images of srgb float"},
};

static void check_case(const struct clrig_device *device, const char *line, const char *expected)
{
	char *text = text_format("clrig: 1\nprogram: {text: x}\nsteps: [{kernel: k, global: 1}]\n"
				 "expect: {status: 0}\n%s\n",
				 line);
	struct vector_file file;
	char *reason;

	suite_write("v.yaml", text);
	vector_file_load("v.yaml", 0, &file);
	ck_assert_pstr_eq(file.entries[0].error, NULL);
	reason = requires_unmet(file.entries[0].vector, device, false);
	if (expected)
		ck_assert_contains(reason, expected);
	else
		ck_assert_pstr_eq(reason, NULL);
	free(reason);
	vector_file_clear(&file);
	free(text);
}

/* One test, since each process that opens the device is slow to start. */
START_TEST(a_vector_is_skipped_only_for_what_the_device_lacks)
{
	struct clrig_device *device;

	ck_assert_int_eq(clrig_device_open("Portable Computing Language", &device), 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check_case(device, cases[i].line, cases[i].reason);
	clrig_device_free(device);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_vector_is_skipped_only_for_what_the_device_lacks);
}
