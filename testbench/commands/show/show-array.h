/* An array's values for a person to read. */
#ifndef SHOW_SHOW_ARRAY_H
#define SHOW_SHOW_ARRAY_H

#include "testbench/vector/vector.h"

#include <stdio.h>

/*
 * Prints a grid if the array has two extents or more, and otherwise wraps it into lines. The middle
 * of what is long is left out, unless @p full. Elements that @p selected leaves out are dots.
 */
void show_array(FILE *out, int indent, const struct array *array, const bool *selected, bool full);

#endif
