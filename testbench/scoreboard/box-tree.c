#include "config.h"

#include "testbench/scoreboard/box-tree.h"

#include "util/alloc.h"
#include "util/rng.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LEAF_SIZE 8

/* Node 1 is the root, and node i has the children 2i and 2i + 1. Leaves are all equally deep. */
struct box_tree {
	size_t count, dimensions, n_leaves;
	uint32_t *order, *position; /* a box's number by its position in the leaves, and back */
	struct interval *boxes;	    /* by position */
	uint32_t *keys;		    /* by position */
	struct interval *bounds;    /* by node */
	uint32_t *least;	    /* by node */
};

struct builder {
	struct box_tree *tree;
	const struct interval *boxes;
	const double *scales;
	uint64_t *items; /* a box's middle along the dimension being split, above its number */
	struct rng rng;
};

/* The position of the first box of a leaf, counted from 0. */
static size_t leaf_start(const struct box_tree *tree, size_t leaf)
{
	return leaf * tree->count / tree->n_leaves;
}

static uint32_t middle_of(struct interval interval)
{
	return (uint32_t)(((uint64_t)interval.low + interval.high) / 2);
}

static void swap_items(uint64_t *items, size_t a, size_t b)
{
	uint64_t item = items[a];

	items[a] = items[b];
	items[b] = item;
}

/* Puts the items that belong before position @p at there. No two items are equal. */
static void partition(struct builder *builder, size_t start, size_t at, size_t end)
{
	uint64_t *items = builder->items;

	while (end - start > 1) {
		size_t lower = start;

		swap_items(items, start + rng_below(&builder->rng, end - start), end - 1);
		for (size_t i = start; i + 1 < end; i++) {
			bool is_lower = items[i] < items[end - 1];

			swap_items(items, i, lower);
			lower += is_lower;
		}
		swap_items(items, lower, end - 1);
		if (lower < at)
			start = lower + 1;
		else if (lower > at)
			end = lower;
		else
			break;
	}
}

static const struct interval *box_of_item(const struct builder *builder, size_t position)
{
	return &builder->boxes[(uint32_t)builder->items[position] * builder->tree->dimensions];
}

/* The one along which the boxes' middles spread over the most scales. */
static size_t choose_dimension(const struct builder *builder, size_t start, size_t end)
{
	size_t best = 0, stride = (end - start) / 32 + 1;
	double widest = 0;

	for (size_t d = 0; d < builder->tree->dimensions; d++) {
		uint32_t low = UINT32_MAX, high = 0;

		for (size_t i = start; i < end; i += stride) {
			uint32_t middle = middle_of(box_of_item(builder, i)[d]);

			low = MIN(low, middle);
			high = MAX(high, middle);
		}
		if ((high - low) / builder->scales[d] > widest) {
			widest = (high - low) / builder->scales[d];
			best = d;
		}
	}
	return best;
}

static void split(struct builder *builder, size_t first_leaf, size_t n_leaves)
{
	const struct box_tree *tree = builder->tree;
	size_t start = leaf_start(tree, first_leaf), end = leaf_start(tree, first_leaf + n_leaves);
	size_t dimension = choose_dimension(builder, start, end), half = n_leaves / 2;

	for (size_t i = start; i < end; i++)
		builder->items[i] = (uint64_t)middle_of(box_of_item(builder, i)[dimension]) << 32 |
				    (uint32_t)builder->items[i];
	if (!half) {
		for (size_t i = start; i < end; i++)
			partition(builder, i, i, end);
		return;
	}
	partition(builder, start, leaf_start(tree, first_leaf + half), end);
	split(builder, first_leaf, half);
	split(builder, first_leaf + half, half);
}

static void widen(const struct box_tree *tree, size_t node, const struct interval *box)
{
	struct interval *bounds = &tree->bounds[node * tree->dimensions];

	for (size_t d = 0; d < tree->dimensions; d++) {
		bounds[d].low = MIN(bounds[d].low, box[d].low);
		bounds[d].high = MAX(bounds[d].high, box[d].high);
	}
}

static void measure_bounds(const struct box_tree *tree)
{
	for (size_t i = 0; i < 2 * tree->n_leaves * tree->dimensions; i++)
		tree->bounds[i] = (struct interval){UINT32_MAX, 0};
	for (size_t leaf = 0; leaf < tree->n_leaves; leaf++) {
		for (size_t i = leaf_start(tree, leaf); i < leaf_start(tree, leaf + 1); i++)
			widen(tree, tree->n_leaves + leaf, &tree->boxes[i * tree->dimensions]);
	}
	for (size_t node = 2 * tree->n_leaves - 1; node > 1; node--)
		widen(tree, node / 2, &tree->bounds[node * tree->dimensions]);
}

struct box_tree *box_tree_new(const struct interval *boxes, size_t count, size_t dimensions,
			      const double *scales)
{
	struct box_tree *tree = xmalloc(sizeof(*tree));
	struct builder builder = {tree, boxes, scales, .items = xcalloc(count, sizeof(uint64_t))};
	size_t n_leaves = 1, box_size = dimensions * sizeof(*boxes);

	while (n_leaves * LEAF_SIZE < count)
		n_leaves *= 2;
	*tree = (struct box_tree){.count = count,
				  .dimensions = dimensions,
				  .n_leaves = n_leaves,
				  .order = xcalloc(count, sizeof(uint32_t)),
				  .position = xcalloc(count, sizeof(uint32_t)),
				  .boxes = xcalloc(count, box_size),
				  .keys = xcalloc(count, sizeof(uint32_t)),
				  .bounds = xcalloc(2 * n_leaves, box_size),
				  .least = xcalloc(2 * n_leaves, sizeof(uint32_t))};
	for (size_t i = 0; i < count; i++)
		builder.items[i] = i;
	split(&builder, 0, n_leaves);
	for (size_t i = 0; i < count; i++) {
		tree->order[i] = (uint32_t)builder.items[i];
		tree->position[tree->order[i]] = (uint32_t)i;
		memcpy(&tree->boxes[i * dimensions], box_of_item(&builder, i), box_size);
	}
	measure_bounds(tree);
	free(builder.items);
	return tree;
}

void box_tree_free(struct box_tree *tree)
{
	if (!tree)
		return;
	free(tree->least);
	free(tree->bounds);
	free(tree->keys);
	free(tree->boxes);
	free(tree->position);
	free(tree->order);
	free(tree);
}

const uint32_t *box_tree_get_order(const struct box_tree *tree)
{
	return tree->order;
}

uint32_t box_tree_get_key(const struct box_tree *tree, uint32_t box)
{
	return tree->keys[tree->position[box]];
}

/* @return whether the node's least key changed */
static bool update_least(const struct box_tree *tree, size_t node)
{
	uint32_t least = BOX_NONE, old = tree->least[node];

	if (node < tree->n_leaves) {
		least = MIN(tree->least[2 * node], tree->least[2 * node + 1]);
	} else {
		size_t leaf = node - tree->n_leaves, end = leaf_start(tree, leaf + 1);

		for (size_t i = leaf_start(tree, leaf); i < end; i++)
			least = MIN(least, tree->keys[i]);
	}
	tree->least[node] = least;
	return least != old;
}

void box_tree_set_key(struct box_tree *tree, uint32_t box, uint32_t key)
{
	size_t position = tree->position[box];
	size_t node = tree->n_leaves + ((position + 1) * tree->n_leaves - 1) / tree->count;

	tree->keys[position] = key;
	while (node && update_least(tree, node))
		node /= 2;
}

void box_tree_set_keys(struct box_tree *tree, const uint32_t *keys)
{
	for (size_t i = 0; i < tree->count; i++)
		tree->keys[i] = keys[tree->order[i]];
	for (size_t node = 2 * tree->n_leaves - 1; node; node--)
		update_least(tree, node);
}

static bool overlaps(const struct box_tree *tree, const struct interval *boxes, size_t index,
		     const struct interval *query)
{
	const struct interval *box = &boxes[index * tree->dimensions];

	for (size_t d = 0; d < tree->dimensions; d++) {
		if (MAX(box[d].low, query[d].low) > MIN(box[d].high, query[d].high))
			return false;
	}
	return true;
}

struct search {
	const struct interval *query;
	uint32_t enough, key, box;
};

static void find_least(const struct box_tree *tree, size_t node, struct search *search)
{
	if (tree->least[node] >= search->key || search->key <= search->enough ||
	    !overlaps(tree, tree->bounds, node, search->query))
		return;
	if (node < tree->n_leaves) {
		size_t first = 2 * node + (tree->least[2 * node + 1] < tree->least[2 * node]);

		find_least(tree, first, search);
		find_least(tree, first ^ 1, search);
		return;
	}

	size_t leaf = node - tree->n_leaves, end = leaf_start(tree, leaf + 1);

	for (size_t i = leaf_start(tree, leaf); i < end; i++) {
		if (tree->keys[i] < search->key && overlaps(tree, tree->boxes, i, search->query)) {
			search->key = tree->keys[i];
			search->box = tree->order[i];
		}
	}
}

uint32_t box_tree_find_least(const struct box_tree *tree, const struct interval *query,
			     uint32_t enough)
{
	struct search search = {query, enough, BOX_NONE, BOX_NONE};

	find_least(tree, 1, &search);
	return search.box;
}

static size_t take(struct box_tree *tree, size_t node, const struct interval *query,
		   uint32_t *taken)
{
	size_t count = 0;

	if (tree->least[node] == BOX_NONE || !overlaps(tree, tree->bounds, node, query))
		return 0;
	if (node < tree->n_leaves) {
		count = take(tree, 2 * node, query, taken);
		count += take(tree, 2 * node + 1, query, taken + count);
	} else {
		size_t leaf = node - tree->n_leaves, end = leaf_start(tree, leaf + 1);

		for (size_t i = leaf_start(tree, leaf); i < end; i++) {
			if (tree->keys[i] != BOX_NONE && overlaps(tree, tree->boxes, i, query)) {
				tree->keys[i] = BOX_NONE;
				taken[count++] = tree->order[i];
			}
		}
	}
	if (count)
		update_least(tree, node);
	return count;
}

size_t box_tree_take(struct box_tree *tree, const struct interval *query, uint32_t *taken)
{
	return take(tree, 1, query, taken);
}
