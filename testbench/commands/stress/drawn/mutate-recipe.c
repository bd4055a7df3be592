#include "config.h"

#include "testbench/commands/stress/drawn/mutate-recipe.h"

#include "host/draw.h"
#include "testbench/commands/stress/drawn/contents.h"
#include "testbench/commands/stress/drawn/solve.h"
#include "util/alloc.h"

#include <stdlib.h>

#define MAX_CHANGES 3
#define MAX_TRIES 16
#define MAX_GROWTH_BYTES ((size_t)64 << 10)

struct mutator {
	const struct corpus *corpus;
	struct rng *rng;
	const struct corpus_entry *parent;
	const struct vector *vector; /* the parent's */
	struct recipe *recipe;
	size_t n_guesses;
	struct recipe guess;
};

/* Each of these says whether it found something to change. */

static bool change_variable(struct mutator *mutator)
{
	struct rng *rng = mutator->rng;
	size_t count = mutator->vector->n_variables, index = rng_below(rng, count);

	if (!count)
		return false;

	const struct variable *variable = &mutator->vector->variables[index];
	int64_t least = variable_get_least(variable);
	const int64_t values[] = {
		variable_draw(variable, rng),
		variable_draw(variable, rng),
		(int64_t)((uint64_t)variable->value +
			  (uint64_t)draw_small(rng, 2) * (uint64_t)variable->step),
		least + (variable->value - least) / 2,
		least,
		mutator->recipe->values[rng_below(rng, count)],
		corpus_pick(mutator->corpus, rng)->recipe.values[index],
	};

	mutator->recipe->values[index] = values[rng_below(rng, ARRAY_SIZE(values))];
	return mutator->recipe->values[index] != variable->value;
}

static bool draw_contents(struct mutator *mutator)
{
	mutator->recipe->seed = rng_next(mutator->rng);
	mutator->recipe->is_even = false;
	return true;
}

static bool put_edge(struct mutator *mutator)
{
	struct rng *rng = mutator->rng;
	size_t index = rng_below(rng, mutator->vector->n_buffers);
	size_t count =
		mutator->vector->n_buffers ? contents_count(&mutator->vector->buffers[index]) : 0;

	if (!count)
		return false;

	size_t distance = draw_size(rng, (struct size_range){1, count});
	size_t first = draw_one_in(rng, 2) ? distance - 1 : count - distance;

	recipe_add_edit(
		mutator->recipe,
		(struct edit){(uint32_t)index, EDIT_SET, first,
			      draw_one_in(rng, 4) ? draw_size(rng, (struct size_range){1, count})
						  : 1,
			      contents_draw_edge(&mutator->vector->buffers[index], first, rng)});
	return true;
}

/* It may land elsewhere, so that what was found for one element is tried on the others. */
static bool borrow_edit(struct mutator *mutator)
{
	const struct recipe *other = &corpus_pick(mutator->corpus, mutator->rng)->recipe;

	if (!other->n_edits)
		return false;

	struct edit edit = other->edits[rng_below(mutator->rng, other->n_edits)];

	if (edit.buffer < mutator->vector->n_buffers && draw_one_in(mutator->rng, 2))
		edit.first += mutator->vector->buffers[edit.buffer].array.type->n_leaves *
			      (uint32_t)rng_next(mutator->rng);
	recipe_add_edit(mutator->recipe, edit);
	return true;
}

static void sample_guess(void *context, const struct guess *guess)
{
	struct mutator *mutator = context;

	if (rng_below(mutator->rng, ++mutator->n_guesses) == 0)
		mutator->guess = guess->recipe;
}

/* Unlike a trial, this is checked even if it does nothing new, as when it joins two equalities. */
static bool make_equal(struct mutator *mutator)
{
	const struct trace *trace = &mutator->parent->trace;

	mutator->n_guesses = 0;
	if (trace->n_compared)
		solve_directly(mutator->recipe, mutator->vector,
			       &trace->compared[rng_below(mutator->rng, trace->n_compared)],
			       (struct guess_sink){sample_guess, mutator});
	if (mutator->n_guesses)
		*mutator->recipe = mutator->guess;
	return mutator->n_guesses;
}

static bool (*const changes[])(struct mutator *mutator) = {
	change_variable, change_variable, draw_contents, put_edge,
	borrow_edit,	 make_equal,	  make_equal,
};

struct vector *recipe_mutate(const struct corpus *corpus, const struct vector_template *template,
			     struct rng *rng, struct recipe *recipe)
{
	struct mutator mutator = {corpus, rng, corpus_pick(corpus, rng), .recipe = recipe};
	char *error = NULL;

	if (!mutator.parent)
		return NULL;
	*recipe = mutator.parent->recipe;

	struct vector *parent = recipe_make(recipe, template, &error);

	mutator.vector = parent;
	for (size_t left = 1 + rng_below(rng, MAX_CHANGES), tries = 0;
	     parent && left && tries < MAX_TRIES; tries++)
		left -= changes[rng_below(rng, ARRAY_SIZE(changes))](&mutator);
	vector_free(parent);

	struct vector *vector = recipe_lay_out(recipe, template, &error);

	free(error);
	if (!vector || vector_bytes(vector) > 2 * mutator.parent->bytes + MAX_GROWTH_BYTES) {
		vector_free(vector);
		return NULL;
	}
	recipe_fill(recipe, vector);
	return vector;
}
