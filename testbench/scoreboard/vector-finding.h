/* Findings about a vector, and where in its file and its job they stand. */
#ifndef SCOREBOARD_VECTOR_FINDING_H
#define SCOREBOARD_VECTOR_FINDING_H

#include "testbench/finding/finding.h"
#include "testbench/vector/vector.h"

/*
 * Adds a finding about @p subject at a line of the vector's file, or at the vector's own when
 * @p line is 0. A symptom is blamed on what the vector tests: the driver for a call, else the
 * firmware.
 */
PRINTF(6, 7)
struct finding *vector_finding_add(struct findings *findings, const struct vector *vector, int line,
				   const char *subject, enum rule rule, const char *format, ...);

/* Says in a finding when its expectation is due, and which kernel argument the buffer is. */
void vector_finding_add_step(struct finding *finding, const struct vector *vector,
			     const struct expectation *expectation);

#endif
