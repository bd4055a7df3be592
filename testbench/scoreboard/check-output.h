/* Judging one expectation. */
#ifndef SCOREBOARD_CHECK_OUTPUT_H
#define SCOREBOARD_CHECK_OUTPUT_H

#include "testbench/scoreboard/outcome.h"

/* Whether a number that expectation @p index checks, its length included, equals the poison. */
bool output_has_poison(const struct vector *vector, const struct outcome *outcome, size_t index);

/* Judges expectation @p index in one run, or in two. @return whether it is met */
bool output_check(const struct vector *vector, const struct outcome *outcome,
		  const struct outcome *second, size_t index, struct findings *findings);

#endif
