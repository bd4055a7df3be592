#include "config.h"

#include "host/draw.h"
#include "host/workloads/firmware.h"
#include "host/workloads/life.h"
#include "host/workloads/matmul.h"
#include "host/workloads/vadd.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const struct size_range usual = {1, 4096};

static uint64_t hash_of(const struct workload *workload, struct stimulus_key key)
{
	struct stimulus *stimulus = stimulus_choose(workload, key, (struct size_range){50, 99});

	stimulus_fill(stimulus);

	uint64_t hash = stimulus_hash(stimulus);

	stimulus_free(stimulus);
	return hash;
}

START_TEST(the_firmware_model_wraps_and_says_so)
{
	int32_t output[3];

	ck_assert(firmware_model(3, (int32_t[]){1, 2, 3}, (int32_t[]){4, 5, 6}, 6, 7, output));
	ck_assert_mem_eq(output, ((int32_t[]){118, 199, 306}), sizeof(output));
	ck_assert(!firmware_model(1, (int32_t[]){65536}, (int32_t[]){3}, 1, -1, output));
	ck_assert_int_eq(output[0], -9);
	/* Only the true result counts, however large its terms are. */
	ck_assert(firmware_model(1, (int32_t[]){INT32_MIN}, (int32_t[]){INT32_MIN}, 9, -9, output));
}
END_TEST

START_TEST(arrays_of_draws_fill_their_range_evenly)
{
	static int32_t values[7000];
	struct rng rng = {1};
	int hits[8] = {0};

	draw_smalls(&rng, 3, values, ARRAY_SIZE(values));
	draw_edges(&rng, (int32_t[]){4, 4}, 2, values, ARRAY_SIZE(values));
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		ck_assert(values[i] >= -3 && values[i] <= 4);
		hits[values[i] + 3]++;
	}
	for (size_t i = 0; i < ARRAY_SIZE(hits); i++)
		ck_assert_int_lt(abs(hits[i] - (i < 7 ? 500 : 3500)), 120);
}
END_TEST

START_TEST(the_vadd_model_overflows_as_a_device_does)
{
	float c[2];

	vadd_model(2, (float[]){1, FLT_MAX}, (float[]){0.25F, -FLT_MAX}, c);
	ck_assert_float_eq(c[0], 2.5F);
	ck_assert_float_nan(c[1]);
}
END_TEST

START_TEST(the_matmul_model_multiplies_oblong_matrices)
{
	float c[2];
	double bound = matmul_model(2, 3, 1, (float[]){1, 2, 3, 4, -5, 6}, (float[]){7, 8, 9}, c);

	ck_assert_float_eq(c[0], 50);
	ck_assert_float_eq(c[1], 42);
	ck_assert_double_eq(bound, 4.0 * FLT_EPSILON * (28 + 40 + 54));
}
END_TEST

START_TEST(a_glider_crosses_both_edges_and_comes_home)
{
	const uint8_t start[5][7] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
	const uint8_t moved[5][7] = {{0}, {0, 0, 1, 0}, {0, 0, 0, 1}, {0, 1, 1, 1}};
	uint8_t *grid = xmemdup(start, sizeof(start));

	life_model(5, 7, grid, 4);
	ck_assert_mem_eq(grid, moved, sizeof(moved));
	life_model(5, 7, grid, 4 * 5 * 7 - 4);
	ck_assert_mem_eq(grid, start, sizeof(start));
	free(grid);
}
END_TEST

START_TEST(stimulus_depends_on_each_part_of_its_key_and_nothing_else)
{
	const struct workload *workload = workload_get((size_t)_i);
	uint64_t hash = hash_of(workload, (struct stimulus_key){1, 2, 3});

	ck_assert_uint_ne(hash_of(workload, (struct stimulus_key){9, 2, 3}), hash);
	ck_assert_uint_ne(hash_of(workload, (struct stimulus_key){1, 9, 3}), hash);
	ck_assert_uint_ne(hash_of(workload, (struct stimulus_key){1, 2, 9}), hash);
	ck_assert_uint_eq(hash_of(workload, (struct stimulus_key){1, 2, 3}), hash);
}
END_TEST

START_TEST(results_have_the_sizes_asked_for)
{
	static const struct size_range ranges[] = {{1, 1}, {97, 97}, {1000, 1003}, {5, 70000}};
	const struct workload *workload = workload_get((size_t)_i);

	for (uint64_t index = 0; index < 400; index++) {
		struct size_range range = ranges[index % ARRAY_SIZE(ranges)];
		struct stimulus *stimulus =
			stimulus_choose(workload, (struct stimulus_key){.index = index}, range);
		size_t count = stimulus_count(stimulus, workload->result);

		ck_assert_msg(count >= range.min && count <= range.max, "%zu elements", count);
		stimulus_free(stimulus);
	}
}
END_TEST

START_TEST(edge_sizes_come_up_often)
{
	static const size_t edges[] = {1, 63, 64, 65, 1023, 2049, 4096};
	unsigned int *seen = xcalloc(usual.max + 1, sizeof(*seen));
	struct rng rng = {1};

	for (int i = 0; i < 4096; i++)
		seen[draw_size(&rng, usual)]++;
	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		ck_assert_uint_gt(seen[edges[i]], 15);
	free(seen);
}
END_TEST

START_TEST(cropping_cuts_every_input_along_the_same_size)
{
	struct stimulus *whole = matmul_stimulus(2, 3, 2, (float[]){1, 2, 3, 4, 5, 6},
						 (float[]){7, 8, 9, 10, 11, 12});
	struct stimulus *part = stimulus_crop(whole, 1, 1, 2);

	ck_assert_mem_eq(part->inputs[0], ((float[]){2, 3, 5, 6}), 4 * sizeof(float));
	ck_assert_mem_eq(part->inputs[1], ((float[]){9, 10, 11, 12}), 4 * sizeof(float));
	stimulus_free(part);
	stimulus_free(whole);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	int workloads = 0;

	while (workload_get((size_t)workloads))
		workloads++;
	tcase_add_test(tests, the_firmware_model_wraps_and_says_so);
	tcase_add_test(tests, arrays_of_draws_fill_their_range_evenly);
	tcase_add_test(tests, the_vadd_model_overflows_as_a_device_does);
	tcase_add_test(tests, the_matmul_model_multiplies_oblong_matrices);
	tcase_add_test(tests, a_glider_crosses_both_edges_and_comes_home);
	tcase_add_loop_test(tests, stimulus_depends_on_each_part_of_its_key_and_nothing_else, 0,
			    workloads);
	tcase_add_loop_test(tests, results_have_the_sizes_asked_for, 0, workloads);
	tcase_add_test(tests, edge_sizes_come_up_often);
	tcase_add_test(tests, cropping_cuts_every_input_along_the_same_size);
}
