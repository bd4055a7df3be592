/*
 * Libraries keep their programs as binaries, in memory or on disk, and the simulator needs source.
 * So whenever the application fetches a binary, its recipe is stored in the simulator's cache,
 * where any later process that loads the same bytes finds it.
 */
#ifndef SIMULATE_BINARY_SOURCES_H
#define SIMULATE_BINARY_SOURCES_H

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/simulate/recipe.h"

/* For a successful query of CL_PROGRAM_BINARIES. Unlocks. */
void binary_sources_store(const struct call *call, const struct recipe *recipe);

/* Adds nothing if the program's binaries are not known. */
void binary_sources_recall(const struct program *program, struct recipe *recipe);

#endif
