/* The order of a sweep: what is likeliest to show harm comes first, in case time runs out. */
#ifndef FAULTS_FAULT_ORDER_H
#define FAULTS_FAULT_ORDER_H

#include "testbench/commands/verify/faults/fault-sweep.h"

/* A fault at a point. */
struct trial {
	size_t point; /* its index in the fault sites */
	struct fault_run fault_run;
	size_t rank, position; /* for trials_sort() */
};

struct trials {
	struct trial *items;
	size_t count;
};

/* They must come by points. Those of one kind at one point keep their order. */
void trials_sort(struct trials *trials, const struct fault_sites *fault_sites);

#endif
