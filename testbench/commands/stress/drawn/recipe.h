/*
 * A recipe says in a few bytes how to make one request of a drawn vector: values for its `vary`,
 * a seed for its `random` contents, and edits to those. It is plain data, so a corpus of them takes
 * little memory whatever the requests' sizes, and passes between processes as it is. Any recipe
 * gives a legal request, since whatever lies outside a range is moved to its nearest end.
 */
#ifndef DRAWN_RECIPE_H
#define DRAWN_RECIPE_H

#include "host/stimulus.h"
#include "testbench/vector/bounds.h"
#include "testbench/vector/load.h"

#define RECIPE_MAX_EDITS 48

enum edit_operation {
	EDIT_SET,
	EDIT_ADD, /* to a float, `bits` are those of a double */
	EDIT_XOR,
};

/* Changes one number of a buffer, and the same lane or field of the elements that follow. */
struct edit {
	uint32_t buffer;
	enum edit_operation operation;
	uint64_t first; /* as contents.h counts; it wraps round at the buffer's end */
	uint64_t count; /* of elements; it stops there */
	uint64_t bits;
};

struct recipe {
	uint64_t seed;
	bool is_even;	   /* its contents favour no edges */
	uint32_t n_values; /* the other variables' are drawn from the seed */
	uint32_t n_edits;
	int64_t values[LIMIT_VARIABLES];
	struct edit edits[RECIPE_MAX_EDITS];
};

/* With the edge bias of sizes: each magnitude is about as likely, and the range's ends more so. */
int64_t variable_draw(const struct variable *variable, struct rng *rng);

/* The variable's value that is nearest to 0, or a list's first. */
int64_t variable_get_least(const struct variable *variable);

/* One with the values of @p vector, and nothing else. */
struct recipe recipe_like(const struct vector *vector);

/* The oldest gives way when there are too many. */
void recipe_add_edit(struct recipe *recipe, struct edit edit);

/*
 * The recipe's vector, whose `random` buffers still hold zeros. The recipe then has all of its
 * values, as the vector does. @return NULL with *error
 */
struct vector *recipe_lay_out(struct recipe *recipe, const struct vector_template *template,
			      char **error);

/* The same, with its contents. */
struct vector *recipe_make(struct recipe *recipe, const struct vector_template *template,
			   char **error);

/* Gives the contents to what recipe_lay_out() made. */
void recipe_fill(const struct recipe *recipe, struct vector *vector);

uint64_t recipe_hash(const struct recipe *recipe);

/* For a kept vector's `origin`. Reading takes any JSON. */
json_t *recipe_to_json(const struct recipe *recipe);
bool recipe_from_json(struct recipe *recipe, const json_t *json);

/* The requests of one drawn vector. The template and the list are borrowed. */
struct recipe_pool {
	const struct vector_template *template;
	uint64_t seed;
	/* What the search on the simulator has tried: these, and so many fresh ones. */
	const struct recipe *items;
	size_t count;
	uint64_t n_fresh;
	/* Of the traffic. */
	unsigned int threads;
	uint64_t shards;
};

/* The seed of a vector's pool in one shard, which does not depend on what other sources there are.
 */
uint64_t recipe_pool_get_seed(uint64_t seed, const char *name, uint64_t shard);

/* Makes fresh recipe number @p number, and its vector. Most are small. @return NULL with *error */
struct vector *recipe_pool_make_fresh(const struct recipe_pool *pool, uint64_t number,
				      struct recipe *recipe, char **error);

/* The same for a request of the traffic, which goes round what the search has tried, if it ran. */
struct vector *recipe_pool_make(const struct recipe_pool *pool, struct stimulus_key key,
				struct recipe *recipe, char **error);

#endif
