/* The scoreboard: judges what came out of a run against the vector. */
#ifndef SCOREBOARD_SCORE_H
#define SCOREBOARD_SCORE_H

#include "testbench/scoreboard/outcome.h"

/* Whether a checked value equals the poison, so that it takes a run with another to judge it. */
bool score_needs_second_run(const struct vector *vector, const struct outcome *outcome);

/*
 * Judges the status, guards, read-only buffers and expectations. @p second is the run with another
 * poison; where it is NULL, every checked value that equals the poison counts as unwritten. An
 * expectation that is not yet recorded is only checked for unwritten values.
 */
void score_outcome(const struct vector *vector, const struct outcome *outcome,
		   const struct outcome *second, struct findings *findings);

/* Whether @p expectation has values and @p actual meets it; with no tolerance if @p exactly. */
bool score_meets(const struct expectation *expectation, const struct array *actual, bool exactly);

/* Warns of expectations that are too weak to mean anything, such as one that zeros would meet. */
void score_review(const struct vector *vector, struct findings *findings);

#endif
