/* NumPy's .npy and .npz files. Failure is -1 with *error, which starts with the path. */
#ifndef IMPORT_NPY_H
#define IMPORT_NPY_H

#include "testbench/vector/vector.h"

#include <stdio.h>

/*
 * Reads a file as elements of array->type, or of the file's own type when that is NULL, and fills
 * in the rest of @p array. Values that the type cannot hold are refused. A vector type's lanes are
 * the last axis or run flat, and are not part of the shape.
 */
int npy_read(const char *path, size_t max_bytes, struct array *array, char **error);

/* The same, but a large file may be mapped. Release the data with large_free(). */
int npy_map(const char *path, size_t max_bytes, struct array *array, char **error);

/* As npy_read(), for the next @p size bytes of a stream. The error has no path. */
int npy_read_stream(FILE *stream, size_t size, size_t max_bytes, struct array *array, char **error);

/* As npy_read(), for an archive's array @p name. If that is a guess, its only array will do too. */
int npz_read(const char *path, const char *name, bool is_guess, size_t max_bytes,
	     struct array *array, char **error);

/*
 * Writes atomically, in a form that npy_read() gives back and NumPy opens. errno tells the cause.
 */
int npy_write(const char *path, const struct array *array, char **error);

#endif
