/* A kernel's arguments. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void read_hex(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	const char *text = read_text(reader, node);
	unsigned char *bytes = pool_alloc(&reader->pool, strlen(text) / 2, 1);

	if (strncasecmp(text, "0x", 2) == 0)
		refuse(reader, node, "'bytes' are in memory order, not a number: drop the 0x");
	arg->kind = CLRIG_ARG_VALUE;
	arg->value = bytes;
	for (; *(text += strspn(text, " \n")); text += 2) {
		if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
			refuse(reader, node, "%s is not pairs of hexadecimal digits",
			       describe(reader, node));
		bytes[arg->size++] =
			(unsigned char)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
	}
	if (!arg->size)
		refuse(reader, node, "'bytes' is empty");
}

static void read_local(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	arg->kind = CLRIG_ARG_LOCAL;
	if (node->kind != NODE_MAP) {
		arg->size = read_size(reader, node, 0);
		return;
	}
	check_keys(reader, node, "'local'", "type count");
	arg->size = multiply(read_type(reader, map_need(reader, node, "type"))->size,
			     read_size(reader, map_need(reader, node, "count"), 0));
}

static void read_sampler(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	const struct node *addressing = map_get(node, "addressing"),
			  *filter = map_get(node, "filter");

	check_keys(reader, node, "'sampler'", "normalized addressing filter");
	arg->kind = CLRIG_ARG_SAMPLER;
	arg->sampler.normalized = read_bool(reader, map_get(node, "normalized"));
	arg->sampler.addressing = addressing ? read_keyword(reader, addressing, keywords_addressing)
					     : CL_ADDRESS_NONE;
	arg->sampler.filter =
		filter ? read_keyword(reader, filter, keywords_filter) : CL_FILTER_NEAREST;
}

static void read_pointer(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	const struct array *array;

	check_keys(reader, node, "an argument", "buffer offset");
	arg->kind = CLRIG_ARG_BUFFER;
	arg->buffer = read_buffer_name(reader, map_need(reader, node, "buffer"));
	array = &reader->vector->buffers[arg->buffer].array;
	arg->offset = read_byte_count(reader, map_get(node, "offset"), array->type, 0);
	if (arg->offset &&
	    clrig_job_get_buffer(reader->vector->job, arg->buffer)->kind != CLRIG_BUFFER_SVM)
		refuse(reader, node, "only a pointer into an SVM buffer has an offset; use a view");
	if (arg->offset > array_bytes(array))
		refuse(reader, node, "the offset is past the buffer's end");
}

static void read_bare_name(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	double number;

	if (!json_object_get(reader->buffer_names, node->text) &&
	    !scalar_parse(SCALAR_DOUBLE, node->text, &number))
		refuse(reader, node, "a number needs its type, as in {int: %s} or {float: %s}",
		       node->text, node->text);
	arg->kind = CLRIG_ARG_BUFFER;
	arg->buffer = read_buffer_name(reader, node);
}

static const struct type *read_typed(struct reader *reader, const struct node *key,
				     const struct node *node, struct clrig_arg *arg)
{
	const struct type *type;
	void *value;

	if (strchr(key->text, ':'))
		refuse(reader, key, "put a space after the colon in %s", describe(reader, key));
	type = read_type(reader, key);
	value = pool_alloc(&reader->pool, 1, type->size);
	read_element(reader, node, type, value);
	arg->kind = CLRIG_ARG_VALUE;
	arg->value = value;
	arg->size = type->size;
	return type;
}

/* @return the index of a mapping's one key that is not a note. */
static size_t find_only_key(struct reader *reader, const struct node *node)
{
	size_t index = 0, count = 0;

	for (size_t i = 0; node->kind == NODE_MAP && i < node_count_pairs(node); i++) {
		if (!is_note(node_key(node, i))) {
			index = i;
			count++;
		}
	}
	if (count != 1)
		refuse(reader, node,
		       "an argument is a buffer's name, null, or one pair such as {int: 4}");
	return index;
}

const struct type *read_arg(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	if (node->kind == NODE_NULL) {
		arg->kind = CLRIG_ARG_NULL;
	} else if (node->kind == NODE_SCALAR) {
		read_bare_name(reader, node, arg);
	} else if (map_find(node, "buffer")) {
		read_pointer(reader, node, arg);
	} else {
		size_t index = find_only_key(reader, node);
		const struct node *key = node_key(node, index), *value = node_value(node, index);

		if (strcmp(key->text, "bytes") == 0)
			read_hex(reader, value, arg);
		else if (strcmp(key->text, "local") == 0)
			read_local(reader, value, arg);
		else if (strcmp(key->text, "sampler") == 0)
			read_sampler(reader, value, arg);
		else
			return read_typed(reader, key, value, arg);
	}
	return NULL;
}
