/* The scoreboard: judges what came out of a run against the vector. */
#ifndef SCOREBOARD_SCORE_H
#define SCOREBOARD_SCORE_H

#include "testbench/finding/finding.h"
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
};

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

/* Whether a checked value equals the poison, so that it takes a run with another to judge it. */
bool score_needs_second_run(const struct vector *vector, const struct outcome *outcome);

/*
 * Judges the status, guards, read-only buffers and expectations. @p second is the run with another
 * poison; where it is NULL, every checked value that equals the poison counts as unwritten. An
 * expectation that is not yet recorded is only checked for unwritten values.
 */
void score_outcome(const struct vector *vector, const struct outcome *outcome,
		   const struct outcome *second, struct findings *findings);

/* Whether @p expectation has values and @p actual meets it; with no tolerance if @p exactly. */
bool score_meets(const struct expectation *expectation, const struct array *actual, bool exactly);

/* Warns of expectations that are too weak to mean anything, such as one that zeros would meet. */
void score_review(const struct vector *vector, struct findings *findings);

#endif
