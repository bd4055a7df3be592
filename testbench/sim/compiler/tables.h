/* The tables of runtime/abi.h, while they are made. */
#ifndef SIM_COMPILER_TABLES_H
#define SIM_COMPILER_TABLES_H

#include "testbench/sim/compiler/ir.h"

struct tables {
	struct abi_tables head;
	struct abi_object *objects;
	LLVMValueRef *globals; /* for each object, the variable with its initial bytes; or NULL */
	struct abi_site *sites;
	struct abi_frame *frames;
	struct abi_type *types;
	struct abi_mutant *mutants;
	size_t n_objects, n_globals, n_sites, n_frames, n_types, n_mutants;
	char *strings;
	size_t strings_size;
	struct json_t *string_offsets;
};

void tables_start(struct ir *ir);
uint32_t tables_add_string(struct ir *ir, const char *text);
uint32_t tables_add_object(struct ir *ir, struct abi_object object, LLVMValueRef global);

uint32_t tables_add_frame(struct ir *ir, LLVMMetadataRef location);

/* With the call stack of @p location, which may be NULL. */
uint32_t tables_add_site_at(struct ir *ir, LLVMMetadataRef location, struct abi_site site);

/* At the builder's place in the source. */
uint32_t tables_add_site(struct ir *ir, struct abi_site site);

/* The source line of the builder's place. */
const char *tables_get_line(struct ir *ir);

/* A private variable's object, which is made when it is first asked for. */
uint32_t tables_get_variable_object(struct ir *ir, struct variable *variable);

/* Sets the size of a variable's object, and of its elements. */
void tables_describe_type(struct ir *ir, struct abi_object *object, LLVMTypeRef type);

/* Adds ABI_TABLES and ABI_ADDRESSES to the module. */
void tables_emit(struct ir *ir);

#endif
