/* Poison that stood where the host had no business to look, and then turns up in a lent array. */
#include "config.h"

#include "testbench/layer/inject/hostile/hostile-device.h"

#define MAX_TRACES 64

/* The latest. */
static struct trace traces[MAX_TRACES];
static size_t n_traces, n_checked;

void trace_add(const struct trace *trace)
{
	for (size_t i = 0; i < n_traces && i < MAX_TRACES; i++) {
		if (traces[i].poison == trace->poison) {
			traces[i] = *trace;
			return;
		}
	}
	traces[n_traces++ % MAX_TRACES] = *trace;
}

/* Two equal words in a row, or a whole array, are beyond chance. */
static bool is_poisoned_at(const struct lent_array *array, size_t offset, uint32_t poison)
{
	size_t size = array->size < 2 * sizeof(poison) ? array->size : 2 * sizeof(poison);
	struct span span = span_range((uintptr_t)array->start, size);

	span.start += offset < array->size - size ? offset : array->size - size;
	return poison_is_intact(&span, poison);
}

void trace_check(const struct lent_array *array)
{
	if (!array->writable || array->size < sizeof(uint32_t))
		return;
	if (n_traces - n_checked > MAX_TRACES)
		violation_unchecked(
			"whether poison reached the caller from any but the last 64 non-blocking reads of a call");
	n_checked = n_traces;
	for (size_t i = 0; i < n_traces && i < MAX_TRACES; i++) {
		const struct trace *trace = &traces[i];
		struct violation violation = {
			.rule = trace->rule, .hint = trace->hint, .sides = {trace->command}};

		if (is_poisoned_at(array, 0, trace->poison) ||
		    is_poisoned_at(array, array->size, trace->poison))
			violation_report(&violation, "%s was copied from %s %s %s", array->name,
					 trace->before_name, trace->command.label,
					 trace->after_name);
	}
}
