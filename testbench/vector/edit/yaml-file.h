/*
 * A YAML file as its author wrote it: the text, and a tree for each document. What is changed in
 * the trees is written into the text, and every other byte stays as it was.
 */
#ifndef EDIT_YAML_FILE_H
#define EDIT_YAML_FILE_H

#include "testbench/vector/yaml/yaml-node.h"

struct yaml_file {
	char *text; /* in UTF-8 */
	size_t size;
	const char *encoding;	 /* of the file, as iconv names it; NULL for UTF-8 */
	struct node **documents; /* numbered as by the vector reader; NULL for bad syntax */
	size_t n_documents;
};

void yaml_file_parse(struct yaml_file *file, const char *bytes, size_t size);
void yaml_file_clear(struct yaml_file *file);

/* The file's bytes with the changes to the trees, and a NUL. Release them with free(). */
char *yaml_file_render(const struct yaml_file *file, size_t *size);

/*
 * A node may be changed, or replaced with node_replace(), once it and the nodes above it have been
 * opened. Opening spells out the aliases through which a change would show elsewhere.
 */
struct node *yaml_file_open(struct node *document, struct node **slot);

/* Opens the value that node_get() finds for @p key in an open mapping. */
struct node *yaml_file_open_value(struct node *document, struct node *mapping, const char *key);

/* Opens the value of @p key, making it a mapping of @p style if it is missing or is none. */
struct node *yaml_file_open_mapping(struct node *document, struct node *mapping, const char *key,
				    enum node_style style);

/* Gives @p key, in an open mapping, another value or its first. */
void yaml_file_set(struct node *document, struct node *mapping, const char *key,
		   struct node *value);

/* Gives an open scalar another text. */
void yaml_file_rewrite(struct node *scalar, const char *text);

#endif
