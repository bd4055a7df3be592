/*
 * The batch path: small requests in one launch of our own firmware. Each caller copies its own
 * arrays, which are in its core's cache, and does so while the device works on another batch.
 *
 * Every caller does batch_add(), batch_pack() and batch_finish(). One of them, the leader, also
 * does batch_prepare() before it packs, and batch_launch() and batch_announce() after.
 */
#ifndef THREE_CALL_REQUEST_BATCH_H
#define THREE_CALL_REQUEST_BATCH_H

#include "driver/three-call/block.h"
#include "driver/three-call/latch.h"

#include <semaphore.h>

/* For a larger request, the extra copies cost more than a launch of its own. */
#define BATCH_MAX_REQUEST_GROUPS 32

struct batch {
	size_t room, n_groups; /* the work-groups that it may have, and has */
	size_t n_requests;
	atomic_size_t n_unfinished;

	struct block *block;
	int rc;
	struct latch prepared, served;
	sem_t packed; /* counts requests */

	uint64_t yields_since; /* by clock_now(); or 0, if its callers sleep at once */
};

/* @return NULL when out of memory. */
struct batch *batch_new(size_t room);
void batch_free(struct batch *batch);

/* One thread at a time, and none after the launch. @return false when the batch is full. */
bool batch_add(struct batch *batch, const struct firmware *firmware, struct request *request);

void batch_prepare(struct batch *batch, struct block *block);
void batch_pack(struct batch *batch, const struct request *request);

/* Waits until all have packed, and then for the device. */
void batch_launch(struct batch *batch);
void batch_announce(struct batch *batch);

/*
 * Waits for the result. The request stays unanswered if the device was busy, or if there are
 * several and anything failed: each can still be served alone, and so gets a status of its own.
 *
 * @return whether this caller was the last. Any other must leave the batch alone from now on.
 */
bool batch_finish(struct batch *batch, struct request *request);

#endif
