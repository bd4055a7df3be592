#include "config.h"

#include "testbench/commands/init/starter.h"

#include "util/text.h"

#include <stdlib.h>

size_t extents_multiply(const struct extents *extents)
{
	size_t product = 1;

	for (unsigned int i = 0; i < extents->rank; i++)
		product *= extents->of[i];
	return product;
}

bool argument_is_grown(const struct argument *argument, const struct starter *starter)
{
	if (!argument_has_count(argument))
		return false;
	if (argument->formula.n_factors)
		return formula_has_margin(&argument->formula);
	return argument->count > argument_count_items(argument, starter) &&
	       (!starter->n_variables || argument->role == ROLE_LOCAL);
}

size_t argument_get(const struct argument *argument)
{
	return (size_t)scalar_get(argument->type->leaves->scalar, argument->value);
}

void argument_set(struct argument *argument, size_t value)
{
	scalar_set(argument->type->leaves->scalar, argument->value, value);
}

struct argument *starter_find_argument(const struct starter *starter, const char *name)
{
	for (size_t i = 0; i < starter->n_arguments; i++) {
		if (text_equal(starter->arguments[i].name, name))
			return &starter->arguments[i];
	}
	return NULL;
}

bool starter_varies(const struct starter *starter)
{
	bool varies = starter->n_variables;

	for (size_t i = 0; i < starter->n_arguments; i++)
		varies |= starter->arguments[i].n_others > 0;
	return varies;
}

void starter_resize(struct starter *starter, const struct sizes *sizes)
{
	starter->sizes = *sizes;
	for (unsigned int i = 0; i < starter->data.rank; i++)
		starter->data.of[i] =
			formula_evaluate(&starter->global[i], sizes) ?: starter->data.of[i];
	for (size_t i = 0; i < starter->n_arguments; i++) {
		struct argument *argument = &starter->arguments[i];
		size_t value = formula_evaluate(&argument->formula, sizes);

		if (argument->formula.n_factors && argument->role == ROLE_VALUE)
			argument_set(argument, value);
		else if (value)
			argument->count = value;
	}
}

static struct argument copy_argument(struct argument argument)
{
	argument.name = xstrdup(argument.name);
	argument.declaration = xstrdup(argument.declaration);
	argument.narrowed_by = xstrdup(argument.narrowed_by);
	argument.value = argument.value ? xmemdup(argument.value, argument.type->size) : NULL;
	return argument;
}

struct starter starter_copy(const struct starter *starter)
{
	struct starter copy = *starter;

	copy.kernel = xstrdup(starter->kernel);
	copy.arguments = xcalloc(starter->n_arguments + 1, sizeof(*copy.arguments));
	for (size_t i = 0; i < starter->n_arguments; i++)
		copy.arguments[i] = copy_argument(starter->arguments[i]);
	return copy;
}

void starter_assign(struct starter *starter, const struct starter *copy)
{
	struct starter fresh = starter_copy(copy), old = *starter;

	for (size_t i = 0; i < old.n_arguments; i++) {
		struct argument argument = old.arguments[i];

		old.arguments[i] = fresh.arguments[i];
		fresh.arguments[i] = argument;
	}
	*starter = fresh;
	starter->arguments = old.arguments;
	old.arguments = fresh.arguments;
	starter_clear(&old);
}

void starter_clear(struct starter *starter)
{
	for (size_t i = 0; i < starter->n_variables; i++) {
		free(starter->names[i]);
		free(starter->ranges[i].narrowed_by);
	}
	free(starter->narrowed_by);
	for (size_t i = 0; i < starter->n_arguments; i++) {
		free(starter->arguments[i].name);
		free(starter->arguments[i].declaration);
		free(starter->arguments[i].narrowed_by);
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
