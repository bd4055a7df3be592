/*
 * Guesses at inputs that make the operands of a comparison equal, or next to each other.
 *
 * An operand that is found among the inputs is replaced there by the other one, as libFuzzer does.
 * One that is computed is followed back instead: an input is moved by a step, and how far that
 * moves the operand tells how far the input must go. That solves whatever is linear in one input.
 */
#ifndef DRAWN_SOLVE_H
#define DRAWN_SOLVE_H

#include "testbench/commands/stress/drawn/recipe.h"
#include "testbench/worker/trace.h"

/* A variable, or numbers of a buffer. */
struct input {
	bool is_variable, is_float;
	uint32_t index;
	uint64_t first, count; /* as in struct edit */
};

struct guess {
	struct recipe recipe;
	uint64_t key; /* of the comparison */
	bool is_direct;

	/* If `step` is not 0, the guess only moves an input by that much, to see what follows. */
	long double step;
	struct input input;
	struct sim_comparison before;
};

struct guess_sink {
	void (*take)(void *context, const struct guess *guess);
	void *context;
};

/* @p vector is that of @p recipe, and its run has shown @p compared. */
void solve_directly(const struct recipe *recipe, const struct vector *vector,
		    const struct compared *compared, struct guess_sink sink);
void solve_indirectly(const struct recipe *recipe, const struct vector *vector,
		      const struct compared *compared, struct guess_sink sink);

/* Goes on from a guess with a `step`, whose run has left @p trace. */
void solve_further(const struct guess *guess, const struct trace *trace, struct guess_sink sink);

#endif
