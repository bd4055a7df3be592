/* Finding the numbers that nothing wrote: they hold the poison, whichever poison is used. */
#ifndef SCOREBOARD_UNWRITTEN_H
#define SCOREBOARD_UNWRITTEN_H

#include "testbench/vector/vector.h"

/* One buffer as it came out of one run, or of two with different poisons. */
struct poison_search {
	const struct array *array;
	unsigned char poison;
	const void *second; /* as many elements; or NULL */
	unsigned char second_poison;
	const bool *selected; /* NULL for all */
};

/* The first of an element's numbers that holds the poison in each run, or NULL. */
const struct leaf *poison_find_leaf(const struct poison_search *search, size_t index);

/* The first selected element from @p start on that has such a number, or CLRIG_NONE. */
size_t poison_find(const struct poison_search *search, size_t start);

#endif
