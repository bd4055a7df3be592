/* Passing many numbers at once, at the speed of memory. */
#ifndef SCOREBOARD_FAST_COMPARE_H
#define SCOREBOARD_FAST_COMPARE_H

#include "testbench/vector/vector.h"

/*
 * Tests @p size bytes of numbers. True means that value_matches() holds for each of them; false
 * means that it has to be asked.
 */
bool values_surely_match(enum scalar scalar, const struct tolerance *tolerance,
			 const void *expected, const void *actual, size_t size);

#endif
