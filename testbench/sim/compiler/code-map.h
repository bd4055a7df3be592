/* Writes the map of protocol/coverage-format.h for one unit. */
#ifndef SIM_COMPILER_CODE_MAP_H
#define SIM_COMPILER_CODE_MAP_H

#include "testbench/sim/runtime/message.h"

#include <llvm-c/Core.h>
#include <stdint.h>

struct code_map;

/* It points into @p unit. */
struct code_map *code_map_new(const struct message *unit);

void code_map_add_function(struct code_map *map, uint32_t counter, LLVMMetadataRef subprogram,
			   const char *name);
void code_map_add_line(struct code_map *map, uint32_t counter, LLVMMetadataRef location);

/* The branches that are added next are its ways out. */
void code_map_begin_decision(struct code_map *map, LLVMMetadataRef location);
void code_map_add_branch(struct code_map *map, uint32_t counter, const char *label);

/* Appends the FIELD_CODE_MAP to @p unit. */
void code_map_finish(struct code_map *map, uint32_t n_counters, struct message *unit);

#endif
