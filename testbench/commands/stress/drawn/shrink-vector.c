/*
 * A bug need not show at every size above its smallest, so no one search finds that size. Quick
 * descents come first, by cuts that are powers of two and so keep a size's remainders. Slower
 * searches follow for a share of the time, the last of which tries every shape from the smallest
 * up.
 */
#include "config.h"

#include "testbench/commands/stress/drawn/shrink-vector.h"

#include "testbench/commands/stress/drawn/contents.h"
#include "testbench/commands/stress/drawn/recipe.h"

#include <stdlib.h>
#include <sys/param.h>

#define SMALL_VALUES 3
/* A wide descent tries so many values in a row at each cut. */
#define WIDE 8
#define MAX_SHAPES 300
#define SHARE_FOR_SIZES 0.7

enum crop {
	CROP_START = 1 << 0,
	CROP_END = 1 << 1,
	CROP_BOTH = CROP_START | CROP_END,
};

static const struct vector *get_failing(const struct vector_shrinker *shrinker)
{
	return *shrinker->failing;
}

static bool has_time(const struct vector_shrinker *shrinker, double share)
{
	return shrinker->get_spent(shrinker->context) < share;
}

static struct recipe get_values(const struct vector_shrinker *shrinker)
{
	return recipe_like(get_failing(shrinker));
}

/* With the contents of the failing request. NULL if the vector refuses those values. */
static struct vector *make(const struct vector_shrinker *shrinker, struct recipe *values,
			   bool from_end)
{
	const struct vector *failing = get_failing(shrinker);
	char *error = NULL;
	struct vector *vector = recipe_lay_out(values, shrinker->template, &error);

	for (size_t i = 0; vector && i < MIN(vector->n_buffers, failing->n_buffers); i++)
		contents_crop(&vector->buffers[i], &failing->buffers[i], from_end);
	free(error);
	return vector;
}

static bool fails(const struct vector_shrinker *shrinker, struct vector *candidate)
{
	contents_share_input(candidate);
	return shrinker->fails(shrinker->context, candidate);
}

/* Whether the first value that differs is nearer to its least, so that no search goes round. */
static bool is_simpler(const struct vector *vector, const struct vector *than)
{
	if (vector_bytes(vector) != vector_bytes(than))
		return vector_bytes(vector) < vector_bytes(than);
	for (size_t i = 0; i < vector->n_variables; i++) {
		__int128 value = vector->variables[i].value, other = than->variables[i].value;

		if (value != other)
			return value * value < other * other;
	}
	return false;
}

static bool try_values(const struct vector_shrinker *shrinker, struct recipe values,
		       enum crop crops)
{
	for (enum crop crop = CROP_START; crop <= crops && has_time(shrinker, 1); crop <<= 1) {
		struct vector *vector = make(shrinker, &values, crop == CROP_END);

		if (!vector || !is_simpler(vector, get_failing(shrinker))) {
			vector_free(vector);
			return false;
		}

		bool is_as_large = vector_bytes(vector) == vector_bytes(get_failing(shrinker));

		if (fails(shrinker, vector))
			return true;
		if (is_as_large)
			return false;
	}
	return false;
}

/* How many steps a variable's value is from its least. */
static uint64_t get_distance(const struct vector_shrinker *shrinker, size_t index)
{
	const struct variable *variable = &get_failing(shrinker)->variables[index];
	uint64_t value = (uint64_t)variable->value, least = (uint64_t)variable_get_least(variable);

	return (variable->value < 0 ? least - value : value - least) / (uint64_t)variable->step;
}

static void set_distance(const struct vector_shrinker *shrinker, struct recipe *values,
			 size_t index, uint64_t distance)
{
	const struct variable *variable = &get_failing(shrinker)->variables[index];
	uint64_t least = (uint64_t)variable_get_least(variable);

	distance *= (uint64_t)variable->step;
	values->values[index] =
		(int64_t)(variable->value < 0 ? least - distance : least + distance);
}

static bool try_distance(const struct vector_shrinker *shrinker, size_t index, uint64_t distance)
{
	struct recipe values = get_values(shrinker);

	set_distance(shrinker, &values, index, distance);
	return try_values(shrinker, values, CROP_BOTH);
}

/* Cuts two variables alike, or one if they are the same. @return whether any cut held */
static bool descend(const struct vector_shrinker *shrinker, size_t one, size_t other, size_t width,
		    double share)
{
	bool has_cut = false;

	for (uint64_t cut = UINT64_C(1) << 63; cut && has_time(shrinker, share);) {
		uint64_t room = MIN(get_distance(shrinker, one), get_distance(shrinker, other));
		bool holds = false;

		/* A cut of more than half may lose a value from the middle. */
		for (size_t i = 0;
		     !holds && cut <= room / 2 + 1 && i < MIN(width, cut) && cut + i <= room; i++) {
			struct recipe values = get_values(shrinker);

			set_distance(shrinker, &values, one, get_distance(shrinker, one) - cut - i);
			set_distance(shrinker, &values, other,
				     get_distance(shrinker, other) - cut - i);
			holds = try_values(shrinker, values, CROP_BOTH);
		}
		has_cut |= holds;
		if (!holds)
			cut /= 2;
	}
	return has_cut;
}

static bool cut_variable(const struct vector_shrinker *shrinker, size_t index)
{
	const struct variable variable = get_failing(shrinker)->variables[index];
	uint64_t outright = variable.is_list ? (uint64_t)variable.max + 1
					     : MIN(SMALL_VALUES, get_distance(shrinker, index));

	for (uint64_t distance = 0; distance < outright; distance++) {
		if (try_distance(shrinker, index, distance))
			return true;
	}
	return !variable.is_list && descend(shrinker, index, index, 1, 1);
}

/* One variable may only give way after another has, so go round until all have stood firm. */
static void cut_variables(const struct vector_shrinker *shrinker)
{
	size_t count = get_failing(shrinker)->n_variables;

	for (size_t i = 0, firm = 0; firm < count; i = (i + 1) % count)
		firm = cut_variable(shrinker, i) ? !get_failing(shrinker)->variables[i].is_list
						 : firm + 1;
}

/* Those that the buffers' sizes follow. @return how many */
static size_t find_sizes(const struct vector_shrinker *shrinker, size_t *sizes)
{
	const struct vector *failing = get_failing(shrinker);
	size_t count = 0;
	char *error = NULL;

	for (size_t i = 0; i < failing->n_variables; i++) {
		struct recipe values = get_values(shrinker);

		if (failing->variables[i].is_list)
			continue;
		set_distance(shrinker, &values, i, !get_distance(shrinker, i));

		struct vector *vector = recipe_lay_out(&values, shrinker->template, &error);

		if (vector && vector_bytes(vector) != vector_bytes(failing))
			sizes[count++] = i;
		vector_free(vector);
	}
	free(error);
	return count;
}

/* Tries each way to make @p product from the sizes' distances, each counted from 1. */
static bool try_shapes(const struct vector_shrinker *shrinker, struct recipe *values,
		       const size_t *sizes, size_t count, uint64_t product, size_t *tries)
{
	if (!count) {
		++*tries;
		return has_time(shrinker, SHARE_FOR_SIZES) &&
		       try_values(shrinker, *values, CROP_START);
	}

	const struct variable variable = get_failing(shrinker)->variables[*sizes];
	uint64_t most = ((uint64_t)variable.max - (uint64_t)variable.min) / (uint64_t)variable.step;

	for (uint64_t factor = count == 1 ? product : 1; factor <= product && factor - 1 <= most;
	     factor++) {
		set_distance(shrinker, values, *sizes, factor - 1);
		if (product % factor == 0 &&
		    try_shapes(shrinker, values, sizes + 1, count - 1, product / factor, tries))
			return true;
	}
	return false;
}

static void search_sizes(const struct vector_shrinker *shrinker)
{
	size_t sizes[LIMIT_VARIABLES], count = find_sizes(shrinker, sizes), tries = 0;
	double product = 1;
	bool has_cut = false;

	for (size_t i = 0; i < count; i++) {
		for (size_t k = 0; k < i; k++)
			has_cut |= descend(shrinker, sizes[i], sizes[k], 1, SHARE_FOR_SIZES);
	}
	for (size_t i = 0; i < count; i++) {
		has_cut |= descend(shrinker, sizes[i], sizes[i], WIDE, SHARE_FOR_SIZES);
		product *= (double)get_distance(shrinker, sizes[i]) + 1;
	}

	struct recipe values = get_values(shrinker);
	bool is_found = false;

	for (uint64_t i = 1;
	     !is_found && (double)i < MIN(product, MAX_SHAPES) && tries < MAX_SHAPES; i++)
		is_found = try_shapes(shrinker, &values, sizes, count, i, &tries);
	if (has_cut || is_found)
		cut_variables(shrinker);
}

/* Makes a stretch of a buffer all 0 or all 1, as far as it may be; failing that, each half. */
static void simplify_contents(const struct vector_shrinker *shrinker, size_t index, size_t first,
			      size_t count)
{
	for (int value = 0; value <= 1 && has_time(shrinker, 1); value++) {
		struct recipe values = get_values(shrinker);
		struct vector *vector = make(shrinker, &values, false);
		bool has_changed = false;

		for (size_t i = first; vector && i < first + count; i++) {
			uint64_t before = contents_get_bits(&vector->buffers[index], i);

			contents_set(&vector->buffers[index], i, value);
			has_changed |= contents_get_bits(&vector->buffers[index], i) != before;
		}
		if (!has_changed)
			vector_free(vector);
		if (!has_changed || fails(shrinker, vector))
			return;
	}
	if (count > 1 && has_time(shrinker, 1)) {
		simplify_contents(shrinker, index, first, count / 2);
		simplify_contents(shrinker, index, first + count / 2, count - count / 2);
	}
}

void shrink_vector(const struct vector_shrinker *shrinker)
{
	cut_variables(shrinker);
	search_sizes(shrinker);
	for (size_t i = 0; i < get_failing(shrinker)->n_buffers; i++)
		simplify_contents(shrinker, i, 0,
				  contents_count(&get_failing(shrinker)->buffers[i]));
	/* With the values that do not matter out of the way, a crop may now keep those that do. */
	cut_variables(shrinker);
}
