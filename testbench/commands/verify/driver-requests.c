#include "config.h"

#include "testbench/commands/verify/driver-requests.h"

#include "host/workloads/firmware.h"

#include <stdlib.h>

#define QUICK_EDGES 11
/* Beyond those that are drawn. */
#define FIXED_WEIGHT 101

const char *const traffic_array_names[CALL_BUFFERS] = {"input1", "input2", "output"};

/* The sizes go up and down, for drivers that keep buffers between requests. */
static const struct shape edges[] = {
	{.count = TRAFFIC_PLAIN_COUNT},
	{.count = TRAFFIC_PLAIN_COUNT, .same_arrays = true},
	{.count = TRAFFIC_PLAIN_COUNT, PLACEMENT_START, VALUES_WILD},
	{.count = TRAFFIC_PLAIN_COUNT, PLACEMENT_SKEWED},
	{.count = TRAFFIC_PLAIN_COUNT, .same_input = true},
	{.count = TRAFFIC_PLAIN_COUNT, .values = VALUES_ZERO_WEIGHTS},
	{.count = 1},
	{.count = 100},
	{.count = 8193},
	{.count = 7, PLACEMENT_SKEWED},
	{.count = 65537},

	/* For drivers that set a weight only when they think that it has changed. */
	{.count = TRAFFIC_PLAIN_COUNT, .values = VALUES_FIXED_W1},
	{.count = TRAFFIC_PLAIN_COUNT, .values = VALUES_FIXED_W1},
	{.count = TRAFFIC_PLAIN_COUNT, .values = VALUES_FIXED_W2},
	{.count = TRAFFIC_PLAIN_COUNT, .values = VALUES_FIXED_W2},
	{.count = 2},
	{.count = 3, PLACEMENT_START},
	{.count = 63},
	{.count = 65},
	{.count = 128, PLACEMENT_START},
	{.count = 255, PLACEMENT_SKEWED, VALUES_WILD},
	{.count = 256},
	{.count = 257, .same_input = true},
	{.count = 1000},
	{.count = 1024},
	{.count = 1024, .same_arrays = true},
	{.count = 1025, PLACEMENT_START},
	{.count = 4096, .values = VALUES_WILD},
	{.count = 4097},
	{.count = 16384, PLACEMENT_START, .same_input = true},
	{.count = 16384, PLACEMENT_START, .same_input = true, .same_arrays = true},
	{.count = (1 << 20) + 64},
	{.count = 1, PLACEMENT_START},
};

static const unsigned int mixed_counts[] = {1, 7, 64, 64, 100, 256, 1000, 1024, 4096, 8193};

static struct rng rng_for(struct stimulus_key key, uint64_t purpose)
{
	return (struct rng){
		rng_derive(rng_derive(rng_derive(key.seed, key.thread), key.index), purpose)};
}

struct shape traffic_get_shape(enum traffic traffic, struct stimulus_key key)
{
	struct rng rng = rng_for(key, 0);
	struct shape shape = {.count = TRAFFIC_PLAIN_COUNT};

	if (traffic == TRAFFIC_EDGES)
		return edges[key.index % ARRAY_SIZE(edges)];
	if (traffic == TRAFFIC_MIXED) {
		shape.count = mixed_counts[rng_below(&rng, ARRAY_SIZE(mixed_counts))];
		shape.placement = (enum placement)rng_below(&rng, PLACEMENT_SKEWED + 1);
		shape.same_input = rng_below(&rng, 8) == 0;
	}
	return shape;
}

/* Never 0, so that every input and weight shows in the output. */
static int32_t draw_tame(struct rng *rng, int32_t limit)
{
	int32_t value = 1 + (int32_t)rng_below(rng, (uint64_t)limit);

	return rng_below(rng, 2) ? value : -value;
}

static int32_t draw_input(struct rng *rng, enum values values)
{
	static const int32_t limits[] = {0, 1, -1, 46340, 46341, 65536, INT32_MAX, INT32_MIN};

	if (values != VALUES_WILD)
		return draw_tame(rng, 3000);
	return rng_below(rng, 2) ? limits[rng_below(rng, ARRAY_SIZE(limits))]
				 : (int32_t)(uint32_t)rng_next(rng);
}

static int32_t draw_weight(struct rng *rng, enum values values)
{
	if (values == VALUES_ZERO_WEIGHTS)
		return 0;
	return draw_tame(rng, values == VALUES_WILD ? INT32_MAX : 100);
}

struct stimulus *traffic_make_stimulus(const struct shape *shape, struct stimulus_key key)
{
	struct rng rng = rng_for(key, 1);
	size_t count = shape->count;
	int32_t *inputs = xreallocarray(NULL, 2 * count, sizeof(*inputs));
	int32_t w1 = draw_weight(&rng, shape->values), w2 = draw_weight(&rng, shape->values);

	if (shape->values == VALUES_FIXED_W1)
		w1 = FIXED_WEIGHT;
	if (shape->values == VALUES_FIXED_W2)
		w2 = FIXED_WEIGHT;
	for (size_t i = 0; i < 2 * count; i++)
		inputs[i] = draw_input(&rng, shape->values);

	/* Equal weights would hide their being swapped. */
	struct stimulus *stimulus =
		firmware_stimulus(count, inputs, inputs + count, w1, w1 == w2 ? -w2 : w2);

	stimulus->knobs[FIRMWARE_SAME_INPUT] = shape->same_input;
	free(inputs);
	return stimulus;
}

unsigned int traffic_count_edges(bool quick)
{
	return quick ? QUICK_EDGES : ARRAY_SIZE(edges);
}

char *traffic_describe(const struct shape *shape)
{
	char *text = text_format("%u element%s", shape->count, text_plural(shape->count));

	if (shape->values == VALUES_WILD)
		text_append(&text, ", results that wrap");
	if (shape->values == VALUES_ZERO_WEIGHTS)
		text_append(&text, ", weights of 0");
	if (shape->values == VALUES_FIXED_W1 || shape->values == VALUES_FIXED_W2)
		text_append(&text, ", one of two in a row with the same %s",
			    shape->values == VALUES_FIXED_W1 ? "w1" : "w2");
	if (shape->placement == PLACEMENT_SKEWED)
		text_append(&text, ", arrays aligned only as ints");
	if (shape->same_input)
		text_append(&text, ", one array for both inputs");
	if (shape->same_arrays)
		text_append(&text, ", the last request's arrays with new values");
	return text;
}
