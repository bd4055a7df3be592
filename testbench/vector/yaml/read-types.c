/* Type names, the structs under `types`, and values of any type. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include <string.h>

#define SCALAR_NAMES "char uchar short ushort int uint long ulong half float double"

/* About what a leaf and its path take. */
#define LEAF_BYTES 64

/* Also takes the spellings of host code and kernels: cl_uint and unsigned int. */
static const struct type *find_built_in(struct reader *reader, const char *name)
{
	if (text_starts_with(name, "cl_"))
		name += strlen("cl_");
	else if (text_starts_with(name, "unsigned "))
		name = pool_own(&reader->pool, text_format("u%s", name + strlen("unsigned ")));
	return type_find(name);
}

const struct type *read_type(struct reader *reader, const struct node *node)
{
	const char *name = read_text(reader, node);
	const struct type *type = find_built_in(reader, name);

	if (type)
		return type;
	if (!json_object_size(reader->type_names))
		refuse(reader, node, "there is no type %s%s", describe(reader, node),
		       suggest(reader, name, SCALAR_NAMES));
	return reader->vector->types[name_find(reader, reader->type_names, node, "type")];
}

/* Turns "float[9]" into its two parts. @return the count's node, or NULL for a plain type */
static const struct node *split_array_type(struct reader *reader, struct node *type)
{
	const char *text = read_text(reader, type), *bracket = strchr(text, '[');
	struct node *count;

	if (!bracket || !text_ends_with(text, "]"))
		return NULL;
	count = pool_alloc(&reader->pool, 1, sizeof(*count));
	*count = *type;
	count->text = pool_text(&reader->pool, bracket + 1, strlen(bracket) - 2);
	type->text = pool_text(&reader->pool, text, strcspn(text, " ["));
	return count;
}

static void read_field(struct reader *reader, const char *name, const struct node *node,
		       struct type *parent)
{
	struct node type_name = *node;
	const struct node *length;
	const struct type *type;
	size_t count, leaves;

	if (node->kind == NODE_MAP) {
		check_keys(reader, node, "a field", "type count");
		type_name = *map_need(reader, node, "type");
		length = map_get(node, "count");
	} else {
		length = split_array_type(reader, &type_name);
	}
	type = read_type(reader, &type_name);
	count = read_size(reader, length, 1);
	if (count == 0)
		refuse(reader, node, "the array '%s' is empty", name);
	leaves = multiply(count, type->n_leaves);
	if (leaves > LIMIT_LEAVES - parent->n_leaves)
		refuse(reader, node, "'%s' holds more than the limit of %d numbers", parent->name,
		       LIMIT_LEAVES);
	reader_spend(reader, node, leaves * LEAF_BYTES);
	type_add_field(parent, name, type, length ? count : 0);
}

static void read_struct(struct reader *reader, const struct node *name, const struct node *fields)
{
	struct vector *vector = reader->vector;
	struct type *type;

	if (find_built_in(reader, name->text))
		refuse(reader, name, "'%s' is a built-in type", name->text);
	check_map(reader, fields, "a struct, such as {x: float, y: float},");
	type = type_new_struct(name->text);
	*PUSH(vector->types, vector->n_types) = type;
	for (size_t i = 0; i < node_count_pairs(fields); i++)
		if (!is_note(node_key(fields, i)))
			read_field(reader, node_key(fields, i)->text, node_value(fields, i), type);
	if (!type->n_fields)
		refuse(reader, name, "the struct '%s' has no fields", name->text);
	name_add(reader->type_names, name->text, vector->n_types - 1);
}

void read_types(struct reader *reader, const struct node *node)
{
	check_map(reader, node, "'types'");
	for (size_t i = 0; i < node_count_pairs(node); i++)
		if (!is_note(node_key(node, i)))
			read_struct(reader, node_key(node, i), node_value(node, i));
}

static void read_field_value(struct reader *reader, const struct node *node,
			     const struct field *field, char *at)
{
	if (!field->count) {
		read_element(reader, node, field->type, at);
		return;
	}
	if (node->kind == NODE_LIST && node->count != field->count)
		refuse(reader, node, "'%s' has %zu item%s, not %u", field->name, field->count,
		       text_plural(field->count), node->count);
	for (size_t i = 0; i < field->count; i++)
		read_element(reader, list_item(node, i), field->type, at + i * field->type->size);
}

static void check_field_names(struct reader *reader, const struct node *node,
			      const struct type *type)
{
	char *names = NULL;

	for (size_t i = 0; i < type->n_fields; i++)
		text_append(&names, "%s%s", i ? " " : "", type->fields[i].name);
	check_keys(reader, node, type->name, pool_own(&reader->pool, names));
}

static void read_named_fields(struct reader *reader, const struct node *node,
			      const struct type *type, char *at)
{
	/* With as many keys as fields, a wrong key shows as a missing field. */
	if (node_count_pairs(node) != type->n_fields)
		check_field_names(reader, node, type);
	for (size_t i = 0; i < type->n_fields; i++) {
		const struct field *field = &type->fields[i];

		if (!map_get(node, field->name))
			check_field_names(reader, node, type);
		read_field_value(reader, map_need(reader, node, field->name), field,
				 at + field->offset);
	}
}

void read_element(struct reader *reader, const struct node *node, const struct type *type, void *at)
{
	char *bytes = at;

	if (type->fields && node->kind == NODE_MAP) {
		read_named_fields(reader, node, type, bytes);
	} else if (type->fields && node->kind == NODE_LIST && node->count == type->n_fields) {
		for (size_t i = 0; i < type->n_fields; i++)
			read_field_value(reader, node->items[i], &type->fields[i],
					 bytes + type->fields[i].offset);
	} else if (node->kind == NODE_LIST && node->count != type->n_leaves) {
		refuse(reader, node, "one %s has %zu number%s, not %u", type->name, type->n_leaves,
		       text_plural(type->n_leaves), node->count);
	} else {
		for (size_t i = 0; i < type->n_leaves; i++)
			read_scalar(reader, list_item(node, i), type->leaves[i].scalar,
				    bytes + type->leaves[i].offset);
	}
}
