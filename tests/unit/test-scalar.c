#include "config.h"

#include "testbench/vector/vector.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>

static const struct {
	enum scalar scalar;
	const char *text;
	long double value;
	const char *shortest;
} numbers[] = {
	{SCALAR_CHAR, "-128", -128, "-128"},
	{SCALAR_CHAR, "0xff", -1, "-1"},
	{SCALAR_UCHAR, "0b101", 5, "5"},
	{SCALAR_SHORT, "+0o17", 15, "15"},
	{SCALAR_INT, "1e3", 1000, "1000"},
	{SCALAR_INT, "7.0", 7, "7"},
	{SCALAR_INT, "0x80000000", INT32_MIN, "-2147483648"},
	{SCALAR_LONG, "-9223372036854775808", INT64_MIN, "-9223372036854775808"},
	{SCALAR_ULONG, "18446744073709551615", UINT64_MAX, "18446744073709551615"},
	{SCALAR_HALF, "65504", 65504, "65504"},
	{SCALAR_HALF, "2049", 2048, "2048"},
	{SCALAR_HALF, "2051", 2052, "2052"},
	{SCALAR_HALF, "6e-8", 0x1p-24, "6e-08"},
	{SCALAR_FLOAT, "0.1f", 0.1F, "0.1"},
	{SCALAR_FLOAT, "1500", 1500, "1500"},
	{SCALAR_FLOAT, "0x1.8p3", 12, "12"},
	{SCALAR_FLOAT, "1e-45", 0x1p-149, "1e-45"},
	{SCALAR_FLOAT, "-0.0", 0, "-0"},
	{SCALAR_FLOAT, "-.INF", -INFINITY, "-inf"},
	{SCALAR_DOUBLE, ".30000000000000004", 0.30000000000000004, "0.30000000000000004"},
};

START_TEST(numbers_are_read_and_written)
{
	char text[SCALAR_TEXT_SIZE], unaligned[1 + sizeof(double)];
	enum scalar scalar = numbers[_i].scalar;

	ck_assert_pstr_eq(scalar_parse(scalar, numbers[_i].text, unaligned + 1), NULL);
	ck_assert(scalar_get(scalar, unaligned + 1) == numbers[_i].value);
	ck_assert_str_eq(scalar_format(scalar, unaligned + 1, text), numbers[_i].shortest);
}
END_TEST

static const struct {
	enum scalar scalar;
	const char *text, *problem;
} misfits[] = {
	{SCALAR_INT, "", "is not a number"},
	{SCALAR_INT, "--1", "is not a number"},
	{SCALAR_INT, "1 2", "is not a number"},
	{SCALAR_INT, "1f", "is not a number"},
	{SCALAR_FLOAT, "1,5", "is not a number"},
	{SCALAR_INT, "1.5", "is not a whole number"},
	{SCALAR_INT, "nan", "does not fit an int"},
	{SCALAR_INT, "2147483648", "does not fit an int"},
	{SCALAR_INT, "0x100000000", "does not fit an int"},
	{SCALAR_UINT, "-1", "does not fit a uint"},
	{SCALAR_LONG, "-9223372036854775809", "does not fit a long"},
	{SCALAR_ULONG, "18446744073709551616", "does not fit a ulong"},
	{SCALAR_HALF, "65520", "does not fit a half"},
	{SCALAR_FLOAT, "1e39", "does not fit a float"},
	{SCALAR_DOUBLE, "-1e309", "does not fit a double"},
};

START_TEST(other_text_is_refused)
{
	double room;

	ck_assert_pstr_eq(scalar_parse(misfits[_i].scalar, misfits[_i].text, &room),
			  misfits[_i].problem);
}
END_TEST

START_TEST(every_half_survives_text)
{
	size_t changed = 0;

	for (unsigned int i = 0; i <= UINT16_MAX; i++) {
		uint16_t half = (uint16_t)i, back = 0;
		char text[SCALAR_TEXT_SIZE];

		scalar_parse(SCALAR_HALF, scalar_format(SCALAR_HALF, &half, text), &back);
		changed += isnan(scalar_get(SCALAR_HALF, &half)) ? back != 0x7e00 : back != half;
	}
	ck_assert_uint_eq(changed, 0);
}
END_TEST

START_TEST(three_lanes_take_the_room_of_four)
{
	const struct type *type = type_find("FLOAT3");

	ck_assert_ptr_eq(type, type_of(SCALAR_FLOAT, 3));
	ck_assert_uint_eq(type->size, 16);
	ck_assert_uint_eq(type->n_leaves, 3);
	ck_assert_str_eq(type->leaves[2].path, ".s2");
	ck_assert_uint_eq(type_find("short16")->leaves[15].offset, 30);
	ck_assert_ptr_null(type_find("float5"));
}
END_TEST

START_TEST(the_hash_is_xxh128_without_padding)
{
	char bytes[] = {1, 2, 3, 0};
	struct array array = {.type = type_find("char3"), .count = 1, .data = bytes};
	char *clean = array_hash(&array), *padded, *changed;

	bytes[3] = 9;
	padded = array_hash(&array);
	bytes[2] = 9;
	changed = array_hash(&array);
	ck_assert_str_eq(padded, clean);
	ck_assert_str_ne(changed, clean);
	free(clean);
	free(padded);
	free(changed);

	array.count = 0;
	clean = array_hash(&array);
	ck_assert_str_eq(clean, "xxh128:99aa06d3014798d86001c324468d497f");
	free(clean);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, numbers_are_read_and_written, 0, ARRAY_SIZE(numbers));
	tcase_add_loop_test(tests, other_text_is_refused, 0, ARRAY_SIZE(misfits));
	tcase_add_test(tests, every_half_survives_text);
	tcase_add_test(tests, three_lanes_take_the_room_of_four);
	tcase_add_test(tests, the_hash_is_xxh128_without_padding);
}
