/* Arrays made up from seeds, in each format of file that `record` writes. */
#include "config.h"

#include "testbench/vector/edit/atomic-write.h"
#include "testbench/vector/load.h"
#include "tests/unit/same-vector.h"
#include "tests/unit/suite.h"
#include "util/rng.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define SEEDS 100

static const char *const files[] = {"a.npy", "a.csv", "a.tsv", "a.txt", "a.raw"};

static const struct type *draw_type(struct rng *rng)
{
	static const size_t lanes[] = {1, 1, 1, 2, 3, 4, 16};
	enum scalar scalar = (enum scalar)rng_below(rng, SCALAR_DOUBLE + 1);

	return type_of(scalar, lanes[rng_below(rng, ARRAY_SIZE(lanes))]);
}

/* Any bits, or eighths, some of which look like 1.125. Text has only one NaN. */
static void draw_number(struct rng *rng, bool any_bits, enum scalar scalar, void *at)
{
	uint64_t bits = any_bits ? rng_next(rng) : rng_below(rng, 100);

	memcpy(at, &bits, scalar_size(scalar));
	if (!any_bits && scalar_is_float(scalar))
		scalar_set(scalar, at, (long double)(bits | 1) / 8);
	if (isnan(scalar_get(scalar, at)))
		scalar_set(scalar, at, NAN);
}

static struct array draw_array(struct rng *rng, const struct type *type)
{
	struct array array = {.type = type, .rank = 2};
	bool any_bits = rng_below(rng, 2);

	array.shape[0] = 1 + rng_below(rng, 3);
	array.shape[1] = 1 + rng_below(rng, 3);
	array.count = array.shape[0] * array.shape[1];
	array.data = xcalloc(array.count, type->size);
	for (size_t at = 0; at < array_bytes(&array); at += type->size)
		for (size_t i = 0; i < type->n_leaves; i++)
			draw_number(rng, any_bits, type->leaves[i].scalar,
				    (char *)array.data + at + type->leaves[i].offset);
	return array;
}

static void expect_read_back(const char *path, const struct array *array, const char *fields)
{
	char *name = atomic_write_name(path);
	char *text = text_format(
		"{clrig: 1, program: {text: k}, steps: {kernel: k, global: 1}, expect: {status: 0}, types: {pair: {%s}}, buffers: {a: {type: %s, shape: [%zu, %zu], file: %s}}}",
		fields, array->type->name, array->shape[0], array->shape[1], name);
	struct atomic_write atomic_write = {0};
	struct vector_file file;

	atomic_write_add_array(&atomic_write, path, array, NULL);
	suite_write("v.yaml", text);
	vector_file_load("v.yaml", 0, &file);
	ck_assert_msg(file.entries->vector, "%s: %s", text, file.entries->error);
	ck_assert_msg(arrays_are_same(array, &file.entries->vector->buffers->array), "%s", text);
	unlink("v.yaml");
	vector_file_clear(&file);
	atomic_write_clear(&atomic_write);
	free(text);
	free(name);
}

START_TEST(any_array_is_read_back_the_same)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct rng rng = {rng_derive(seed, (uint64_t)_i)};
		const struct type *first = draw_type(&rng), *second = draw_type(&rng);
		struct type *pair = type_new_struct("pair");
		char *fields = text_format("x: %s, y: %s", first->name, second->name);

		type_add_field(pair, "x", first, 0);
		type_add_field(pair, "y", second, 0);

		struct array array = draw_array(&rng, seed % 2 ? pair : first);

		expect_read_back(files[_i], &array, fields);
		free(array.data);
		free(fields);
		type_free(pair);
	}
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, any_array_is_read_back_the_same, 0, ARRAY_SIZE(files));
}
