/* Reading YAML text into trees, a document at a time. */
#ifndef YAML_YAML_PARSE_H
#define YAML_YAML_PARSE_H

#include "testbench/vector/yaml/memory-pool.h"
#include "testbench/vector/yaml/yaml-node.h"

struct document {
	const char *text;
	size_t size;
	int line;
	bool has_content; /* more than markers and comments */
};

struct parse_error {
	int line;
	char *cause; /* release it with free() */
};

/*
 * Cuts a file into its documents, so that bad syntax in one leaves the others readable.
 * @return them, pointing into @p text. Release the array with free().
 */
struct document *split_documents(const char *text, size_t *count);

/*
 * For the loader: resolves aliases and merge keys, and refuses what no vector may hold.
 * @return the root, which @p pool owns; or NULL with @p error.
 */
struct node *node_parse(const struct document *document, struct pool *pool,
			struct parse_error *error);

/*
 * Keeps the document as it is written, with each node's place in @p file_text, and refuses only bad
 * syntax. @return the root, or NULL. Release it with node_free().
 */
struct node *node_parse_editable(const struct document *document, const char *file_text);

/* A value that the text leaves out. */
struct node *node_null(struct pool *pool, int line);

/* Works out a list's or mapping's weight, depth and `varies` from its items. */
void node_measure(struct node *node);

/* @return the second of two equal keys, or NULL. */
const struct node *node_find_repeated_key(const struct node *map);

/* The value of a `select` that is a mapping's only key, or NULL. */
const struct node *node_get_choices(const struct node *node);

#endif
