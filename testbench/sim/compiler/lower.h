/* Rewrites what clang made into the accesses that the source meant, before variables go to
 * registers. */
#ifndef SIM_COMPILER_LOWER_H
#define SIM_COMPILER_LOWER_H

#include "testbench/sim/compiler/ir.h"

/* Built-ins that use the work-item or memory become loads, stores and markers. */
void lower_builtins(struct ir *ir);

/*
 * Accesses to some components of a vector touch only those, and subscripts of arrays within arrays
 * and structs get a marker.
 */
void lower_accesses(struct ir *ir);

#endif
