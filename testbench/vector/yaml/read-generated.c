/* Contents that follow from a rule. Stored vectors depend on the exact values. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "util/rng.h"

#include <math.h>
#include <string.h>

void read_fill(struct reader *reader, const struct node *node, struct array *array)
{
	size_t size = array->type->size, total = array_bytes(array);
	void *element = pool_alloc(&reader->pool, 1, size);
	char *data = array->data;

	read_element(reader, node, array->type, element);
	if (total)
		memcpy(data, element, size);
	for (size_t done = size; done < total; done *= 2)
		memcpy(data + done, data, done < total - done ? done : total - done);
}

/* The product is rounded before the sum, as in NumPy, even where the compiler would fuse them. */
static double add_product(double base, double a, double b)
{
	volatile double product = a * b;

	return base + product;
}

/* Going through a long double is many times slower. */
static void put_real(enum scalar scalar, void *at, double value)
{
	if (scalar == SCALAR_FLOAT)
		memcpy(at, &(float){(float)value}, sizeof(float));
	else
		scalar_set(scalar, at, value);
}

static uint64_t bits_of_whole(long double value)
{
	return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static long double read_finite(struct reader *reader, const struct node *node,
			       long double otherwise)
{
	long double value = read_number(reader, node, otherwise);

	if (node && !isfinite(value))
		refuse(reader, node, "%s is not finite", describe(reader, node));
	return value;
}

static long double range_value(enum scalar scalar, long double start, long double step, size_t i)
{
	return scalar_is_float(scalar) ? add_product((double)start, (double)i, (double)step)
				       : start + (long double)i * step;
}

static bool range_value_fits(enum scalar scalar, long double start, long double step, size_t i)
{
	long double value = range_value(scalar, start, step, i);

	return isfinite(value) && scalar_holds(scalar, value);
}

/* Of plain numbers, if the first two and the last fit, then all do. @return whether it filled */
static bool fill_range_unchecked(struct array *array, long double start, long double step)
{
	enum scalar scalar = array->type->leaves[0].scalar;
	size_t size = scalar_size(scalar), count = array_bytes(array) / size;
	char *data = array->data;

	if (array->type->fields || type_has_padding(array->type) || count < 2 ||
	    !range_value_fits(scalar, start, step, 0) ||
	    !range_value_fits(scalar, start, step, 1) ||
	    !range_value_fits(scalar, start, step, count - 1))
		return false;
	if (scalar_is_float(scalar)) {
		for (size_t i = 0; i < count; i++)
			put_real(scalar, data + i * size,
				 add_product((double)start, (double)i, (double)step));
		return true;
	}
	if (size == sizeof(uint64_t) || step != truncl(step))
		return false; /* a long double may round those */

	uint64_t first = bits_of_whole(start), stride = bits_of_whole(step);

	for (size_t i = 0; i < count; i++)
		scalar_set_bits(scalar, data + i * size, first + i * stride);
	return true;
}

void read_range(struct reader *reader, const struct node *node, struct array *array)
{
	const struct type *type = array->type;
	long double start, step;

	check_keys(reader, node, "'range'", "start step");
	start = read_finite(reader, map_get(node, "start"), 0);
	step = read_finite(reader, map_get(node, "step"), 1);
	if (fill_range_unchecked(array, start, step))
		return;
	for (size_t i = 0; i < array->count * type->n_leaves; i++) {
		const struct leaf *leaf = &type->leaves[i % type->n_leaves];
		char *at = (char *)array->data + i / type->n_leaves * type->size + leaf->offset;

		if (!range_value_fits(leaf->scalar, start, step, i))
			refuse(reader, node, "number %zu of the range does not fit the type %s", i,
			       type_of(leaf->scalar, 1)->name);
		scalar_set(leaf->scalar, at, range_value(leaf->scalar, start, step, i));
	}
}

struct interval {
	long double min, max;
};

static struct interval default_interval(enum scalar scalar)
{
	long double values = ldexpl(1, 8 * (int)scalar_size(scalar));

	if (scalar_is_float(scalar))
		return (struct interval){0, 1};
	if (scalar_is_signed(scalar))
		return (struct interval){-values / 2, values / 2 - 1};
	return (struct interval){0, values - 1};
}

static long double read_bound(struct reader *reader, const struct node *node, enum scalar scalar,
			      long double otherwise)
{
	uint64_t bits;

	if (!node)
		return otherwise;
	read_scalar(reader, node, scalar, &bits);
	return scalar_is_float(scalar) ? read_finite(reader, node, 0) : scalar_get(scalar, &bits);
}

static struct interval read_interval(struct reader *reader, const struct node *node,
				     enum scalar scalar)
{
	struct interval interval = default_interval(scalar);

	interval.min = read_bound(reader, map_get(node, "min"), scalar, interval.min);
	interval.max = read_bound(reader, map_get(node, "max"), scalar, interval.max);
	if (interval.min > interval.max)
		refuse(reader, node, "'min' is above 'max'");
	if (isinf((double)(interval.max - interval.min)))
		refuse(reader, node, "'min' and 'max' are further apart than a double can hold");
	return interval;
}

/* An interval, ready to draw from. */
struct distribution {
	bool is_real;
	double min, width;
	uint64_t first, count; /* of whole numbers; 0 stands for 2^64 */
};

static struct distribution make_distribution(enum scalar scalar, struct interval interval)
{
	double min = (double)interval.min, max = (double)interval.max;

	if (scalar_is_float(scalar))
		return (struct distribution){true, .min = min, .width = max - min};
	return (struct distribution){.first = bits_of_whole(interval.min),
				     .count = (uint64_t)(interval.max - interval.min) + 1};
}

static void draw(struct rng *rng, const struct distribution *distribution, enum scalar scalar,
		 void *at)
{
	if (distribution->is_real)
		put_real(scalar, at,
			 add_product(distribution->min, rng_unit(rng), distribution->width));
	else
		scalar_set_bits(scalar, at,
				distribution->first + rng_below(rng, distribution->count));
}

void read_random(struct reader *reader, const struct node *node, struct array *array)
{
	const struct type *type = array->type;
	struct distribution *urns = pool_alloc(&reader->pool, type->n_leaves, sizeof(*urns));
	struct rng rng = {0};

	check_keys(reader, node, "'random'", "seed min max");
	if (map_get(node, "seed"))
		read_scalar(reader, map_get(node, "seed"), SCALAR_ULONG, &rng.state);
	for (size_t i = 0; i < type->n_leaves; i++)
		urns[i] = make_distribution(type->leaves[i].scalar,
					    read_interval(reader, node, type->leaves[i].scalar));
	for (size_t start = 0; start < array_bytes(array); start += type->size) {
		for (size_t i = 0; i < type->n_leaves; i++) {
			const struct leaf *leaf = &type->leaves[i];

			draw(&rng, &urns[i], leaf->scalar,
			     (char *)array->data + start + leaf->offset);
		}
	}
}
