/*
 * The arrays that buffers live in, in the whole process. OpenCL leaves it undefined what happens on
 * buffers that overlap in host memory, even if they are only read.
 */
#ifndef THREE_CALL_ARRAYS_IN_USE_H
#define THREE_CALL_ARRAYS_IN_USE_H

#include "driver/three-call/request.h"

#define ARRAYS_PER_REQUEST 3

struct arrays_in_use {
	struct arrays_in_use *next;
	const int *arrays[ARRAYS_PER_REQUEST];
	size_t size; /* of each */
};

/* @return false if the request's inputs overlap in part, or any of its arrays is in use. */
bool arrays_in_use_add(struct arrays_in_use *use, const struct request *request);
void arrays_in_use_remove(struct arrays_in_use *use);

#endif
