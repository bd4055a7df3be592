/* The file of --suppressions: findings to leave out, for code that the user cannot change. */
#ifndef FINDING_SUPPRESSIONS_H
#define FINDING_SUPPRESSIONS_H

#include "testbench/report/report.h"

struct suppressions;

/* NULL, with "file:line: cause", on bad input. */
struct suppressions *suppressions_load(const char *path, char **error);
void suppressions_free(struct suppressions *suppressions);

/*
 * Whether a line of the file covers @p finding, which is then counted, once for each cause.
 * @p frames holds more places to match than its `where`, one a line, or is NULL. With NULL for
 * @p suppressions, nothing is covered.
 */
bool suppressions_cover(struct suppressions *suppressions, const struct finding *finding,
			const char *frames);

/* Adds the "suppressed" section, unless @p suppressions is NULL. */
void suppressions_report(const struct suppressions *suppressions, struct report *report);

#endif
