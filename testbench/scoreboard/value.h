/* Single numbers: their order, and whether one will do for another. */
#ifndef SCOREBOARD_VALUE_H
#define SCOREBOARD_VALUE_H

#include "testbench/vector/vector.h"

#define HALF_INFINITY_BITS 0x7c00
#define FLOAT_INFINITY_BITS 0x7f800000
#define DOUBLE_INFINITY_BITS UINT64_C(0x7ff0000000000000)

/* At any alignment. */
#define VALUE_AT(type, at) \
	(((const struct __attribute__((packed, may_alias)) { type value; } *)(at))->value)

/*
 * A number's place among those of its type: neighbours are 1 apart, the two zeros share a place,
 * and every NaN comes last.
 */
uint64_t value_place(enum scalar scalar, const void *at);

/* How many steps of their type lie between two numbers. */
uint64_t value_distance(enum scalar scalar, const void *a, const void *b);

bool tolerance_is_zero(const struct tolerance *tolerance);

/* Appends its parts to a message, each after a space: " abs 0.1 ulp 2". */
void tolerance_append(char **text, const struct tolerance *tolerance);

/*
 * What applies to one number of @p type. Where a struct mixes the two, the tolerance is meant for
 * its floats, and its integers must be equal.
 */
const struct tolerance *tolerance_for_leaf(const struct tolerance *tolerance,
					   const struct type *type, const struct leaf *leaf);

bool value_matches(enum scalar scalar, const struct tolerance *tolerance, const void *expected,
		   const void *actual);

#endif
