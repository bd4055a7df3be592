/* What a kernel's source tells of how it is meant to be launched. */
#ifndef INIT_SOURCE_HINTS_H
#define INIT_SOURCE_HINTS_H

#include "testbench/vector/source/call-graph.h"

struct source_hints {
	unsigned int dimensions; /* in which it asks for ids; 0 if it never does */
	bool uses_groups;
	size_t local_array; /* elements of its largest, down to a power of two; or 0 */
};

struct source_hints source_hints_read(struct call_graph *graph, const char *kernel);

/* The channel type that suits the kernel's reads and writes of its parameter @p image. */
cl_channel_type source_hints_find_channel(struct call_graph *graph, const char *kernel,
					  const char *image);

#endif
