/* Which buffers are a vector's outputs, when it does not say. */
#ifndef MODEL_OUTPUTS_H
#define MODEL_OUTPUTS_H

#include "testbench/vector/vector.h"

/*
 * Whether @p buffer has contents, or some step is given it. The status word and scratch buffers are
 * no outputs.
 */
bool outputs_may_include(const struct vector *vector, size_t buffer);

/* The same, but a buffer with contents only counts if a run has left other @p data in it. */
bool outputs_include(const struct vector *vector, size_t buffer, void *data);

#endif
