/*
 * The kernel's loops. Each counts its iterations, so that barriers can be told apart by them, and
 * uses up fuel, so that the runtime gets to switch work-items and to look for a state that repeats.
 */
#ifndef SIM_COMPILER_LOOPS_H
#define SIM_COMPILER_LOOPS_H

#include "testbench/sim/compiler/ir.h"

/* Puts the blocks in reverse post-order, and finds the loops and how much work they are. */
void loops_find(struct ir *ir);

/* Adds the counters and the fuel. */
void loops_instrument(struct ir *ir);

/* A hash of the counters of the loops around the builder's place. */
LLVMValueRef loops_hash_iterations(struct ir *ir);

#endif
