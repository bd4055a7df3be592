/*
 * Names only hint at what a parameter means, so this goes by what the kernel does. Each integer is
 * tried as large and as 1, and the combination in which most gets done without a finding wins. A
 * size bounds a dimension if, with the size halved, half of the range gives the same results.
 */
#include "config.h"

#include "testbench/commands/init/roles.h"

#include "testbench/commands/init/room.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_SEARCHED 6 /* integers whose combinations are all tried */
#define USUAL_TILE 16
#define NAMED 3	       /* the rating of a name such as `width` */
#define BEYOND_RANGE 4 /* for a kernel that works on a part of its matrix */

struct candidates {
	struct argument *items[MAX_SEARCHED];
	size_t count;
};

/* Those with a name that says nothing are the most in doubt. The others get the range. */
static struct candidates list_candidates(struct starter *starter, size_t size)
{
	struct candidates candidates = {0};

	for (int is_named = 0; is_named <= 1; is_named++) {
		for (size_t i = 0; i < starter->n_arguments; i++) {
			struct argument *argument = &starter->arguments[i];

			if (!argument->may_be_size || argument->is_unused ||
			    argument->arbitrary == is_named)
				continue;
			argument_set(argument, is_named ? size : 1);
			if (candidates.count < MAX_SEARCHED)
				candidates.items[candidates.count++] = argument;
		}
	}
	return candidates;
}

static void choose(const struct candidates *candidates, unsigned int large, size_t size)
{
	for (size_t i = 0; i < candidates->count; i++)
		argument_set(candidates->items[i], large >> i & 1 ? size : 1);
}

/* How much gets done without a finding. */
struct work {
	size_t arrays;	  /* that are used beyond their first element */
	uint64_t changes; /* of elements */
};

static size_t count_arrays(const struct starter_trial *trial)
{
	struct starter least = starter_copy(trial->starter);
	struct starter_trial other = *trial;

	other.starter = &least;
	for (size_t i = 0; i < least.n_arguments; i++)
		least.arguments[i].count = 1;

	struct init_reply *result = trial_run(&other);
	size_t count = room_count_short(result, &least);

	message_free(&init_reply_type, result);
	starter_clear(&least);
	return count;
}

/* The memory keeps its growth only if that led somewhere. */
static struct work measure_work(const struct starter_trial *trial)
{
	struct starter *starter = trial->starter;
	size_t bytes = starter->n_arguments * sizeof(*starter->arguments);
	struct argument *before = xmemdup(starter->arguments, bytes);
	struct init_reply *result = room_make(trial, false);
	struct work work = {0};

	if (trial_works(result))
		work = (struct work){count_arrays(trial), trial_count_changes(result)};
	else
		memcpy(starter->arguments, before, bytes);
	message_free(&init_reply_type, result);
	free(before);
	return work;
}

static bool find_sizes(const struct starter_trial *trial, size_t size)
{
	struct candidates candidates = list_candidates(trial->starter, size);
	unsigned int count = 1U << candidates.count, best = count - 1;
	struct work work[1U << MAX_SEARCHED] = {0};

	for (unsigned int large = count; large-- > 0 && !trial_is_over(trial);) {
		choose(&candidates, large, size);
		work[large] = measure_work(trial);
		if (work[large].arrays != work[best].arrays
			    ? work[large].arrays > work[best].arrays
			    : work[large].changes > work[best].changes)
			best = large;
	}

	/* A few elements may get the value that they had, so nearly as much is as good. */
	struct work most = work[best];

	for (unsigned int large = 0; large < count; large++) {
		if (work[large].arrays == most.arrays &&
		    work[large].changes >= most.changes - most.changes / 8 &&
		    __builtin_popcount(large) > __builtin_popcount(best))
			best = large;
	}
	choose(&candidates, best, size);
	return most.changes;
}

/* A range of equal sides, so that any size can stand for any of them. */
static void set_range(struct starter *starter, size_t groups)
{
	size_t side = groups > 1 ? starter->data.of[0] : 1;

	for (unsigned int i = 0; i < starter->local.rank; i++)
		side = roundup(MAX(side, groups * starter->local.of[i]), starter->local.of[i]);
	for (unsigned int i = 0; i < starter->data.rank; i++)
		starter->data.of[i] = groups > 1 ? side : starter->local.of[i];
}

static bool find_sizes_in_any_shape(const struct starter_trial *trial, bool *is_one_group)
{
	struct starter *starter = trial->starter;
	const struct extents local = starter->local, data = starter->data;
	struct extents shapes[] = {local, {2, {USUAL_TILE, USUAL_TILE}}, local};
	size_t n_shapes = 1;

	/* Such kernels tend to be written for one tile, and a smaller one does only a part. */
	if (!starter->keeps_group && local.rank == 2 && !starter->has_local_array) {
		shapes[0] = shapes[1];
		shapes[n_shapes++] = local;
	} else if (!starter->keeps_group && local.rank == 1) {
		shapes[n_shapes++] = (struct extents){1, {2 * local.of[0]}};
	}
	for (size_t groups = 2; groups >= (local.rank ? 1 : 2); groups--) {
		for (size_t i = 0; i < n_shapes; i++) {
			starter->local = shapes[i];
			starter->data = data;
			set_range(starter, groups);
			*is_one_group = groups == 1;
			if (find_sizes(trial, starter->data.of[0]) ||
			    find_sizes(trial, BEYOND_RANGE * starter->data.of[0]))
				return true;
		}
	}
	return false;
}

/* Runs with the range's @p extent, and with @p size halved unless it is NULL. */
static struct init_reply *run_smaller(const struct starter_trial *trial, unsigned int dimension,
				      size_t extent, struct argument *size)
{
	size_t *of = &trial->starter->data.of[dimension], whole = *of,
	       value = size ? argument_get(size) : 0;

	*of = extent;
	if (size)
		argument_set(size, value / 2);

	struct init_reply *result = trial_run(trial);

	*of = whole;
	if (size)
		argument_set(size, value);
	return result;
}

static enum extent_kind try_bound(const struct starter_trial *trial, const struct init_reply *whole,
				  unsigned int dimension, struct argument *size)
{
	const struct starter *starter = trial->starter;
	size_t extent = starter->data.of[dimension];
	size_t half = roundup(extent / 2, starter->local.rank ? starter->local.of[dimension] : 1);
	struct init_reply *alone = run_smaller(trial, dimension, extent, size);
	struct init_reply *both = run_smaller(trial, dimension, half, size);
	enum extent_kind kind = EXTENT_FREE;

	if (trial_works(both) && !trial_works(alone))
		kind = EXTENT_EXACT;
	else if (trial_works(both) && trial_agrees(alone, both, NULL) &&
		 !trial_agrees(alone, whole, NULL))
		kind = EXTENT_GUARDED;
	message_free(&init_reply_type, alone);
	message_free(&init_reply_type, both);
	return kind;
}

/* How well a size suits a dimension: by its name, and by the sizes that earlier ones have. */
static int rate(const struct argument *size, const struct extent_role *roles,
		unsigned int dimension)
{
	int rating = size->arbitrary ? 0 : size->dimension == dimension ? 2 * NAMED : NAMED;

	for (unsigned int i = 0; i < dimension; i++) {
		if (roles[i].size == size)
			rating -= 2 * NAMED;
		else if (roles[i].size && labs(roles[i].size - size) == 1)
			rating++;
	}
	return rating;
}

static struct extent_role find_role(const struct starter_trial *trial,
				    const struct init_reply *whole, const struct extent_role *roles,
				    unsigned int dimension)
{
	const struct starter *starter = trial->starter;
	struct init_reply *least = run_smaller(
		trial, dimension, starter->local.rank ? starter->local.of[dimension] : 1, NULL);
	bool is_strided = trial_works(least) && trial_agrees(least, whole, NULL);
	struct extent_role best = {EXTENT_FREE, NULL};

	message_free(&init_reply_type, least);
	for (size_t i = 0; !is_strided && i < starter->n_arguments; i++) {
		struct argument *size = &starter->arguments[i];

		if (!size->may_be_size ||
		    (size->is_unused ? size->arbitrary : argument_get(size) == 1))
			continue;

		enum extent_kind kind =
			size->is_unused ? EXTENT_FREE : try_bound(trial, whole, dimension, size);

		if (!best.size || (kind != EXTENT_FREE && best.kind == EXTENT_FREE) ||
		    (kind == best.kind &&
		     rate(size, roles, dimension) > rate(best.size, roles, dimension)))
			best = (struct extent_role){kind, size};
	}

	/* The rows of a matrix may be a parameter that nothing checks. */
	if (best.kind == EXTENT_FREE && best.size && starter->data.rank > 1 &&
	    !starter->local.rank && rate(best.size, roles, dimension) >= NAMED)
		best.kind = EXTENT_EXACT;
	return best;
}

bool roles_find(const struct starter_trial *trial, struct extent_role *roles)
{
	struct starter *starter = trial->starter;
	bool is_one_group;

	if (!find_sizes_in_any_shape(trial, &is_one_group))
		return false;

	struct init_reply *whole = room_make(trial, false);

	for (unsigned int i = 0; i < starter->data.rank; i++)
		roles[i] = is_one_group || starter->serial
				   ? (struct extent_role){EXTENT_FIXED, NULL}
				   : find_role(trial, whole, roles, i);
	message_free(&init_reply_type, whole);
	return true;
}
