#include "config.h"

#include "testbench/layer/memory/checksum.h"

#include "testbench/layer/memory/checksum-wide.h"

/* Compiled in, since the layer links only libc. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#define SAMPLES 128

size_t span_size(const struct span *span)
{
	return span_add_product(0, span_add_product(0, span->rows, span->slices), span->width);
}

static uint64_t hash(const void *bytes, size_t size, uint64_t seed)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return checksum_wide(bytes, size, seed);
#endif
	return XXH3_64bits_withSeed(bytes, size, seed);
}

/* @p from counts bytes through all rows. */
static uint64_t add_bytes(uint64_t sum, const struct span *span, size_t from, size_t size)
{
	while (size) {
		size_t column = from % span->width;
		size_t piece = span->width - column < size ? span->width - column : size;
		size_t start = span_row_start(span, from / span->width) + column;

		sum = hash(host_address(start), piece, sum);
		from += piece;
		size -= piece;
	}
	return sum;
}

uint64_t checksum(const struct span *span, size_t limit)
{
	size_t size = span_size(span), sample = limit / SAMPLES;
	uint64_t sum = 0;

	if (size <= limit)
		return add_bytes(sum, span, 0, size);
	for (size_t i = 0; i < SAMPLES - 1; i++)
		sum = add_bytes(sum, span, i * (size / SAMPLES), sample);
	return add_bytes(sum, span, size - sample, sample);
}
