/* One of the caller's arrays, between guard pages. A pattern fills the rest of its pages. */
#ifndef WORKER_GUARD_PAGES_H
#define WORKER_GUARD_PAGES_H

#include "driver/clrig.h"
#include "testbench/commands/verify/driver-requests.h"

#define GUARDED_ARRAY_LEAST_GUARD (1 << 20) /* bytes, on each side */

/* Zeroed, it is no array. */
struct guarded_array {
	unsigned char *mapping, *pages, *data;
	size_t mapping_size, pages_size, size;
	unsigned int which; /* as enum call_buffer */
	bool open;
};

/* Reserves the memory, which stays out of reach until guarded_array_open(). */
void guarded_array_init(struct guarded_array *guarded_array, unsigned int which, size_t size,
			enum placement placement);
/* Not while any thread is in guarded_array_init(). */
void guarded_array_clear(struct guarded_array *guarded_array);

/* Makes the array reachable. The caller fills it. */
void guarded_array_open(struct guarded_array *guarded_array);

/* Which of the bytes around the array have been written. */
struct clrig_overrun guarded_array_check(const struct guarded_array *guarded_array);

/* Puts the array out of reach again, so that a late access faults. */
void guarded_array_close(struct guarded_array *guarded_array);

#endif
