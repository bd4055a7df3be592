/* A vector for a person to read. */
#ifndef SHOW_SHOW_VECTOR_H
#define SHOW_SHOW_VECTOR_H

#include "testbench/vector/vector.h"

#include <stdio.h>

/* Without @p full, long arrays and sources are cut short. */
void show_vector(FILE *out, const struct vector *vector, bool full);

#endif
