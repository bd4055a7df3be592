#ifndef MEMORY_CHECKSUM_H
#define MEMORY_CHECKSUM_H

#include "testbench/layer/core/span.h"

#include <stdint.h>

/* Of the host memory in @p span. Above @p limit bytes, of even samples that add up to as much. */
uint64_t checksum(const struct span *span, size_t limit);

/* The bytes in its rows, without the gaps. */
size_t span_size(const struct span *span);

/* A span's addresses are integers. */
static inline char *host_address(size_t address)
{
	return (char *)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
