/* A YAML document as a tree, with its aliases and merge keys resolved. */
#ifndef YAML_YAML_TREE_H
#define YAML_YAML_TREE_H

#include "testbench/vector/memory-pool.h"

#include <stdbool.h>
#include <stdint.h>

/* The characters of NAME in ${NAME}. */
#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

enum __attribute__((packed)) node_kind {
	NODE_NULL,
	NODE_SCALAR,
	NODE_LIST,
	NODE_MAP,
};

/* Small, since each number of a long list is one. An alias is a copy that shares the items. */
struct node {
	enum node_kind kind;
	bool quoted;
	bool varies; /* it holds a ${NAME} or a `select`, at any depth */
	uint8_t depth;
	int line;
	uint32_t count;	 /* of a list's items or a mapping's pairs */
	uint32_t weight; /* of all that it expands to: each node counts as its text plus 8 */
	union {
		const char *text;   /* also of a null, as it is spelt */
		struct node *items; /* in a mapping, each key is followed by its value */
	};
};

struct tree_error {
	int line;
	char *cause; /* release it with free() */
};

/* Parses one document, whose first line has the number @p line. @return 0 or -1 */
int tree_parse(const char *text, size_t size, int line, struct pool *pool, struct node *root,
	       struct tree_error *error);

/*
 * YAML forbids the braces of an unquoted ${NAME} inside [ ] and { }. This hides them in place, as
 * $^NAME^, unless that could be confused with the text. @return whether it may have done so
 */
bool tree_shield(char *text);

/* Works out a list's or mapping's weight, depth and `varies` from its items. */
void node_measure(struct node *node);

/* @return the second of two equal keys, or NULL. */
const struct node *node_find_repeated_key(const struct node *map);

/* The value of a `select` that is a mapping's only key, or NULL. */
const struct node *node_get_choices(const struct node *node);

static inline const struct node *node_key(const struct node *map, size_t index)
{
	return &map->items[2 * index];
}

static inline const struct node *node_value(const struct node *map, size_t index)
{
	return &map->items[2 * index + 1];
}

/* The nodes in `items`. */
static inline size_t node_count_children(const struct node *node)
{
	return node->kind == NODE_MAP ? 2 * (size_t)node->count : node->count;
}

#endif
