/* Writing a vector in clrig's YAML format. */
#ifndef EDIT_VECTOR_WRITE_H
#define EDIT_VECTOR_WRITE_H

#include "testbench/vector/vector.h"
#include "testbench/vector/yaml/yaml-node.h"

/*
 * Writes @p vector to @p path, in a folder that exists, so that vector_file_load() gives it back.
 * Large arrays, long sources, headers and binaries go to the folder "data" beside it under names
 * made from their contents, so the vectors of a folder share what is equal and need nothing from
 * outside, unless a program has `paths`. A buffer without a name is called "buffer" and its index.
 *
 * An array is not written if "data" has its raw bytes as HASH.bin, HASH being their XXH3-128.
 *
 * Each file appears whole or not at all, the vector's last. Threads and processes may write to
 * one folder at once.
 * @return 0, or -1 with *error; errno is EINVAL when the format cannot say what the vector does.
 */
int vector_write(const char *path, const struct vector *vector, char **error);

/* For `init`, which writes vectors of its own making. This adds `types`, if there are any. */
void vector_describe_types(const struct vector *vector, struct node *root);

/* A buffer's `image`, for a type and a format that vectors have words for. */
struct node *vector_describe_image(const struct clrig_image *image);

#endif
