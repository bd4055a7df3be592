#include "config.h"

#include "testbench/vector/import/npy-dtype.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_RECORD_SIZE ((size_t)1 << 30)

char dtype_kind(enum scalar scalar)
{
	if (scalar_is_float(scalar))
		return 'f';
	return scalar_is_signed(scalar) ? 'i' : 'u';
}

bool type_has_spare_lane(const struct type *type)
{
	return !type->fields && type->n_leaves == 3;
}

/* Reads a code such as "<f4". Only a field without a name may be void: it is padding. */
static int parse_code(const char *code, struct dtype *dtype, char **error)
{
	const char *at = code + (*code && strchr("<>|=", *code));
	int kind = (unsigned char)*at;
	char *end;

	dtype->size = strtoul(at + (kind != 0), &end, 10);
	dtype->swapped = (*code == '<' || *code == '>') && *code != NPY_HOST_ORDER;
	if (kind == 'V' && dtype->name && !*dtype->name && dtype->size <= MAX_RECORD_SIZE)
		return 0;

	dtype->lanes = kind == 'c' ? 2 : 1;
	if (kind == 'c')
		kind = 'f';
	if (kind == 'b' && dtype->size == 1)
		kind = 'u';
	for (enum scalar scalar = SCALAR_CHAR; scalar <= SCALAR_DOUBLE && !*end; scalar++) {
		dtype->scalar = scalar;
		if (dtype_kind(scalar) == kind && scalar_size(scalar) * dtype->lanes == dtype->size)
			return 0;
	}
	return FAIL(error, "dtype '%.40s' has no OpenCL equivalent; convert it with astype()",
		    code);
}

/* Reads (name, descr) or (name, descr, shape), where the name may be (title, name). */
static int parse_field(const json_t *entry, struct dtype *field, char **error)
{
	const json_t *name = json_array_get(entry, 0), *shape = json_array_get(entry, 2);

	field->name = json_string_value(json_is_array(name) ? json_array_get(name, 1) : name);
	if (!field->name || (shape && !json_is_array(shape)))
		return FAIL(error, "the header has a malformed field");

	field->count = 1;
	for (size_t axis = 0; axis < json_array_size(shape); axis++) {
		json_int_t extent = json_integer_value(json_array_get(shape, axis));

		if (extent <= 0 || (size_t)extent > MAX_RECORD_SIZE / field->count)
			return FAIL(error, "field '%.40s' is empty or too large", field->name);
		field->count *= (size_t)extent;
	}
	return dtype_parse(json_array_get(entry, 1), field, error);
}

int dtype_parse(const json_t *descr, struct dtype *dtype, char **error)
{
	if (json_is_string(descr))
		return parse_code(json_string_value(descr), dtype, error);
	if (json_array_size(descr) == 0)
		return FAIL(error, "the header has no usable 'descr'");

	for (size_t i = 0; i < json_array_size(descr); i++) {
		struct dtype *field = PUSH(dtype->fields, dtype->n_fields);

		if (parse_field(json_array_get(descr, i), field, error) < 0)
			return -1;
		field->offset = dtype->size;
		dtype->size += field->size * field->count;
		if (dtype->size == 0 || dtype->size > MAX_RECORD_SIZE)
			return FAIL(error, "its records are empty or too large");
	}
	return 0;
}

void dtype_clear(struct dtype *dtype)
{
	for (size_t i = 0; i < dtype->n_fields; i++)
		dtype_clear(&dtype->fields[i]);
	free(dtype->fields);
}

static size_t count_numbers(const struct dtype *dtype)
{
	size_t numbers = dtype->lanes;

	for (size_t i = 0; i < dtype->n_fields; i++)
		numbers += count_numbers(&dtype->fields[i]) * dtype->fields[i].count;
	return numbers;
}

struct matcher {
	struct dtype_source *next;
	size_t seen;
	bool drop_fourth;
	char **error;
};

/* A run of items in the file. */
struct items {
	const struct dtype *dtype;
	size_t offset, count;
};

static struct items field_items(const struct dtype *field, size_t record_offset)
{
	return (struct items){field, record_offset + field->offset, field->count};
}

static void take_in_order(struct matcher *matcher, struct items items)
{
	const struct dtype *dtype = items.dtype;

	if (count_numbers(dtype) == 0)
		return;
	for (size_t i = 0; i < items.count; i++, items.offset += dtype->size) {
		for (size_t f = 0; f < dtype->n_fields; f++)
			take_in_order(matcher, field_items(&dtype->fields[f], items.offset));
		for (size_t lane = 0; lane < dtype->lanes; lane++) {
			size_t offset = items.offset + lane * scalar_size(dtype->scalar);

			if (matcher->seen++ % 4 != 3 || !matcher->drop_fourth)
				*matcher->next++ = (struct dtype_source){dtype->scalar, offset,
									 dtype->swapped};
		}
	}
}

static const struct dtype *find_field(const struct dtype *record, const char *name)
{
	for (size_t i = 0; i < record->n_fields; i++) {
		if (strcmp(record->fields[i].name, name) == 0)
			return &record->fields[i];
	}
	return NULL;
}

static bool has_field(const struct type *type, const char *name)
{
	for (size_t i = 0; i < type->n_fields; i++) {
		if (strcmp(type->fields[i].name, name) == 0)
			return true;
	}
	return false;
}

static int match_items(struct matcher *matcher, struct items items, const struct field *target);

static int match_record(struct matcher *matcher, const struct dtype *record, size_t offset,
			const struct type *type)
{
	for (size_t i = 0; i < type->n_fields; i++) {
		const struct dtype *field = find_field(record, type->fields[i].name);

		if (!field)
			return FAIL(matcher->error, "it lacks field '%s' of %s",
				    type->fields[i].name, type->name);
		if (match_items(matcher, field_items(field, offset), &type->fields[i]) < 0)
			return -1;
	}
	for (size_t i = 0; i < record->n_fields; i++) {
		const struct dtype *field = &record->fields[i];

		if (count_numbers(field) > 0 && !has_field(type, field->name))
			return FAIL(matcher->error, "it has a field '%.40s', which %s lacks",
				    field->name, type->name);
	}
	return 0;
}

static int match_items(struct matcher *matcher, struct items items, const struct field *target)
{
	const struct type *type = target->type;
	size_t count = target->count ? target->count : 1;
	size_t numbers = count_numbers(items.dtype) * items.count;

	if (type->fields && items.dtype->fields) {
		if (items.count != count)
			return FAIL(matcher->error, "it has %zu records for '%s', which takes %zu",
				    items.count, target->name, count);
		for (size_t i = 0; i < count; i++, items.offset += items.dtype->size) {
			if (match_record(matcher, items.dtype, items.offset, type) < 0)
				return -1;
		}
		return 0;
	}

	matcher->seen = 0;
	matcher->drop_fourth = type_has_spare_lane(type) && numbers == 4 * count;
	if (!matcher->drop_fourth && numbers != type->n_leaves * count)
		return FAIL(matcher->error, "it has %zu number%s for each '%s', which takes %zu",
			    numbers, text_plural(numbers), target->name, type->n_leaves * count);
	take_in_order(matcher, items);
	return 0;
}

int dtype_match(const struct dtype *dtype, size_t count, const struct type *type,
		struct dtype_source *sources, char **error)
{
	struct matcher matcher = {.next = sources, .error = error};
	struct field whole = {.name = type->name, .type = type};

	return match_items(&matcher, (struct items){dtype, 0, count}, &whole);
}
