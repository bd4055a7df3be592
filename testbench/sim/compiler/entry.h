/* Makes the kernel one function of a work-item, and its parameters and variables objects. */
#ifndef SIM_COMPILER_ENTRY_H
#define SIM_COMPILER_ENTRY_H

#include "testbench/sim/compiler/ir.h"

/*
 * Inlines all that the kernel calls, so that each site has one call stack, and moves its code to
 * ABI_ENTRY. Each private variable is listed, and marked where its life begins.
 */
void entry_make(struct ir *ir);

/* Puts scalar variables in registers, and makes objects of those that stay in memory. */
void entry_promote_variables(struct ir *ir);

/* Has the code take the address of each other variable from the runtime. */
void entry_bind_globals(struct ir *ir);

#endif
