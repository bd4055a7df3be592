/* The parts of the scoreboard. */
#ifndef SCOREBOARD_SCORE_PARTS_H
#define SCOREBOARD_SCORE_PARTS_H

#include "testbench/scoreboard/score.h"

/*
 * Adds an error about @p subject at a line of the vector's file, or at the vector's own when
 * @p line is 0. It is blamed on what the vector tests: the driver for a call, else the firmware.
 */
PRINTF(6, 7)
struct finding *score_add(struct findings *findings, const struct vector *vector, int line,
			  const char *subject, const char *kind, const char *format, ...);

bool status_is_expected(const struct vector *vector, const struct outcome *outcome);

/* Adds the finding for a status that is not the expected one. */
void status_report(const struct vector *vector, const struct outcome *outcome,
		   struct findings *findings);

/* Warns when the status is right only because any failure will do, and no kernel got to run. */
void status_review(const struct vector *vector, const struct outcome *outcome,
		   struct findings *findings);

/* Whether a number that expectation @p index checks, its length included, equals the poison. */
bool output_has_poison(const struct vector *vector, const struct outcome *outcome, size_t index);

/* Judges expectation @p index in one run, or in two. @return whether it is met */
bool output_check(const struct vector *vector, const struct outcome *outcome,
		  const struct outcome *second, size_t index, struct findings *findings);

/* Says in a finding when its expectation is due, and which kernel argument the buffer is. */
void context_add(struct finding *finding, const struct vector *vector,
		 const struct expectation *expectation);

#endif
