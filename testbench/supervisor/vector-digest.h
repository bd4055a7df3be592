/* Tells whether two shards were given the same vectors. It means nothing to another version. */
#ifndef SUPERVISOR_VECTOR_DIGEST_H
#define SUPERVISOR_VECTOR_DIGEST_H

#include "testbench/vector/load.h"

#include <stdint.h>

/*
 * Carries @p digest on over the file at @p path, and the kernels, headers and arrays that it names.
 */
uint64_t digest_vector_file(uint64_t digest, const char *path, const struct vector_file *file);

/* Carries it on over the headers that the source at @p path includes from its own folder. */
uint64_t digest_includes(uint64_t digest, const char *path);

#endif
