/* LCOV's tracefile, which genhtml and coverage services read. */
#ifndef COVERAGE_LCOV_H
#define COVERAGE_LCOV_H

#include "testbench/coverage/code-coverage.h"

#include <stdio.h>

/*
 * genhtml needs each source as a file. This writes those that are in none, or in one that is gone,
 * to the folder TRACEFILE.sources, and makes that their path. @return 0, or -1 with errno set
 */
int lcov_save_sources(struct code_coverage *coverage, const char *tracefile);

/* It must be concluded. */
void lcov_write(const struct code_coverage *coverage, FILE *out);

#endif
