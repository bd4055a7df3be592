/*
 * A YAML tree, built to be written or read to be amended. Unlike the vector reader's, it keeps
 * styles, aliases and places in the text. A node owns its items.
 */
#ifndef EDIT_YAML_NODE_H
#define EDIT_YAML_NODE_H

#include "util/text.h"

#include <jansson.h>

enum ynode_kind {
	YNODE_SCALAR,
	YNODE_SEQUENCE,
	YNODE_MAPPING,
	YNODE_ALIAS,
};

enum ynode_style {
	STYLE_FLOW,  /* {a: b}, [a, b], or a scalar that is quoted only where the syntax needs it */
	STYLE_BLOCK, /* an item a line; for a scalar, | */
	STYLE_QUOTED,
};

/* Where a node stands in the text that it was read from. */
struct span {
	bool exists;	   /* false for a node that was not read */
	size_t start, end; /* in bytes */
	size_t column;	   /* from 0 */
};

struct ynode {
	enum ynode_kind kind;
	enum ynode_style style;
	char *text;	      /* a scalar's value, or an alias's name */
	struct ynode **items; /* in a mapping, keys and values alternate */
	size_t count;
	const struct ynode *target; /* of an alias */
	bool aliased;		    /* it is some alias's target */
	struct span span;
	struct ynode *replaced; /* owned: the node whose place this one took */
	json_t *positions;	/* of a large mapping's first n_indexed items, by key; or NULL */
	size_t n_indexed;
};

struct ynode *ynode_new(enum ynode_kind kind, enum ynode_style style);
void ynode_free(struct ynode *node);

/* A number or a keyword, written as it is. */
PRINTF(1, 2) struct ynode *ynode_plain(const char *format, ...);

/* A string, quoted if it would otherwise read as something else. */
struct ynode *ynode_string(const char *text);

/* A deep copy that stands nowhere. */
struct ynode *ynode_copy(const struct ynode *node);

/* These take over the node that they are given, and return it. */
struct ynode *ynode_append(struct ynode *collection, struct ynode *item);
struct ynode *ynode_add(struct ynode *mapping, const char *key, struct ynode *value);
struct ynode *ynode_add_first(struct ynode *mapping, const char *key, struct ynode *value);
struct ynode *ynode_replace(struct ynode **slot, struct ynode *node);

/* Replaces the key of @p slot, which ynode_find() gave. */
void ynode_rename(struct ynode *mapping, struct ynode **slot, const char *key);

/* Where the value of @p key is kept, just after the key itself; or NULL. */
struct ynode **ynode_find(const struct ynode *mapping, const char *key);

/* The value of @p key, seen through aliases and merge keys; or NULL. @p mapping may be anything. */
const struct ynode *ynode_get(const struct ynode *mapping, const char *key);

/* What an alias stands for; any other node, and NULL, stand for themselves. */
const struct ynode *ynode_resolve(const struct ynode *node);

/*
 * The YAML text of @p node, without a final line break; release it with free(). Lines are folded
 * after about @p width columns. NULL when a scalar is not UTF-8.
 */
char *ynode_emit(const struct ynode *node, int width);

#endif
