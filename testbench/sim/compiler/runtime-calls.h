/* Calls from the kernel into the runtime, at the builder's place. */
#ifndef SIM_COMPILER_RUNTIME_CALLS_H
#define SIM_COMPILER_RUNTIME_CALLS_H

#include "testbench/sim/compiler/ir.h"

#define RUNTIME_CALL(field) offsetof(struct abi_calls, field)

/* @p call is a RUNTIME_CALL(). */
LLVMValueRef runtime_call(struct ir *ir, size_t call, LLVMTypeRef result, LLVMValueRef *arguments,
			  size_t count);

/* Reports @p site with two i64 numbers, which may be NULL, when @p condition holds. */
void runtime_report_if(struct ir *ir, LLVMValueRef condition, struct abi_site site, LLVMValueRef a,
		       LLVMValueRef b);

/* Takes @p work from the fuel, and has the runtime sample the loop when that runs out. */
void runtime_count_iteration(struct ir *ir, uint64_t work, LLVMValueRef site, LLVMValueRef state);

#endif
