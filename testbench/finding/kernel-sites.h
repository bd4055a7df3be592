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

/* A text that a process gave to OpenCL, or that one included. */
struct kernel_source {
	const char *text;
	const char *folder; /* of its build */
	uint32_t stack;	    /* of the call that gave it */
	struct symbols *symbols;
	const struct journal *journal;
	const struct kernel_files *files;
};

/* Both give an absolute path, or NULL. Release it with free(). */

/* Where it would be, going by @p name, which is the compiler's for it or "". No file is read. */
char *kernel_source_guess_path(const struct kernel_source *source, const char *name);

/* The file that has @p line: one of its `files` or, if it @p looks_around, one near the host. */
char *kernel_source_find_line(const struct kernel_source *source, unsigned int line,
			      bool looks_around, unsigned int *line_in_file);

#endif
