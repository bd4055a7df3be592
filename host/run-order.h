/* Dealing runs to threads in a seeded order, without storing it. */
#ifndef HOST_RUN_ORDER_H
#define HOST_RUN_ORDER_H

#include <stdint.h>

/*
 * The card at @p position in a deck of 0 to @p count - 1 that @p seed has shuffled. Thread t of N
 * takes positions t, t + N, and so on.
 */
uint64_t deal_card(uint64_t seed, uint64_t count, uint64_t position);

#endif
