#include "config.h"

#include "testbench/vector/edit/vector-write.h"
#include "testbench/vector/load.h"
#include "testbench/vector/source/include-scan.h"
#include "tests/unit/random-vector.h"
#include "tests/unit/same-vector.h"
#include "tests/unit/suite.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#define BATCHES 4
#define SEEDS_IN_A_BATCH 100

static uint64_t seed;

static struct vector *load(const char *path)
{
	struct vector_file file;

	vector_file_load(path, 0, &file);
	ck_assert_msg(file.count == 1 && file.entries->vector, "seed %ju: %s", (uintmax_t)seed,
		      file.entries->error);

	struct vector *vector = file.entries->vector;

	file.entries->vector = NULL;
	vector_file_clear(&file);
	return vector;
}

static void save(const char *path, const struct vector *vector)
{
	char *error = NULL;
	int rc = vector_write(path, vector, &error);

	ck_assert_msg(rc == 0, "seed %ju: %s", (uintmax_t)seed, error);
}

static size_t count_files(const char *pattern)
{
	glob_t found;
	size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

	globfree(&found);
	return count;
}

START_TEST(any_vector_loads_back_the_same)
{
	for (int i = 0; i < SEEDS_IN_A_BATCH; i++) {
		seed = _i * SEEDS_IN_A_BATCH + i;

		struct vector *vector = random_vector(seed);
		char *path = text_format("%d.yaml", i);

		save(path, vector);

		struct vector *again = load(path);
		const char *difference = vectors_differ(vector, again);

		ck_assert_msg(!difference, "seed %ju: not so: %s", (uintmax_t)seed, difference);
		vector_free(again);
		vector_free(vector);
		free(path);
	}
}
END_TEST

static const char by_hand[] =
	"clrig: 1\n"
	"name: scale\n"
	"program:\n"
	"  text: |\n"
	"    kernel void k(global float *a, global float *b, uint n) {}\n"
	"buffers:\n"
	"  a: {type: float, shape: [2, 2], data: [[0.1, -0], [inf, 1e-45]]}\n"
	"  b: {type: float, count: 1000, fill: 2.5}\n"
	"steps:\n"
	"- kernel: k\n"
	"  global: [4]\n"
	"  args: [a, b, {uint: 4}]\n"
	"expect:\n"
	"  status: 0\n"
	"  buffers:\n"
	"    b: {region: {start: [1], count: [2]}, data: [1, 2], tolerance: {ulp: 2}}\n";

START_TEST(it_reads_as_if_written_by_hand)
{
	suite_write("in.yaml", by_hand);

	struct vector *vector = load("in.yaml");

	save("out.yaml", vector);

	char *text = file_read("out.yaml", 4096, NULL);

	ck_assert_str_eq(text, by_hand);
	ck_assert_uint_eq(count_files("data"), 0);
	free(text);
	vector_free(vector);
}
END_TEST

static struct vector *load_large_call(void)
{
	suite_write("in.yaml",
		    "clrig: 1\n"
		    "call: {count: 999, input1: {range: {}}, input2: {range: {}}, w1: 1, w2: 1}\n"
		    "expect: {buffers: {output: {range: {start: 1}}}}\n");
	return load("in.yaml");
}

START_TEST(equal_contents_are_stored_once)
{
	struct vector *vector = load_large_call();

	save("one.yaml", vector);
	save("two.yaml", vector);
	ck_assert_uint_eq(count_files("data/*.npy"), 2);
	vector_free(vector);
}
END_TEST

START_TEST(a_failure_leaves_the_old_file)
{
	struct vector *vector = load_large_call();
	char *error = NULL;

	suite_write("data", "not a folder");
	suite_write("out.yaml", "old");
	ck_assert_int_eq(vector_write("out.yaml", vector, &error), -1);
	ck_assert_int_eq(errno, ENOTDIR);
	ck_assert_contains(error, "data: Not a directory");

	char *text = file_read("out.yaml", 4096, NULL);

	ck_assert_str_eq(text, "old");
	free(text);
	free(error);
	vector_free(vector);
}
END_TEST

START_TEST(what_the_format_cannot_say_is_refused)
{
	struct vector *vector = load_large_call();
	char *error = NULL;

	text_replace(&vector->name, "caf\xe9");
	ck_assert_int_eq(vector_write("out.yaml", vector, &error), -1);
	ck_assert_int_eq(errno, EINVAL);
	ck_assert_contains(error, "not UTF-8");
	ck_assert_uint_eq(count_files("out.yaml*"), 0);
	free(error);
	vector_free(vector);
}
END_TEST

START_TEST(included_files_come_along)
{
	struct includes includes;

	ck_assert_int_eq(file_make_dirs("src/lib/sub") | file_make_dirs("out"), 0);
	suite_write("src/lib/k.cl", "#include \"sub/a.h\"\n  # include <../up.h>\n");
	suite_write("src/lib/sub/a.h", "#include \"b.h\"\n");
	suite_write("src/lib/sub/b.h", "#include \"a.h\"\n");
	suite_write("src/lib/unused.h", "");
	suite_write("src/up.h", "#define UP\n");
	suite_write(
		"src/v.yaml",
		"{clrig: 1, program: lib/k.cl, steps: [{kernel: k, global: 1}], expect: {status: 0}}");

	struct vector *vector = load("src/v.yaml");

	save("out/v.yaml", vector);
	vector_free(vector);
	ck_assert_int_eq(file_remove_tree("src") | rename("out", "moved"), 0);
	vector = load("moved/v.yaml");
	includes_find(&vector->program, &includes);
	ck_assert_uint_eq(includes.count, 3);
	ck_assert_str_eq(includes.files[1].text, "#define UP\n");
	includes_clear(&includes);
	vector_free(vector);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, any_vector_loads_back_the_same, 0, BATCHES);
	tcase_add_test(tests, it_reads_as_if_written_by_hand);
	tcase_add_test(tests, equal_contents_are_stored_once);
	tcase_add_test(tests, a_failure_leaves_the_old_file);
	tcase_add_test(tests, what_the_format_cannot_say_is_refused);
	tcase_add_test(tests, included_files_come_along);
}
