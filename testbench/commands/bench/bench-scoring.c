#include "config.h"

#include "testbench/commands/bench/bench-scoring.h"

#include "testbench/scoreboard/compare.h"
#include "util/clock.h"
#include "util/interrupt.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>

#define ELEMENTS (64 << 20)
#define MAX_ELEMENTS (256 << 20)

struct arrays {
	struct array expected, other;
	bool (*matches)(const struct arrays *arrays);
};

static bool within_tolerance(const struct arrays *arrays)
{
	static const struct expectation rules = {.tolerance = {.abs = 1e-6, .rel = 1e-5}};

	return compare_arrays("output", &rules, &arrays->expected, &arrays->other, NULL);
}

static bool same_bytes(const struct arrays *arrays)
{
	return memcmp(arrays->expected.data, arrays->other.data, array_bytes(&arrays->other)) == 0;
}

/* Every other time the last value is wrong, which only a reading of them all can tell. */
static double round_of(void *context, double seconds, struct result *result)
{
	const struct arrays *arrays = context;
	float *last = (float *)arrays->other.data + arrays->other.count - 1, right = *last;
	uint64_t start = clock_now();
	size_t passes = 0;

	for (;
	     passes % 2 || !passes || (clock_seconds_since(start) < seconds && !interrupt_signal());
	     passes++) {
		*last = passes % 2 ? right : right + 1;
		if (arrays->matches(arrays) != passes % 2) {
			findings_append_blamed(&result->findings, RULE_WRONG_OUTPUT, BLAME_HOST,
					       "the comparison gave the wrong verdict");
			return 0;
		}
		result->runs++;
	}
	return (double)(passes * array_bytes(&arrays->other)) / 1e6 / clock_seconds_since(start);
}

bool bench_scoring(const struct bench *bench, struct comparison *out, struct result *result)
{
	const struct type *type = type_of(SCALAR_FLOAT, 1);
	size_t count = bench->settings->size ? bench->settings->size : ELEMENTS;
	struct rng rng = {bench->settings->seed};

	if (count > MAX_ELEMENTS) {
		result_set_trouble(result, TROUBLE_INPUT, "%s: --size takes %d at most",
				   result->name, MAX_ELEMENTS);
		return false;
	}

	float *expected = xcalloc(count, sizeof(float)), *actual = xcalloc(count, sizeof(float));

	for (size_t i = 0; i < count; i++) {
		expected[i] = (float)(200 * rng_unit(&rng) - 100);
		actual[i] = expected[i] * (1 + 1e-6F);
	}

	struct arrays ours = {
		{type, count, .data = expected}, {type, count, .data = actual}, within_tolerance};
	struct arrays plain = {ours.expected,
			       {type, count, .data = xmemdup(expected, count * sizeof(float))},
			       same_bytes};
	bool measured = bench_compare(bench, &(struct side){"with a tolerance", round_of, &ours},
				      &(struct side){"memcmp", round_of, &plain}, out, result);

	out->work = text_format("%zu floats, each of them a little off", count);
	free(plain.other.data);
	free(actual);
	free(expected);
	return measured;
}
