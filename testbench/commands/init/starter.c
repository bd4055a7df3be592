/* Unlike vector_write(), this spells contents by their rule and has comments, for people to edit.
 */
#include "config.h"

#include "testbench/commands/init/starter.h"

#include "testbench/vector/edit/describe.h"
#include "testbench/vector/edit/yaml-values.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NO_FOLDING (-1)
#define MAX_RANDOM_INTEGER 100

size_t extents_multiply(const struct extents *extents)
{
	size_t product = 1;

	for (unsigned int i = 0; i < extents->rank; i++)
		product *= extents->of[i];
	return product;
}

void starter_clear(struct starter *starter)
{
	for (size_t i = 0; i < starter->n_arguments; i++) {
		free(starter->arguments[i].name);
		free(starter->arguments[i].declaration);
		free(starter->arguments[i].value);
	}
	free(starter->arguments);
	free(starter->kernel);
	free(starter->trouble);
}

void starter_program_clear(struct starter_program *program)
{
	while (program->n_includes)
		free(program->includes[--program->n_includes]);
	free(program->includes);
	free(program->options);
	free(program->source);
}

static struct ynode *new_mapping(enum ynode_style style)
{
	return ynode_new(YNODE_MAPPING, style);
}

static struct ynode *pair(const char *key, struct ynode *value)
{
	struct ynode *mapping = new_mapping(STYLE_FLOW);

	ynode_add(mapping, key, value);
	return mapping;
}

/* Takes over @p node. */
static char *spell(struct ynode *node)
{
	char *text = must(ynode_emit(node, NO_FOLDING));

	ynode_free(node);
	return text;
}

static struct ynode *describe_source(const struct starter_program *program)
{
	struct ynode *node = pair("source", ynode_string(program->source));

	if (program->options)
		ynode_add(node, "options", ynode_string(program->options));
	if (!program->n_includes)
		return node;

	struct ynode *list = ynode_add(node, "include", ynode_new(YNODE_SEQUENCE, STYLE_FLOW));

	for (size_t i = 0; i < program->n_includes; i++)
		ynode_append(list, ynode_string(program->includes[i]));
	return node;
}

/* Integers can serve as indices and as divisors, and floats are in every function's domain. */
static struct ynode *describe_random(const struct starter *starter, size_t index)
{
	struct ynode *node = pair("seed", ynode_plain("%zu", index + 1));
	bool integers = type_has_scalar(starter->arguments[index].type, SCALAR_CHAR, SCALAR_ULONG);
	size_t last = MAX(1, MIN(extents_multiply(&starter->data) - 1, MAX_RANDOM_INTEGER));

	ynode_add(node, "min", ynode_plain("%d", integers));
	ynode_add(node, "max", ynode_plain("%zu", integers ? last : 1));
	return node;
}

static void add_extent(struct ynode *node, const struct starter *starter,
		       const struct argument *argument)
{
	const struct extents *data = &starter->data;
	size_t shape[3];

	if (data->rank == 1 || argument->opaque || argument->count != extents_multiply(data)) {
		ynode_add(node, "count",
			  ynode_plain("%zu", argument->count * MAX(1, argument->opaque)));
		return;
	}
	for (unsigned int i = 0; i < data->rank; i++)
		shape[i] = data->of[data->rank - 1 - i];
	ynode_add(node, "shape", values_extents_node(shape, data->rank));
}

static struct ynode *describe_memory(const struct starter *starter, size_t index)
{
	const struct argument *argument = &starter->arguments[index];
	struct ynode *node = new_mapping(STYLE_FLOW);

	if (argument->role == ROLE_IMAGE) {
		ynode_add(node, "image", describe_image(NULL, &argument->image));
	} else {
		assert(argument->type);
		ynode_add(node, "type", ynode_string(argument->type->name));
		add_extent(node, starter, argument);
	}
	if (argument->read_only || argument->write_only)
		ynode_add(node, "access",
			  ynode_plain("%s", argument->read_only ? "read" : "write"));
	if (argument->start == START_RANDOM)
		ynode_add(node, "random", describe_random(starter, index));
	else if (argument->start == START_ZEROS)
		ynode_add(node, "fill", ynode_plain("0"));
	return node;
}

static void add_declarations(struct ynode *root, const struct starter *starter)
{
	struct ynode *buffers = NULL;
	struct vector structs = {0};
	bool doubles = false;

	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct type *type = starter->arguments[i].type;

		doubles |= type_has_scalar(type, SCALAR_DOUBLE, SCALAR_DOUBLE);
		if (type && type->fields)
			*PUSH(structs.types, structs.n_types) = (struct type *)type;
	}
	if (doubles)
		ynode_add(root, "requires", pair("extensions", ynode_plain("cl_khr_fp64")));
	if (starter->pinned)
		ynode_add(root, "pin", ynode_plain("local"));
	describe_types(&structs, root);
	free(structs.types);
	for (size_t i = 0; i < starter->n_arguments; i++) {
		if (!argument_is_memory(&starter->arguments[i]))
			continue;
		if (!buffers)
			buffers = ynode_add(root, "buffers", new_mapping(STYLE_BLOCK));
		ynode_add(buffers, starter->arguments[i].name, describe_memory(starter, i));
	}
}

static struct ynode *describe_zeros(size_t size)
{
	struct ynode *digits = ynode_plain("%0*d", (int)(2 * size), 0);

	digits->style = STYLE_QUOTED;
	return pair("bytes", digits);
}

static struct ynode *describe_argument(const struct argument *argument)
{
	if (argument_is_memory(argument))
		return ynode_string(argument->name);
	if (argument->role == ROLE_SAMPLER)
		return pair("sampler", pair("addressing", ynode_plain("clamp_to_edge")));
	if (argument->role == ROLE_VALUE && argument->opaque)
		return describe_zeros(argument->opaque);
	if (argument->role == ROLE_VALUE)
		return pair(argument->type->name,
			    values_element_node(argument->type, argument->value));

	struct ynode *local = pair("type", ynode_string(argument->type->name));

	ynode_add(local, "count", ynode_plain("%zu", argument->count * MAX(1, argument->opaque)));
	return pair("local", local);
}

static void print_member(FILE *out, const char *key, struct ynode *value)
{
	char *text = spell(value);

	fprintf(out, "%s: %s\n", key, text);
	free(text);
}

static void print_step(FILE *out, const struct starter *starter)
{
	static const struct extents one = {1, {1}};
	const struct extents *global = starter->serial ? &one : &starter->data;

	print_member(out, "steps:\n  - kernel", ynode_string(starter->kernel));
	print_member(out, "    global", values_extents_node(global->of, global->rank));
	if (starter->local.rank)
		print_member(out, "    local",
			     values_extents_node(starter->local.of, starter->local.rank));
	fprintf(out, "    args:%s\n", starter->n_arguments ? "" : " []");
	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];
		char *text = spell(describe_argument(argument));

		fprintf(out, "      - %-24s # %s%s%s\n", text, argument->declaration,
			argument->opaque ? ", as bytes" : "",
			argument_is_grown(argument, starter) ? ", used beyond the range" : "");
		free(text);
	}
}

static void print_starter(FILE *out, const struct starter *starter,
			  const struct starter_program *program)
{
	struct ynode *root = new_mapping(STYLE_BLOCK);

	if (starter->trouble)
		fprintf(out, "# This needs editing: %s\n", starter->trouble);
	ynode_add(root, "clrig", ynode_plain("%d", VECTOR_FORMAT));
	ynode_add(root, "name", ynode_string(starter->kernel));
	ynode_add(root, "program", describe_source(program));
	add_declarations(root, starter);

	char *text = spell(root);

	fprintf(out, "%s\n", text);
	free(text);
	print_step(out, starter);
}

char *starters_format(const struct starter *starters, size_t count,
		      const struct starter_program *program)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fputs("# Sizes and values began as guesses of `clrig init`. After an edit, run `clrig record`.\n",
	      out);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "---\n" : "", out);
		print_starter(out, &starters[i], program);
	}
	return must(fclose(out) == 0 ? text : NULL);
}
