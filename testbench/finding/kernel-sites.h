/* From the simulator's stacks in a journal to sites in the user's own files. */
#ifndef FINDING_KERNEL_SITES_H
#define FINDING_KERNEL_SITES_H

#include "testbench/finding/symbols.h"

/* Files that kernels are known to come from, as the user named them. The list ends with NULL. */
struct kernel_files {
	const char *const *paths; /* or NULL */
	const char *folder; /* that relative ones start from; or NULL for the working directory */
};

/* For a stack with KERNEL_STACK_BIT. Release its `frames` with free(). */
struct backtrace kernel_sites_backtrace(struct symbols *symbols, const struct journal *journal,
					uint32_t stack, const struct kernel_files *files);

#endif
