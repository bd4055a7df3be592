#include "config.h"

#include "host/run-order.h"

#include "util/rng.h"

/* A Feistel network permutes the numbers of 2 * @p half bits, whatever its round function. */
static uint64_t permute(uint64_t seed, unsigned int half, uint64_t value)
{
	uint64_t mask = (UINT64_C(1) << half) - 1;
	uint64_t left = value >> half, right = value & mask;

	for (uint64_t round = 0; round < 4; round++) {
		uint64_t mixed = left ^ (rng_derive(seed, right << 2 | round) & mask);

		left = right;
		right = mixed;
	}
	return left << half | right;
}

uint64_t run_order_get(uint64_t seed, uint64_t count, uint64_t position)
{
	unsigned int half = 1;

	while (half < 32 && count > UINT64_C(1) << 2 * half)
		half++;
	/* Following the cycle until it comes back into range keeps it a permutation. */
	do
		position = permute(seed, half, position);
	while (position >= count);
	return position;
}
