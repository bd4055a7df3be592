#include "config.h"

#include "testbench/finding/demangle.h"
#include "testbench/finding/ownership.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"

#include <stdlib.h>

#define PACKAGES "/home/me/venv/lib/python3.12/site-packages"

static const struct {
	const char *module, *path, *function;
	enum site_owner owner;
} frames[] = {
	{"/home/me/ld-demo/app", "/home/me/app.c", "main", OWNER_USER},
	{"/home/me/app", "/home/me/app.c", "test_clFinish", OWNER_USER},
	{"/home/me/app", "/home/me/app.cc", "mycl::finish", OWNER_USER},
	{"/home/me/app", NULL, "cl::CommandQueue::finish", OWNER_WRAPPER},
	{"/home/me/app", "/usr/include/CL/opencl.hpp", "finish", OWNER_WRAPPER},
	{"/home/me/app", "/usr/include/c++/12/bits/invoke.h", "invoke", OWNER_WRAPPER},
	{"/home/me/app", "/usr/include/boost/compute/algorithm/sort.hpp", "sort", OWNER_INSTALLED},
	{"/home/me/app", NULL, "_start", OWNER_SYSTEM},
	{"/usr/bin/hashcat", NULL, "hc_clFinish", OWNER_WRAPPER},
	{"/usr/lib/libclFFT.so.2", NULL, "clfftBakePlan", OWNER_INSTALLED},
	{"/usr/lib/libOpenCL.so.1", NULL, NULL, OWNER_SYSTEM},
	{"/usr/lib/python3.11/threading.py", NULL, "run", OWNER_WRAPPER},
	{PACKAGES "/pyopencl/__init__.py", NULL, "enqueue_copy", OWNER_WRAPPER},
	{PACKAGES "/pyopencl/array.py", NULL, "Array.get", OWNER_BINDING},
	{PACKAGES "/reikna/fft.py", NULL, "run", OWNER_INSTALLED},
	{"/home/me/pyopencl/pyopencl/array.py", NULL, "Array.get", OWNER_USER},
};

START_TEST(each_frame_has_its_owner)
{
	struct site site = {.path = frames[_i].path, .function = frames[_i].function};

	ownership_assign(&site, frames[_i].module);
	ck_assert_int_eq(site.owner, frames[_i].owner);
}
END_TEST

START_TEST(the_top_is_the_innermost_frame_that_is_no_wrapper_unless_code_names_another)
{
	struct site wrapper = {.owner = OWNER_WRAPPER}, binding = {.owner = OWNER_BINDING},
		    library = {.owner = OWNER_INSTALLED}, own = {.owner = OWNER_USER};
	struct backtrace stack = {(const struct site *[]){&wrapper, &binding, &library, &own}, 4};

	ck_assert_ptr_eq(backtrace_top(&stack), &library);
	own.is_under_test = wrapper.is_under_test = true;
	ck_assert_ptr_eq(backtrace_top(&stack), &own);
	own.is_under_test = false;
	binding.is_under_test = true;
	ck_assert_ptr_eq(backtrace_top(&stack), &binding);
}
END_TEST

START_TEST(names_lose_their_parameters_and_suffixes)
{
	static const char *const names[][2] = {
		{"_ZN7clblast6BufferIfEC2Em.cold", "clblast::Buffer<float>::Buffer"},
		{"upload.constprop.0", "upload"},
		{"av_free@@LIBAVUTIL_57", "av_free"},
		{"main.run", "main.run"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *name = demangle(names[i][0]);

		ck_assert_str_eq(name, names[i][1]);
		free(name);
	}
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_frame_has_its_owner, 0, ARRAY_SIZE(frames));
	tcase_add_test(tests,
		       the_top_is_the_innermost_frame_that_is_no_wrapper_unless_code_names_another);
	tcase_add_test(tests, names_lose_their_parameters_and_suffixes);
}
