/* Lets a debugger list a kernel's source and read its variables. */
#ifndef SIM_COMPILER_DEBUG_INFO_H
#define SIM_COMPILER_DEBUG_INFO_H

#include "testbench/sim/runtime/message.h"

#include <llvm-c/Core.h>

/*
 * Keeps each variable in memory, drops spir64's address spaces from their places, and names each
 * source by its FIELD_DEBUG_PATH. @return a module in place of the instrumented one
 */
LLVMModuleRef debug_info_prepare(LLVMModuleRef module, const struct message *request);

#endif
