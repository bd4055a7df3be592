#include "config.h"

#include "testbench/vector/edit/vector-write.h"

#include "testbench/protocol/fault-notation.h"
#include "testbench/vector/edit/data-store.h"
#include "testbench/vector/edit/yaml-values.h"
#include "testbench/vector/import/piglit.h"
#include "testbench/vector/keyword.h"
#include "testbench/vector/paths.h"
#include "util/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN_FILL_COUNT 5
#define MAX_INLINE_SOURCE 1024
#define WIDTH 96

static const char *const call_names[CALL_BUFFERS] = {"input1", "input2", "output"};

static struct node *describe_buffer_name(const struct vector *vector, size_t buffer)
{
	const char *name = vector->call ? call_names[buffer] : vector->buffers[buffer].name;

	return name ? node_string(name) : node_plain("buffer%zu", buffer);
}

/* A distance into a buffer: in its elements, or in bytes where they do not divide it. */
static struct node *describe_distance(const struct vector *vector, size_t buffer, size_t bytes)
{
	size_t size = vector->buffers[buffer].array.type->size;

	if (bytes % size == 0)
		return node_plain("%zu", bytes / size);

	struct node *distance = node_new(NODE_MAP, STYLE_FLOW);

	node_add(distance, "bytes", node_plain("%zu", bytes));
	return distance;
}

static struct node *describe_keyword(struct store *store, const struct keyword *table,
				     unsigned int value)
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

void vector_describe_types(const struct vector *vector, struct node *root)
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

static struct node *describe_image(struct store *store, const struct clrig_image *image)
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
	if (vector->buffers[index].scratch)
		node_add(node, "scratch", node_plain("true"));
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

static void describe_buffers(struct store *store, const struct vector *vector, struct node *root)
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

static void describe_call(struct store *store, const struct vector *vector, struct node *root)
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

/* The `buffers` of what is expected after @p step, or CLRIG_NONE; NULL if nothing is. */
static struct node *describe_expectations(struct store *store, const struct vector *vector,
					  size_t step)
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

/* YAML's literal style has no room for anything else, nor for a blank at the end of a line. */
static bool reads_well_inline(const char *text)
{
	for (const char *c = text; *c; c++) {
		if ((*c < ' ' || *c > '~') && *c != '\n')
			return false;
	}
	return *text && strlen(text) <= MAX_INLINE_SOURCE && !strstr(text, " \n") &&
	       !strstr(text, "${");
}

static struct node *describe_path(const struct store *store, const char *path,
				  enum program_paths paths)
{
	char *dir = path_dir(store->vector_path), *folder = realpath(dir, NULL);
	char *named = realpath(path, NULL) ?: path_absolute(path);
	char *relative = folder && paths == PATHS_RELATIVE ? path_relative(named, folder) : NULL;
	struct node *node = node_string(relative ?: named);

	free(relative);
	free(named);
	free(folder);
	free(dir);
	return node;
}

static void add_source(struct store *store, struct node *mapping,
		       const struct vector_source *source, enum program_paths paths)
{
	const char *text = source->text;

	if (paths && source->path) {
		node_add(mapping, "source", describe_path(store, source->path, paths));
		return;
	}

	/* As a .cl file, a piglit test's source would be taken for a vector of its own. */
	const char *extension = piglit_has_header(text) ? ".inc" : ".cl";

	if (reads_well_inline(text))
		node_add(mapping, "text", node_string(text));
	else
		node_add(mapping, "source", store_bytes(store, text, strlen(text), extension));
}

static struct node *describe_source(struct store *store, const struct vector_source *source,
				    enum program_paths paths)
{
	struct node *node = node_new(NODE_MAP, STYLE_BLOCK);

	add_source(store, node, source, paths);
	if (source->options)
		node_add(node, "options", node_string(source->options));
	return node;
}

static void add_sources(struct store *store, struct node *mapping,
			const struct vector_program *program)
{
	if (program->n_sources == 1 && !program->sources[0].options) {
		add_source(store, mapping, &program->sources[0], program->paths);
		return;
	}

	struct node *units = node_add(mapping, "units", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < program->n_sources; i++)
		node_append(units, describe_source(store, &program->sources[i], program->paths));
}

static void add_headers(struct store *store, struct node *mapping,
			const struct vector_program *program)
{
	struct node *headers = node_add(mapping, "headers", node_new(NODE_MAP, STYLE_BLOCK));

	for (size_t i = 0; i < program->n_headers; i++)
		node_add(headers, program->headers[i].name,
			 describe_source(store, &program->headers[i], program->paths));
}

static void add_includes(struct store *store, struct node *mapping,
			 const struct vector_program *program)
{
	struct includes includes;

	includes_find(program, &includes);
	if (includes.count || includes.incomplete)
		node_add(mapping, "include", store_includes(store, program, &includes));
	includes_clear(&includes);
}

static void add_include_paths(struct store *store, struct node *mapping,
			      const struct vector_program *program)
{
	const char *source = program->n_sources == 1 ? program->sources[0].path : NULL;
	char *real = source ? realpath(source, NULL) : NULL, *own = real ? path_dir(real) : NULL;
	bool is_default = program->n_include_dirs == 1 && text_equal(program->include_dirs[0], own);
	struct node *list = is_default || program->blob
				    ? NULL
				    : node_add(mapping, "include", node_new(NODE_LIST, STYLE_FLOW));

	for (size_t i = 0; list && i < program->n_include_dirs; i++)
		node_append(list, describe_path(store, program->include_dirs[i], program->paths));
	free(own);
	free(real);
}

static void describe_program(struct store *store, const struct vector_program *program,
			     struct node *root)
{
	struct node *node = node_add(root, "program", node_new(NODE_MAP, STYLE_BLOCK));
	bool is_spirv = program->blob_is_spirv;

	if (program->blob)
		node_add(node, is_spirv ? "spirv" : "binary",
			 store_bytes(store, program->blob, program->blob_size,
				     is_spirv ? ".spv" : ".bin"));
	else
		add_sources(store, node, program);
	if (program->options)
		node_add(node, "options", node_string(program->options));
	if (program->n_headers)
		add_headers(store, node, program);
	if (program->paths)
		add_include_paths(store, node, program);
	else
		add_includes(store, node, program);
}

static struct node *pair(const char *key, struct node *value)
{
	struct node *node = node_new(NODE_MAP, STYLE_FLOW);

	node_add(node, key, value);
	return node;
}

/* @p type may be NULL. */
static bool can_spell(const struct type *type, const void *value, size_t size)
{
	struct array one = {.type = type, .count = 1, .data = (void *)value};

	return type && type->size == size && values_survive_text(&one) &&
	       values_have_clean_padding(&one);
}

static struct node *describe_bytes(const unsigned char *bytes, size_t size)
{
	struct node *hex = node_new(NODE_SCALAR, STYLE_QUOTED);

	hex->text = xcalloc(2 * size + 1, 1);
	for (size_t i = 0; i < size; i++)
		snprintf(hex->text + 2 * i, 3, "%02x", bytes[i]);
	return pair("bytes", hex);
}

static struct node *describe_sampler(struct store *store, const struct clrig_sampler *sampler)
{
	struct node *node = pair("normalized", node_plain(sampler->normalized ? "true" : "false"));

	node_add(node, "addressing",
		 describe_keyword(store, keywords_addressing, sampler->addressing));
	node_add(node, "filter", describe_keyword(store, keywords_filter, sampler->filter));
	return pair("sampler", node);
}

static struct node *describe_pointer(const struct vector *vector, const struct clrig_arg *arg)
{
	struct node *node = describe_buffer_name(vector, arg->buffer);

	if (arg->offset) {
		node = pair("buffer", node);
		node_add(node, "offset", describe_distance(vector, arg->buffer, arg->offset));
	}
	return node;
}

static struct node *describe_arg(struct store *store, const struct vector *vector,
				 const struct clrig_arg *arg, const struct type *type)
{
	switch (arg->kind) {
	case CLRIG_ARG_BUFFER:
		return describe_pointer(vector, arg);
	case CLRIG_ARG_VALUE:
		if (can_spell(type, arg->value, arg->size))
			return pair(type->name, values_element_node(type, arg->value));
		return describe_bytes(arg->value, arg->size);
	case CLRIG_ARG_LOCAL:
		return pair("local", node_plain("%zu", arg->size));
	case CLRIG_ARG_SAMPLER:
		return describe_sampler(store, &arg->sampler);
	default:
		return node_plain("null");
	}
}

static void add_extents_unless_zero(struct node *mapping, const char *key, const size_t *extents,
				    size_t count)
{
	static const size_t zeros[3];

	if (memcmp(extents, zeros, count * sizeof(*extents)) != 0)
		node_add(mapping, key, values_extents_node(extents, count));
}

static void add_launch(struct store *store, struct node *mapping, const struct vector *vector,
		       size_t index)
{
	const struct clrig_launch *launch = &clrig_job_get_step(vector->job, index)->launch;
	const struct type **types = vector->steps ? vector->steps[index].arg_types : NULL;

	node_add(mapping, "kernel", node_string(launch->kernel));
	node_add(mapping, "global", values_extents_node(launch->global, launch->dimensions));
	add_extents_unless_zero(mapping, "local", launch->local, launch->dimensions);
	add_extents_unless_zero(mapping, "offset", launch->offset, launch->dimensions);

	struct node *args = node_add(mapping, "args", node_new(NODE_LIST, STYLE_FLOW));

	for (size_t i = 0; i < launch->n_args; i++)
		node_append(args,
			    describe_arg(store, vector, &launch->args[i], types ? types[i] : NULL));
}

static void add_offset(struct node *mapping, const char *key, const struct vector *vector,
		       size_t buffer, size_t bytes)
{
	if (bytes)
		node_add(mapping, key, describe_distance(vector, buffer, bytes));
}

static struct node *describe_copy(const struct vector *vector, const struct clrig_copy *copy)
{
	struct node *node = pair("from", describe_buffer_name(vector, copy->from));
	bool alike = vector->buffers[copy->from].array.type == vector->buffers[copy->to].array.type;

	node_add(node, "to", describe_buffer_name(vector, copy->to));
	add_offset(node, "from_offset", vector, copy->from, copy->from_offset);
	add_offset(node, "to_offset", vector, copy->to, copy->to_offset);
	node_add(node, "count",
		 alike ? describe_distance(vector, copy->from, copy->size)
		       : pair("bytes", node_plain("%zu", copy->size)));
	return node;
}

static struct node *describe_fill(const struct vector *vector, const struct clrig_fill *fill)
{
	const struct array *array = &vector->buffers[fill->buffer].array;
	struct node *node = pair("buffer", describe_buffer_name(vector, fill->buffer));

	if (can_spell(array->type, fill->pattern, fill->pattern_size))
		node_add(node, "value", values_element_node(array->type, fill->pattern));
	else
		node_add(node, "pattern", describe_bytes(fill->pattern, fill->pattern_size));
	add_offset(node, "offset", vector, fill->buffer, fill->offset);
	if (fill->offset + fill->size != array_bytes(array))
		node_add(node, "count", describe_distance(vector, fill->buffer, fill->size));
	return node;
}

static bool follows_the_one_before(const struct clrig_step *step, size_t index)
{
	return index == 0 || (step->n_after == 1 && step->after[0] == index - 1);
}

static bool is_an_id(char *const *ids, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (ids[i] && strcmp(ids[i], name) == 0)
			return true;
	}
	return false;
}

static void invent_id(char **ids, size_t count, size_t index)
{
	char *id = text_format("step%zu", index + 1);

	while (is_an_id(ids, count, id))
		text_append(&id, "_");
	ids[index] = id;
}

/* Each step's id: its own, a new one if some `after` has to name it, or NULL. */
static char **name_steps(const struct vector *vector, size_t count)
{
	char **ids = xcalloc(count, sizeof(*ids));

	for (size_t i = 0; vector->steps && i < count; i++)
		ids[i] = xstrdup(vector->steps[i].id);
	for (size_t i = 0; i < count; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		for (size_t a = 0; !follows_the_one_before(step, i) && a < step->n_after; a++) {
			if (!ids[step->after[a]])
				invent_id(ids, count, step->after[a]);
		}
	}
	return ids;
}

static void add_sequencing(struct node *mapping, const struct vector *vector, size_t index,
			   char *const *ids)
{
	const struct clrig_step *step = clrig_job_get_step(vector->job, index);
	struct node *list;

	if (!follows_the_one_before(step, index)) {
		list = node_add(mapping, "after", node_new(NODE_LIST, STYLE_FLOW));
		for (size_t i = 0; i < step->n_after; i++)
			node_append(list, node_string(ids[step->after[i]]));
	}
	if (step->repeat > 1)
		node_add(mapping, "repeat", node_plain("%zu", step->repeat));
	if (step->swaps) {
		list = node_add(mapping, "swap", node_new(NODE_LIST, STYLE_FLOW));
		node_append(list, describe_buffer_name(vector, step->swap[0]));
		node_append(list, describe_buffer_name(vector, step->swap[1]));
	}
}

static struct node *describe_step(struct store *store, const struct vector *vector, size_t index,
				  char *const *ids)
{
	const struct clrig_step *step = clrig_job_get_step(vector->job, index);
	struct node *node = node_new(NODE_MAP, STYLE_BLOCK);
	struct node *expected = describe_expectations(store, vector, index);

	if (ids[index])
		node_add(node, "id", node_string(ids[index]));
	if (step->kind == CLRIG_STEP_LAUNCH)
		add_launch(store, node, vector, index);
	else if (step->kind == CLRIG_STEP_COPY)
		node_add(node, "copy", describe_copy(vector, &step->copy));
	else
		node_add(node, "fill", describe_fill(vector, &step->fill));
	add_sequencing(node, vector, index, ids);
	if (expected)
		node_add(node, "expect", pair("buffers", expected))->style = STYLE_BLOCK;
	return node;
}

static void add_pointers(struct node *root, const struct vector *vector)
{
	const struct clrig_pointer *pointer;
	struct node *list = NULL;

	for (size_t i = 0; (pointer = clrig_job_get_pointer(vector->job, i)); i++) {
		struct node *node = pair("buffer", describe_buffer_name(vector, pointer->buffer));

		node_add(node, "at", describe_distance(vector, pointer->buffer, pointer->at));
		node_add(node, "to", describe_buffer_name(vector, pointer->to));
		node_add(node, "offset", describe_distance(vector, pointer->to, pointer->offset));
		if (!list)
			list = node_add(root, "pointers", node_new(NODE_LIST, STYLE_BLOCK));
		node_append(list, node);
	}
}

static void add_status_word(struct node *root, const struct vector *vector)
{
	unsigned int tries;
	size_t buffer = clrig_job_get_status_word(vector->job, &tries);

	if (buffer != CLRIG_NONE)
		node_add(node_add(root, "status",
				  pair("buffer", describe_buffer_name(vector, buffer))),
			 "tries", node_plain("%u", tries));
}

static void describe_steps(struct store *store, const struct vector *vector, struct node *root)
{
	size_t count = clrig_job_count_steps(vector->job);
	char **ids = name_steps(vector, count);

	add_pointers(root, vector);
	add_status_word(root, vector);

	struct node *steps = node_add(root, "steps", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < count; i++)
		node_append(steps, describe_step(store, vector, i, ids));
	for (size_t i = 0; i < count; i++)
		free(ids[i]);
	free(ids);
}

static struct node *json_node(json_t *json)
{
	struct node *node;
	const char *key;
	json_t *item;
	size_t index;

	switch (json_typeof(json)) {
	case JSON_OBJECT:
		node = node_new(NODE_MAP, STYLE_BLOCK);
		json_object_foreach(json, key, item)
			node_add(node, key, json_node(item));
		return node;
	case JSON_ARRAY:
		node = node_new(NODE_LIST, STYLE_FLOW);
		json_array_foreach(json, index, item)
			node_append(node, json_node(item));
		return node;
	case JSON_STRING:
		return node_string(json_string_value(json));
	case JSON_INTEGER:
		return node_plain("%" JSON_INTEGER_FORMAT, json_integer_value(json));
	case JSON_REAL:
		return values_element_node(type_of(SCALAR_DOUBLE, 1),
					   &(double){json_real_value(json)});
	case JSON_NULL:
		return node_plain("null");
	default:
		return node_plain(json_is_true(json) ? "true" : "false");
	}
}

static void add_text(struct node *mapping, const char *key, const char *text)
{
	if (text)
		node_add(mapping, key, node_string(text));
}

static void add_json(struct node *mapping, const char *key, json_t *json)
{
	if (json)
		node_add(mapping, key, json_node(json));
}

static void add_pins(struct store *store, struct node *root, unsigned int pins)
{
	struct node *list = node_add(root, "pin", node_new(NODE_LIST, STYLE_FLOW));

	for (; pins; pins &= pins - 1)
		node_append(list, describe_keyword(store, keywords_pin, pins & -pins));
}

static void add_xfails(struct node *root, const struct vector *vector)
{
	struct node *list = node_add(root, "xfail", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < vector->n_xfails; i++) {
		struct node *xfail = node_append(list, node_new(NODE_MAP, STYLE_FLOW));

		add_text(xfail, "device", vector->xfails[i].device);
		add_text(xfail, "kind", vector->xfails[i].kind);
		add_text(xfail, "reason", vector->xfails[i].reason);
	}
}

static void add_faults(struct node *root, const struct fault_plan *plan)
{
	struct node *list = node_add(root, "faults", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < plan->count; i++) {
		json_t *keys = fault_to_keys(&plan->faults[i]);

		node_append(list, json_node(keys))->style = STYLE_FLOW;
		json_decref(keys);
	}
}

static void add_expect(struct store *store, struct node *root, const struct vector *vector)
{
	struct node *expect = node_add(root, "expect", node_new(NODE_MAP, STYLE_BLOCK));
	struct node *buffers = describe_expectations(store, vector, CLRIG_NONE);

	node_add(expect, "status",
		 vector->any_failure ? node_plain("any_failure")
				     : values_status_node(vector->status));
	if (buffers)
		node_add(expect, "buffers", buffers);
}

static struct node *describe(struct store *store, const struct vector *vector)
{
	struct node *root = node_new(NODE_MAP, STYLE_BLOCK);

	node_add(root, "clrig", node_plain("%d", VECTOR_FORMAT));
	add_text(root, "name", vector->name);
	add_text(root, "skip", vector->skip);
	add_json(root, "origin", vector->origin);
	add_json(root, "requires", vector->requires);
	if (vector->pins)
		add_pins(store, root, vector->pins);
	if (vector->n_xfails)
		add_xfails(root, vector);
	if (vector->call) {
		describe_call(store, vector, root);
	} else if (vector->job) {
		describe_program(store, &vector->program, root);
		vector_describe_types(vector, root);
		describe_buffers(store, vector, root);
		describe_steps(store, vector, root);
	}
	if (vector->faults)
		add_faults(root, vector->faults);
	if (vector->call || vector->job || vector->status_line)
		add_expect(store, root, vector);
	return root;
}

static void write_document(struct store *store, const struct node *root)
{
	const char *path = store->vector_path;
	char *text = node_emit(root, WIDTH);

	if (!text) {
		store_fail(store, EINVAL, "%s: a name or an option is not UTF-8", path);
		return;
	}
	text_append(&text, "\n");
	if (file_write(path, text, strlen(text)) < 0)
		store_fail(store, errno, "%s: %s", path, strerror(errno));
	free(text);
}

struct node *vector_describe_image(const struct clrig_image *image)
{
	struct store store = {.vector_path = "an image"};
	struct node *node = describe_image(&store, image);

	free(store.error);
	return node;
}

int vector_write(const char *path, const struct vector *vector, char **error)
{
	struct store store = {.vector_path = path};
	struct node *root = describe(&store, vector);

	if (!store.error)
		write_document(&store, root);
	node_free(root);
	if (!store.error)
		return 0;
	text_replace(error, "%s", store.error);
	free(store.error);
	errno = store.cause;
	return -1;
}
