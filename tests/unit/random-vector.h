/* Vectors made up from a seed, which between them use all that a vector can say. */
#ifndef UNIT_RANDOM_VECTOR_H
#define UNIT_RANDOM_VECTOR_H

#include "testbench/vector/vector.h"

/* It is not meant to run. Release it with vector_free(). */
struct vector *random_vector(uint64_t seed);

#endif
