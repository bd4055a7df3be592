/*
 * A fixed set of boxes, each with a key that may change, searched for the least key among those
 * that overlap a given box. It is a k-d tree whose nodes know their bounds and their least key.
 */
#ifndef SCOREBOARD_BOX_TREE_H
#define SCOREBOARD_BOX_TREE_H

#include <stddef.h>
#include <stdint.h>

/* Hides a box from searches. It also stands for no box. */
#define BOX_NONE UINT32_MAX

/* A box has one for each dimension. Both ends belong to it; with low > high it is empty. */
struct interval {
	uint32_t low, high;
};

struct box_tree;

/*
 * Copies the boxes, whose keys start as 0.
 * @param scales for each dimension, the length below which a difference hardly matters to a search
 */
struct box_tree *box_tree_new(const struct interval *boxes, size_t count, size_t dimensions,
			      const double *scales);
void box_tree_free(struct box_tree *tree);

/* The boxes' numbers in the tree's order, in which neighbours tend to be close. */
const uint32_t *box_tree_get_order(const struct box_tree *tree);

uint32_t box_tree_get_key(const struct box_tree *tree, uint32_t box);
void box_tree_set_key(struct box_tree *tree, uint32_t box, uint32_t key);

/* Sets every key, from an array that has one for each box. */
void box_tree_set_keys(struct box_tree *tree, const uint32_t *keys);

/*
 * @param enough a key so low that the search may stop at it
 * @return the box with the least key among those that overlap @p query, or BOX_NONE
 */
uint32_t box_tree_find_least(const struct box_tree *tree, const struct interval *query,
			     uint32_t enough);

/* Hides all the boxes that overlap @p query, and lists them in @p taken. @return how many */
size_t box_tree_take(struct box_tree *tree, const struct interval *query, uint32_t *taken);

#endif
