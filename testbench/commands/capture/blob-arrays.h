/* Blobs as a vector's arrays. Large ones are neither read into memory nor written a second time. */
#ifndef CAPTURE_BLOB_ARRAYS_H
#define CAPTURE_BLOB_ARRAYS_H

#include "testbench/commands/capture/workspace.h"
#include "testbench/vector/vector.h"

/* Gives data to an array that has its type and count. No blob, or a failure, gives none. */
void contents_load(struct workspace *workspace, struct blob blob, struct array *array);

/* Releases the data of all of a vector's arrays, which vector_free() could not. */
void contents_unload(struct vector *vector);

#endif
