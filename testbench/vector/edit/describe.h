/* The parts of a vector as YAML nodes, each added to the mapping that it is given. */
#ifndef EDIT_DESCRIBE_H
#define EDIT_DESCRIBE_H

#include "testbench/vector/edit/data-store.h"
#include "testbench/vector/keyword.h"

/* In describe-data.c */

struct node *describe_buffer_name(const struct vector *vector, size_t buffer);

/* A distance into a buffer: in its elements, or in bytes where they do not divide it. */
struct node *describe_distance(const struct vector *vector, size_t buffer, size_t bytes);

struct node *describe_keyword(struct store *store, const struct keyword *table, unsigned int value);

/* @p store may be NULL if vectors have words for the image's type and format. */
struct node *describe_image(struct store *store, const struct clrig_image *image);

void describe_types(const struct vector *vector, struct node *root);
void describe_buffers(struct store *store, const struct vector *vector, struct node *root);
void describe_call(struct store *store, const struct vector *vector, struct node *root);

/* The `buffers` of what is expected after @p step, or CLRIG_NONE; NULL if nothing is. */
struct node *describe_expectations(struct store *store, const struct vector *vector, size_t step);

/* In describe-code.c */

void describe_program(struct store *store, const struct vector_program *program, struct node *root);
void describe_steps(struct store *store, const struct vector *vector, struct node *root);

#endif
