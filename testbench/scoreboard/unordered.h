/* Arrays of records that may come in any order. The selected elements make up whole records. */
#ifndef SCOREBOARD_UNORDERED_H
#define SCOREBOARD_UNORDERED_H

#include "testbench/scoreboard/compare.h"

/* As compare_arrays(): true if each expected record can have an actual one to itself. */
bool unordered_compare(const char *name, const struct expectation *rules,
		       const struct array *expected, const struct array *actual,
		       struct difference *difference);

#endif
