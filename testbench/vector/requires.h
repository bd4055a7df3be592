/*
 * What a vector asks of a device. vector->requires has the keys of docs/vectors.md: extensions as
 * arrays of strings, versions as a string or an object with the strings "min" and "max", names as
 * strings, "images" and "svm" as booleans, and limits as integers.
 */
#ifndef VECTOR_REQUIRES_H
#define VECTOR_REQUIRES_H

#include "testbench/vector/vector.h"

/*
 * Checks the vector's `requires`, and what its job implies: images and their formats, SVM, SPIR-V.
 * With @p is_sim the simulator runs its launches, so it answers to that name too.
 * @return NULL when the device will do, else the reason to skip; release it with free().
 */
char *requires_unmet(const struct vector *vector, const struct clrig_device *device, bool is_sim);

/* @return 12 for "1.2", or -1 when @p text is no version. */
int version_parse(const char *text);

#endif
