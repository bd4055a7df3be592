/* One call of run_driver(), or a part of one. */
#ifndef THREE_CALL_REQUEST_H
#define THREE_CALL_REQUEST_H

#include "driver/clrig.h"

#ifndef MAX_ITERS
#define MAX_ITERS 100
#endif

#define STATUS_BUSY (-1)

struct request {
	cl_uint count; /* above 0 */
	const int *input1, *input2;
	cl_int w1, w2;
	int *output;

	size_t group;	    /* its first work-group, in a launch that it shares */
	unsigned int tries; /* that found the device busy */
	bool is_answered;
	int status; /* once answered */
};

/* Takes the result of a try: the code of a failure, or else the status word. */
static inline void request_answer(struct request *request, int rc, cl_int word)
{
	if (rc == 0 && word == STATUS_BUSY && ++request->tries >= MAX_ITERS)
		rc = CLRIG_DEVICE_BUSY;
	request->status = rc != 0 ? rc : word;
	request->is_answered = rc != 0 || word != STATUS_BUSY;
}

static inline size_t request_get_size(const struct request *request)
{
	return request->count * sizeof(int);
}

/* Whether two arrays have a byte in common. */
static inline bool arrays_overlap(const int *one, size_t one_size, const int *other,
				  size_t other_size)
{
	return (uintptr_t)one < (uintptr_t)other + other_size &&
	       (uintptr_t)other < (uintptr_t)one + one_size;
}

#endif
