#include "config.h"

#include "testbench/vector/edit/describe.h"
#include "testbench/vector/edit/yaml-values.h"
#include "testbench/vector/import/piglit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INLINE_SOURCE 1024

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

static void add_source(struct store *store, struct node *mapping, const char *text)
{
	/* As a .cl file, a piglit test's source would be taken for a vector of its own. */
	const char *extension = piglit_has_header(text) ? ".inc" : ".cl";

	if (reads_well_inline(text))
		node_add(mapping, "text", node_string(text));
	else
		node_add(mapping, "source", store_bytes(store, text, strlen(text), extension));
}

static struct node *describe_source(struct store *store, const struct vector_source *source)
{
	struct node *node = node_new(NODE_MAP, STYLE_BLOCK);

	add_source(store, node, source->text);
	if (source->options)
		node_add(node, "options", node_string(source->options));
	return node;
}

static void add_sources(struct store *store, struct node *mapping,
			const struct vector_program *program)
{
	if (program->n_sources == 1 && !program->sources[0].options) {
		add_source(store, mapping, program->sources[0].text);
		return;
	}

	struct node *units = node_add(mapping, "units", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < program->n_sources; i++)
		node_append(units, describe_source(store, &program->sources[i]));
}

static void add_headers(struct store *store, struct node *mapping,
			const struct vector_program *program)
{
	struct node *headers = node_add(mapping, "headers", node_new(NODE_MAP, STYLE_BLOCK));

	for (size_t i = 0; i < program->n_headers; i++)
		node_add(headers, program->headers[i].name,
			 describe_source(store, &program->headers[i]));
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

void describe_program(struct store *store, const struct vector_program *program, struct node *root)
{
	struct node *node = node_add(root, "program", node_new(NODE_MAP, STYLE_BLOCK));
	bool is_spirv = program->blob_is_spirv;

	if (program->blob)
		node_add(node, is_spirv ? "spirv" : "binary",
			 store_bytes(store, program->blob, program->blob_size,
				     is_spirv ? ".spv" : ".bin"));
	else if (program->by_path)
		node_add(node, "source", node_string(program->sources[0].path));
	else
		add_sources(store, node, program);
	if (program->options)
		node_add(node, "options", node_string(program->options));
	if (program->n_headers)
		add_headers(store, node, program);
	if (!program->by_path)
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

static void add_status_word(struct node *root, const struct vector *vector)
{
	unsigned int tries;
	size_t buffer = clrig_job_get_status_word(vector->job, &tries);

	if (buffer != CLRIG_NONE)
		node_add(node_add(root, "status",
				  pair("buffer", describe_buffer_name(vector, buffer))),
			 "tries", node_plain("%u", tries));
}

void describe_steps(struct store *store, const struct vector *vector, struct node *root)
{
	size_t count = clrig_job_count_steps(vector->job);
	char **ids = name_steps(vector, count);

	add_status_word(root, vector);

	struct node *steps = node_add(root, "steps", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < count; i++)
		node_append(steps, describe_step(store, vector, i, ids));
	for (size_t i = 0; i < count; i++)
		free(ids[i]);
	free(ids);
}
