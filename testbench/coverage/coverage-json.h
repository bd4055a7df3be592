/* The `code_coverage` of a JSON report, as docs/coverage.md describes it. */
#ifndef COVERAGE_COVERAGE_JSON_H
#define COVERAGE_COVERAGE_JSON_H

#include "testbench/coverage/code-coverage.h"

/* It must be concluded. */
json_t *code_coverage_to_json(const struct code_coverage *coverage);

/* Adds the files of @p section, which may be NULL. @return 0, or -1 with a message */
int code_coverage_from_json(struct code_coverage *coverage, json_t *section, char **error);

#endif
