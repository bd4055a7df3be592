/* The configurations that --sweep tries for a job. */
#ifndef SWEEP_CONFIGURATIONS_H
#define SWEEP_CONFIGURATIONS_H

#include "testbench/worker/fixture.h"

struct variant {
	char *name;	    /* "local size 8x2" */
	const char *family; /* "other work-group sizes" */
	const char *hint;   /* at why a job might fail only so */
	struct configuration configuration;
	size_t delayed; /* a step to run as late as its edges allow; or CLRIG_NONE */
};

struct variants {
	struct variant *items;
	size_t count;
};

/*
 * Lists the variants along @p sweeps (as enum vector_pin) for a job whose program has been built.
 * Runtimes may compile a kernel again for each work-group size, so @p few_sizes keeps to powers
 * of 2.
 */
void variants_list(struct variants *variants, const struct fixture *fixture, unsigned int sweeps,
		   bool few_sizes);
void variants_clear(struct variants *variants);

#endif
