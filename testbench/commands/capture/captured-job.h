/* A candidate's launches, copies and fills as a vector's job and expectations. */
#ifndef CAPTURE_CAPTURED_JOB_H
#define CAPTURE_CAPTURED_JOB_H

#include "testbench/commands/capture/candidate.h"
#include "testbench/commands/capture/parameter-types.h"
#include "testbench/vector/vector.h"

/*
 * Fills in all but the program. The structs in vector->types are borrowed from @p types.
 * @return NULL, or why there can be no such vector.
 */
const char *job_assemble(struct workspace *workspace, struct types *types,
			 struct candidate *candidate, struct vector *vector);

#endif
