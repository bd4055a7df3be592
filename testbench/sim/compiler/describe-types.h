/* The `types` of describe.h, from debug info. */
#ifndef SIM_COMPILER_DESCRIBE_TYPES_H
#define SIM_COMPILER_DESCRIBE_TYPES_H

#include <jansson.h>
#include <llvm-c/Core.h>

struct type_table {
	json_t *types;
	LLVMMetadataRef *nodes; /* one for each */
	size_t count;
};

/* Adds the type of a kernel's parameter, or of what that points to. @return its index, or null */
json_t *type_table_add_parameter(struct type_table *table, LLVMValueRef kernel, unsigned int index);

#endif
