#include "config.h"

#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/fast-compare.h"
#include "testbench/scoreboard/value.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"
#include "util/rng.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define ARRAY(name, c_type, ...)                                                           \
	(&(struct array){.type = type_find(name),                                          \
			 .count = sizeof((c_type[]){__VA_ARGS__}) / type_find(name)->size, \
			 .data = (c_type[]){__VA_ARGS__}})
#define INTS(...) ARRAY("int", int32_t, __VA_ARGS__)
#define FLOATS(...) ARRAY("float", float, __VA_ARGS__)
#define RULES(...) (&(struct expectation){__VA_ARGS__})
#define EXACTLY RULES(0)

static bool matches(const struct expectation *rules, const struct array *expected,
		    const struct array *actual)
{
	return compare_arrays("out", rules, expected, actual, NULL);
}

/* @p detail is part of the detail, or NULL. */
static void expect_difference(const struct expectation *rules, const struct array *expected,
			      const struct array *actual, const char *message, const char *detail)
{
	struct difference difference;

	ck_assert(!compare_arrays("out", rules, expected, actual, &difference));
	ck_assert_str_eq(difference.message, message);
	if (detail)
		ck_assert_contains(difference.detail, detail);
	difference_clear(&difference);
}

static const struct pair {
	const char *type, *expected, *actual;
	struct tolerance tolerance;
	bool matches;
} pairs[] = {
	{"float", "1000000", "1000000.0625", {.ulp = 1}, true},
	{"float", "1", "5", {.abs = 0.1}, false},
	{"float", "1000000", "1000000.125", {.ulp = 1}, false},
	{"float", "1000000", "1000000.0625", {.ulp = 0}, false},
	{"float", "1", "1.5", {.abs = 0.5}, true},
	{"float", "1", "1.5000001", {.abs = 0.5}, false},
	{"float", "8", "4", {.rel = 0.5}, true}, /* relative to the expected value */
	{"float", "4", "8", {.rel = 0.5}, false},
	{"float", "4", "7", {.abs = 1, .rel = 0.5}, true},
	{"float", "0", "-0.0", {.ulp = 0}, true},
	{"float", "1e-45", "-1e-45", {.ulp = 2}, true},
	{"float", "1e-45", "-1e-45", {.ulp = 1}, false},
	{"float", "nan", "nan", {.ulp = 0}, true},
	{"float", "nan", "1", {.abs = 1e300, .ulp = UINT64_MAX}, false},
	{"float", "1", "nan", {.abs = 1e300, .ulp = UINT64_MAX}, false},
	{"float", "inf", "inf", {.ulp = 0}, true},
	{"float", "inf", "-inf", {.rel = 3}, false},
	{"float", "inf", "1", {.rel = 0.1}, false},
	{"float", "3.4028235e38", "inf", {.ulp = 4}, false},
	{"float", "1", "0.99999988", {.ulp = 1}, false},
	{"float", "1", "0.99999988", {.ulp = 1, .ulp_at_expected = true}, true},
	{"float", "0.99999994", "1.0000001", {.ulp = 2}, true},
	{"float", "0.99999994", "1.0000001", {.ulp = 2, .ulp_at_expected = true}, false},
	{"float", "0", "1e-45", {.ulp = 1, .ulp_at_expected = true}, true},
	{"float", "0", "3e-45", {.ulp = 1, .ulp_at_expected = true}, false},
	{"half", "0", "6e-8", {.ulp = 1, .ulp_at_expected = true}, true},
	{"half", "1", "1.002", {.ulp = 1, .ulp_at_expected = true}, false},
	{"half", "1", "1.001", {.ulp = 1}, true},
	{"half", "1", "1.002", {.ulp = 1}, false},
	{"half", "6e-8", "-6e-8", {.ulp = 2}, true},
	{"half", "1", "1.25", {.abs = 0.2}, false},
	{"half", "65504", "inf", {.ulp = 1}, false},
	{"double", "1", "1.0000000000000002", {.ulp = 1}, true},
	{"double", "1", "1.0000000000000004", {.ulp = 1}, false},
	{"double", "1e308", "-1e308", {.rel = 1}, false},
	{"long", "9007199254740992", "9007199254740993", {.ulp = 0}, false},
	{"long", "9223372036854775807", "-9223372036854775808", {.abs = 1, .ulp = 1}, false},
	{"ulong", "18446744073709551615", "18446744073709551614", {.abs = 0.5}, false},
	{"ulong", "18446744073709551615", "18446744073709551614", {.abs = 1}, true},
	{"uchar", "255", "0", {.abs = 1}, false},
	{"char", "-1", "1", {.ulp = 2}, true},
	{"short", "-100", "-110", {.rel = 0.125}, true},
	{"ushort", "100", "113", {.rel = 0.125}, false},
	{"uint", "4294967295", "0", {.ulp = 1}, false},
};

/* Each pair is tried alone, and as a long run, which takes the quick path. */
START_TEST(numbers_match_by_the_rules)
{
	const struct pair *pair = &pairs[_i];
	const struct type *type = type_find(pair->type);
	uint64_t wanted[64], got[64];

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		ck_assert(!scalar_parse(type->leaves->scalar, pair->expected,
					(char *)wanted + i * type->size));
		ck_assert(!scalar_parse(type->leaves->scalar, pair->actual,
					(char *)got + i * type->size));
	}
	for (size_t count = 1; count <= ARRAY_SIZE(wanted); count *= ARRAY_SIZE(wanted))
		ck_assert_int_eq(matches(RULES(.tolerance = pair->tolerance),
					 &(struct array){type, count, .data = wanted},
					 &(struct array){type, count, .data = got}),
				 pair->matches);
}
END_TEST

START_TEST(nans_match_whatever_their_bits)
{
	ck_assert(matches(EXACTLY, ARRAY("float", uint32_t, 0x7fc00000),
			  ARRAY("float", uint32_t, 0xffc00001)));
	ck_assert(!matches(NULL, ARRAY("float", uint32_t, 0x7fc00000),
			   ARRAY("float", uint32_t, 0xffc00001)));
	ck_assert(!matches(NULL, FLOATS(0.0F), FLOATS(-0.0F)));
}
END_TEST

/* Gives a random number, often a tiny one, and another near the edge of its tolerance. */
static void draw_near_edge(struct rng *rng, enum scalar scalar, const struct tolerance *tolerance,
			   void *expected, void *actual)
{
	uint64_t shift = rng_below(rng, 3) ? 0 : rng_below(rng, 64);
	uint64_t bits = rng_next(rng) >> shift >> (64 - 8 * scalar_size(scalar));
	long double value = scalar_get(scalar, memcpy(expected, &bits, scalar_size(scalar)));
	long double reach = tolerance->abs + tolerance->rel * fabsl(value);
	long double edge = rng_below(rng, 2) ? value + reach : value - reach;

	if (scalar_is_float(scalar) || scalar_holds(scalar, floorl(edge)))
		scalar_set(scalar, &bits, scalar_is_float(scalar) ? edge : floorl(edge));
	bits += rng_below(rng, 41) - 20;
	memcpy(actual, &bits, scalar_size(scalar));
}

START_TEST(the_quick_test_never_passes_what_the_exact_one_fails)
{
	static const double limits[] = {0,    0,   0, 5e-324, 1e-45, 3e-45, 1e-38,
					1e-7, 0.1, 1, 30,     1e38,  1e300};
	enum scalar scalar = _i;
	size_t passed = 0, rounds = scalar_is_float(scalar) ? 50000 : 3000;
	struct rng rng = {1};

	for (size_t i = 0; i < rounds; i++) {
		struct tolerance tolerance = {.abs = limits[rng_below(&rng, ARRAY_SIZE(limits))],
					      .rel = limits[rng_below(&rng, ARRAY_SIZE(limits))],
					      .ulp = rng_below(&rng, 10),
					      .ulp_at_expected = rng_below(&rng, 2)};
		/* Some fall in whole strides, some in whole vectors and some in the remainder. */
		uint64_t wanted[32] = {0}, got[32] = {0};
		size_t size = i % 4 ? 72 : sizeof(got);
		size_t at = rng_below(&rng, size / scalar_size(scalar)) * scalar_size(scalar);
		char *one_wanted = (char *)wanted + at, *one_got = (char *)got + at;

		draw_near_edge(&rng, scalar, &tolerance, one_wanted, one_got);
		if (!values_surely_match(scalar, &tolerance, wanted, got, size))
			continue;
		passed++;
		if (!value_matches(scalar, &tolerance, one_wanted, one_got))
			ck_abort_msg("%La passed for %La", scalar_get(scalar, one_got),
				     scalar_get(scalar, one_wanted));
	}
	ck_assert_uint_gt(passed, rounds / 10);
}
END_TEST

START_TEST(r2_the_last_int_of_an_odd_length_counts)
{
	static int32_t wanted[4099], got[4099];
	const struct type *type = type_find("int");

	expect_difference(EXACTLY, INTS(118, 199, 306), INTS(118, 199, 305),
			  "out[2] is 305, expected 306 (1 of 3 differ)",
			  "worst error: 1 at out[2]");
	got[4098] = 1;
	expect_difference(EXACTLY, &(struct array){type, 4099, .data = wanted},
			  &(struct array){type, 4099, .data = got},
			  "out[4098] is 1, expected 0 (1 of 4099 differ)", NULL);
}
END_TEST

START_TEST(a_shape_gives_coordinates_and_the_worst_error_is_found)
{
	struct array *expected = FLOATS(1, 2, 3, 4, 5, 6);

	expected->rank = 2;
	expected->shape[0] = 2;
	expected->shape[1] = 3;
	expect_difference(RULES(.tolerance.abs = 0.25), expected,
			  FLOATS(1, 2.125F, 3.5F, 4, 7.5F, 6),
			  "out[0, 2] is 3.5, expected 3 (2 of 6 differ)",
			  "out[1, 1] is 7.5, expected 5\n"
			  "worst error: 2.5 (relative 0.5, 5242880 ulp) at out[1, 1]\n"
			  "tolerance: abs 0.25");
}
END_TEST

START_TEST(the_fourth_lane_of_three_is_padding)
{
	ck_assert(matches(EXACTLY, ARRAY("float3", float, 1, 2, 3, 0),
			  ARRAY("float3", float, 1, 2, 3, NAN)));
	ck_assert(matches(NULL, ARRAY("int3", int32_t, 1, 2, 3, 0),
			  ARRAY("int3", int32_t, 1, 2, 3, 9)));
	expect_difference(EXACTLY, ARRAY("int3", int32_t, 1, 2, 3, 0),
			  ARRAY("int3", int32_t, 1, 2, 4, 0),
			  "out[0].s2 is 4, expected 3 (1 of 1 differ)", NULL);
}
END_TEST

START_TEST(in_a_struct_padding_is_free_and_integers_are_exact)
{
	struct item {
		uint8_t id, padding[3];
		float x;
	} wanted = {1, {0}, 1}, close = {1, {9, 9, 9}, 2}, other = {2, {0}, 1};
	struct type *type = type_new_struct("Item");
	struct array expected = {type, 1, .data = &wanted};

	type_add_field(type, "id", type_find("uchar"), 0);
	type_add_field(type, "x", type_find("float"), 0);
	ck_assert(matches(RULES(.tolerance.abs = 1), &expected,
			  &(struct array){type, 1, .data = &close}));
	expect_difference(RULES(.tolerance.abs = 1), &expected,
			  &(struct array){type, 1, .data = &other},
			  "out[0].id is 2, expected 1 (1 of 1 differ)", NULL);
	type_free(type);
}
END_TEST

START_TEST(only_selected_elements_count)
{
	bool selected[] = {true, false, true, true};

	ck_assert(matches(RULES(.selected = selected), INTS(1, 2, 3, 4), INTS(1, 9, 3, 4)));
	expect_difference(RULES(.selected = selected), INTS(1, 2, 3, 4), INTS(1, 9, 3, 5),
			  "out[3] is 5, expected 4 (1 of 3 differ)", NULL);
	ck_assert(matches(RULES(.selected = selected, .record = 1), INTS(1, 2, 3, 4),
			  INTS(4, 9, 1, 3)));
	expect_difference(
		RULES(.selected = selected, .record = 1), INTS(1, 2, 3, 4), INTS(4, 3, 1, 2),
		"3 is missing, and out[3] has 2 to spare (1 of 3 differ, in any order)", NULL);
}
END_TEST

START_TEST(lengths_must_agree)
{
	expect_difference(EXACTLY, INTS(1, 2), INTS(1), "out has 1 element, expected 2", NULL);
}
END_TEST

START_TEST(any_order_counts_repeats_and_keeps_records_whole)
{
	ck_assert(matches(RULES(.record = 1), FLOATS(1, NAN, 0.0F, 1), FLOATS(-0.0F, 1, 1, -NAN)));
	ck_assert(!matches(RULES(.record = 1), INTS(1, 1, 2), INTS(1, 2, 2)));
	ck_assert(matches(RULES(.record = 2), INTS(1, 2, 3, 4), INTS(3, 4, 1, 2)));
	expect_difference(
		RULES(.record = 2), INTS(1, 2, 3, 4), INTS(1, 4, 3, 2),
		"[1, 2] is missing, and out[0] has [1, 4] to spare (2 of 2 differ, in any order)",
		"[3, 4] is missing");
}
END_TEST

#define FEW 6

/* Tries every way to give the expected points from @p next on an actual point each. */
static bool can_pair(int32_t wanted[][2], int32_t got[][2], size_t next, unsigned int taken)
{
	for (size_t i = 0; next < FEW && i < FEW; i++) {
		if (!(taken & 1U << i) && abs(wanted[next][0] - got[i][0]) <= 1 &&
		    abs(wanted[next][1] - got[i][1]) <= 1 &&
		    can_pair(wanted, got, next + 1, taken | 1U << i))
			return true;
	}
	return next == FEW;
}

START_TEST(any_order_with_a_tolerance_agrees_with_trying_every_order)
{
	const struct type *type = type_find("int2");
	size_t passed = 0, rounds = 5000;
	struct rng rng = {2};

	for (size_t round = 0; round < rounds; round++) {
		int32_t wanted[FEW][2], got[FEW][2];

		for (size_t i = 0; i < 2 * (size_t)FEW; i++) {
			wanted[i / 2][i % 2] = (int32_t)rng_below(&rng, 4);
			got[i / 2][i % 2] = (int32_t)rng_below(&rng, 4);
		}

		bool verdict = matches(RULES(.record = 1, .tolerance.abs = 1),
				       &(struct array){type, FEW, .data = wanted},
				       &(struct array){type, FEW, .data = got});

		if (verdict != can_pair(wanted, got, 0, 0))
			ck_abort_msg("round %zu gave %d", round, verdict);
		passed += verdict;
	}
	ck_assert(passed > rounds / 10 && passed < rounds * 9 / 10);
}
END_TEST

START_TEST(one_stranger_among_many_equals_is_the_only_one_blamed)
{
	static float wanted[20000], got[20000];
	const struct type *type = type_find("float");

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		wanted[i] = 1;
		got[i] = i == 77 ? -5 : 1 + FLT_EPSILON;
	}
	expect_difference(
		RULES(.record = 1, .tolerance.ulp = 1),
		&(struct array){type, ARRAY_SIZE(wanted), .data = wanted},
		&(struct array){type, ARRAY_SIZE(got), .data = got},
		"1 is missing, and out[77] has -5 to spare (1 of 20000 differ, in any order)",
		"tolerance: ulp 1");
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, numbers_match_by_the_rules, 0, ARRAY_SIZE(pairs));
	tcase_add_test(tests, nans_match_whatever_their_bits);
	tcase_add_loop_test(tests, the_quick_test_never_passes_what_the_exact_one_fails, 0,
			    SCALAR_DOUBLE + 1);
	tcase_add_test(tests, r2_the_last_int_of_an_odd_length_counts);
	tcase_add_test(tests, a_shape_gives_coordinates_and_the_worst_error_is_found);
	tcase_add_test(tests, the_fourth_lane_of_three_is_padding);
	tcase_add_test(tests, in_a_struct_padding_is_free_and_integers_are_exact);
	tcase_add_test(tests, only_selected_elements_count);
	tcase_add_test(tests, lengths_must_agree);
	tcase_add_test(tests, any_order_counts_repeats_and_keeps_records_whole);
	tcase_add_test(tests, any_order_with_a_tolerance_agrees_with_trying_every_order);
	tcase_add_test(tests, one_stranger_among_many_equals_is_the_only_one_blamed);
}
