/* Which objects a pointer may have come from, and what that says about the kernel as a whole. */
#ifndef SIM_COMPILER_PROVENANCE_H
#define SIM_COMPILER_PROVENANCE_H

#include "testbench/sim/compiler/ir.h"

/* The one object that @p pointer comes from; 0 if that is only known when the kernel runs. */
uint32_t provenance_get_object(struct ir *ir, LLVMValueRef pointer);

/* The pointer that a number was made from, if it is that plus or masked by others; or NULL. */
LLVMValueRef provenance_find_pointer(LLVMValueRef number);

/* The one private variable that @p pointer comes from, or NULL. */
struct variable *provenance_get_variable(struct ir *ir, LLVMValueRef pointer);

/* The pointer's distance from the start of its variable, if that is a constant. */
bool provenance_get_offset(struct ir *ir, LLVMValueRef pointer, uint64_t *offset);

/* Whether a memcpy or memset is of fixed parts of private variables, and needs no check. */
bool provenance_is_private_move(struct ir *ir, LLVMValueRef call);

/* Fills in what the tables say of each object's accesses, and of the kernel's synchronisation. */
void provenance_survey(struct ir *ir);

#endif
