#include "config.h"

#include "testbench/vector/edit/yaml-values.h"

#include <math.h>
#include <string.h>

#define MAX_INLINE_NUMBERS 256
#define MAX_NUMBERS_IN_A_LINE 12

static struct node *number_node(enum scalar scalar, const void *at)
{
	struct node *node = node_new(NODE_SCALAR, STYLE_FLOW);
	char text[SCALAR_TEXT_SIZE];

	node->text = xstrdup(scalar_format(scalar, at, text));
	return node;
}

static struct node *list_node(const struct type *type, const char *data, size_t count)
{
	struct node *list = node_new(NODE_LIST, STYLE_FLOW);

	for (size_t i = 0; i < count; i++)
		node_append(list, values_element_node(type, data + i * type->size));
	return list;
}

static struct node *struct_node(const struct type *type, const char *element)
{
	struct node *fields = node_new(NODE_MAP, STYLE_FLOW);

	for (size_t i = 0; i < type->n_fields; i++) {
		const struct field *field = &type->fields[i];
		const char *at = element + field->offset;

		node_add(fields, field->name,
			 field->count ? list_node(field->type, at, field->count)
				      : values_element_node(field->type, at));
	}
	return fields;
}

struct node *values_element_node(const struct type *type, const void *element)
{
	if (type->fields)
		return struct_node(type, element);
	if (type->n_leaves == 1)
		return number_node(type->leaves[0].scalar, element);
	return list_node(type_of(type->leaves[0].scalar, 1), element, type->n_leaves);
}

static struct node *rows_node(const struct array *array, size_t axis, const char *data,
			      size_t count)
{
	const struct type *type = array->type;
	bool is_long = count > 1 && count * type->n_leaves > MAX_NUMBERS_IN_A_LINE;

	if (axis + 1 >= array->rank || count == 0) {
		struct node *row = list_node(type, data, count);

		row->style = is_long && type->fields ? STYLE_BLOCK : STYLE_FLOW;
		return row;
	}

	struct node *rows = node_new(NODE_LIST, is_long ? STYLE_BLOCK : STYLE_FLOW);
	size_t stride = count / array->shape[axis];

	for (size_t i = 0; i < count; i += stride)
		node_append(rows, rows_node(array, axis + 1, data + i * type->size, stride));
	return rows;
}

struct node *values_array_node(const struct array *array)
{
	return rows_node(array, 0, array->data, array->count);
}

struct node *values_extents_node(const size_t *extents, size_t count)
{
	struct node *list = node_new(NODE_LIST, STYLE_FLOW);

	for (size_t i = 0; i < count; i++)
		node_append(list, node_plain("%zu", extents[i]));
	return list;
}

struct node *values_status_node(int status)
{
	const char *name = status ? clrig_status_get_name(status) : NULL;

	return name ? node_plain("%s", name) : node_plain("%d", status);
}

bool values_are_few(const struct array *array)
{
	return array->count * array->type->n_leaves <= MAX_INLINE_NUMBERS;
}

bool values_are_constant(const struct array *array)
{
	size_t size = array->type->size;

	return array->count > 1 && memcmp(array->data, (const char *)array->data + size,
					  array_bytes(array) - size) == 0;
}

/* Only a NaN can have bits that its text leaves out. */
static bool number_survives_text(enum scalar scalar, const void *at)
{
	char text[SCALAR_TEXT_SIZE];
	uint64_t again;

	return !isnan(scalar_get(scalar, at)) ||
	       (!scalar_parse(scalar, scalar_format(scalar, at, text), &again) &&
		memcmp(&again, at, scalar_size(scalar)) == 0);
}

bool values_survive_text(const struct array *array)
{
	const struct type *type = array->type;
	const char *element = array->data;

	for (size_t i = 0; i < array->count; i++, element += type->size) {
		for (const struct leaf *leaf = type->leaves; leaf < type->leaves + type->n_leaves;
		     leaf++) {
			if (!number_survives_text(leaf->scalar, element + leaf->offset))
				return false;
		}
	}
	return true;
}

static bool padding_is_clean(const struct type *type, const char *element)
{
	size_t at = 0;

	for (size_t i = 0; i <= type->n_leaves; i++) {
		bool is_tail = i == type->n_leaves;

		for (; at < (is_tail ? type->size : type->leaves[i].offset); at++) {
			if (element[at])
				return false;
		}
		at += is_tail ? 0 : scalar_size(type->leaves[i].scalar);
	}
	return true;
}

bool values_have_clean_padding(const struct array *array)
{
	size_t count = type_has_padding(array->type) ? array->count : 0;

	for (size_t i = 0; i < count; i++) {
		if (!padding_is_clean(array->type, (char *)array->data + i * array->type->size))
			return false;
	}
	return true;
}

bool values_find_box(const struct array *array, const bool *selected, struct box *box)
{
	const size_t *shape = array->rank ? array->shape : &array->count;
	size_t end[ARRAY_MAX_RANK] = {0};
	size_t n_selected = 0, volume = 1;

	*box = (struct box){.rank = array->rank ? array->rank : 1};
	for (size_t i = 0; i < array->count; i++) {
		if (!selected[i])
			continue;
		for (size_t axis = box->rank, rest = i; axis-- > 0; rest /= shape[axis]) {
			size_t at = rest % shape[axis];

			if (n_selected == 0 || at < box->start[axis])
				box->start[axis] = at;
			if (at >= end[axis])
				end[axis] = at + 1;
		}
		n_selected++;
	}
	for (size_t axis = 0; axis < box->rank; axis++) {
		box->count[axis] = end[axis] - box->start[axis];
		volume *= box->count[axis];
	}
	return n_selected > 0 && n_selected == volume;
}

struct array values_crop(const struct array *array, const bool *selected, const struct box *box)
{
	struct array crop = {.type = array->type, .rank = array->rank};
	size_t size = array->type->size;

	crop.data = xmalloc(array_bytes(array));
	memcpy(crop.shape, box->count, sizeof(crop.shape));
	for (size_t i = 0; i < array->count; i++) {
		if (selected[i])
			memcpy((char *)crop.data + size * crop.count++,
			       (const char *)array->data + size * i, size);
	}
	return crop;
}
