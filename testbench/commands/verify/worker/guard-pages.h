/* One of the caller's arrays, fenced in by guard pages. A pattern fills the rest of its own pages.
 */
#ifndef WORKER_GUARD_PAGES_H
#define WORKER_GUARD_PAGES_H

#include "driver/clrig.h"
#include "testbench/commands/verify/driver-requests.h"

#define FENCE_LEAST_GUARD (1 << 20) /* bytes, on each side */

/* Zeroed, it is no array. */
struct fence {
	unsigned char *mapping, *pages, *data;
	size_t mapping_size, pages_size, size;
	unsigned int which; /* as enum call_buffer */
	bool open;
};

/* Reserves the memory, which stays out of reach until fence_open(). */
void fence_init(struct fence *fence, unsigned int which, size_t size, enum placement placement);
/* Not while any thread is in fence_init(). */
void fence_clear(struct fence *fence);

/* Makes the array reachable. The caller fills it. */
void fence_open(struct fence *fence);

/* Which of the bytes around the array have been written. */
struct clrig_overrun fence_check(const struct fence *fence);

/* Puts the array out of reach again, so that a late access faults. */
void fence_close(struct fence *fence);

#endif
