/*
 * When the simulator runs every launch, PoCL needs only the kernels' signatures. A source with
 * those and empty bodies stays the same while the user edits a kernel, so PoCL finds it in its own
 * cache, and its compiler, which is several times slower than the simulator's, does not run.
 */
#ifndef WORKER_STAND_IN_SOURCE_H
#define WORKER_STAND_IN_SOURCE_H

#include "testbench/vector/vector.h"

/* NULL if the program does not compile, or has a parameter that cannot be declared alone. */
char *stand_in_source_make(const struct vector_program *program, const struct clrig_device *device);

#endif
