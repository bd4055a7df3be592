/*
 * Checks each access. One of a known private variable is checked inline, beside the variable's
 * shadow and origins, so that the optimiser can still keep all three in registers. The runtime
 * makes every other access itself.
 */
#ifndef SIM_COMPILER_CHECK_MEMORY_H
#define SIM_COMPILER_CHECK_MEMORY_H

#include "testbench/sim/compiler/ir.h"

/* Gives each private variable that is in memory its room: on the stack, or in the runtime's frame.
 */
void check_place_variables(struct ir *ir);

/* Replaces a load, a store, a memcpy or the start of a variable's life. @return false if it is none
 */
bool check_memory(struct ir *ir, LLVMValueRef instruction);

#endif
