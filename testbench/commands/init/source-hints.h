/*
 * What a kernel's source tells of how it is meant to be launched. A NULL kernel is one that nothing
 * is known of.
 */
#ifndef INIT_SOURCE_HINTS_H
#define INIT_SOURCE_HINTS_H

#include "testbench/vector/source/description.h"

struct source_hints {
	unsigned int dimensions; /* in which it asks for ids; 0 if it never does */
	bool uses_groups;
	size_t local_array; /* elements of its largest, down to a power of two; or 0 */
};

struct source_hints source_hints_read(const struct described_kernel *kernel);

/* The channel type that suits the kernel's reads and writes of its parameter @p image. */
cl_channel_type source_hints_find_channel(const struct described_kernel *kernel, const char *image);

#endif
