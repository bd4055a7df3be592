#include "config.h"

#include "testbench/commands/stress/drawn/recipe.h"

#include "host/draw.h"
#include "testbench/commands/stress/drawn/contents.h"
#include "util/digest.h"

#include <string.h>
#include <sys/param.h>

/* A range of so few values is drawn from evenly, half of the time. */
#define FEW_VALUES 256
/* Fresh requests are mostly this small, since small ones find as much and take less time. */
#define SMALL_BYTES ((size_t)16 << 10)
#define MEDIUM_BYTES ((size_t)512 << 10)
#define MEDIUM_ONE_IN 4
#define ANY_SIZE_ONE_IN 16
#define SIZE_TRIES 8

/* From @p min to @p max, where those are magnitudes. */
static uint64_t draw_magnitude(struct rng *rng, uint64_t min, uint64_t max)
{
	if (min == max || (!min && draw_one_in(rng, 16)))
		return min;

	uint64_t value = draw_size(rng, (struct size_range){MAX(min, 1), max});
	uint64_t group = (uint64_t)8 << rng_below(rng, 6);

	/* Work-groups and tiles have their edges at each multiple, not only at powers of two. */
	if (value > group && draw_one_in(rng, 4))
		value = value - value % group - 1 + rng_below(rng, 3);
	return MIN(MAX(value, min), max);
}

int64_t variable_draw(const struct variable *variable, struct rng *rng)
{
	int64_t first = variable->min / variable->step, last = variable->max / variable->step;
	uint64_t others = (uint64_t)last - (uint64_t)first, steps;

	if (variable->is_list || (others < FEW_VALUES && draw_one_in(rng, 2)))
		steps = (uint64_t)first + rng_below(rng, others + 1);
	else if (first >= 0 || (last > 0 && draw_one_in(rng, 2)))
		steps = draw_magnitude(rng, (uint64_t)MAX(first, 0), (uint64_t)last);
	else
		steps = -draw_magnitude(rng, -(uint64_t)MIN(last, 0), -(uint64_t)first);
	return (int64_t)steps * variable->step;
}

int64_t variable_get_least(const struct variable *variable)
{
	return variable_fit(variable, 0);
}

struct recipe recipe_like(const struct vector *vector)
{
	struct recipe recipe = {.n_values = (uint32_t)vector->n_variables};

	for (size_t i = 0; i < vector->n_variables; i++)
		recipe.values[i] = vector->variables[i].value;
	return recipe;
}

void recipe_add_edit(struct recipe *recipe, struct edit edit)
{
	if (recipe->n_edits == RECIPE_MAX_EDITS)
		memmove(recipe->edits, recipe->edits + 1, --recipe->n_edits * sizeof(edit));
	recipe->edits[recipe->n_edits++] = edit;
}

static int64_t choose(void *context, size_t index, const struct variable *variable)
{
	const struct recipe *recipe = context;

	return index < recipe->n_values
		       ? recipe->values[index]
		       : variable_draw(variable, &(struct rng){rng_derive(recipe->seed, ~index)});
}

struct vector *recipe_lay_out(struct recipe *recipe, const struct vector_template *template,
			      char **error)
{
	struct vector *vector = vector_template_fill(template, choose, recipe, error);

	if (!vector)
		return NULL;
	recipe->n_values = (uint32_t)vector->n_variables;
	for (size_t i = 0; i < vector->n_variables; i++)
		recipe->values[i] = vector->variables[i].value;
	return vector;
}

static void edit_number(struct vector_buffer *buffer, size_t index, const struct edit *edit)
{
	uint64_t bits = contents_get_bits(buffer, index);

	if (edit->operation == EDIT_ADD && scalar_is_float(contents_get_scalar(buffer, index)))
		contents_set(buffer, index,
			     contents_get(buffer, index) + scalar_get(SCALAR_DOUBLE, &edit->bits));
	else if (edit->operation == EDIT_ADD)
		contents_set_bits(buffer, index, bits + edit->bits);
	else
		contents_set_bits(buffer, index,
				  edit->operation == EDIT_XOR ? bits ^ edit->bits : edit->bits);
}

static void apply_edit(struct vector_buffer *buffer, const struct edit *edit)
{
	size_t count = contents_count(buffer);

	for (size_t done = 0, i = count ? edit->first % count : 0; done < edit->count && i < count;
	     done++, i += buffer->array.type->n_leaves)
		edit_number(buffer, i, edit);
}

void recipe_fill(const struct recipe *recipe, struct vector *vector)
{
	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (contents_count(&vector->buffers[i]))
			contents_draw(&vector->buffers[i],
				      &(struct rng){rng_derive(recipe->seed, i)}, recipe->is_even);
	}
	for (const struct edit *edit = recipe->edits; edit < recipe->edits + recipe->n_edits;
	     edit++) {
		if (edit->buffer < vector->n_buffers)
			apply_edit(&vector->buffers[edit->buffer], edit);
	}
	contents_share_input(vector);
}

struct vector *recipe_make(struct recipe *recipe, const struct vector_template *template,
			   char **error)
{
	struct vector *vector = recipe_lay_out(recipe, template, error);

	if (vector)
		recipe_fill(recipe, vector);
	return vector;
}

uint64_t recipe_hash(const struct recipe *recipe)
{
	uint64_t hash = rng_derive(recipe->seed, recipe->is_even);

	hash = digest_bytes(hash, recipe->values, recipe->n_values * sizeof(*recipe->values));
	return digest_bytes(hash, recipe->edits, recipe->n_edits * sizeof(*recipe->edits));
}

json_t *recipe_to_json(const struct recipe *recipe)
{
	json_t *values = json_array(), *edits = json_array();

	for (size_t i = 0; i < recipe->n_values; i++)
		json_array_append_new(values, json_integer(recipe->values[i]));
	for (const struct edit *edit = recipe->edits; edit < recipe->edits + recipe->n_edits;
	     edit++)
		json_array_append_new(edits, json_pack("[iiIII]", edit->buffer, edit->operation,
						       edit->first, edit->count, edit->bits));
	return json_pack("[Iboo]", recipe->seed, recipe->is_even, values, edits);
}

bool recipe_from_json(struct recipe *recipe, const json_t *json)
{
	const json_t *values = json_array_get(json, 2), *edits = json_array_get(json, 3);

	*recipe = (struct recipe){.seed = (uint64_t)json_integer_value(json_array_get(json, 0)),
				  .is_even = json_is_true(json_array_get(json, 1))};
	for (size_t i = 0; i < MIN(json_array_size(values), LIMIT_VARIABLES); i++)
		recipe->values[recipe->n_values++] = json_integer_value(json_array_get(values, i));
	for (size_t i = 0; i < json_array_size(edits); i++) {
		struct edit edit = {0};

		if (json_unpack(json_array_get(edits, i), "[iiIII]", &edit.buffer, &edit.operation,
				&edit.first, &edit.count, &edit.bits) == 0)
			recipe_add_edit(recipe, edit);
	}
	return json_is_array(values) && json_is_array(edits);
}

uint64_t recipe_pool_get_seed(uint64_t seed, const char *name, uint64_t shard)
{
	return rng_derive(rng_derive(seed, digest_text(0, name)), shard);
}

struct vector *recipe_pool_make_fresh(const struct recipe_pool *pool, uint64_t number,
				      struct recipe *recipe, char **error)
{
	size_t limit = (number + 1) % ANY_SIZE_ONE_IN == 0 ? SIZE_MAX
		       : (number + 1) % MEDIUM_ONE_IN == 0 ? MEDIUM_BYTES
							   : SMALL_BYTES;
	struct rng rng = {rng_derive(pool->seed, number)};

	/* The limit doubles for a vector that has no small requests. */
	for (unsigned int tries = 1;; tries++) {
		*recipe = (struct recipe){.seed = rng_next(&rng)};

		struct vector *vector = recipe_lay_out(recipe, pool->template, error);

		if (!vector)
			return NULL;
		if (vector_bytes(vector) <= limit || !vector->n_variables) {
			recipe_fill(recipe, vector);
			return vector;
		}
		if (tries >= SIZE_TRIES)
			limit *= 2;
		vector_free(vector);
	}
}

struct vector *recipe_pool_make(const struct recipe_pool *pool, struct stimulus_key key,
				struct recipe *recipe, char **error)
{
	uint64_t number = key.index / MAX(pool->shards, 1) * pool->threads + key.thread;

	if (pool->count + pool->n_fresh)
		number %= pool->count + pool->n_fresh;
	if (number >= pool->count)
		return recipe_pool_make_fresh(pool, number - pool->count, recipe, error);
	*recipe = pool->items[number];
	return recipe_make(recipe, pool->template, error);
}
