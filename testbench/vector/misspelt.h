/* Names under `requires` that no device has, and that would skip a vector everywhere. */
#ifndef VECTOR_MISSPELT_H
#define VECTOR_MISSPELT_H

#include "testbench/vector/vector.h"

/* @return what looks misspelt, or NULL. Release it with free(). */
char *misspelt_requirement(const struct vector *vector);

#endif
