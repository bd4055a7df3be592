/* Turns one kernel of a program into the checked function and the tables of runtime/abi.h. */
#ifndef SIM_COMPILER_INSTRUMENT_H
#define SIM_COMPILER_INSTRUMENT_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

struct instrument_options {
	const char *kernel;
	LLVMTargetMachineRef machine;
	bool for_debugger; /* trap in the kernel at each error */
	bool has_mutants;

	/*
	 * Names the file of a scope as reports should, and gives one of its lines. Both
	 * results must last until instrument_kernel() returns; "" stands for nothing.
	 */
	void *context;
	const char *(*name_file)(void *context, LLVMMetadataRef scope);
	const char *(*get_line)(void *context, const char *name, unsigned int line);
};

/*
 * @p module is clang's unoptimised output for spir64, with lifetime markers, value names, argument
 * info and full debug info. It has been given the host's triple and data layout and the C calling
 * convention, and its images, samplers and events are pointers.
 *
 * Afterwards it defines ABI_ENTRY and some always-inline functions, and declares only intrinsics
 * and the built-ins that touch no memory but the temporaries that they are given. Those keep their
 * spir64 names and types.
 *
 * @return NULL, or why the kernel cannot be simulated. Release that with free().
 */
char *instrument_kernel(LLVMModuleRef module, const struct instrument_options *options);

#endif
