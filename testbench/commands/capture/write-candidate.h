/* Writing a candidate as a vector in the workspace. */
#ifndef CAPTURE_WRITE_CANDIDATE_H
#define CAPTURE_WRITE_CANDIDATE_H

#include "testbench/commands/capture/candidate.h"
#include "testbench/commands/capture/parameter-types.h"

/* Writes it as it now stands. Where that fails, the candidate is refused, or split into others. */
void stage_candidate(struct workspace *workspace, struct types *types,
		     struct candidates *candidates, struct candidate *candidate);

#endif
