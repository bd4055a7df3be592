/* What came out of one run of a vector. */
#ifndef SCOREBOARD_OUTCOME_H
#define SCOREBOARD_OUTCOME_H

#include "testbench/finding/finding.h"
#include "testbench/protocol/sim-control.h"
#include "testbench/vector/vector.h"

/* Bytes whose repetition is a large, finite value in every type. */
enum poison {
	POISON_FIRST = 0xcb,
	POISON_SECOND = 0x6d
};

struct outcome_buffer {
	void *data;		      /* at the end */
	void *block;		      /* the allocation that holds it; NULL if it is one itself */
	struct clrig_overrun overrun; /* bytes is 0 while the guards are whole */
	bool read_only; /* nothing may change it; false for a buffer that starts poisoned */
};

/* What one run of a vector gave. */
struct outcome {
	int status;
	char *failure;	    /* what failed, such as "clSetKernelArg, argument 2 of step 1 (vadd)" */
	char *log;	    /* of a failed build */
	size_t failed_step; /* or CLRIG_NONE */
	bool has_data;	    /* the buffers and snapshots are valid */
	unsigned char poison;		/* filled the buffers that have no contents */
	struct outcome_buffer *buffers; /* one for each of the vector's */
	void **snapshots;	 /* one for each expectation; NULL for those checked at the end */
	void **length_snapshots; /* likewise, of each expectation's length buffer */
	uint64_t *times; /* with profiling, nanoseconds: set-up, upload, download, then each step */
	uint64_t nanoseconds;	     /* that a job took in all */
	struct findings diagnostics; /* from a simulator */
	struct sim_counts simulated;
};

/* Starts one with room for each buffer and snapshot. */
void outcome_init(struct outcome *outcome, const struct vector *vector, unsigned char poison);
void outcome_clear(struct outcome *outcome, const struct vector *vector);

/* What the buffer of expectation @p index held when it was due. */
const void *outcome_get_actual(const struct outcome *outcome, const struct vector *vector,
			       size_t index);

/*
 * The same as an array, which borrows the outcome's memory. With a length it has as many elements
 * as the run said. @return false if that is more than the buffer has, or is no count at all.
 */
bool outcome_get_array(const struct outcome *outcome, const struct vector *vector, size_t index,
		       struct array *array);

/* The element of expectation @p index's length buffer that says how many are valid. */
struct array outcome_get_length(const struct outcome *outcome, const struct vector *vector,
				size_t index);

#endif
