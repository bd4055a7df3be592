/* What a captured vector says about itself: where it is from, and what it needs. */
#ifndef CAPTURE_ORIGIN_H
#define CAPTURE_ORIGIN_H

#include "testbench/commands/capture/candidate.h"
#include "testbench/vector/vector.h"

/* Sets `origin` and `requires` of a vector that is otherwise complete. */
void origin_describe(struct workspace *workspace, const struct candidate *candidate,
		     struct vector *vector);

#endif
