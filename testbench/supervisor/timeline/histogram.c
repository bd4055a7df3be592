#include "config.h"

#include "testbench/supervisor/timeline/histogram.h"

#include <stdlib.h>

void histogram_report(const struct latency *latency, struct report *report)
{
	if (!latency_count(latency))
		return;

	json_t *buckets = must(json_object());

	for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
		if (!latency->buckets[i])
			continue;

		char *bound = text_format("%ju", (uintmax_t)latency_get_bound(i));

		json_object_set_new(buckets, bound, json_integer((json_int_t)latency->buckets[i]));
		free(bound);
	}
	report_set_section(report, "histogram", buckets, NULL);
}
