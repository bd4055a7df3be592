/* Comparing two arrays under an expectation's rules, and describing how they differ. */
#ifndef SCOREBOARD_COMPARE_H
#define SCOREBOARD_COMPARE_H

#include "testbench/vector/vector.h"

struct difference {
	char *message; /* "out[2] is 305, expected 306 (1 of 3 differ)" */
	char *detail;  /* the first few values and the worst error; or NULL */
};

void difference_clear(struct difference *difference);

/*
 * Compares arrays of one type, padding aside. Arrays of two lengths differ.
 * @param name what messages call the array
 * @param rules its tolerance, selection and order apply, and its values are ignored. NULL asks for
 *        the same bits in every number.
 * @param difference filled in if they differ; may be NULL, which stops at the first difference
 * @return whether they match
 */
bool compare_arrays(const char *name, const struct expectation *rules, const struct array *expected,
		    const struct array *actual, struct difference *difference);

#endif
