/* Whether what was written and read again is what it was. For one thread. */
#ifndef UNIT_SAME_VECTOR_H
#define UNIT_SAME_VECTOR_H

#include "testbench/vector/vector.h"

/* @return NULL, or the first condition that does not hold. */
const char *vectors_differ(const struct vector *a, const struct vector *b);

/* In type, shape and the bits of each number; padding may differ. */
bool arrays_are_same(const struct array *a, const struct array *b);

#endif
