/*
 * What one request did on the simulator, for steering by. A feature is a hash that stands for one
 * thing that a request can do: reach a stretch of code or a branch, or bring the operands of a
 * comparison into some relation.
 */
#ifndef WORKER_TRACE_H
#define WORKER_TRACE_H

#include "testbench/protocol/sim-control.h"
#include "testbench/vector/vector.h"

/* Integers that are next to each other show a constant that is off by one. */
enum relation {
	RELATION_BELOW,
	RELATION_JUST_BELOW,
	RELATION_EQUAL,
	RELATION_JUST_ABOVE,
	RELATION_ABOVE,
	RELATIONS
};

/* It is in a feature's lowest two bits. */
enum feature_class {
	FEATURE_CODE,
	FEATURE_VALUE, /* a relation, or a list's value */
	FEATURE_HINT,  /* how often operands were equal: it only leads the search on */
};

/* All that one comparison in the source did, or one case of a switch. */
struct compared {
	uint64_t key;
	struct sim_comparison first, last; /* with unequal operands, if it had any */
	unsigned int relations;		   /* a bit for each */
	uint64_t n_equal;
};

struct trace {
	uint64_t *features;
	size_t n_features;
	struct compared *compared; /* in the order of their first execution */
	size_t n_compared;
};

struct tracer;

struct tracer *tracer_new(void);
void tracer_free(struct tracer *tracer);

/* These bracket this thread's runs of @p vector. Release the result with trace_clear(). */
void tracer_begin(struct tracer *tracer);
struct trace tracer_end(struct tracer *tracer, const struct vector *vector);

void trace_clear(struct trace *trace);

/* NULL if the request did not execute it. */
const struct compared *trace_find(const struct trace *trace, uint64_t key);

static inline enum feature_class feature_get_class(uint64_t feature)
{
	return feature & 3;
}

uint64_t feature_of_relation(uint64_t key, enum relation relation);
uint64_t feature_of_equal_count(const struct compared *compared);

/* An operand's value. @p is_signed does not matter to a float. */
long double comparison_get_value(const struct sim_comparison *comparison, uint64_t bits,
				 bool is_signed);

#endif
