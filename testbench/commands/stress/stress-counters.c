#include "config.h"

#include "testbench/commands/stress/stress-counters.h"

#include <stdlib.h>
#include <string.h>

struct stress_counters *stress_counters_new(void)
{
	return memset(must(aligned_alloc(_Alignof(struct stress_counters),
					 sizeof(struct stress_counters))),
		      0, sizeof(struct stress_counters));
}

static void raise_to(_Atomic uint64_t *position, uint64_t value)
{
	if (value > *position)
		*position = value;
}

void stress_counters_add(struct stress_counters *total, const struct stress_counters *part,
			 unsigned int threads, size_t n_sources)
{
	raise_to(&total->elapsed, part->elapsed);
	raise_to(&total->cycle, part->cycle);
	raise_to(&total->planned, part->planned);
	total->faults += part->faults;
	total->warm = part->warm;
	total->end = part->end;
	for (size_t i = 0; i < threads; i++) {
		raise_to(&total->turns[i], part->turns[i]);
		total->threads[i].requests += part->threads[i].requests;
		total->threads[i].nanoseconds += part->threads[i].nanoseconds;
	}
	for (size_t i = 0; i < MAX_GROUPS; i++) {
		latency_add(&total->groups[i].latency, &part->groups[i].latency);
		coverage_add(&total->groups[i].coverage, &part->groups[i].coverage);
	}
	for (size_t i = 0; i < n_sources; i++) {
		total->sources[i].begun += part->sources[i].begun;
		total->sources[i].requests += part->sources[i].requests;
		total->sources[i].nanoseconds += part->sources[i].nanoseconds;
		total->sources[i].excused += part->sources[i].excused;
		total->sources[i].faulted += part->sources[i].faulted;
		total->sources[i].digest += part->sources[i].digest;
	}
}

uint64_t stress_counters_count_requests(const struct stress_counters *counters,
					unsigned int threads)
{
	uint64_t requests = 0;

	for (size_t i = 0; i < threads; i++)
		requests += counters->threads[i].requests;
	return requests;
}

uint64_t stress_counters_count_turns_left(const struct stress_counters *counters,
					  unsigned int threads)
{
	uint64_t taken = 0;

	for (size_t i = 0; i < threads; i++)
		taken += counters->turns[i];
	return counters->planned > taken ? counters->planned - taken : 0;
}
