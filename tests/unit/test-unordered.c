#include "config.h"

#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/element.h"
#include "tests/unit/suite.h"
#include "util/rng.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

#define MAX_RECORDS 120

/* The textbook way to a maximum matching, which tries every pair. */
struct reference {
	size_t count;
	bool fits[MAX_RECORDS][MAX_RECORDS], seen[MAX_RECORDS];
	size_t partner[MAX_RECORDS]; /* of an actual record, from 1 */
};

static bool augment(struct reference *reference, size_t expected)
{
	for (size_t i = 0; i < reference->count; i++) {
		if (!reference->fits[expected][i] || reference->seen[i])
			continue;
		reference->seen[i] = true;
		if (!reference->partner[i] || augment(reference, reference->partner[i] - 1)) {
			reference->partner[i] = expected + 1;
			return true;
		}
	}
	return false;
}

static struct array one_of(const struct array *array, size_t index)
{
	return (struct array){array->type, 1, .data = (void *)element_at(array, index)};
}

static size_t count_unpaired(struct tolerance tolerance, const struct array *expected,
			     const struct array *actual)
{
	struct reference reference = {.count = expected->count};
	struct expectation rules = {.tolerance = tolerance};
	size_t unpaired = 0;

	for (size_t e = 0; e < reference.count; e++) {
		for (size_t a = 0; a < reference.count; a++) {
			struct array wanted = one_of(expected, e), got = one_of(actual, a);

			reference.fits[e][a] = compare_arrays("", &rules, &wanted, &got, NULL);
		}
		memset(reference.seen, 0, sizeof(reference.seen));
		unpaired += !augment(&reference, e);
	}
	return unpaired;
}

/* Whole numbers around 0, so that many are equal or just at the tolerance, and some NaNs. */
static struct array draw(struct rng *rng, const struct type *type, size_t count, uint64_t range)
{
	struct array array = {type, count, .data = xcalloc(count, type->size)};

	for (size_t i = 0; i < count * type->n_leaves; i++) {
		const struct leaf *leaf = &type->leaves[i % type->n_leaves];
		long double value =
			(long double)rng_below(rng, leaf->scalar == SCALAR_CHAR ? 2 : range) - 3;

		if (scalar_is_float(leaf->scalar) && !rng_below(rng, 500))
			value = NAN;
		scalar_set(leaf->scalar,
			   (char *)element_at(&array, i / type->n_leaves) + leaf->offset, value);
	}
	return array;
}

START_TEST(as_many_records_are_paired_as_can_be)
{
	struct type *tagged = type_new_struct("tagged");
	const struct type *types[] = {type_find("float"), type_find("int2"), type_find("float3"),
				      tagged};
	struct rng rng = {(uint64_t)_i};
	size_t n_passed = 0, trials = 150;

	type_add_field(tagged, "at", type_find("double2"), 0);
	type_add_field(tagged, "tag", type_find("char"), 0);
	for (size_t trial = 0; trial < trials; trial++) {
		size_t count = 1 + rng_below(&rng, trial % 2 ? MAX_RECORDS : 6);
		uint64_t range = 2 + rng_below(&rng, 12);
		struct array expected = draw(&rng, types[_i], count, range);
		struct array actual = draw(&rng, types[_i], count, range);
		struct expectation rules = {.record = 1,
					    .tolerance = {(double)rng_below(&rng, 5),
							  0.4 * (double)rng_below(&rng, 4)}};
		size_t unpaired = count_unpaired(rules.tolerance, &expected, &actual);
		char *counts = text_format("(%zu of %zu differ", unpaired, count);
		struct difference difference = {0};

		ck_assert_int_eq(compare_arrays("", &rules, &expected, &actual, &difference),
				 !unpaired);
		if (unpaired)
			ck_assert_contains(difference.message, counts);
		n_passed += !unpaired;
		difference_clear(&difference);
		free(counts);
		free(actual.data);
		free(expected.data);
	}
	ck_assert(n_passed > 0 && n_passed < trials);
	type_free(tagged);
}
END_TEST

/* Each of these points is near a fifth of the others along any one axis. */
START_TEST(many_close_points_are_paired)
{
	size_t count = 100000, lanes = 3;
	float *wanted = xcalloc(count * lanes, sizeof(float)),
	      *got = xcalloc(count * lanes, sizeof(float));
	struct array expected = {type_find("float"), count * lanes, .data = wanted};
	struct array actual = {expected.type, count * lanes, .data = got};
	struct expectation rules = {.record = lanes, .tolerance.abs = 0.1};
	struct difference difference;
	struct rng rng = {1};

	for (size_t i = 0; i < count * lanes; i++) {
		wanted[i] = (float)rng_unit(&rng);
		got[(i + lanes) % (count * lanes)] = wanted[i] + (float)(0.01 * rng_unit(&rng));
	}
	ck_assert(compare_arrays("out", &rules, &expected, &actual, NULL));
	got[7] = 5;
	ck_assert(!compare_arrays("out", &rules, &expected, &actual, &difference));
	ck_assert_contains(difference.message, "out[6] has");
	ck_assert_contains(difference.message, "(1 of 100000 differ");
	difference_clear(&difference);
	free(got);
	free(wanted);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, as_many_records_are_paired_as_can_be, 0, 4);
	tcase_add_test(tests, many_close_points_are_paired);
}
