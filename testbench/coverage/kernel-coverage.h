/* From the records of protocol/coverage-format.h to the coverage of the user's own files. */
#ifndef COVERAGE_KERNEL_COVERAGE_H
#define COVERAGE_KERNEL_COVERAGE_H

#include "testbench/coverage/code-coverage.h"

/*
 * Adds what the process that wrote the journal at @p path built and reached. @p kernel_file is
 * where its kernels are looked for first, or NULL. What is damaged counts as not reached.
 */
void kernel_coverage_read(struct code_coverage *coverage, const char *path,
			  const char *kernel_file);

#endif
