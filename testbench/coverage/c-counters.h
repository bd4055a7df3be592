/*
 * Adds counters to preprocessed C: one before each statement, and one for each outcome of a
 * condition. The lines keep their numbers.
 *
 * The compilers' own coverage does not serve. gcov derives most of its counts from others, which
 * gives wrong ones when a process dies within a function, and its atomic updates change what the
 * optimiser does with a driver's loops. Sanitizer coverage comes after the optimiser has merged the
 * short error paths away.
 */
#ifndef COVERAGE_C_COUNTERS_H
#define COVERAGE_C_COUNTERS_H

#include "testbench/coverage/c-tokens.h"
#include "testbench/protocol/coverage-format.h"

#include <stdio.h>

struct c_point {
	struct code_point point; /* its file is the tokens' */
	char *label;
};

struct c_counters {
	struct c_tokens tokens;
	struct c_point *points;
	size_t n_points;
	uint32_t count;
	struct c_insertion *insertions; /* for each token */
};

/*
 * @p text must outlast the result. If @p uses_calls, a counter is set by a function that the thread
 * sanitizer leaves alone. @return false if it is no C; it must be cleared all the same
 */
bool c_counters_place(struct c_counters *counters, const char *text, bool uses_calls);
void c_counters_clear(struct c_counters *counters);

/* The text with them. It needs @p prelude first, which must be one line. */
void c_counters_write(const struct c_counters *counters, const char *text, const char *prelude,
		      FILE *out);

/* The array that the prelude must define, of unsigned char; and the function. */
#define C_COUNTERS_ARRAY "clrig_reached"
#define C_COUNTERS_FUNCTION "clrig_reach"

/* The value of a counter that is set, which a stray write is unlikely to give it. */
#define DRIVER_COUNTER_SET 0x9d

#endif
