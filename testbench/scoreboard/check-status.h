/* Judging a run's status, and explaining the usual OpenCL errors. */
#ifndef SCOREBOARD_CHECK_STATUS_H
#define SCOREBOARD_CHECK_STATUS_H

#include "testbench/scoreboard/outcome.h"

bool status_is_expected(const struct vector *vector, const struct outcome *outcome);

/* Adds the finding for a status that is not the expected one. */
void status_report(const struct vector *vector, const struct outcome *outcome,
		   struct findings *findings);

/* Warns when the status is right only because any failure will do, and no kernel got to run. */
void status_review(const struct vector *vector, const struct outcome *outcome,
		   struct findings *findings);

#endif
