/* Which buffers are a vector's outputs, when it does not say. */
#ifndef MODEL_OUTPUTS_H
#define MODEL_OUTPUTS_H

#include "testbench/scoreboard/score.h"

/*
 * Whether @p buffer starts without contents and some step is given it, or has contents and
 * changed in the run. The status word and scratch buffers are no outputs.
 */
bool outputs_include(const struct vector *vector, const struct outcome *outcome, size_t buffer);

#endif
