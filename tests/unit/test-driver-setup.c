/* libclrig before anything runs: status names, devices, programs and the description of jobs. */
#include "config.h"

#include "host/host-threads.h"
#include "tests/unit/job-kit.h"
#include "util/file.h"

#include <stdlib.h>

START_TEST(status_names_go_both_ways)
{
	int status = 1;

	ck_assert_str_eq(clrig_status_get_name(-54), "CL_INVALID_WORK_GROUP_SIZE");
	ck_assert_str_eq(clrig_status_get_name(0), "CL_SUCCESS");
	ck_assert_ptr_null(clrig_status_get_name(5));
	ck_assert_int_eq(clrig_status_from_name("CL_INVALID", &status), CL_INVALID_VALUE);
	ck_assert_int_eq(status, 1);
	ck_assert_ok(clrig_status_from_name("CLRIG_DEVICE_BUSY", &status));
	ck_assert_int_eq(status, -10001);
}
END_TEST

static int try_selector(const char *selector)
{
	struct clrig_device *device = NULL;
	int rc = clrig_device_open(selector, &device);

	ck_assert((rc == 0) == (device != NULL));
	clrig_device_free(device);
	return rc;
}

START_TEST(devices_are_chosen_by_index_type_or_name)
{
	static const char *const found[] = {"0",	  "CPU", "pocl", "portable COMPUTING",
					    "absent,cpu", ""};
	static const char *const missing[] = {"999", "99999999999999999999999", "absent", ","};

	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		ck_assert_ok(try_selector(found[i]));
	for (size_t i = 0; i < ARRAY_SIZE(missing); i++)
		ck_assert_int_eq(try_selector(missing[i]), CL_DEVICE_NOT_FOUND);
	setenv("CLRIG_DEVICE", "absent", 1);
	ck_assert_int_eq(try_selector(NULL), CL_DEVICE_NOT_FOUND);
	ck_assert_ok(try_selector("0"));
	ck_assert_int_eq(spy_count_objects(), 0);
}
END_TEST

START_TEST(a_machine_without_devices_counts_none)
{
	size_t count = 1;

	setenv("OCL_ICD_VENDORS", ".", 1);
	ck_assert_ok(clrig_device_count(&count));
	ck_assert_uint_eq(count, 0);
	ck_assert_int_eq(try_selector(NULL), CL_DEVICE_NOT_FOUND);
}
END_TEST

static void open_a_device(unsigned int thread, void *results)
{
	struct clrig_device *device = NULL;

	((int *)results)[thread] = clrig_device_open(NULL, &device);
	clrig_device_free(device);
}

START_TEST(r7_threads_make_the_first_call_together)
{
	int results[32];

	ck_assert_ok(host_run(ARRAY_SIZE(results), open_a_device, results));
	for (size_t i = 0; i < ARRAY_SIZE(results); i++)
		ck_assert_ok(results[i]);
}
END_TEST

/* Gives 7 to the kernel `poke` of @p program, which has to store @p expected. */
static void expect_poke(struct kit *kit, struct clrig_program *program, int expected)
{
	struct clrig_run *run;
	int word = 0;

	kit_restart(kit);
	kit_add_ints(kit, 1);
	kit_add_step(kit, LAUNCH("poke", 1, BUFFER(0), INT(0), INT(7)));
	ck_assert_ok(clrig_run_new(program, kit->job, &run));
	ck_assert_ok(clrig_run_bind(run, 0, NULL, &word));
	ck_assert_ok(clrig_run_execute(run));
	ck_assert_int_eq(word, expected);
	clrig_run_free(run);
}

START_TEST(r10_each_sub_device_is_run_and_named_rightly)
{
	struct clrig_device *parts[2];

	setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);

	struct kit kit = kit_open();

	ck_assert_int_eq(clrig_device_partition(kit.device, (unsigned int[]){1, 0}, 2, parts),
			 CL_INVALID_DEVICE_PARTITION_COUNT);
	ck_assert_int_eq(clrig_device_partition(kit.device, (unsigned int[]){1, 2}, 2, parts),
			 CL_INVALID_DEVICE_PARTITION_COUNT);
	ck_assert_ok(clrig_device_partition(kit.device, (unsigned int[]){1, 1}, 2, parts));
	ck_assert_contains(clrig_device_get_name(parts[0]), clrig_device_get_name(kit.device));
	ck_assert_contains(clrig_device_get_name(parts[0]), "sub-device 0");
	ck_assert_contains(clrig_device_get_name(parts[1]), "sub-device 1");
	ck_assert_ptr_eq(clrig_device_get_context(parts[0]), clrig_device_get_context(parts[1]));
	ck_assert_ptr_ne(clrig_device_get_id(parts[0]), clrig_device_get_id(parts[1]));
	for (size_t i = 0; i < 2; i++) {
		struct clrig_program *program = kit_build(parts[i]);

		ck_assert_ptr_ne(clrig_device_get_id(parts[i]), clrig_device_get_id(kit.device));
		expect_poke(&kit, program, 7);
		clrig_program_free(program);
		clrig_device_free(parts[i]);
	}
	kit_close(&kit);
}
END_TEST

START_TEST(kernels_are_described)
{
	struct kit kit = kit_open();
	const struct clrig_kernel_info *info;

	ck_assert_contains(clrig_program_get_kernel_names(kit.program), "poke;");
	ck_assert_int_eq(clrig_program_get_kernel_info(kit.program, "absent", &info),
			 CL_INVALID_KERNEL_NAME);
	ck_assert_ok(clrig_program_get_kernel_info(kit.program, "locate", &info));
	ck_assert_uint_eq(info->n_parameters, 2);
	ck_assert_str_eq(info->parameters[1].name, "scratch");
	ck_assert_str_eq(info->parameters[1].type, "int*");
	ck_assert_uint_eq(info->parameters[1].address, CL_KERNEL_ARG_ADDRESS_LOCAL);
	ck_assert_uint_gt(info->max_group_size, 0);
	ck_assert_uint_eq(info->required_group[0], 0);
	kit_close(&kit);
}
END_TEST

START_TEST(programs_refuse_what_makes_no_sense)
{
	struct kit kit = kit_open();
	struct clrig_program *program;
	const struct clrig_kernel_info *info;
	void *data;
	size_t size;

	ck_assert_int_eq(clrig_program_add_source(kit.program, "", NULL), CL_INVALID_OPERATION);
	ck_assert_int_eq(clrig_program_build(kit.program, NULL), CL_INVALID_OPERATION);
	ck_assert_int_eq(clrig_program_new(NULL, &program), CL_INVALID_DEVICE);
	ck_assert_ok(clrig_program_new(kit.device, &program));
	ck_assert_int_eq(clrig_program_build(program, NULL), CL_INVALID_PROGRAM);
	ck_assert_int_eq(clrig_program_get_binary(program, &data, &size),
			 CL_INVALID_PROGRAM_EXECUTABLE);
	ck_assert_int_eq(clrig_program_get_kernel_info(program, "add", &info),
			 CL_INVALID_PROGRAM_EXECUTABLE);
	ck_assert_int_eq(clrig_run_new(program, kit.job, &kit.run), CL_INVALID_PROGRAM_EXECUTABLE);
	ck_assert_int_eq(clrig_program_add_source(program, NULL, NULL), CL_INVALID_VALUE);
	ck_assert_int_eq(clrig_program_add_header(program, NULL, ""), CL_INVALID_VALUE);
	ck_assert_int_eq(clrig_program_add_binary(program, "", 0), CL_INVALID_VALUE);
	ck_assert_ok(clrig_program_add_spirv(program, "not SPIR-V", 8));
	ck_assert_int_eq(clrig_program_add_source(program, "", NULL), CL_INVALID_OPERATION);

	int rc = clrig_program_build(program, NULL);
	ck_assert_msg(rc == CL_INVALID_OPERATION || rc == CL_INVALID_VALUE, "built with %d", rc);
	clrig_program_free(program);
	kit_close(&kit);
}
END_TEST

START_TEST(include_folders_may_have_any_name)
{
	const char *folder = "caf\xc3\xa9 \"kernels\"";
	struct kit kit = kit_open();
	struct clrig_program *program;

	ck_assert_ok(file_make_dirs(folder));
	suite_write("caf\xc3\xa9 \"kernels\"/body.h",
		    "kernel void found(void) { int x = VALUE; }\n");
	ck_assert_ok(clrig_program_new(kit.device, &program));
	ck_assert_ok(clrig_program_add_include_dir(program, "not there"));
	ck_assert_ok(clrig_program_add_include_dir(program, folder));
	ck_assert_ok(clrig_program_add_source(program, "#include \"body.h\"\n", NULL));
	ck_assert_int_eq(clrig_program_build(program, NULL), CL_BUILD_PROGRAM_FAILURE);
	ck_assert_contains(clrig_program_get_log(program), "caf\xc3\xa9 \"kernels\"/body.h:1");
	ck_assert_ok(clrig_program_build(program, "-DVALUE=1"));
	ck_assert_str_eq(clrig_program_get_kernel_names(program), "found");
	clrig_program_free(program);

	ck_assert_ok(clrig_program_new(kit.device, &program));
	ck_assert_ok(clrig_program_add_include_dir(program, folder));
	ck_assert_ok(clrig_program_add_source(program, "", NULL));
	ck_assert_ok(clrig_program_build(program, NULL));
	ck_assert_str_eq(spy.build_options, "-cl-kernel-arg-info");
	ck_assert_str_eq(clrig_program_get_kernel_names(program), "");
	clrig_program_free(program);
	kit_close(&kit);
}
END_TEST

START_TEST(sources_are_linked_and_the_binary_runs)
{
	struct kit kit = kit_open();
	struct clrig_program *linked, *loaded;
	void *binary;
	size_t size;

	ck_assert_ok(clrig_program_new(kit.device, &linked));
	ck_assert_ok(clrig_program_add_header(linked, "scale.h", "int scale(int x);\n"));
	ck_assert_ok(clrig_program_add_source(
		linked, "int scale(int x) { return x * OWN + ALL; }\n", "-DOWN=100"));
	ck_assert_ok(clrig_program_add_source(
		linked,
		"#include \"scale.h\"\n"
		"kernel void poke(global int *p, int i, int x) { p[i] = scale(x) + ALL; }\n",
		NULL));
	ck_assert_int_eq(clrig_program_build(linked, NULL), CL_COMPILE_PROGRAM_FAILURE);
	ck_assert_contains(clrig_program_get_log(linked), "ALL");
	ck_assert_ok(clrig_program_build(linked, "-DALL=1"));
	expect_poke(&kit, linked, 702);

	ck_assert_ok(clrig_program_get_binary(linked, &binary, &size));
	ck_assert_ok(clrig_program_new(kit.device, &loaded));
	ck_assert_ok(clrig_program_add_binary(loaded, binary, size));
	free(binary);
	ck_assert_ok(clrig_program_build(loaded, NULL));
	expect_poke(&kit, loaded, 702);
	clrig_program_free(loaded);
	clrig_program_free(linked);
	kit_close(&kit);
}
END_TEST

START_TEST(jobs_refuse_what_names_nothing)
{
	struct kit kit = {0};
	const struct clrig_buffer buffers[] = {
		{.kind = CLRIG_BUFFER_IMAGE + 1},
		{.access = CLRIG_ACCESS_WRITE + 1},
		{.reserved[3] = 1},
		{CLRIG_BUFFER_VIEW, .parent = 9},
		{CLRIG_BUFFER_VIEW, .parent = 2},
		{CLRIG_BUFFER_VIEW, .size = 8, .offset = 12},
		{CLRIG_BUFFER_VIEW, .size = SIZE_MAX, .offset = 2},
	};
	const struct clrig_step steps[] = {
		{.kind = CLRIG_STEP_FILL + 1},
		{.launch = {NULL, 1}},
		{.launch = {"add", 0}},
		{.launch = {"add", 4}},
		{.launch = {"add", 1, .n_args = 1}},
		LAUNCH("add", 1, BUFFER(4)),
		LAUNCH("add", 1, {CLRIG_ARG_BUFFER, .offset = 4}),
		LAUNCH("add", 1, {CLRIG_ARG_BUFFER, .buffer = 2, .offset = 17}),
		LAUNCH("add", 1, {CLRIG_ARG_VALUE, .size = 4}),
		{.launch = {"add", 1}, .after = (size_t[]){0}, .n_after = 1},
		{.launch = {"add", 1}, .swaps = true, .swap = {0, 1}},
		{.launch = {"add", 1}, .swaps = true, .swap = {0, 3}},
		{.launch = {"add", 1}, .reserved[0] = 1},
		{CLRIG_STEP_COPY, .copy = {.to = 1, .size = 4}},
		{CLRIG_STEP_COPY, .copy = {.from = 3, .size = 4}},
		{CLRIG_STEP_FILL, .fill = {0, 0, 12, "abc", 3}},
		{CLRIG_STEP_FILL, .fill = {0, 16, 1, "a", 1}},
	};

	kit_restart(&kit);
	kit_add_ints(&kit, 4);
	kit_add_buffer(&kit, (struct clrig_buffer){.size = 3});
	kit_add_buffer(&kit, (struct clrig_buffer){CLRIG_BUFFER_SVM, .size = 16});
	kit_add_buffer(&kit, (struct clrig_buffer){CLRIG_BUFFER_IMAGE, .size = 16});
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		ck_assert_msg(clrig_job_add_buffer(kit.job, &buffers[i]) == CL_INVALID_VALUE,
			      "buffer %zu", i);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		ck_assert_msg(clrig_job_add_step(kit.job, &steps[i]) == CL_INVALID_VALUE,
			      "step %zu", i);
	ck_assert_int_eq(clrig_job_set_status_word(kit.job, 0, 0), CL_INVALID_VALUE);
	ck_assert_int_eq(clrig_job_set_status_word(kit.job, 1, 1), CL_INVALID_VALUE);
	ck_assert_uint_eq(clrig_job_get_status_word(kit.job, NULL), CLRIG_NONE);
	ck_assert_ptr_null(clrig_job_get_buffer(kit.job, 4));
	ck_assert_ptr_null(clrig_job_get_step(kit.job, 0));
	kit_close(&kit);
}
END_TEST

START_TEST(a_job_keeps_its_own_copy_of_a_step)
{
	struct kit kit = {0};
	char name[] = "poke";
	int value = 5;

	kit_restart(&kit);
	kit_add_step(&kit,
		     LAUNCH(name, 1, {CLRIG_ARG_VALUE, .value = &value, .size = sizeof(value)}));
	name[0] = 'j';
	value = 6;
	ck_assert_str_eq(clrig_job_get_step(kit.job, 0)->launch.kernel, "poke");
	ck_assert_ints(clrig_job_get_step(kit.job, 0)->launch.args[0].value, 5);
	kit_close(&kit);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, status_names_go_both_ways);
	tcase_add_test(tests, devices_are_chosen_by_index_type_or_name);
	tcase_add_test(tests, a_machine_without_devices_counts_none);
	tcase_add_test(tests, r7_threads_make_the_first_call_together);
	tcase_add_test(tests, r10_each_sub_device_is_run_and_named_rightly);
	tcase_add_test(tests, kernels_are_described);
	tcase_add_test(tests, programs_refuse_what_makes_no_sense);
	tcase_add_test(tests, include_folders_may_have_any_name);
	tcase_add_test(tests, sources_are_linked_and_the_binary_runs);
	tcase_add_test(tests, jobs_refuse_what_names_nothing);
	tcase_add_test(tests, a_job_keeps_its_own_copy_of_a_step);
}
