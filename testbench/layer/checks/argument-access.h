/*
 * What a kernel does with each argument. Buffer flags seldom say, so this is learnt from parameter
 * qualifiers and, when probing, by comparing contents around a launch. It holds for every kernel
 * object made from the same code, and is kept until the process ends.
 */
#ifndef CHECKS_ARGUMENT_ACCESS_H
#define CHECKS_ARGUMENT_ACCESS_H

#include "testbench/layer/core/kernel-object.h"

struct arg_usage {
	bool only_reads;
	bool writes;
	bool writes_throughout; /* from the buffer's start to its end, so not just a slice */
	bool suspected;
	unsigned samples;
};

struct kernel_usage {
	uint64_t key;
	char *name;
	cl_kernel example; /* the handle of a kernel that had this usage */
	bool consulted;
	struct kernel_usage *next;
	cl_uint n_args;
	struct arg_usage args[];
};

struct kernel_usage *kernel_usage_of(const struct kernel *kernel);

/* A finding depends on this argument, so learn what can be learnt. Unlocks. */
void kernel_usage_investigate(struct kernel_usage *usage, int arg);

#endif
