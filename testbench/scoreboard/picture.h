/* Pictures of a grid that came out wrong, for the page. */
#ifndef SCOREBOARD_PICTURE_H
#define SCOREBOARD_PICTURE_H

#include "testbench/finding/finding.h"
#include "testbench/vector/vector.h"

/*
 * Gives a finding the `picture` of two arrays under an expectation's rules, if they make a grid:
 * by their shape, or by the size of a 2-D launch. A process draws only so many.
 */
void picture_add(struct finding *finding, const struct vector *vector,
		 const struct expectation *rules, const struct array *expected,
		 const struct array *actual);

#endif
