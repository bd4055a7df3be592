/* A seeded order of runs for threads to share, without storing it. */
#ifndef HOST_RUN_ORDER_H
#define HOST_RUN_ORDER_H

#include <stdint.h>

/*
 * The number at @p position among 0 to @p count - 1, shuffled by @p seed. Thread t of N
 * takes positions t, t + N, and so on.
 */
uint64_t run_order_get(uint64_t seed, uint64_t count, uint64_t position);

#endif
