#include "config.h"

#include "testbench/worker/trace.h"

#include "testbench/worker/simulation.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>

/* Further comparisons of one request are ignored. */
#define MAX_COMPARED 2048
#define SLOT_BITS 12
#define HASH_FACTOR 0x9e3779b97f4a7c15U
/* Up to here each count is a feature, which leads through a loop that compares with a string. */
#define EXACT_COUNTS 16

struct tracer {
	struct sim_feedback feedback;
	struct trace trace;

	uint64_t program;
	uint8_t *reached; /* by its launches so far */
	size_t n_counters;

	uint16_t slots[1 << SLOT_BITS]; /* a hash table of positions in `compared`, from 1 */
	struct compared compared[MAX_COMPARED];
	size_t n_compared;
};

static uint64_t make_feature(uint64_t key, uint64_t detail, enum feature_class class)
{
	/* Never 0. */
	return (rng_derive(key, detail) | 4) >> 2 << 2 | class;
}

uint64_t feature_of_relation(uint64_t key, enum relation relation)
{
	return make_feature(key, relation, FEATURE_VALUE);
}

uint64_t feature_of_equal_count(const struct compared *compared)
{
	uint64_t count = compared->n_equal;

	return make_feature(compared->key, count <= EXACT_COUNTS ? count : EXACT_COUNTS + 1,
			    FEATURE_HINT);
}

static void add_feature(struct trace *trace, uint64_t feature)
{
	*PUSH(trace->features, trace->n_features) = feature;
}

static void note_reach(void *context, uint64_t program, const uint8_t *reached, size_t n_counters)
{
	struct tracer *tracer = context;

	if (program != tracer->program || n_counters != tracer->n_counters) {
		free(tracer->reached);
		tracer->reached = xcalloc(n_counters, 1);
		tracer->program = program;
		tracer->n_counters = n_counters;
	}
	for (size_t i = 0; i < n_counters; i++) {
		if (reached[i] && !tracer->reached[i])
			add_feature(&tracer->trace, make_feature(program, i, FEATURE_CODE));
		tracer->reached[i] |= reached[i];
	}
}

static int64_t extend_sign(uint64_t bits, size_t size)
{
	return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

long double comparison_get_value(const struct sim_comparison *comparison, uint64_t bits,
				 bool is_signed)
{
	if (comparison->is_float)
		return scalar_get(comparison->size == 2	  ? SCALAR_HALF
				  : comparison->size == 4 ? SCALAR_FLOAT
							  : SCALAR_DOUBLE,
				  &bits);
	return is_signed ? (long double)extend_sign(bits, comparison->size) : (long double)bits;
}

/* Floats are ordered as their bits are, apart from the sign. */
static int64_t get_ordinal(const struct sim_comparison *comparison, uint64_t bits)
{
	int64_t value = extend_sign(bits, comparison->size);
	uint64_t sign = UINT64_C(1) << (8 * comparison->size - 1);

	return comparison->is_float && value < 0 ? -(int64_t)(bits ^ sign) : value;
}

static enum relation relate(const struct sim_comparison *comparison)
{
	int64_t a = get_ordinal(comparison, comparison->a),
		b = get_ordinal(comparison, comparison->b);
	bool is_step = !comparison->is_float || comparison->is_b_constant;

	if (a == b)
		return RELATION_EQUAL;
	if (a < b)
		return is_step && a == b - 1 ? RELATION_JUST_BELOW : RELATION_BELOW;
	return is_step && a - 1 == b ? RELATION_JUST_ABOVE : RELATION_ABOVE;
}

/* Every comparison that a kernel executes comes here. */
static void note_comparison(void *context, const struct sim_comparison *comparison)
{
	struct tracer *tracer = context;
	uint64_t constant = comparison->is_b_constant ? comparison->b : 0;
	uint64_t key = (constant * HASH_FACTOR + comparison->site) * HASH_FACTOR;
	size_t slot = key >> (64 - SLOT_BITS);

	while (tracer->slots[slot] && tracer->compared[tracer->slots[slot] - 1].key != key)
		slot = (slot + 1) % ARRAY_SIZE(tracer->slots);
	if (!tracer->slots[slot]) {
		if (tracer->n_compared == MAX_COMPARED)
			return;
		tracer->compared[tracer->n_compared++] =
			(struct compared){.key = key, .first = *comparison, .last = *comparison};
		tracer->slots[slot] = (uint16_t)tracer->n_compared;
	}

	struct compared *compared = &tracer->compared[tracer->slots[slot] - 1];
	enum relation relation = relate(comparison);

	if (relation == RELATION_EQUAL) {
		compared->n_equal++;
	} else {
		if (compared->relations == 1U << RELATION_EQUAL)
			compared->first = *comparison;
		compared->last = *comparison;
	}
	compared->relations |= 1U << relation;
}

struct tracer *tracer_new(void)
{
	struct tracer *tracer = xcalloc(1, sizeof(*tracer));

	tracer->feedback = (struct sim_feedback){tracer, note_reach, note_comparison};
	return tracer;
}

void tracer_free(struct tracer *tracer)
{
	free(tracer->reached);
	free(tracer);
}

void tracer_begin(struct tracer *tracer)
{
	tracer->trace = (struct trace){0};
	tracer->n_counters = tracer->n_compared = 0;
	memset(tracer->slots, 0, sizeof(tracer->slots));
	simulation_set_feedback(&tracer->feedback);
}

struct trace tracer_end(struct tracer *tracer, const struct vector *vector)
{
	struct trace trace = tracer->trace;

	simulation_set_feedback(NULL);
	for (size_t i = 0; i < tracer->n_compared; i++) {
		struct compared *compared = PUSH(trace.compared, trace.n_compared);

		*compared = tracer->compared[i];
		compared->key = rng_derive(tracer->program, compared->key);
		for (enum relation relation = 0; relation < RELATIONS; relation++) {
			if (compared->relations >> relation & 1)
				add_feature(&trace, feature_of_relation(compared->key, relation));
		}
		add_feature(&trace, feature_of_equal_count(compared));
	}
	for (size_t i = 0; i < vector->n_variables; i++) {
		if (vector->variables[i].is_list)
			add_feature(&trace, make_feature(i, (uint64_t)vector->variables[i].value,
							 FEATURE_VALUE));
	}
	return trace;
}

void trace_clear(struct trace *trace)
{
	free(trace->features);
	free(trace->compared);
	*trace = (struct trace){0};
}

const struct compared *trace_find(const struct trace *trace, uint64_t key)
{
	for (size_t i = 0; i < trace->n_compared; i++) {
		if (trace->compared[i].key == key)
			return &trace->compared[i];
	}
	return NULL;
}
