/*
 * What a kernel notes for code coverage. Each stretch of straight code, and each way out of a
 * decision, has a counter: a byte that the kernel sets. They are numbered in each unit as clang
 * left it, so all of a program's kernels and variants agree on them. Until the checks have been
 * added they are markers, which no check sees.
 */
#ifndef SIM_COMPILER_COUNTERS_H
#define SIM_COMPILER_COUNTERS_H

#include "testbench/sim/compiler/ir.h"
#include "testbench/sim/runtime/message.h"

/* Appends its FIELD_CODE_MAP to a unit that is otherwise complete. */
void counters_add_map(struct message *unit);

/* module_load(), with markers for the counters and, if wanted, for each comparison. */
LLVMModuleRef counters_load_module(const struct message *units, bool traces_comparisons);

/* The counter that says whether @p instruction ran, which must have a line in the source. */
uint32_t counters_find(LLVMValueRef instruction);

/* Turns the markers into code. */
void counters_lower(struct ir *ir);

#endif
