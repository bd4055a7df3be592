#include "config.h"

#include "testbench/vector/import/npy.h"
#include "tests/unit/array-text.h"
#include "tests/unit/suite.h"
#include "util/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1
#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }"

struct sample {
	const char *header, *data;
	size_t size;
	const char *type, *result;
};

static size_t write_npy(int version, const char *header, int padding, const char *data, size_t size)
{
	FILE *file = fopen("a.npy", "wb");
	size_t length = strlen(header) + (size_t)padding + 1;

	ck_assert_ptr_nonnull(file);
	fprintf(file, "\x93NUMPY%c%c", version, 0);
	for (int i = 0; i < (version == 1 ? 2 : 4); i++)
		fputc((int)(length >> (8 * i)) & 0xff, file);
	fprintf(file, "%s%*s\n", header, padding, "");
	fwrite(data, 1, size, file);
	length = (size_t)ftell(file);
	ck_assert_int_eq(fclose(file), 0);
	return length;
}

/* The values, or the error. */
static char *read_as_text(const struct type *type)
{
	struct array array = {.type = type};
	char *text = NULL;

	if (npy_read("a.npy", 1024, &array, &text) < 0)
		return text;
	text = array_text(&array);
	free(array.data);
	return text;
}

static void expect_read(const struct type *type, const char *expected)
{
	char *text = read_as_text(type);

	ck_assert_str_eq(text, expected);
	free(text);
}

static const struct {
	int version, padding;
	const char *header, *data;
} forms[] = {
	{1, 0, HEADER("'<i2'", "(2, 3)"), "\1\0\2\0\3\0\4\0\5\0\0\1"},
	{2, 0, HEADER("'<i2'", "(2, 3)"), "\1\0\2\0\3\0\4\0\5\0\0\1"},
	{3, 0, HEADER("'<i2'", "(2, 3)"), "\1\0\2\0\3\0\4\0\5\0\0\1"},
	{1, 1024, HEADER("'<i2'", "(2L, 3L)"), "\1\0\2\0\3\0\4\0\5\0\0\1"},
	{1, 0, HEADER("'>i2'", "(2, 3)"), "\0\1\0\2\0\3\0\4\0\5\1\0"},
	{1, 0, "{\"shape\":(2,3),\"fortran_order\":True,\"descr\":\"<i2\"}",
	 "\1\0\4\0\2\0\5\0\3\0\0\1"},
};

START_TEST(each_form_gives_the_same_values_until_it_is_truncated)
{
	size_t size = write_npy(forms[_i].version, forms[_i].header, forms[_i].padding,
				forms[_i].data, 12);

	expect_read(NULL, "short 2x3: 1 2 3 4 5 256");
	while (size-- > 0) {
		ck_assert_int_eq(truncate("a.npy", (off_t)size), 0);

		char *error = read_as_text(NULL);

		ck_assert_contains(error, "a.npy: the file is truncated");
		free(error);
	}
}
END_TEST

static const struct sample samples[] = {
	{HEADER("'|b1'", "(3,)"), BYTES("\1\0\1"), NULL, "uchar: 1 0 1"},
	{HEADER("'|i1'", "()"), BYTES("\xff"), NULL, "char: -1"},
	{HEADER("'<f8'", "(0,)"), BYTES(""), "int", "int:"},
	{HEADER("'<f2'", "(1,)"), BYTES("\0\x3e"), NULL, "half: 1.5"},
	{HEADER("'>c8'", "(1,)"), BYTES("\x3f\x80\0\0\x40\0\0\0"), NULL, "float2: 1 2"},
	{HEADER("'>f8'", "(1,)"), BYTES("\x3f\xb9\x99\x99\x99\x99\x99\x9a"), "float", "float: 0.1"},
	{HEADER("'>f4'", "(1,)"), BYTES("\x40\0\0\0"), "uint", "uint: 2"},
	{HEADER("'|u1'", "(2, 3)"), BYTES("\1\2\3\4\5\6"), "float3", "float3: 1 2 3 4 5 6"},
	{HEADER("'|u1'", "(6,)"), BYTES("\1\2\3\4\5\6"), "uchar3", "uchar3: 1 2 3 4 5 6"},
	{HEADER("'|u1'", "(2, 4)"), BYTES("\1\2\3\0\4\5\6\0"), "uchar3", "uchar3: 1 2 3 4 5 6"},
	{HEADER("'|u1'", "(1, 3, 2)"), BYTES("\1\2\3\4\5\6"), "int2", "int2 1x3: 1 2 3 4 5 6"},
	{HEADER("[(('x', 's0'), '|u1'), (('y', 's1'), '|u1')]", "(1,)"), BYTES("\1\2"), "uchar2",
	 "uchar2: 1 2"},

	{HEADER("'|u1'", "(1,)"), BYTES("\1\2"), NULL,
	 "a.npy: 1 byte too long; a file holds one array"},
	{HEADER("'|i1'", "(2,)"), BYTES("\1\xff"), "uint",
	 "a.npy: element [1] is -1, which type uint cannot hold"},
	{HEADER("'>f4'", "(1,)"), BYTES("\x3f\xc0\0\0"), "int",
	 "a.npy: element [0] is 1.5, which type int cannot hold"},
	{HEADER("'>u4'", "(1,)"), BYTES("\0\1\0\0"), "half",
	 "a.npy: element [0] is 65536, which type half cannot hold"},
	{HEADER("'|u1'", "(2, 3)"), BYTES("\1\2\3\4\5\6"), "uchar2",
	 "a.npy: its last axis has 3 values, but each uchar2 takes 2"},
	{HEADER("'>c8'", "(1,)"), BYTES("\0\0\0\0\0\0\0\0"), "float",
	 "a.npy: it has 2 numbers for each 'float', which takes 1"},
	{HEADER("'|O'", "(1,)"), BYTES("x"), NULL,
	 "a.npy: dtype '|O' has no OpenCL equivalent; convert it with astype()"},
	{HEADER("[('a', '|u1')]", "(1,)"), BYTES("\1"), NULL,
	 "a.npy: it holds records, so the buffer needs a type"},
	{HEADER("'|u1'", "(4294967296, 4294967296)"), BYTES(""), NULL,
	 "a.npy: the header has no usable 'shape'"},
	{HEADER("'|u1'", "(-1,)"), BYTES(""), NULL, "a.npy: the header is damaged"},
	{"{'descr': '|u1", BYTES(""), NULL, "a.npy: the header is damaged"},
};

START_TEST(values_are_converted_or_refused)
{
	const struct sample *sample = &samples[_i];

	write_npy(1, sample->header, 0, sample->data, sample->size);
	expect_read(sample->type ? type_find(sample->type) : NULL, sample->result);
}
END_TEST

START_TEST(the_limit_counts_converted_bytes)
{
	static const char zeros[200];

	write_npy(1, HEADER("'|u1'", "(200,)"), 0, zeros, sizeof(zeros));
	expect_read(type_find("long"),
		    "a.npy: 200 elements of long exceed the limit of 1024 bytes");
}
END_TEST

START_TEST(other_files_are_named_for_what_they_are)
{
	expect_read(NULL, "a.npy: No such file or directory");
	suite_write("a.npy", "1 2 3 4 5 6 7 8\n");
	expect_read(NULL, "a.npy: not a .npy file; give raw bytes another extension");
	write_npy(4, HEADER("'|u1'", "(0,)"), 0, "", 0);
	expect_read(NULL, "a.npy: unknown .npy version 4.0");
}
END_TEST

static struct type *new_particle(void)
{
	struct type *type = type_new_struct("particle");

	type_add_field(type, "id", type_find("char"), 0);
	type_add_field(type, "at", type_find("short3"), 0);
	return type;
}

START_TEST(a_struct_takes_fields_by_name)
{
	struct type *type = new_particle();

	write_npy(1, HEADER("[('at', '|u1', (3,)), ('', '|V1'), ('id', '>i2')]", "(1,)"), 0,
		  BYTES("\1\2\3x\0\7"));
	expect_read(type, "particle: 7 1 2 3");
	write_npy(1, HEADER("[('at', '|u1', (3,)), ('ID', '|u1')]", "(1,)"), 0, BYTES("\1\2\3\7"));
	expect_read(type, "a.npy: it lacks field 'id' of particle");
	write_npy(1, HEADER("[('at', '|u1', (3,)), ('id', '|u1'), ('m', '|u1')]", "(1,)"), 0,
		  BYTES("\1\2\3\7\1"));
	expect_read(type, "a.npy: it has a field 'm', which particle lacks");
	type_free(type);
}
END_TEST

START_TEST(what_is_written_is_read_back)
{
	struct type *particle = new_particle(), *pair = type_new_struct("pair");
	short data[] = {0x0101, 9, 9, 9, 2, 3, 4, 9, 0x0202, 9, 9, 9, 6, 7, 8, 9};
	struct array grid = {type_find("short3"), 4, 2, {2, 2}, data};
	char *error = NULL;

	ck_assert_int_eq(npy_write("a.npy", &grid, &error), 0);
	expect_read(grid.type, "short3 2x2: 257 9 9 2 3 4 514 9 9 6 7 8");

	type_add_field(pair, "both", particle, 2);
	ck_assert_int_eq(
		npy_write("a.npy", &(struct array){.type = pair, .count = 1, .data = data}, &error),
		0);
	expect_read(pair, "pair: 1 2 3 4 2 6 7 8");

	ck_assert_int_eq(npy_write("a.npy", &(struct array){.type = grid.type}, &error), 0);
	expect_read(grid.type, "short3:");

	ck_assert_int_eq(npy_write("missing/a.npy", &grid, &error), -1);
	ck_assert_int_eq(errno, ENOENT);
	ck_assert_contains(error, "missing/a.npy: ");
	free(error);
	type_free(pair);
	type_free(particle);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_form_gives_the_same_values_until_it_is_truncated, 0,
			    ARRAY_SIZE(forms));
	tcase_add_loop_test(tests, values_are_converted_or_refused, 0, ARRAY_SIZE(samples));
	tcase_add_test(tests, the_limit_counts_converted_bytes);
	tcase_add_test(tests, other_files_are_named_for_what_they_are);
	tcase_add_test(tests, a_struct_takes_fields_by_name);
	tcase_add_test(tests, what_is_written_is_read_back);
}
