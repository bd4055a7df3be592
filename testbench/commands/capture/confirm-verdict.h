/* What the replays of a candidate mean for it. */
#ifndef CAPTURE_CONFIRM_VERDICT_H
#define CAPTURE_CONFIRM_VERDICT_H

#include "testbench/commands/capture/candidate.h"

/* Settles the candidate, or changes it and leaves it pending. Each change can happen only once. */
void verdict_apply(struct workspace *workspace, struct candidates *candidates,
		   struct candidate *candidate, struct result *result);

/* For a run on the simulator. With a proven error, the vector loses its mark and is kept failing.
 */
void verdict_apply_unfinished(struct candidate *candidate, struct result *result);

/* Whether the result's trouble is no fault of the candidate's. */
bool verdict_is_about_rig(const struct candidate *candidate, const struct result *result);

/* It keeps all of the bytes that were captured. */
void verdict_leave_unconfirmed(struct candidate *candidate, const char *cause);

#endif
