/* What the simulator's compiler tells of a program's kernels. It needs no device. */
#ifndef SOURCE_DESCRIPTION_H
#define SOURCE_DESCRIPTION_H

#include "testbench/vector/vector.h"

struct description;

struct described_parameter {
	struct clrig_parameter info;
	/* Of a value, or of what a pointer points to. NULL if a vector has no way to lay it out. */
	const struct type *type;
	size_t size;	  /* of that; 0 if it has none */
	bool has_pointer; /* within that */
	bool is_sampler, is_unused;
	bool is_only_read; /* surely nothing is written through it */
};

/* A call of a built-in. */
struct described_call {
	const char *name;
	const char *variable; /* that is its first argument, or NULL */
	long long constant;   /* that is its first argument, or 0 */
};

struct described_kernel {
	const char *name;
	struct described_parameter *parameters;
	size_t n_parameters;
	struct described_call *calls; /* through any function, in the order in which they stand */
	size_t n_calls;
	bool uses_local_memory;
	size_t local_array; /* elements of its largest, with each extent down to a power of two */
	size_t required_group[3]; /* or zeros */
};

/* @p extensions are the device's, or NULL for the simulator's. All results last as long as this. */
struct description *description_new(const struct vector_program *program, const char *extensions);
void description_free(struct description *description);

/* Why nothing is known, as when clrig was built without LLVM; otherwise NULL. */
const char *description_get_cause(const struct description *description);

/* NULL past the last. */
const struct described_kernel *description_get_kernel(const struct description *description,
						      size_t index);

/* NULL if there is no such kernel, or nothing is known. */
const struct described_kernel *description_find_kernel(const struct description *description,
						       const char *name);

/*
 * @p spelling is the type in the device's argument info. If the compiler saw another one there, or
 * nothing is known, the result is all zeros.
 */
const struct described_parameter *description_find_parameter(const struct description *description,
							     const char *kernel, size_t index,
							     const char *spelling);

/* The built-in type that argument info spells so, less any '*'; or NULL. */
const struct type *description_find_built_in(const char *spelling);

#endif
