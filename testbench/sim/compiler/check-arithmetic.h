/* Reports arithmetic that is undefined, and makes it harmless to the process and to the optimiser.
 */
#ifndef SIM_COMPILER_CHECK_ARITHMETIC_H
#define SIM_COMPILER_CHECK_ARITHMETIC_H

#include "testbench/sim/compiler/ir.h"

/* Before the instruction has its shadow: it may get other operands. */
void check_operands(struct ir *ir, LLVMValueRef instruction);

/* After: it may be replaced. */
void check_result(struct ir *ir, LLVMValueRef instruction);

/* Whether it is an operation on signed integers. */
bool must_not_overflow(LLVMValueRef instruction);

#endif
