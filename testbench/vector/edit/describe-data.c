#include "config.h"

#include "testbench/vector/edit/describe.h"
#include "testbench/vector/edit/yaml-values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define MIN_FILL_COUNT 5

static const char *const call_names[CALL_BUFFERS] = {"input1", "input2", "output"};

struct node *describe_buffer_name(const struct vector *vector, size_t buffer)
{
	const char *name = vector->call ? call_names[buffer] : vector->buffers[buffer].name;

	return name ? node_string(name) : node_plain("buffer%zu", buffer);
}

struct node *describe_distance(const struct vector *vector, size_t buffer, size_t bytes)
{
	size_t size = vector->buffers[buffer].array.type->size;

	if (bytes % size == 0)
		return node_plain("%zu", bytes / size);

	struct node *distance = node_new(NODE_MAP, STYLE_FLOW);

	node_add(distance, "bytes", node_plain("%zu", bytes));
	return distance;
}

struct node *describe_keyword(struct store *store, const struct keyword *table, unsigned int value)
{
	const char *word = keyword_name(table, value);

	if (!word)
		store_fail(store, EINVAL, "%s: vectors have no word for the constant 0x%x",
			   store->vector_path, value);
	return node_plain("%s", word ? word : "");
}

static struct node *describe_field(const struct field *field)
{
	if (field->count)
		return node_plain("%s[%zu]", field->type->name, field->count);
	return node_plain("%s", field->type->name);
}

/* A struct comes after those that it holds. */
static void declare(struct node *types, const struct type *type)
{
	if (!type || !type->fields || node_find(types, type->name))
		return;

	struct node *fields = node_new(NODE_MAP, STYLE_FLOW);

	for (size_t i = 0; i < type->n_fields; i++) {
		declare(types, type->fields[i].type);
		node_add(fields, type->fields[i].name, describe_field(&type->fields[i]));
	}
	node_add(types, type->name, fields);
}

void describe_types(const struct vector *vector, struct node *root)
{
	if (vector->n_types == 0)
		return;

	struct node *types = node_add(root, "types", node_new(NODE_MAP, STYLE_BLOCK));

	for (size_t i = 0; i < vector->n_types; i++)
		declare(types, vector->types[i]);
}

static void add_extent(struct node *mapping, const struct array *array)
{
	if (array->rank)
		node_add(mapping, "shape", values_extents_node(array->shape, array->rank));
	else
		node_add(mapping, "count", node_plain("%zu", array->count));
}

/* Of an input, even the padding must come back as it was: a kernel can read it. */
static void add_contents(struct store *store, struct node *mapping, const struct array *array,
			 bool is_input)
{
	struct array first = {.type = array->type, .count = 1, .data = array->data};

	if (is_input && !values_have_clean_padding(array)) {
		node_add(mapping, "file",
			 store_bytes(store, array->data, array_bytes(array), ".bin"));
	} else if (array->count >= MIN_FILL_COUNT && values_are_constant(array) &&
		   values_survive_text(&first)) {
		node_add(mapping, "fill", values_element_node(array->type, array->data));
	} else if (values_are_few(array) && values_survive_text(array)) {
		if (node_add(mapping, "data", values_array_node(array))->style == STYLE_BLOCK)
			mapping->style = STYLE_BLOCK;
	} else {
		node_add(mapping, "file", store_array(store, array));
	}
}

struct node *describe_image(struct store *store, const struct clrig_image *image)
{
	const char *const keys[] = {"width", "height", "depth", "layers"};
	const size_t extents[] = {image->width, image->height, image->depth, image->layers};
	struct node *node = node_new(NODE_MAP, STYLE_FLOW);

	node_add(node, "type", describe_keyword(store, keywords_image_type, image->type));
	node_add(node, "order",
		 describe_keyword(store, keywords_image_order, image->format.image_channel_order));
	node_add(node, "channel",
		 describe_keyword(store, keywords_image_channel,
				  image->format.image_channel_data_type));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (extents[i])
			node_add(node, keys[i], node_plain("%zu", extents[i]));
	}
	return node;
}

static struct node *describe_view(const struct vector *vector, const struct clrig_buffer *view)
{
	struct node *node = node_new(NODE_MAP, STYLE_FLOW);

	node_add(node, "buffer", describe_buffer_name(vector, view->parent));
	node_add(node, "offset", describe_distance(vector, view->parent, view->offset));
	return node;
}

static struct node *describe_buffer(struct store *store, const struct vector *vector, size_t index)
{
	const struct clrig_buffer *buffer = clrig_job_get_buffer(vector->job, index);
	const struct array *array = &vector->buffers[index].array;
	bool is_image = buffer->kind == CLRIG_BUFFER_IMAGE;
	struct node *node = node_new(NODE_MAP, is_image ? STYLE_BLOCK : STYLE_FLOW);

	if (array_bytes(array) != buffer->size)
		store_fail(store, EINVAL, "%s: buffer %zu has %zu bytes, but its elements take %zu",
			   store->vector_path, index, buffer->size, array_bytes(array));
	node_add(node, "type", node_plain("%s", array->type->name));
	add_extent(node, array);
	if (is_image)
		node_add(node, "image", describe_image(store, &buffer->image));
	if (buffer->kind == CLRIG_BUFFER_VIEW)
		node_add(node, "view", describe_view(vector, buffer));
	if (buffer->kind == CLRIG_BUFFER_SVM)
		node_add(node, "svm", node_plain("true"));
	if (buffer->access != CLRIG_ACCESS_READ_WRITE)
		node_add(node, "access", describe_keyword(store, keywords_access, buffer->access));
	if (array->data && buffer->kind != CLRIG_BUFFER_VIEW)
		add_contents(store, node, array, true);
	return node;
}

/* Adds a pair whose key is a buffer's name, which must not be there yet. */
static void add_by_name(struct store *store, const struct vector *vector, struct node *mapping,
			size_t buffer, struct node *value)
{
	struct node *name = describe_buffer_name(vector, buffer);

	if (node_find(mapping, name->text))
		store_fail(store, EINVAL, "%s: buffer '%s' would be named twice",
			   store->vector_path, name->text);
	node_append(mapping, name);
	node_append(mapping, value);
}

void describe_buffers(struct store *store, const struct vector *vector, struct node *root)
{
	if (vector->n_buffers == 0)
		return;

	struct node *buffers = node_add(root, "buffers", node_new(NODE_MAP, STYLE_BLOCK));

	for (size_t i = 0; i < vector->n_buffers; i++)
		add_by_name(store, vector, buffers, i, describe_buffer(store, vector, i));
}

static struct node *describe_input(struct store *store, const struct array *array)
{
	struct node *node = node_new(NODE_MAP, STYLE_FLOW);

	add_extent(node, array);
	if (array->data || array->count == 0)
		add_contents(store, node, array, true);
	else
		store_fail(store, EINVAL, "%s: a call's input has no contents", store->vector_path);
	return node;
}

void describe_call(struct store *store, const struct vector *vector, struct node *root)
{
	const struct vector_call *call = vector->call;
	struct node *node = node_add(root, "call", node_new(NODE_MAP, STYLE_BLOCK));
	struct node *misalign = NULL;

	node_add(node, "input1", describe_input(store, &vector->buffers[CALL_INPUT1].array));
	node_add(node, "input2",
		 call->same_input ? node_plain("input1")
				  : describe_input(store, &vector->buffers[CALL_INPUT2].array));
	node_add(node, "w1", node_plain("%d", call->w1));
	node_add(node, "w2", node_plain("%d", call->w2));
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		if (!call->misalign[i])
			continue;
		if (!misalign)
			misalign = node_add(node, "misalign", node_new(NODE_MAP, STYLE_FLOW));
		node_add(misalign, call_names[i], node_plain("%zu", call->misalign[i]));
	}
}

static void add_tolerance(struct node *mapping, const struct tolerance *tolerance)
{
	const struct type *real = type_of(SCALAR_DOUBLE, 1);

	if (tolerance->abs == 0 && tolerance->rel == 0 && tolerance->ulp == 0)
		return;

	struct node *node = node_add(mapping, "tolerance", node_new(NODE_MAP, STYLE_FLOW));

	if (tolerance->abs != 0)
		node_add(node, "abs", values_element_node(real, &tolerance->abs));
	if (tolerance->rel != 0)
		node_add(node, "rel", values_element_node(real, &tolerance->rel));
	if (tolerance->ulp)
		node_add(node, "ulp", node_plain("%" PRIu64, tolerance->ulp));
	if (tolerance->ulp_at_expected)
		node_add(node, "ulp_at_expected", node_plain("true"));
}

static void add_region(struct store *store, struct node *mapping,
		       const struct expectation *expectation, const struct box *box)
{
	struct node *region = node_add(mapping, "region", node_new(NODE_MAP, STYLE_FLOW));

	node_add(region, "start", values_extents_node(box->start, box->rank));
	node_add(region, "count", values_extents_node(box->count, box->rank));
	if (expectation->values.data) {
		struct array crop = values_crop(&expectation->values, expectation->selected, box);

		add_contents(store, mapping, &crop, false);
		free(crop.data);
	}
}

static void add_mask(struct store *store, struct node *mapping,
		     const struct expectation *expectation)
{
	struct array mask = expectation->values;

	mask.type = type_of(SCALAR_UCHAR, 1);
	mask.data = expectation->selected;
	add_contents(store, node_add(mapping, "mask", node_new(NODE_MAP, STYLE_FLOW)), &mask,
		     false);
}

static void add_length(const struct vector *vector, struct node *mapping,
		       const struct expectation *expectation)
{
	struct node *length = node_add(mapping, "length", node_new(NODE_MAP, STYLE_FLOW));

	node_add(length, "buffer", describe_buffer_name(vector, expectation->length_buffer));
	if (node_find(mapping, "fill"))
		add_extent(mapping, &expectation->values);
}

static struct node *describe_expectation(struct store *store, const struct vector *vector,
					 const struct expectation *expectation)
{
	const struct array *values = &expectation->values;
	struct node *node = node_new(NODE_MAP, STYLE_FLOW);
	struct box box;

	if (expectation->hash) {
		node_add(node, "hash", node_string(expectation->hash));
	} else if (expectation->selected && values_find_box(values, expectation->selected, &box)) {
		add_region(store, node, expectation, &box);
	} else {
		if (values->data || values->count == 0)
			add_contents(store, node, values, false);
		if (expectation->selected)
			add_mask(store, node, expectation);
	}
	add_tolerance(node, &expectation->tolerance);
	if (expectation->length_buffer != CLRIG_NONE)
		add_length(vector, node, expectation);
	if (expectation->record)
		node_add(node, "order", node_plain("any"));
	if (expectation->record > 1)
		node_add(node, "record", node_plain("%zu", expectation->record));
	return node;
}

struct node *describe_expectations(struct store *store, const struct vector *vector, size_t step)
{
	struct node *buffers = NULL;

	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];

		if (expectation->step != step)
			continue;
		if (!buffers)
			buffers = node_new(NODE_MAP, STYLE_BLOCK);
		add_by_name(store, vector, buffers, expectation->buffer,
			    describe_expectation(store, vector, expectation));
	}
	return buffers;
}
