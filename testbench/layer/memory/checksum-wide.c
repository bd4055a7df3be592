/* The hash again, compiled for AVX2, which makes it several times as quick. */
#include "config.h"

#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC target("avx2")
#endif

#include "testbench/layer/memory/checksum-wide.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_wide(const void *bytes, size_t size, uint64_t seed)
{
	return XXH3_64bits_withSeed(bytes, size, seed);
}
