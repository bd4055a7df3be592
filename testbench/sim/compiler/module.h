/* Reading, linking and transforming LLVM modules. Any failure ends the job. */
#ifndef SIM_COMPILER_MODULE_H
#define SIM_COMPILER_MODULE_H

#include "testbench/sim/runtime/message.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#define FOR_EACH_FUNCTION(function, module)                                  \
	for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
	     (function) = LLVMGetNextFunction(function))

/* Has LLVM's own errors end the job too. */
void module_catch_errors(void);

LLVMModuleRef module_parse(const char *text);

/* Links the units that are in the message. */
LLVMModuleRef module_load(const struct message *units);

/* The same, after @p prepare has had each unit in turn. */
LLVMModuleRef module_load_with(const struct message *units,
			       void (*prepare)(void *context, LLVMModuleRef unit), void *context);

/* It consumes @p more. */
void module_link(LLVMModuleRef module, LLVMModuleRef more);

/* Gives it the machine's triple and data layout, and the C calling convention. */
void module_retarget(LLVMModuleRef module, LLVMTargetMachineRef machine);

void module_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine);

const char *module_get_name(LLVMValueRef value);
unsigned int module_get_attribute_kind(const char *name);

/* Gives the name as the source has it, and sets @p types to the rest of a mangled name, or NULL. */
char *module_demangle(const char *symbol, const char **types);

/* Only until module_retarget(). */
bool module_is_kernel(LLVMValueRef function);

/* Of a node of metadata. Any may be NULL. Release the list with free(). */
LLVMValueRef *module_list_operands(LLVMValueRef node, size_t *count);

#endif
