/* The kernels in firmware/bench.cl: their shapes, and what they must compute. */
#ifndef BENCH_SIM_KERNELS_H
#define BENCH_SIM_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BENCH_KERNEL_GROUP 256
#define BENCH_KERNEL_TILE 16
#define BENCH_KERNEL_WIDTH 128
#define BENCH_KERNEL_STEP 4096 /* a kernel's size is a multiple of this */

union word {
	uint32_t integer;
	float real;
};

enum second_input {
	SECOND_NONE,
	SECOND_ALIKE,
	SECOND_SQUARE, /* BENCH_KERNEL_WIDTH on each side */
};

struct bench_kernel {
	const char *name;
	size_t size; /* the elements of its first input, unless the user chooses */
	size_t inputs_per_item;
	size_t inputs_per_output; /* 0 for a group's worth of counters, which start as zeros */
	enum second_input second;
	bool has_floats; /* small whole ones, so that every result is exact */
	bool is_grid;
	void (*model)(const union word *a, const union word *b, union word *out, size_t size);
};

/* @return NULL if there is none of that name */
const struct bench_kernel *bench_kernel_find(const char *name);

#endif
