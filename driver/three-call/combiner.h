/*
 * Lets concurrent small requests share a launch. There is no thread of the driver's own: a caller
 * that finds no batch with room starts one and leads it, and others join until it gets the device.
 * All callers are let in at once, since admitting a few at a time is slower and starves threads.
 */
#ifndef THREE_CALL_COMBINER_H
#define THREE_CALL_COMBINER_H

#include "driver/three-call/block.h"
#include "driver/three-call/slot-queue.h"

/*
 * One is filled, one is on the device, and the rest wait for their last callers to come for
 * results.
 */
#define COMBINER_BLOCKS 8

struct combiner {
	const struct firmware *firmware;
	pthread_mutex_t lock;  /* guards the next four */
	struct batch *open;    /* the one that may be joined, or NULL */
	size_t room;	       /* of the next batch */
	size_t recent_callers; /* the callers of recent batches */
	struct backoff yielding;

	/* It has one slot: launches side by side contend in the runtime, and are smaller. */
	struct slot_queue device;
	struct slot_queue free_blocks; /* of blocks */
	struct block blocks[COMBINER_BLOCKS];
};

void combiner_init(struct combiner *combiner, const struct firmware *firmware, bool is_shared);
void combiner_destroy(struct combiner *combiner);

/* Thread-safe. The request may stay unanswered: see batch_finish(). */
void combiner_offer(struct combiner *combiner, struct request *request);

#endif
