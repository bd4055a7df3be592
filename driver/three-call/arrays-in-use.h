/*
 * The arrays that buffers live in, in the whole process. OpenCL leaves it undefined what happens on
 * buffers that overlap in host memory, even if they are only read.
 */
#ifndef THREE_CALL_ARRAYS_IN_USE_H
#define THREE_CALL_ARRAYS_IN_USE_H

#include "driver/three-call/request.h"

#define LOAN_ARRAYS 3

struct loan {
	struct loan *next;
	const int *arrays[LOAN_ARRAYS];
	size_t size; /* of each */
};

/* @return false if the request's inputs overlap in part, or any of its arrays is lent already. */
bool loan_begin(struct loan *loan, const struct request *request);
void loan_end(struct loan *loan);

#endif
