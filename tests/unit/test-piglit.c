#include "config.h"

#include "testbench/vector/import/piglit.h"
#include "tests/unit/array-text.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

#define SOURCE(settings) "/*!\n[config]\n" settings "\n!*/\n"
/* The settings start on line 5. */
#define TEST(settings) SOURCE("kernel_name: k\n[test]\n" settings)
#define LAYOUT(format)                                                       \
	" image_type 2d image_width 2 image_height 1 image_channel_order R " \
	"image_channel_data_type " format

static struct vector_file file;

static void clear_file(void)
{
	vector_file_clear(&file);
	file = (struct vector_file){0};
}

static const struct vector *import(const char *path, const char *text)
{
	clear_file();
	piglit_parse(path, text, strlen(text), &file);
	ck_assert_uint_gt(file.count, 0);
	ck_assert_pstr_eq(file.entries[0].error, NULL);
	return file.entries[0].vector;
}

static const struct clrig_launch *launch_of(size_t entry)
{
	return &clrig_job_get_step(file.entries[entry].vector->job, 0)->launch;
}

static void expect_array(const struct array *array, const char *expected)
{
	char *text = array_text(array);

	ck_assert_str_eq(text, expected);
	free(text);
}

START_TEST(a_header_is_told_from_other_comments)
{
	ck_assert(piglit_has_header("/*! Doxygen. */\n/*!\r\n [ config ] # here\r\n!*/"));
	ck_assert(piglit_has_header("/*!\n[test]\n*/"));
	ck_assert(!piglit_has_header("/*! Adds a[i] to b[i]!*/ kernel void k() {}"));
	ck_assert(!piglit_has_header("/*\n[config]\n*/"));
}
END_TEST

static const struct {
	const char *text, *values;
} inputs[] = {
	{TEST("arg_in: 0 buffer char[4] 255 -0x80 010 +1"), "char: -1 -128 8 1"},
	{TEST("arg_in: 0 buffer ulong[1] 18446744073709551615"), "ulong: 18446744073709551615"},
	{TEST("arg_in: 0 buffer float[5] -NAN Infinity 0x1.8p1 1e50 -0.0"),
	 "float: nan inf 3 inf -0"},
	{TEST("arg_in: 0 buffer half[2] 2051 -2051"), "half: 2050 -2050"},
	{TEST("arg_in: 0 buffer int3[2] repeat 1 2"), "int3: 1 2 1 2 1 2"},
	{TEST("arg_in: 0 buffer int[3] 1 \\ # one\r\n 2 \\\r\n 3 \\\r\n\r\nname: x"), "int: 1 2 3"},
	{TEST("arg_in: 0 image uchar 1 2" LAYOUT("UNORM_INT8")), "uchar 1x2: 1 2"},
	{TEST("arg_in: 0 buffer uchar[4] repeat 1\narg_out: 0 buffer short[2] 0 0"),
	 "short: 257 257"},
};

START_TEST(values_mean_what_they_do_to_piglit)
{
	expect_array(&import("t.cl", inputs[_i].text)->buffers[0].array, inputs[_i].values);
}
END_TEST

START_TEST(each_kind_of_argument_is_passed)
{
	const struct vector *vector = import(
		"t.cl", TEST("arg_out: 5 buffer float[2] 1 2 tolerance 3 ulp\n"
			     "arg_in: 0 short3 1 2 3\n"
			     "arg_in: 1 int4 NULL\n"
			     "arg_in: 2 buffer int[9] NULL\n"
			     "arg_in: 3 sampler normalized_coords 1 addressing_mode "
			     "MIRRORED_REPEAT filter_mode linear\n"
			     "arg_in: 4 buffer long[2] random\n"
			     "arg_out: 6 image float repeat 0 " LAYOUT("FLOAT tolerance 0.5")));
	const struct clrig_arg *args = launch_of(0)->args;
	const int64_t *random = vector->buffers[args[4].buffer].array.data;

	ck_assert_mem_eq(args[0].value, ((short[]){1, 2, 3, 0}), 8);
	ck_assert_uint_eq(args[0].size, 8);
	ck_assert(args[1].kind == CLRIG_ARG_LOCAL && args[1].size == 16);
	ck_assert(args[2].kind == CLRIG_ARG_NULL && args[2].size == 36);
	ck_assert(args[3].sampler.normalized && args[3].sampler.filter == CL_FILTER_LINEAR);
	ck_assert_uint_eq(args[3].sampler.addressing, CL_ADDRESS_MIRRORED_REPEAT);
	ck_assert_int_ne(random[0], random[1]);
	ck_assert_ptr_null(vector->buffers[args[5].buffer].array.data);
	ck_assert_int_eq(clrig_job_get_buffer(vector->job, args[6].buffer)->kind,
			 CLRIG_BUFFER_IMAGE);

	ck_assert_uint_eq(vector->n_expectations, 2);
	expect_array(&vector->expectations[0].values, "float: 1 2");
	ck_assert_uint_eq(vector->expectations[0].tolerance.ulp, 3);
	ck_assert_double_eq(vector->expectations[1].tolerance.abs, 0.5);
}
END_TEST

START_TEST(tests_inherit_the_config)
{
	import("dir/t.cl", SOURCE("kernel_name: k\ndimensions: 2\nglobal_size: 4 6 9\n"
				  "[test]\nname: first\n"
				  "[test]\nkernel_name: other\nlocal_size: NULL\n"
				  "global_offset: 1 2 3\n[test]"));

	ck_assert_uint_eq(file.count, 3);
	ck_assert_str_eq(file.entries[0].vector->name, "t/first");
	ck_assert_str_eq(file.entries[2].vector->name, "t/test 3");
	ck_assert_uint_eq(launch_of(0)->global[1], 6);
	ck_assert_uint_eq(launch_of(0)->local[1], 1);
	ck_assert_str_eq(launch_of(1)->kernel, "other");
	ck_assert_uint_eq(launch_of(1)->local[0], 0);
	ck_assert_uint_eq(launch_of(1)->offset[1], 2);
	ck_assert_str_eq(launch_of(2)->kernel, "k");
}
END_TEST

START_TEST(the_config_becomes_requirements)
{
	const struct vector *vector = import(
		"t.cl", SOURCE("clc_version_min: 20\nbuild_options: -DA\nneed_image_support: true\n"
			       "device_regex: ^gfx\nplatform_regex: Mesa\n"
			       "require_device_extensions: a  b\nrequire_device_features: pipes\n"
			       "require_platform_extensions: c"));
	json_t *expected =
		json_pack("{ss, sb, ss, ss, s[sss], s[s]}", "opencl_c", "2.0", "images", true,
			  "device_regex", "^gfx", "platform_regex", "Mesa", "extensions", "a", "b",
			  "__opencl_c_pipes", "platform_extensions", "c");

	ck_assert(json_equal(vector->requires, expected));
	ck_assert_str_eq(vector->program.options, "-DA -cl-std=CL2.0");
	json_decref(expected);

	vector = import("t.cl", SOURCE("clc_version_max: 11"));
	ck_assert_uint_eq(json_object_size(vector->requires), 0);
	ck_assert_str_eq(vector->program.options, "-cl-std=CL1.1");
	vector = import("t.cl", SOURCE("clc_version_min: 10"));
	ck_assert_str_eq(vector->program.options, "-cl-std=CL1.2");
	vector = import("t.cl", SOURCE("build_options: -cl-std=CL3.0"));
	ck_assert_str_eq(vector->program.options, "-cl-std=CL3.0");
}
END_TEST

START_TEST(the_program_may_be_a_file_or_a_section)
{
	const struct vector *vector;

	suite_write("k.inc", "code");
	vector = import("t.program_test", "[config]\nprogram_source_file: k.inc");
	ck_assert_str_eq(vector->program.sources[0].text, "code");
	vector = import("t.program_test", "[config]\nprogram_binary_file: k.inc");
	ck_assert_mem_eq(vector->program.blob, "code", 4);
	vector = import("t.program_test", "[program source]\n#define A \\\n[x]\n[config]\n");
	ck_assert_str_eq(vector->program.sources[0].text, "#line 2\n#define A \\\n[x]\n");
	vector = import("t.program_test", "[config]\n[program binary]\nbits");
	ck_assert_uint_eq(vector->program.blob_size, 4);
}
END_TEST

static const struct {
	const char *path, *text, *error;
} refusals[] = {
	{"t.cl", "kernel void k() {}", "t.cl:1: no test"},
	{"t.cl", "\n/*!\n[config]\n*/", "t.cl:2: the header does not end with !*/"},
	{"t.cl", SOURCE("") SOURCE(""), "t.cl:5: a second header"},
	{"t.cl", SOURCE("[config]"), "t.cl:3: a second [config]"},
	{"t.cl", SOURCE("[tests]"), "t.cl:3: '[tests]' is neither a section nor"},
	{"t.cl", SOURCE("arg_in: 0 int 1"), "t.cl:3: unknown key 'arg_in' in [config]"},
	{"t.cl", SOURCE("device_regex: ("), "t.cl:3: '(' is not a regular expression"},
	{"t.cl", SOURCE("program_source_file: k"), "t.cl:3: a second program"},
	{"t.cl", SOURCE("[test]"), "t.cl:3: the test has no kernel_name"},
	{"t.cl", SOURCE("expect_build_fail: 1\n[test]"), "t.cl:4: a file with expect_build_fail"},
	{"t.program_test", "", "t.program_test:1: no [config]"},
	{"t.program_test", "[test]\n[config]", "t.program_test:1: [config] must come before"},
	{"t.program_test", "[config]", "t.program_test:1: no program"},
	{"t.program_test", "[config]\nprogram_source_file: gone", "gone: No such file"},
	{"t.cl", TEST("arg_ot: 0 buffer int[1] 1"), "t.cl:5: unknown key 'arg_ot' in [test]"},
	{"t.cl", TEST("global_size: 4"), "t.cl:5: global_size takes 3 whole numbers"},
	{"t.cl", TEST("dimensions: 4"), "t.cl:5: dimensions must be"},
	{"t.cl", TEST("arg_in: 1 int 1"), "t.cl:4: argument 0 is not given"},
	{"t.cl", TEST("arg_in: 0 int 1\narg_in: 0 int 1"), "t.cl:6: arg_in: argument 0 is already"},
	{"t.cl", TEST("arg_in: 0 int 1.5"), "t.cl:5: arg_in: '1.5' is not a whole number"},
	{"t.cl", TEST("arg_in: 0 uint -1"), "'-1' is negative"},
	{"t.cl", TEST("arg_in: 0 int5 1"), "unknown type 'int5'"},
	{"t.cl", TEST("arg_in: 0 buffer int[99999999999] repeat 1"), "over its size limit"},
	{"t.cl", TEST("arg_in: 0 buffer int[1] 1 tolerance 1"), "only arg_out takes a tolerance"},
	{"t.cl", TEST("arg_in: 0 image int 1 2" LAYOUT("SNORM_INT8")),
	 "has 1 bytes, but int has 4"},
	{"t.cl", TEST("arg_out: 0 int 1"), "an output is a buffer or an image"},
	{"t.cl", TEST("arg_out: 0 buffer int2[2] 1 2 3"), "3 values given, but int2[2] takes 4"},
	{"t.cl", TEST("arg_out: 0 buffer int[1] random"), "an output cannot be random"},
	{"t.cl", TEST("arg_out: 0 buffer int[1] 1 tolerance 1 ulp"), "needs a floating-point type"},
	{"t.cl", TEST("arg_out: 0 buffer float[1] 1 tolerance 1 ulps"), "unexpected 'ulps'"},
	{"t.cl", TEST("arg_in: 0 buffer int[2] 1 2\narg_out: 0 buffer int[1] 1"),
	 "t.cl:6: argument 0 has 8 bytes as an input, but 4 as an output"},
};

START_TEST(mistakes_are_refused_with_their_line)
{
	piglit_parse(refusals[_i].path, refusals[_i].text, strlen(refusals[_i].text), &file);
	ck_assert_uint_eq(file.count, 1);
	ck_assert_contains(file.entries[0].error, refusals[_i].error);
}
END_TEST

START_TEST(a_bad_value_costs_only_its_own_test)
{
	import("t.cl", TEST("[test]\narg_in: 0 int x\n[test]"));
	ck_assert_uint_eq(file.count, 3);
	ck_assert_str_eq(file.entries[1].name, "t/test 2");
	ck_assert_contains(file.entries[1].error, "t.cl:6: ");
	ck_assert_ptr_nonnull(file.entries[2].vector);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, clear_file);
	tcase_add_test(tests, a_header_is_told_from_other_comments);
	tcase_add_loop_test(tests, values_mean_what_they_do_to_piglit, 0, ARRAY_SIZE(inputs));
	tcase_add_test(tests, each_kind_of_argument_is_passed);
	tcase_add_test(tests, tests_inherit_the_config);
	tcase_add_test(tests, the_config_becomes_requirements);
	tcase_add_test(tests, the_program_may_be_a_file_or_a_section);
	tcase_add_loop_test(tests, mistakes_are_refused_with_their_line, 0, ARRAY_SIZE(refusals));
	tcase_add_test(tests, a_bad_value_costs_only_its_own_test);
}
