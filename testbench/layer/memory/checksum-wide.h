#ifndef MEMORY_CHECKSUM_WIDE_H
#define MEMORY_CHECKSUM_WIDE_H

#include <stddef.h>
#include <stdint.h>

/* XXH3. On x86-64, only for processors that have AVX2. */
uint64_t checksum_wide(const void *bytes, size_t size, uint64_t seed);

#endif
