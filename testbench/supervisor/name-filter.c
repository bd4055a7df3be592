#include "config.h"

#include "testbench/supervisor/name-filter.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct pattern {
	const char *text;
	bool matched;
};

struct filter {
	struct pattern *patterns;
	size_t count;
};

struct filter *filter_new(const char *const *patterns)
{
	struct filter *filter = xcalloc(1, sizeof(*filter));

	for (; patterns && *patterns; patterns++)
		PUSH(filter->patterns, filter->count)->text = *patterns;
	return filter;
}

void filter_free(struct filter *filter)
{
	free(filter->patterns);
	free(filter);
}

bool filter_matches(struct filter *filter, const char *name)
{
	bool matches = filter->count == 0;

	for (size_t i = 0; i < filter->count; i++) {
		struct pattern *pattern = &filter->patterns[i];

		if (strstr(name, pattern->text) || fnmatch(pattern->text, name, 0) == 0)
			matches = pattern->matched = true;
	}
	return matches;
}

const char *filter_next_unmatched(const struct filter *filter, size_t *position)
{
	while (*position < filter->count) {
		const struct pattern *pattern = &filter->patterns[(*position)++];

		if (!pattern->matched)
			return pattern->text;
	}
	return NULL;
}

void filter_report_unmatched(const struct filter *filter, struct report *report)
{
	size_t position = 0;

	for (const char *pattern; (pattern = filter_next_unmatched(filter, &position));)
		result_set_trouble(report_add(report, "--filter", NULL), TROUBLE_INPUT,
				   "--filter: no vector's name matches '%s'", pattern);
}
