/* The configurations that --sweep tries for a job. */
#ifndef SWEEP_CONFIGURATIONS_H
#define SWEEP_CONFIGURATIONS_H

#include "testbench/worker/fixture.h"

struct sweep_case {
	char *name;	    /* "local size 8x2" */
	const char *family; /* "other work-group sizes" */
	const char *hint;   /* at why a job might fail only so */
	struct configuration configuration;
	size_t delayed; /* a step to run as late as its edges allow; or CLRIG_NONE */
};

struct sweep_cases {
	struct sweep_case *items;
	size_t count;
};

/*
 * Lists the cases along @p sweeps (as enum vector_pin) for a job whose program has been built.
 * Runtimes may compile a kernel again for each work-group size, so @p few_sizes keeps to powers
 * of 2.
 */
void sweep_cases_list(struct sweep_cases *sweep_cases, const struct fixture *fixture,
		      unsigned int sweeps, bool few_sizes);
void sweep_cases_clear(struct sweep_cases *sweep_cases);

#endif
