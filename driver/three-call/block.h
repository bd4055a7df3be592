/*
 * The one buffer of a launch of firmware_batch, which holds requests or parts of them:
 *
 *   ... second inputs | parameters | status words | first inputs, then results ...
 *
 * The middle has parameters and a status word for each work-group that there is room for. The
 * inputs grow outwards from it, a request at a time, so a request has its slot before the size
 * of the launch is known, and what is used is still in one piece. A launch takes one write and one
 * read, through pinned memory; or neither, in shared memory.
 *
 * Threads may put, or get, different requests at once. Otherwise a block belongs to one thread at a
 * time. After a failure it starts afresh by itself.
 */
#ifndef THREE_CALL_BLOCK_H
#define THREE_CALL_BLOCK_H

#include "driver/three-call/lane.h"
#include "driver/three-call/request.h"

/* It starts zeroed but for the first two, and takes memory as it needs it. */
struct block {
	const struct firmware *firmware;
	bool is_shared; /* in fine-grained SVM */

	struct lane lane;
	cl_mem buffer, pinned; /* unless it is shared */
	cl_int *words;	       /* the host's side: the SVM, or the mapping of `pinned` */
	size_t capacity;       /* in work-groups */
	size_t room;	       /* of this launch, likewise */
};

/* Releases all that it holds. Nothing may be in flight. */
void block_clear(struct block *block);

/* Makes room for a launch of up to @p room work-groups. */
int block_begin(struct block *block, size_t room);

/* Copies the request's inputs in, from its work-group on. */
void block_put(const struct block *block, const struct request *request);

/* After a success, call block_wait(). */
int block_start(struct block *block, size_t n_groups);
int block_wait(struct block *block);

/* Copies the request's output out, if all went well. @return its status word. */
int block_get(const struct block *block, const struct request *request);

#endif
