/* A type, a count, a shape and contents, which buffers, expectations and masks all have. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "testbench/vector/import/data-file.h"
#include "testbench/vector/import/npy.h"
#include "testbench/vector/import/number-text.h"
#include "testbench/vector/text-file.h"
#include "util/large.h"
#include "util/rng.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* So much may be generated for a document that then turns out to be too large. */
#define GENERATED_UNCHECKED (64 * MIB)

static void read_fill(struct reader *reader, const struct node *node, struct array *array)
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

static void read_range(struct reader *reader, const struct node *node, struct array *array)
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

static struct value_range default_interval(enum scalar scalar)
{
	long double values = ldexpl(1, 8 * (int)scalar_size(scalar));

	if (scalar_is_float(scalar))
		return (struct value_range){0, 1};
	if (scalar_is_signed(scalar))
		return (struct value_range){-values / 2, values / 2 - 1};
	return (struct value_range){0, values - 1};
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

static struct value_range read_interval(struct reader *reader, const struct node *node,
					enum scalar scalar)
{
	struct value_range interval = default_interval(scalar);

	interval.min = read_bound(reader, map_get(node, "min"), scalar, interval.min);
	interval.max = read_bound(reader, map_get(node, "max"), scalar, interval.max);
	if (interval.min > interval.max)
		refuse(reader, node, "'min' is above 'max'");
	if (isinf((double)(interval.max - interval.min)))
		refuse(reader, node, "'min' and 'max' are further apart than a double can hold");
	return interval;
}

struct value_range *read_intervals(struct reader *reader, const struct node *node,
				   const struct type *type)
{
	const struct node *random = map_get(node, "random");
	struct value_range *intervals =
		random ? pool_alloc(&reader->pool, type->n_leaves, sizeof(*intervals)) : NULL;

	for (size_t i = 0; random && i < type->n_leaves; i++)
		intervals[i] = read_interval(reader, random, type->leaves[i].scalar);
	return intervals;
}

/* An interval, ready to draw from. */
struct distribution {
	bool is_real;
	double min, width;
	uint64_t first, count; /* of whole numbers; 0 stands for 2^64 */
};

static struct distribution make_distribution(enum scalar scalar, struct value_range interval)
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

static void read_random(struct reader *reader, const struct node *node, struct array *array)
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

/* The nested lists of `data`. */
struct rows {
	size_t rank;
	size_t lengths[ARRAY_MAX_RANK + 1]; /* the last may be a vector type's lanes */
	bool hold_structs;		    /* as opposed to numbers */
	size_t n_read;
};

void check_array_size(struct reader *reader, const struct node *node, const struct array *array)
{
	if (multiply(array->count, array->type->size) > LIMIT_BUFFER)
		refuse(reader, node,
		       "the buffer is too large: %zu %s elements pass the limit of %zu MiB",
		       array->count, array->type->name, LIMIT_BUFFER / MIB);
}

void allocate_array(struct reader *reader, const struct node *node, struct array *array)
{
	check_array_size(reader, node, array);
	reader_spend(reader, node, array_bytes(array));
	array->data = pool_alloc(&reader->pool, array->count, array->type->size);
}

static size_t product(const size_t *extents, size_t count)
{
	size_t result = 1;

	for (size_t i = 0; i < count; i++)
		result = multiply(result, extents[i]);
	return result;
}

/* Goes by the first row at each level; read_rows() holds the others to it. */
static struct rows measure_rows(struct reader *reader, const struct node *node,
				const struct type *type)
{
	struct rows rows = {0};

	for (; node->kind == NODE_LIST; node = node->items[0]) {
		if (rows.rank == ARRAY_SIZE(rows.lengths))
			refuse(reader, node, "a shape has at most %d extents", ARRAY_MAX_RANK);
		rows.lengths[rows.rank++] = node->count;
		if (!node->count)
			break;
	}
	rows.hold_structs = node->kind == NODE_MAP && type->fields;
	return rows;
}

static void shape_from_rows(struct reader *reader, const struct node *node, struct rows rows,
			    struct array *array)
{
	size_t lanes = rows.hold_structs ? 1 : array->type->n_leaves;
	size_t *last = &rows.lengths[rows.rank - 1];

	if (*last % lanes)
		refuse(reader, node, "%zu numbers do not make whole %s elements of %zu each", *last,
		       array->type->name, lanes);
	*last /= lanes;
	if (lanes > 1 && *last == 1)
		rows.rank--;
	if (rows.rank > ARRAY_MAX_RANK)
		refuse(reader, node, "a shape has at most %d extents", ARRAY_MAX_RANK);
	array->count = product(rows.lengths, rows.rank);
	array->rank = rows.rank > 1 ? rows.rank : 0;
	memcpy(array->shape, rows.lengths, array->rank * sizeof(size_t));
}

static void read_innermost(struct reader *reader, const struct node *node, struct rows *rows,
			   struct array *array)
{
	const struct type *type = array->type;
	const struct leaf *leaf = &type->leaves[rows->n_read % type->n_leaves];
	char *data = array->data;

	if (rows->hold_structs)
		read_element(reader, node, type, data + rows->n_read * type->size);
	else
		read_scalar(reader, node, leaf->scalar,
			    data + rows->n_read / type->n_leaves * type->size + leaf->offset);
	rows->n_read++;
}

static bool is_plain_integer(const struct node *node)
{
	const char *text = node->kind == NODE_SCALAR && !node_is_quoted(node) ? node->text : "";

	text += *text == '-';
	return *text && !text[strspn(text, "0123456789")];
}

static bool is_zero_padded(const struct node *node)
{
	return is_plain_integer(node) && node->text[0] == '0' && node->text[1];
}

/* To YAML, [1,000] and [1,05] are two numbers each. */
static void check_no_decimal_comma(struct reader *reader, const struct node *row, size_t index)
{
	const struct node *item = row->items[index];

	if (index && is_zero_padded(item) && is_plain_integer(row->items[index - 1]) &&
	    !is_zero_padded(row->items[0]))
		refuse(reader, item,
		       "'%.40s,%.40s' may be one number or two; write one as 1234.5, and two without the leading zero",
		       row->items[index - 1]->text, item->text);
}

static void read_rows(struct reader *reader, const struct node *node, size_t level,
		      struct rows *rows, struct array *array)
{
	if (level == rows->rank) {
		read_innermost(reader, node, rows, array);
		return;
	}
	if (node->kind != NODE_LIST)
		refuse(reader, node, "expected a row like the first, not %s",
		       describe(reader, node));
	if (node->count != rows->lengths[level])
		refuse(reader, node, "this row has %u item%s, but the first has %zu", node->count,
		       text_plural(node->count), rows->lengths[level]);
	for (size_t i = 0; i < node->count; i++) {
		check_no_decimal_comma(reader, node, i);
		read_rows(reader, node->items[i], level + 1, rows, array);
	}
}

static void read_data(struct reader *reader, const struct node *node, struct array *array)
{
	struct rows rows;

	if (node->kind != NODE_LIST)
		refuse(reader, node, "'data' must be a list, not %s; 'fill' takes a single value",
		       describe(reader, node));
	rows = measure_rows(reader, node, array->type);
	shape_from_rows(reader, node, rows, array);
	allocate_array(reader, node, array);
	read_rows(reader, node, 0, &rows, array);
}

static bool is_npy(const struct node *file)
{
	return file && file->kind == NODE_SCALAR && path_has_extension(file->text, ".npy");
}

static bool is_npz(const struct node *file)
{
	return file && file->kind == NODE_SCALAR && path_has_extension(file->text, ".npz");
}

static bool is_number_text(const struct node *file)
{
	return file && file->kind == NODE_SCALAR && data_file_get_separator(file->text);
}

static void *map_or_read(struct reader *reader, const struct node *node, size_t *size)
{
	const char *path = read_path(reader, node);
	struct stat file;
	void *data = NULL;

	if (reader->flags & LOAD_MAPPED && stat(path, &file) == 0) {
		*size = (size_t)file.st_size;
		data = *size <= LIMIT_LOADED - reader->loaded ? large_map(path, 0, *size) : NULL;
	}
	return data ? pool_own(&reader->pool, data) : read_file(reader, node, size);
}

static void read_raw(struct reader *reader, const struct node *node, struct array *array)
{
	size_t size;

	array->data = map_or_read(reader, node, &size);
	array->count = size / array->type->size;

	const char *problem = data_file_check_raw(node->text, array->data, size, array->type);

	if (problem)
		refuse(reader, node, "%s %s", node->text, problem);
	if (size % array->type->size)
		refuse(reader, node, "%s has %zu bytes, which is no whole number of %s elements",
		       node->text, size, array->type->name);
}

static void read_formatted(struct reader *reader, const struct node *node, const char *path,
			   struct array *array)
{
	char *error = NULL;
	int rc;

	if (is_npy(node)) {
		rc = (reader->flags & LOAD_MAPPED ? npy_map : npy_read)(
			path, LIMIT_LOADED - reader->loaded, array, &error);
	} else {
		size_t size;
		char *text = pool_take(&reader->pool, read_file(reader, node, &size));

		text = text_decode(text, &size, &error);
		rc = text ? number_text_parse(path, text, size, array, &error)
			  : FAIL(&error, "cannot read %s: %s", path, error);
		free(text);
	}
	if (rc < 0)
		refuse(reader, node, "%s", (char *)pool_own(&reader->pool, error));
	pool_own(&reader->pool, array->data);
}

static void read_archived(struct reader *reader, const struct node *entry, const char *path,
			  const char *name, struct array *array)
{
	const struct node *chosen = map_get(entry, "array");
	char *error = NULL;

	if (npz_read(path, chosen ? read_text(reader, chosen) : name, !chosen,
		     LIMIT_LOADED - reader->loaded, array, &error) < 0)
		refuse(reader, map_get(entry, "file"), "%s",
		       (char *)pool_own(&reader->pool, error));
	pool_own(&reader->pool, array->data);
}

static void read_array_file(struct reader *reader, const struct node *entry, const char *name,
			    struct array *array)
{
	const struct node *node = map_get(entry, "file");
	const char *path = read_path(reader, node);

	if (is_npz(node))
		read_archived(reader, entry, path, name, array);
	else if (is_npy(node) || is_number_text(node))
		read_formatted(reader, node, path, array);
	else
		read_raw(reader, node, array);
	reader_spend(reader, node, array_bytes(array));
	/* An empty array has contents too. */
	if (!array->data)
		allocate_array(reader, node, array);
}

/* `count` and `shape`, as far as they are spelt out. */
static struct array read_stated_size(struct reader *reader, const struct node *node)
{
	struct array stated = {.count = read_size(reader, map_get(node, "count"), CLRIG_NONE)};
	const struct node *shape = map_get(node, "shape");
	size_t count;

	if (!shape)
		return stated;
	stated.rank = read_extents(reader, shape, stated.shape, ARRAY_MAX_RANK);
	count = product(stated.shape, stated.rank);
	if (stated.count != CLRIG_NONE && stated.count != count)
		refuse(reader, shape, "the shape has %zu elements, but 'count' is %zu", count,
		       stated.count);
	stated.count = count;
	return stated;
}

static void check_stated_size(struct reader *reader, const struct node *contents,
			      const struct array *array, const struct array *stated)
{
	if (stated->count != CLRIG_NONE && stated->count != array->count)
		refuse(reader, contents, "there are %zu elements, but '%s' says %zu", array->count,
		       stated->rank ? "shape" : "count", stated->count);
	/* Lines of text may wrap anywhere; other rows that disagree are likely transposed. */
	if (!is_number_text(contents) && stated->rank == array->rank &&
	    memcmp(stated->shape, array->shape, array->rank * sizeof(size_t)) != 0)
		refuse(reader, contents, "the rows and columns differ from 'shape'");
}

static void generate(struct reader *reader, const char *key, const struct node *node,
		     struct array *array)
{
	if (array->count == CLRIG_NONE)
		refuse(reader, node, "'%s' needs a 'count'", key);
	allocate_array(reader, node, array);
	if (reader->may_put_off && reader->loaded > GENERATED_UNCHECKED)
		reader->has_put_off = true;
	else if (strcmp(key, "fill") == 0)
		read_fill(reader, node, array);
	else if (strcmp(key, "range") == 0)
		read_range(reader, node, array);
	else if (!reader->leaves_random)
		read_random(reader, node, array);
}

void read_array(struct reader *reader, const struct node *node, const char *name,
		struct array *array, size_t count)
{
	const char *key = which_key(reader, node, CONTENT_KEYS);
	const struct node *data = node->kind == NODE_LIST ? node : map_get(node, "data");
	const struct node *file = map_get(node, "file");
	struct array stated = read_stated_size(reader, node);

	*array = (struct array){.type = array->type};
	if (map_get(node, "type"))
		array->type = read_type(reader, map_get(node, "type"));
	/* It may stay where record has put a .npy file in an archive's place. */
	if (map_get(node, "array") && !is_npz(file) && !is_npy(file))
		refuse(reader, map_get(node, "array"), "'array' goes with a .npz file");
	if (!array->type && !is_npy(file) && !is_npz(file))
		refuse(reader, node, "'type' is missing");

	array->count = stated.count == CLRIG_NONE ? count : stated.count;
	if (data)
		read_data(reader, data, array);
	else if (file)
		read_array_file(reader, node, name, array);

	if (data || file)
		check_stated_size(reader, data ? data : file, array, &stated);
	else if (key[0])
		generate(reader, key, map_get(node, key), array);
	if (stated.rank) {
		array->rank = stated.rank;
		memcpy(array->shape, stated.shape, sizeof(array->shape));
	}
}
