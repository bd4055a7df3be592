/*
 * Follows uninitialised bits through values, as MemorySanitizer does. An integer's are followed bit
 * by bit, and a float's lane by lane.
 *
 * The origin of a pointer that is initialised is ABI_ORIGIN(its object, 0), so provenance takes the
 * same way through phis and private memory.
 */
#ifndef SIM_COMPILER_SHADOW_H
#define SIM_COMPILER_SHADOW_H

#include "testbench/sim/compiler/ir.h"

/* Notes which values can be uninitialised at all. The others get no code. */
void shadow_find_candidates(struct ir *ir, LLVMValueRef *list);

LLVMValueRef shadow_get(struct ir *ir, LLVMValueRef value);
LLVMValueRef shadow_get_origin(struct ir *ir, LLVMValueRef value);
void shadow_set(struct ir *ir, LLVMValueRef value, LLVMValueRef shadow, LLVMValueRef origin);

/* Puts @p value in the place of @p instruction, and gives it that one's shadow. */
void shadow_replace(struct ir *ir, LLVMValueRef instruction, LLVMValueRef value);

/* For each lane, whether it is initialised. */
LLVMValueRef shadow_is_set(struct ir *ir, LLVMValueRef value);

/* Reports a site of this kind if any of the value is uninitialised. */
void shadow_check(struct ir *ir, LLVMValueRef value, enum abi_site_kind kind);

/* The runtime's `access` for @p site through @p pointer, whose own bits are checked. */
LLVMValueRef shadow_make_access(struct ir *ir, LLVMValueRef pointer, struct abi_site site);

/* The pointer's object, shifted as in an origin. */
LLVMValueRef shadow_get_provenance(struct ir *ir, LLVMValueRef pointer);

/* Gives a shadow to an instruction that touches no memory. Its operands have theirs, or it is a
 * phi. */
void shadow_propagate(struct ir *ir, LLVMValueRef instruction);

/* Once all values have their shadows. */
void shadow_finish_phi(struct ir *ir, LLVMValueRef phi);

#endif
