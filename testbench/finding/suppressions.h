/* The file of --suppressions: findings to leave out, for code that the user cannot change. */
#ifndef FINDING_SUPPRESSIONS_H
#define FINDING_SUPPRESSIONS_H

#include "testbench/finding/finding.h"

struct suppression {
	size_t line;
	const char *kind, *place; /* globs, within the file's text */
	char *place_with_line;
	bool is_fingerprint; /* its place */
	json_t *matched;     /* a set, of the distinct findings that it has matched */
};

struct suppressions {
	char *path, *text;
	struct suppression *items;
	size_t count;
};

/* NULL, with "file:line: cause", on bad input. */
struct suppressions *suppressions_load(const char *path, char **error);
void suppressions_free(struct suppressions *suppressions);

/* Whether a line matches @p finding, which is then counted. NULL @p suppressions match nothing. */
bool suppressions_match(struct suppressions *suppressions, const struct finding *finding);

/* Drops those that match. */
void suppressions_apply(struct suppressions *suppressions, struct findings *findings);

#endif
