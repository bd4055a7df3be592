#include "config.h"

#include "testbench/vector/edit/describe.h"
#include "testbench/vector/edit/yaml-values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define MIN_FILL_COUNT 5

static const char *const call_names[CALL_BUFFERS] = {"input1", "input2", "output"};

struct ynode *describe_buffer_name(const struct vector *vector, size_t buffer)
{
	const char *name = vector->call ? call_names[buffer] : vector->buffers[buffer].name;

	return name ? ynode_string(name) : ynode_plain("buffer%zu", buffer);
}

struct ynode *describe_distance(const struct vector *vector, size_t buffer, size_t bytes)
{
	size_t size = vector->buffers[buffer].array.type->size;

	if (bytes % size == 0)
		return ynode_plain("%zu", bytes / size);

	struct ynode *distance = ynode_new(YNODE_MAPPING, STYLE_FLOW);

	ynode_add(distance, "bytes", ynode_plain("%zu", bytes));
	return distance;
}

struct ynode *describe_keyword(struct store *store, const struct keyword *table, unsigned int value)
{
	const char *word = keyword_name(table, value);

	if (!word)
		store_fail(store, EINVAL, "%s: vectors have no word for the constant 0x%x",
			   store->vector_path, value);
	return ynode_plain("%s", word ? word : "");
}

static struct ynode *describe_field(const struct field *field)
{
	if (field->count)
		return ynode_plain("%s[%zu]", field->type->name, field->count);
	return ynode_plain("%s", field->type->name);
}

/* A struct comes after those that it holds. */
static void declare(struct ynode *types, const struct type *type)
{
	if (!type || !type->fields || ynode_find(types, type->name))
		return;

	struct ynode *fields = ynode_new(YNODE_MAPPING, STYLE_FLOW);

	for (size_t i = 0; i < type->n_fields; i++) {
		declare(types, type->fields[i].type);
		ynode_add(fields, type->fields[i].name, describe_field(&type->fields[i]));
	}
	ynode_add(types, type->name, fields);
}

void describe_types(const struct vector *vector, struct ynode *root)
{
	if (vector->n_types == 0)
		return;

	struct ynode *types = ynode_add(root, "types", ynode_new(YNODE_MAPPING, STYLE_BLOCK));

	for (size_t i = 0; i < vector->n_types; i++)
		declare(types, vector->types[i]);
}

static void add_extent(struct ynode *mapping, const struct array *array)
{
	if (array->rank)
		ynode_add(mapping, "shape", values_extents_node(array->shape, array->rank));
	else
		ynode_add(mapping, "count", ynode_plain("%zu", array->count));
}

/* Of an input, even the padding must come back as it was: a kernel can read it. */
static void add_contents(struct store *store, struct ynode *mapping, const struct array *array,
			 bool is_input)
{
	struct array first = {.type = array->type, .count = 1, .data = array->data};

	if (is_input && !values_have_clean_padding(array)) {
		ynode_add(mapping, "file",
			  store_bytes(store, array->data, array_bytes(array), ".bin"));
	} else if (array->count >= MIN_FILL_COUNT && values_are_constant(array) &&
		   values_survive_text(&first)) {
		ynode_add(mapping, "fill", values_element_node(array->type, array->data));
	} else if (values_are_few(array) && values_survive_text(array)) {
		if (ynode_add(mapping, "data", values_array_node(array))->style == STYLE_BLOCK)
			mapping->style = STYLE_BLOCK;
	} else {
		ynode_add(mapping, "file", store_array(store, array));
	}
}

struct ynode *describe_image(struct store *store, const struct clrig_image *image)
{
	const char *const keys[] = {"width", "height", "depth", "layers"};
	const size_t extents[] = {image->width, image->height, image->depth, image->layers};
	struct ynode *node = ynode_new(YNODE_MAPPING, STYLE_FLOW);

	ynode_add(node, "type", describe_keyword(store, keywords_image_type, image->type));
	ynode_add(node, "order",
		  describe_keyword(store, keywords_image_order, image->format.image_channel_order));
	ynode_add(node, "channel",
		  describe_keyword(store, keywords_image_channel,
				   image->format.image_channel_data_type));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (extents[i])
			ynode_add(node, keys[i], ynode_plain("%zu", extents[i]));
	}
	return node;
}

static struct ynode *describe_view(const struct vector *vector, const struct clrig_buffer *view)
{
	struct ynode *node = ynode_new(YNODE_MAPPING, STYLE_FLOW);

	ynode_add(node, "buffer", describe_buffer_name(vector, view->parent));
	ynode_add(node, "offset", describe_distance(vector, view->parent, view->offset));
	return node;
}

static struct ynode *describe_buffer(struct store *store, const struct vector *vector, size_t index)
{
	const struct clrig_buffer *buffer = clrig_job_get_buffer(vector->job, index);
	const struct array *array = &vector->buffers[index].array;
	bool is_image = buffer->kind == CLRIG_BUFFER_IMAGE;
	struct ynode *node = ynode_new(YNODE_MAPPING, is_image ? STYLE_BLOCK : STYLE_FLOW);

	if (array_bytes(array) != buffer->size)
		store_fail(store, EINVAL, "%s: buffer %zu has %zu bytes, but its elements take %zu",
			   store->vector_path, index, buffer->size, array_bytes(array));
	ynode_add(node, "type", ynode_plain("%s", array->type->name));
	add_extent(node, array);
	if (is_image)
		ynode_add(node, "image", describe_image(store, &buffer->image));
	if (buffer->kind == CLRIG_BUFFER_VIEW)
		ynode_add(node, "view", describe_view(vector, buffer));
	if (buffer->kind == CLRIG_BUFFER_SVM)
		ynode_add(node, "svm", ynode_plain("true"));
	if (buffer->access != CLRIG_ACCESS_READ_WRITE)
		ynode_add(node, "access", describe_keyword(store, keywords_access, buffer->access));
	if (array->data && buffer->kind != CLRIG_BUFFER_VIEW)
		add_contents(store, node, array, true);
	return node;
}

/* Adds a pair whose key is a buffer's name, which must not be there yet. */
static void add_by_name(struct store *store, const struct vector *vector, struct ynode *mapping,
			size_t buffer, struct ynode *value)
{
	struct ynode *name = describe_buffer_name(vector, buffer);

	if (ynode_find(mapping, name->text))
		store_fail(store, EINVAL, "%s: buffer '%s' would be named twice",
			   store->vector_path, name->text);
	ynode_append(mapping, name);
	ynode_append(mapping, value);
}

void describe_buffers(struct store *store, const struct vector *vector, struct ynode *root)
{
	if (vector->n_buffers == 0)
		return;

	struct ynode *buffers = ynode_add(root, "buffers", ynode_new(YNODE_MAPPING, STYLE_BLOCK));

	for (size_t i = 0; i < vector->n_buffers; i++)
		add_by_name(store, vector, buffers, i, describe_buffer(store, vector, i));
}

static struct ynode *describe_input(struct store *store, const struct array *array)
{
	struct ynode *node = ynode_new(YNODE_MAPPING, STYLE_FLOW);

	add_extent(node, array);
	if (array->data || array->count == 0)
		add_contents(store, node, array, true);
	else
		store_fail(store, EINVAL, "%s: a call's input has no contents", store->vector_path);
	return node;
}

void describe_call(struct store *store, const struct vector *vector, struct ynode *root)
{
	const struct vector_call *call = vector->call;
	struct ynode *node = ynode_add(root, "call", ynode_new(YNODE_MAPPING, STYLE_BLOCK));
	struct ynode *misalign = NULL;

	ynode_add(node, "input1", describe_input(store, &vector->buffers[CALL_INPUT1].array));
	ynode_add(node, "input2",
		  call->same_input ? ynode_plain("input1")
				   : describe_input(store, &vector->buffers[CALL_INPUT2].array));
	ynode_add(node, "w1", ynode_plain("%d", call->w1));
	ynode_add(node, "w2", ynode_plain("%d", call->w2));
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		if (!call->misalign[i])
			continue;
		if (!misalign)
			misalign =
				ynode_add(node, "misalign", ynode_new(YNODE_MAPPING, STYLE_FLOW));
		ynode_add(misalign, call_names[i], ynode_plain("%zu", call->misalign[i]));
	}
}

static void add_tolerance(struct ynode *mapping, const struct tolerance *tolerance)
{
	const struct type *real = type_of(SCALAR_DOUBLE, 1);

	if (tolerance->abs == 0 && tolerance->rel == 0 && tolerance->ulp == 0)
		return;

	struct ynode *node = ynode_add(mapping, "tolerance", ynode_new(YNODE_MAPPING, STYLE_FLOW));

	if (tolerance->abs != 0)
		ynode_add(node, "abs", values_element_node(real, &tolerance->abs));
	if (tolerance->rel != 0)
		ynode_add(node, "rel", values_element_node(real, &tolerance->rel));
	if (tolerance->ulp)
		ynode_add(node, "ulp", ynode_plain("%" PRIu64, tolerance->ulp));
	if (tolerance->ulp_at_expected)
		ynode_add(node, "ulp_at_expected", ynode_plain("true"));
}

static void add_region(struct store *store, struct ynode *mapping,
		       const struct expectation *expectation, const struct box *box)
{
	struct ynode *region = ynode_add(mapping, "region", ynode_new(YNODE_MAPPING, STYLE_FLOW));

	ynode_add(region, "start", values_extents_node(box->start, box->rank));
	ynode_add(region, "count", values_extents_node(box->count, box->rank));
	if (expectation->values.data) {
		struct array crop = values_crop(&expectation->values, expectation->selected, box);

		add_contents(store, mapping, &crop, false);
		free(crop.data);
	}
}

static void add_mask(struct store *store, struct ynode *mapping,
		     const struct expectation *expectation)
{
	struct array mask = expectation->values;

	mask.type = type_of(SCALAR_UCHAR, 1);
	mask.data = expectation->selected;
	add_contents(store, ynode_add(mapping, "mask", ynode_new(YNODE_MAPPING, STYLE_FLOW)), &mask,
		     false);
}

static void add_length(const struct vector *vector, struct ynode *mapping,
		       const struct expectation *expectation)
{
	struct ynode *length = ynode_add(mapping, "length", ynode_new(YNODE_MAPPING, STYLE_FLOW));

	ynode_add(length, "buffer", describe_buffer_name(vector, expectation->length_buffer));
	if (ynode_find(mapping, "fill"))
		add_extent(mapping, &expectation->values);
}

static struct ynode *describe_expectation(struct store *store, const struct vector *vector,
					  const struct expectation *expectation)
{
	const struct array *values = &expectation->values;
	struct ynode *node = ynode_new(YNODE_MAPPING, STYLE_FLOW);
	struct box box;

	if (expectation->hash) {
		ynode_add(node, "hash", ynode_string(expectation->hash));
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
		ynode_add(node, "order", ynode_plain("any"));
	if (expectation->record > 1)
		ynode_add(node, "record", ynode_plain("%zu", expectation->record));
	return node;
}

struct ynode *describe_expectations(struct store *store, const struct vector *vector, size_t step)
{
	struct ynode *buffers = NULL;

	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];

		if (expectation->step != step)
			continue;
		if (!buffers)
			buffers = ynode_new(YNODE_MAPPING, STYLE_BLOCK);
		add_by_name(store, vector, buffers, expectation->buffer,
			    describe_expectation(store, vector, expectation));
	}
	return buffers;
}
