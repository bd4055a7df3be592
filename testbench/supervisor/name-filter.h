/* Choosing vectors by name, as --filter does. */
#ifndef SUPERVISOR_NAME_FILTER_H
#define SUPERVISOR_NAME_FILTER_H

#include "testbench/report/report.h"

struct filter;

/* @p patterns are globs or parts of names, then NULL. With none, or NULL, every name matches. */
struct filter *filter_new(const char *const *patterns);
void filter_free(struct filter *filter);

/* Whether any pattern matches. */
bool filter_matches(struct filter *filter, const char *name);

/* Adds bad input for each pattern that has matched no name, since its vectors went unchecked. */
void filter_report_unmatched(const struct filter *filter, struct report *report);

/* The next such pattern from *position on, which starts at 0; or NULL. */
const char *filter_next_unmatched(const struct filter *filter, size_t *position);

#endif
