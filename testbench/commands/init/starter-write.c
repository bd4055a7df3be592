/*
 * Unlike vector_write(), this spells contents by their rule and has comments, for people to edit.
 */
#include "config.h"

#include "testbench/commands/init/starter.h"

#include "testbench/vector/edit/vector-write.h"
#include "testbench/vector/edit/yaml-values.h"
#include "testbench/vector/keyword.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NO_FOLDING (-1)

static struct node *new_mapping(enum node_style style)
{
	return node_new(NODE_MAP, style);
}

static struct node *pair(const char *key, struct node *value)
{
	struct node *mapping = new_mapping(STYLE_FLOW);

	node_add(mapping, key, value);
	return mapping;
}

/* Takes over @p node. */
static char *spell(struct node *node)
{
	char *text = must(node_emit(node, NO_FOLDING));

	node_free(node);
	return text;
}

static struct node *describe_source(const struct starter_program *program)
{
	struct node *node = pair("source", node_string(program->source));

	if (program->options)
		node_add(node, "options", node_string(program->options));
	if (!program->n_includes)
		return node;

	struct node *list = node_add(node, "include", node_new(NODE_LIST, STYLE_FLOW));

	for (size_t i = 0; i < program->n_includes; i++)
		node_append(list, node_string(program->includes[i]));
	return node;
}

static struct node *describe_random(const struct starter *starter, size_t index)
{
	struct node *node = pair("seed", node_plain("%zu", index + 1));
	const struct argument *argument = &starter->arguments[index];
	long double min = argument->values.min, max = argument->values.max;

	node_add(node, "min",
		 node_plain("%.0Lf", argument->contents == CONTENTS_GREATEST ? max : min));
	node_add(node, "max",
		 node_plain("%.0Lf", argument->contents == CONTENTS_LEAST ? min : max));
	return node;
}

/* Takes over @p text. */
static struct node *quote(char *text)
{
	struct node *node = node_plain("%s", text);

	node->style = STYLE_QUOTED;
	free(text);
	return node;
}

/* @p formula in units of @p scale if it has variables to follow, and otherwise @p value. */
static struct node *describe_size(const struct starter *starter, struct formula formula,
				  size_t value, size_t scale)
{
	if (!starter->n_variables || !formula.n_factors)
		return node_plain("%zu", value * scale);
	formula.coefficient *= scale;
	formula.constant *= scale;
	formula.least *= scale;
	return quote(formula_spell(&formula, starter->names));
}

static struct node *describe_count(const struct starter *starter, const struct argument *argument)
{
	return describe_size(starter, argument->formula, argument->count, MAX(1, argument->opaque));
}

static void add_extent(struct node *node, const struct starter *starter,
		       const struct argument *argument)
{
	const struct extents *data = &starter->data;
	size_t shape[3];

	if (data->rank == 1 || argument->opaque || starter->n_variables ||
	    argument->count != extents_multiply(data)) {
		node_add(node, "count", describe_count(starter, argument));
		return;
	}
	for (unsigned int i = 0; i < data->rank; i++)
		shape[i] = data->of[data->rank - 1 - i];
	node_add(node, "shape", values_extents_node(shape, data->rank));
}

/* Enough for a sum of a thousand terms in any order. Terms that cancel need the absolute part. */
static struct node *describe_tolerance(const struct argument *argument)
{
	int exponent = type_has_scalar(argument->type, SCALAR_HALF, SCALAR_HALF)     ? -2
		       : type_has_scalar(argument->type, SCALAR_FLOAT, SCALAR_FLOAT) ? -4
										     : -12;
	struct node *node =
		pair("abs", node_plain("1e%d", exponent + (int)floor(log10(argument->magnitude))));

	node_add(node, "rel", node_plain("1e%d", exponent));
	return node;
}

static struct node *describe_memory(const struct starter *starter, size_t index)
{
	const struct argument *argument = &starter->arguments[index];
	struct node *node = new_mapping(STYLE_FLOW);

	if (argument->role == ROLE_IMAGE) {
		node_add(node, "image", vector_describe_image(&argument->image));
	} else {
		assert(argument->type);
		node_add(node, "type", node_string(argument->type->name));
		add_extent(node, starter, argument);
	}
	if (argument->read_only || argument->write_only)
		node_add(node, "access", node_plain("%s", argument->read_only ? "read" : "write"));
	if (argument->start == START_RANDOM)
		node_add(node, "random", describe_random(starter, index));
	else if (argument->start == START_ZEROS)
		node_add(node, "fill", node_plain("0"));
	if (argument->magnitude > 0)
		node_add(node, "model_tolerance", describe_tolerance(argument));
	return node;
}

static void add_declarations(struct node *root, const struct starter *starter)
{
	struct node *buffers = NULL;
	struct vector structs = {0};
	bool doubles = false;

	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct type *type = starter->arguments[i].type;

		doubles |= type_has_scalar(type, SCALAR_DOUBLE, SCALAR_DOUBLE);
		if (type && type->fields)
			*PUSH(structs.types, structs.n_types) = (struct type *)type;
	}
	if (doubles)
		node_add(root, "requires", pair("extensions", node_plain("cl_khr_fp64")));
	if (starter->pinned)
		node_add(root, "pin", node_plain("local"));
	vector_describe_types(&structs, root);
	free(structs.types);
	for (size_t i = 0; i < starter->n_arguments; i++) {
		if (!argument_is_memory(&starter->arguments[i]))
			continue;
		if (!buffers)
			buffers = node_add(root, "buffers", new_mapping(STYLE_BLOCK));
		node_add(buffers, starter->arguments[i].name, describe_memory(starter, i));
	}
}

static struct node *describe_zeros(size_t size)
{
	return pair("bytes", quote(text_format("%0*d", (int)(2 * size), 0)));
}

static struct node *describe_argument(const struct starter *starter,
				      const struct argument *argument)
{
	if (argument_is_memory(argument))
		return node_string(argument->name);
	if (argument->role == ROLE_SAMPLER)
		return pair("sampler", pair("addressing", node_plain("clamp_to_edge")));
	if (argument->role == ROLE_VALUE && argument->opaque)
		return describe_zeros(argument->opaque);
	if (argument->role == ROLE_VALUE && argument->formula.n_factors)
		return pair(argument->type->name,
			    describe_size(starter, argument->formula, argument_get(argument), 1));
	if (argument->n_others && !starter->is_example)
		return pair(argument->type->name, quote(text_format("${%s}", argument->name)));
	if (argument->role == ROLE_VALUE)
		return pair(argument->type->name,
			    values_element_node(argument->type, argument->value));

	struct node *local = pair("type", node_string(argument->type->name));

	node_add(local, "count", describe_count(starter, argument));
	return pair("local", local);
}

static void print_member(FILE *out, const char *key, struct node *value)
{
	char *text = spell(value);

	fprintf(out, "%s: %s\n", key, text);
	free(text);
}

static void print_step(FILE *out, const struct starter *starter)
{
	static const struct extents one = {1, {1}};
	const struct extents *global = starter->serial ? &one : &starter->data;
	const struct extents *local = starter->local.rank ? &starter->local : &starter->spare_local;
	struct node *extents = node_new(NODE_LIST, STYLE_FLOW);

	for (unsigned int i = 0; i < global->rank; i++)
		node_append(extents, describe_size(starter, starter->global[i], global->of[i], 1));
	print_member(out, "steps:\n  - kernel", node_string(starter->kernel));
	print_member(out, "    global", extents);
	if (local->rank)
		print_member(out, "    local", values_extents_node(local->of, local->rank));
	fprintf(out, "    args:%s\n", starter->n_arguments ? "" : " []");
	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];
		char *text = spell(describe_argument(starter, argument));

		fprintf(out, "      - %-24s # %s%s%s\n", text, argument->declaration,
			argument->opaque ? ", as bytes" : "",
			argument_is_grown(argument, starter) ? ", used beyond the range" : "");
		free(text);
	}
}

static void print_list(FILE *out, const struct argument *argument)
{
	fprintf(out, "  %s: [%Lg", argument->name,
		scalar_get(argument->type->leaves->scalar, argument->value));
	for (size_t i = 0; i < argument->n_others; i++)
		fprintf(out, ", %g", argument->others[i]);
	fputs("]\n", out);
}

static void print_variables(FILE *out, const struct starter *starter)
{
	if (starter->narrowed_by)
		fprintf(out, "# Other sizes are left out: %s\n", starter->narrowed_by);
	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];

		if (argument->narrowed_by)
			fprintf(out, "# Zeros in %s are left out: %s\n", argument->name,
				argument->narrowed_by);
	}
	if (starter_varies(starter))
		fputs("vary:\n", out);
	for (size_t i = 0; i < starter->n_variables; i++) {
		const struct range *range = &starter->ranges[i];

		if (range->narrowed_by)
			fprintf(out, "  # Other values are left out: %s\n", range->narrowed_by);
		fprintf(out, "  %s: {min: %zu, max: %zu, ", starter->names[i], range->min,
			range->max);
		if (range->step > 1)
			fprintf(out, "multiple_of: %zu, ", range->step);
		fprintf(out, "default: %zu}\n", starter->sizes.of[i]);
	}
	for (size_t i = 0; i < starter->n_arguments; i++) {
		if (starter->arguments[i].n_others)
			print_list(out, &starter->arguments[i]);
	}
}

/* Takes over @p members. */
static void print_members(FILE *out, struct node *members)
{
	if (node_count_pairs(members)) {
		char *text = must(node_emit(members, NO_FOLDING));

		fprintf(out, "%s\n", text);
		free(text);
	}
	node_free(members);
}

static void print_starter(FILE *out, const struct starter *starter,
			  const struct starter_program *program)
{
	struct node *root = new_mapping(STYLE_BLOCK);

	if (starter->trouble)
		fprintf(out, "# This needs editing: %s\n", starter->trouble);
	node_add(root, "clrig", node_plain("%d", VECTOR_FORMAT));
	node_add(root, "name", node_string(starter->kernel));
	node_add(root, "program", describe_source(program));
	print_members(out, root);
	if (!starter->is_example)
		print_variables(out, starter);
	root = new_mapping(STYLE_BLOCK);
	add_declarations(root, starter);
	print_members(out, root);
	print_step(out, starter);
}

char *starters_format(const struct starter *starters, size_t count,
		      const struct starter_program *program)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fputs("# Sizes and values began as guesses of `clrig init`, for `clrig stress` or `clrig record`.\n",
	      out);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "---\n" : "", out);
		print_starter(out, &starters[i], program);
	}
	return must(fclose(out) == 0 ? text : NULL);
}

char *starter_format_example(const struct starter *starter, const struct starter_program *program)
{
	struct starter example = *starter;

	example.n_variables = 0;
	example.is_example = true;
	return starters_format(&example, 1, program);
}
