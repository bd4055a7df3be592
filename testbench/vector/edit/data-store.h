/*
 * The files beside written vectors. Their names are made from their contents, so one that is
 * there already is not written again, and none ever changes.
 */
#ifndef EDIT_DATA_STORE_H
#define EDIT_DATA_STORE_H

#include "testbench/vector/source/include-scan.h"
#include "testbench/vector/yaml/yaml-node.h"

/* The first failure sticks, so that a vector can be described without checking each part. */
struct store {
	const char *vector_path;
	char *error;
	int cause; /* an errno */
};

PRINTF(3, 4) void store_fail(struct store *store, int cause, const char *format, ...);

/* These give the file's path as the vector must spell it. */
struct node *store_bytes(struct store *store, const void *data, size_t size, const char *extension);
struct node *store_array(struct store *store, const struct array *array);

/*
 * Copies the included files, placed as they were, unless the include folders are in the store
 * already. @return the program's new `include` list
 */
struct node *store_includes(struct store *store, const struct vector_program *program,
			    const struct includes *includes);

/* Whether @p path is named as a store's files are, which nothing may overwrite. */
bool store_owns(const char *path);

#endif
