/* PoCL's library of built-ins, which gives the simulator the same arithmetic as PoCL. */
#ifndef SIM_COMPILER_POCL_LIBRARY_H
#define SIM_COMPILER_POCL_LIBRARY_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

/* For the processor that the library was built for, which is one that this machine can stand for.
 */
LLVMTargetMachineRef pocl_library_make_machine(LLVMCodeGenOptLevel level);

/* Reads the library's index ahead of its use, so that forked jobs share it. */
void pocl_library_load(void);

/* Has each job that reads the library set @p flag. */
void pocl_library_note_use(volatile bool *flag);

/* Defines each function that @p module uses and only declares. A process can do this once. */
void pocl_library_bind(LLVMModuleRef module);

#endif
