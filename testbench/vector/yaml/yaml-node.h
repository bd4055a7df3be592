/*
 * A YAML tree. The nodes that the loader reads lie in a pool, and share their items where the text
 * has an alias. Those that are built to be written, or read to be amended, are editable: each owns
 * its items, and only they may be given to a function that changes or frees a node.
 */
#ifndef YAML_YAML_NODE_H
#define YAML_YAML_NODE_H

#include "util/text.h"

#include <jansson.h>
#include <stdint.h>

enum __attribute__((packed)) node_kind {
	NODE_NULL, /* only for the loader: in an editable tree, a null is a scalar */
	NODE_SCALAR,
	NODE_LIST,
	NODE_MAP,
	NODE_ALIAS, /* only in an editable tree */
};

enum __attribute__((packed)) node_style {
	STYLE_FLOW,  /* {a: b}, [a, b], or a scalar that is quoted only where the syntax needs it */
	STYLE_BLOCK, /* an item a line; for a scalar, | */
	STYLE_QUOTED,
};

/* Where a node stands in the text that it was read from. */
struct node_span {
	bool exists;	   /* false for a node that was not read */
	size_t start, end; /* in bytes */
	size_t column;	   /* from 0 */
};

struct node_edit {
	struct node_span span;
	const struct node *target; /* of an alias */
	bool aliased;		   /* it is some alias's target */
	struct node *replaced;	   /* owned: the node whose place this one took */
	json_t *positions;	   /* of a large mapping's first n_indexed items, by key; or NULL */
	size_t n_indexed;
};

/* Small, since each number of a long list is one. */
struct node {
	enum node_kind kind;
	enum node_style style;
	bool is_editable : 1;
	bool varies : 1;   /* for the loader: it holds a ${NAME} or a `select`, at any depth */
	bool is_drawn : 1; /* for the loader: it depends on a name of `vary` */
	uint8_t depth;	   /* for the loader */
	uint32_t count;
	union {
		struct node **items; /* in a mapping, keys and values alternate */
		char *text;	     /* of a scalar or a null, or an alias's name */
	};
	union {
		struct node_edit *edit; /* if it is editable */
		struct {
			int line;
			uint32_t weight; /* of all that it expands to: 8 a node, plus its text */
		};
	};
};

/* NULL for a list or a mapping, and for NULL. */
static inline const char *node_get_text(const struct node *node)
{
	return node && node->kind != NODE_LIST && node->kind != NODE_MAP ? node->text : NULL;
}

static inline size_t node_count_pairs(const struct node *map)
{
	return map->count / 2;
}

static inline const struct node *node_key(const struct node *map, size_t index)
{
	return map->items[2 * index];
}

static inline const struct node *node_value(const struct node *map, size_t index)
{
	return map->items[2 * index + 1];
}

static inline bool node_is_quoted(const struct node *scalar)
{
	return scalar->style != STYLE_FLOW;
}

struct node *node_new(enum node_kind kind, enum node_style style);
void node_free(struct node *node);

/* A number or a keyword, written as it is. */
PRINTF(1, 2) struct node *node_plain(const char *format, ...);

/* A string, quoted if it would otherwise read as something else. */
struct node *node_string(const char *text);

/* A deep copy that stands nowhere. */
struct node *node_copy(const struct node *node);

/* These take over the node that they are given, and return it. */
struct node *node_append(struct node *collection, struct node *item);
struct node *node_add(struct node *mapping, const char *key, struct node *value);
struct node *node_add_first(struct node *mapping, const char *key, struct node *value);
struct node *node_replace(struct node **slot, struct node *node);

/* Replaces the key of @p slot, which node_find() gave. */
void node_rename(struct node *mapping, struct node **slot, const char *key);

/* Where the value of @p key is kept, just after the key itself; or NULL. */
struct node **node_find(const struct node *mapping, const char *key);

/* The value of @p key, seen through aliases and merge keys; or NULL. @p mapping may be anything. */
const struct node *node_get(const struct node *mapping, const char *key);

/* What an alias stands for; any other node, and NULL, stand for themselves. */
const struct node *node_resolve(const struct node *node);

/*
 * The YAML text of @p node, without a final line break; release it with free(). Lines are folded
 * after about @p width columns. NULL when a scalar is not UTF-8.
 */
char *node_emit(const struct node *node, int width);

#endif
