/* A buffer's contents in host memory, between two guards that show stray writes. */
#ifndef WORKER_GUARDED_ARRAY_H
#define WORKER_GUARDED_ARRAY_H

#include "testbench/worker/execute.h"

struct guarded_array {
	unsigned char *block, *data; /* release the first with free() */
	size_t size;
	int32_t guard[GUARD_BYTES / sizeof(int32_t)];
};

/* For the vector's buffer @p index. */
void guarded_array_init(struct guarded_array *array, const struct vector *vector, size_t index,
			unsigned char poison);

/* @p overrun starts zeroed. */
void guarded_array_check(const struct guarded_array *array, struct clrig_overrun *overrun);

#endif
