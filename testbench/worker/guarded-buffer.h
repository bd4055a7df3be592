/* A buffer's contents in host memory, between two guards that show stray writes. */
#ifndef WORKER_GUARDED_BUFFER_H
#define WORKER_GUARDED_BUFFER_H

#include "testbench/worker/execute.h"

struct guarded_buffer {
	unsigned char *block, *data; /* release the first with free() */
	size_t size;
	int32_t guard[GUARD_BYTES / sizeof(int32_t)];
};

/* For the vector's buffer @p index. */
void guarded_buffer_init(struct guarded_buffer *array, const struct vector *vector, size_t index,
			 unsigned char poison);

/* @p overrun starts zeroed. */
void guarded_buffer_check(const struct guarded_buffer *array, struct clrig_overrun *overrun);

#endif
