/* Warnings about a vector that passes while it checks less than its author is likely to think. */
#ifndef SCOREBOARD_REVIEW_H
#define SCOREBOARD_REVIEW_H

#include "testbench/scoreboard/score.h"

/*
 * Warns of outputs without an expectation, and of a vector that checks only its inputs.
 * @param writable for each buffer, whether some step is given it and may write it
 * @param outcome a run, which shows the buffers with contents that are outputs too; or NULL
 */
void review_outputs(const struct vector *vector, const bool *writable,
		    const struct outcome *outcome, struct findings *findings);

#endif
