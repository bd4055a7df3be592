/* Turns markers, and the built-ins that the runtime implements, into calls of the runtime. */
#ifndef SIM_COMPILER_CHECK_CALLS_H
#define SIM_COMPILER_CHECK_CALLS_H

#include "testbench/sim/compiler/ir.h"

/* @return false if the instruction is neither */
bool check_runtime_call(struct ir *ir, LLVMValueRef instruction);

#endif
