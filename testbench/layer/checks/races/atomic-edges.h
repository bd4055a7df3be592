/* The edges that atomic operations and fences make, which go into the happens-before graph. */
#ifndef RACES_ATOMIC_EDGES_H
#define RACES_ATOMIC_EDGES_H

#include "testbench/layer/checks/races/race-hooks.h"

/* An operation does these in turn, and is checked in between. @p order is an __ATOMIC_ constant. */
void atomics_acquire(const struct data_access *access, int order);
void atomics_release(const struct data_access *access, int order);

void atomics_fence(int order);

/* Whether any operation on that object has been more than relaxed. */
bool atomics_order_through(const void *address);

void atomics_end_thread(void);

#endif
