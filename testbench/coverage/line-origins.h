/*
 * A program reaches OpenCL as a string, which may be a file, a part of one, several joined, or made
 * on the spot. This finds where each of its lines came from.
 */
#ifndef COVERAGE_LINE_ORIGINS_H
#define COVERAGE_LINE_ORIGINS_H

#include "testbench/coverage/code-coverage.h"
#include "testbench/finding/kernel-sites.h"

struct line_origins;

/* All of @p source must outlast the result. @p name is the compiler's for it, or "". */
struct line_origins *line_origins_new(struct code_coverage *coverage,
				      const struct kernel_source *source, const char *name);
void line_origins_free(struct line_origins *origins);

/*
 * The file that has *@p line of the source, and its number there. Ask for a function's first line
 * before its others, and say so: only for that are other files searched.
 */
struct covered_file *line_origins_find(struct line_origins *origins, unsigned int *line,
				       bool starts_function);

#endif
