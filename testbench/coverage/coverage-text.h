/* Code coverage in words. It must be concluded. Release the results with free(). */
#ifndef COVERAGE_COVERAGE_TEXT_H
#define COVERAGE_COVERAGE_TEXT_H

#include "testbench/coverage/code-coverage.h"

/* "85.7% of lines (18 of 21) and 75.0% of branches (6 of 8)"; NULL if @p part has no code. */
char *code_coverage_describe(const struct code_coverage *coverage, enum code_part part);

/*
 * A line for each of the first @p most gaps: code that never ran, and then decisions that never
 * went one way. Unless @p where is NULL it gets the first's `file:line`. NULL if there is none.
 */
char *code_coverage_list_gaps(const struct code_coverage *coverage, enum code_part part,
			      size_t most, char **where);

#endif
