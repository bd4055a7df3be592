/* The cache of program binaries: what goes into a key, and what comes out of an entry. */
#include "config.h"

#include "driver/core/cache.h"
#include "tests/unit/suite.h"
#include "util/build-store.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define KERNEL "kernel void k(global const float *in, global float *out) { *out = *in / 2; }\n"

static struct clrig_device *device;

static void set_up(void)
{
	setenv(CLRIG_CACHE_VARIABLE, "cache", 1);
	ck_assert_int_eq(clrig_device_open("pocl", &device), 0);
}

static struct clrig_program *program_of(const char *text)
{
	struct clrig_program *program;

	ck_assert_int_eq(clrig_program_new(device, &program), 0);
	ck_assert_int_eq(clrig_program_add_include_dir(program, "first"), 0);
	ck_assert_int_eq(clrig_program_add_include_dir(program, "second"), 0);
	ck_assert_int_eq(clrig_program_add_source(program, text, NULL), 0);
	return program;
}

static char *locate(const char *text, const char *options)
{
	struct clrig_program *program = program_of(text);
	char *path = core_cache_locate(program, options);

	clrig_program_free(program);
	return path;
}

static void write_headers(void)
{
	ck_assert_int_eq(
		file_make_dirs("first") | file_make_dirs("second/sub") | file_make_dirs("more"), 0);
	suite_write("second/a.h", "");
	suite_write("second/sub/b.h", "#include \"c.h\"\n#include \"../a.h\"\n");
	suite_write("second/sub/c.h", "#include \"../sub/b.h\"\n");
	suite_write("more/d.h", "");
}

START_TEST(every_file_that_may_be_included_is_in_the_key)
{
	static const struct {
		const char *text, *options, *changed;
	} cases[] = {
		{"#include \"a.h\"", NULL, "second/a.h"},
		{"\xef\xbb\xbf #\tinclude<a.h>", NULL, "second/a.h"},
		{"#inc\\\r\nlude \\ \n\"a.h\"", NULL, "second/a.h"},
		{"%:include \"a.h\"", NULL, "second/a.h"},
		{"# /* x */ import \"a.h\"", NULL, "second/a.h"},
		{"/* x\n */ #/* y\n */include <a.h>", NULL, "second/a.h"},
		{"#\xc2\xa0include <a.h>", NULL, "second/a.h"},
		{"// #include <a.h>", NULL, "second/a.h"},
		{"#include_next <a.h>", NULL, "second/a.h"},
		{"#include <sub/b.h>", NULL, "second/a.h"},
		{"#include <sub/b.h>", NULL, "second/sub/c.h"},
		{"#include <d.h>", "-w -I more", "more/d.h"},
		{"#include <d.h>", "-D A=1 -Imore", "more/d.h"},
		/* New files that hide the old one. */
		{"#include \"a.h\"", NULL, "first/a.h"},
		{"#include \"a.h\"", NULL, "a.h"},
	};

	set_up();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_headers();

		char *before = locate(cases[i].text, cases[i].options);

		suite_write("second/unrelated.h", cases[i].text);

		char *again = locate(cases[i].text, cases[i].options);

		suite_write(cases[i].changed, "int changed;");

		char *after = locate(cases[i].text, cases[i].options);

		ck_assert_msg(before && text_equal(before, again), "case %zu has no steady key", i);
		ck_assert_msg(after && !text_equal(before, after), "case %zu misses the change", i);
		free(after);
		free(again);
		free(before);
	}
	clrig_device_free(device);
}
END_TEST

START_TEST(what_is_in_doubt_has_no_key)
{
	static const char *const cases[][2] = {
		{"#include NAME"},
		{"#include /* x */ \"a.h\""},
		{"#include \"nowhere.h\""},
		{"#include \"../second/a.h\""},
		{"#include <sub>"},
		{"#include"},
		{"?\?=include \"a.h\""},
		{"#if __has_include(<x.h>)"},
		{"__TIME__"},
		{"", "-DNOW=__DATE__"},
		{"", "-DA\t-include\ta.h"},
		{"", "-I \"more\""},
	};
	char *path;

	set_up();
	write_headers();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_msg(!locate(cases[i][0], cases[i][1]), "case %zu has a key", i);
	ck_assert(path = locate("// include the edges, which are included", NULL));
	free(path);
	setenv("POCL_EXTRA_BUILD_FLAGS", "-DA", 1);
	ck_assert_ptr_null(locate("", NULL));
	clrig_device_free(device);
}
END_TEST

static void expect_new_key(const struct clrig_program *program, const char *options, char **last)
{
	char *path = core_cache_locate(program, options);

	ck_assert(path && !text_equal(path, *last));
	free(*last);
	*last = path;
}

START_TEST(parts_options_and_the_device_are_in_the_key)
{
	char *last = NULL;

	set_up();

	struct clrig_program *program = program_of("");

	expect_new_key(program, NULL, &last);
	expect_new_key(program, "-DA", &last);
	clrig_program_add_source(program, "1", "-DB");
	clrig_program_add_header(program, "h", "2");
	expect_new_key(program, "-DA", &last);
	for (size_t i = program->n_parts - 2; i < program->n_parts; i++) {
		program->parts[i].data[0]++;
		expect_new_key(program, "-DA", &last);
		program->parts[i].label[strlen(program->parts[i].label) - 1]++;
		expect_new_key(program, "-DA", &last);
	}
	setenv("POCL_KERNELLIB_NAME", "sse2", 1);
	expect_new_key(program, "-DA", &last);
	device->entry.name[0]++;
	expect_new_key(program, "-DA", &last);
	free(last);
	clrig_program_free(program);
	clrig_device_free(device);
}
END_TEST

static bool came_from_source(const struct clrig_program *program)
{
	size_t size = 0;

	clGetProgramInfo(clrig_program_get_id(program), CL_PROGRAM_SOURCE, 0, NULL, &size);
	return size > 1;
}

/* The smallest normal float, halved. */
static float halve(struct clrig_program *program)
{
	const struct clrig_arg args[] = {{CLRIG_ARG_BUFFER, .buffer = 0},
					 {CLRIG_ARG_BUFFER, .buffer = 1}};
	float in = 0x1p-126F, out = -1;
	struct clrig_job *job;
	struct clrig_run *run;

	clrig_job_new(&job);
	for (int i = 0; i < 2; i++)
		clrig_job_add_buffer(job, &(struct clrig_buffer){.size = sizeof(float)});
	clrig_job_add_step(job, &(struct clrig_step){.launch = {"k", 1, {1}, .args = args, 2}});
	ck_assert_int_eq(clrig_run_new(program, job, &run), 0);
	clrig_run_bind(run, 0, &in, NULL);
	clrig_run_bind(run, 1, NULL, &out);
	ck_assert_int_eq(clrig_run_execute(run), 0);
	clrig_run_free(run);
	clrig_job_free(job);
	return out;
}

#define WARNS "#warning mind the gap\n" KERNEL
#define FLUSHES "-cl-denorms-are-zero"

static void expect_build(enum clrig_cache_state state, bool from_source)
{
	struct clrig_program *program = program_of(WARNS);
	const struct clrig_kernel_info *info;

	ck_assert_int_eq(clrig_program_get_cache_state(program, FLUSHES), state);
	ck_assert_int_eq(clrig_program_build(program, FLUSHES), 0);
	ck_assert_int_eq(came_from_source(program), from_source);
	ck_assert_contains(clrig_program_get_log(program), "<source 1>:1:2: mind the gap");
	ck_assert_int_eq(clrig_program_get_kernel_info(program, "k", &info), 0);
	ck_assert_str_eq(info->parameters[0].name, "in");
	ck_assert_uint_eq(info->parameters[0].qualifiers, CL_KERNEL_ARG_TYPE_CONST);
	ck_assert(halve(program) == 0);
	clrig_program_free(program);
}

START_TEST(a_hit_is_like_a_build_and_a_damaged_entry_is_replaced)
{
	size_t size;

	set_up();
	expect_build(CLRIG_CACHE_ABSENT, true);
	expect_build(CLRIG_CACHE_PRESENT, false);

	char *path = locate(WARNS, FLUSHES), *entry = file_read(path, SIZE_MAX, &size);
	const size_t lengths[] = {0, size - 1, size};

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		if (lengths[i] == size)
			entry[size / 2]++;
		ck_assert_int_eq(file_write(path, entry, lengths[i]), 0);
		expect_build(CLRIG_CACHE_PRESENT, true);
		expect_build(CLRIG_CACHE_PRESENT, false);
	}

	/* A sound entry under another's name. */
	struct clrig_program *other = program_of(KERNEL);
	char *other_path = core_cache_locate(other, NULL);

	free(entry);
	entry = file_read(path, SIZE_MAX, &size);
	build_store_write(other_path, SIZE_MAX, "", 0); /* for its folder */
	ck_assert_int_eq(file_write(other_path, entry, size), 0);
	ck_assert_int_eq(clrig_program_get_cache_state(other, NULL), CLRIG_CACHE_PRESENT);
	ck_assert(!core_cache_load(other, NULL, other_path));
	clrig_program_free(other);
	free(other_path);
	free(entry);
	free(path);
	clrig_device_free(device);
}
END_TEST

START_TEST(a_header_that_changes_during_the_build_is_not_kept)
{
	set_up();
	write_headers();

	struct clrig_program *program = program_of("#include \"a.h\"\n" KERNEL);
	char *before = core_cache_locate(program, NULL);

	suite_write("second/a.h", "// changed\n");
	ck_assert_int_eq(clrig_program_build(program, NULL), 0);
	core_cache_store(program, NULL, before);
	ck_assert_int_eq(access(before, F_OK), -1);
	free(before);
	clrig_program_free(program);
	clrig_device_free(device);
}
END_TEST

START_TEST(the_longest_unused_entries_make_room)
{
	static const char data[70000];
	const size_t limit = 1 << 20; /* 65,536 bytes for each subfolder */
	char *paths[4];
	size_t size;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		paths[i] = build_store_locate("cache", (struct build_key){.low = i});
	for (time_t i = 0; i < 2; i++) {
		build_store_write(paths[i], limit, data, 30000);
		utimensat(AT_FDCWD, paths[i], (struct timespec[]){{i, 0}, {i, 0}}, 0);
	}
	ck_assert_int_eq(file_write("cache/0/notes", data, sizeof(data)), 0);
	free(build_store_read(paths[0], limit, &size));
	build_store_write(paths[2], limit, data, 30000);
	build_store_write(paths[3], limit, data, sizeof(data));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		ck_assert_int_eq(access(paths[i], F_OK), i % 2 ? -1 : 0);
		free(paths[i]);
	}
	ck_assert_int_eq(access("cache/0/notes", F_OK), 0);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, every_file_that_may_be_included_is_in_the_key);
	tcase_add_test(tests, what_is_in_doubt_has_no_key);
	tcase_add_test(tests, parts_options_and_the_device_are_in_the_key);
	tcase_add_test(tests, a_hit_is_like_a_build_and_a_damaged_entry_is_replaced);
	tcase_add_test(tests, a_header_that_changes_during_the_build_is_not_kept);
	tcase_add_test(tests, the_longest_unused_entries_make_room);
}
