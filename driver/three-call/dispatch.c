#include "config.h"

#include "driver/three-call/dispatch.h"

#include "driver/three-call/combiner.h"
#include "driver/three-call/pinned.h"
#include "driver/three-call/plain-path.h"
#include "driver/three-call/route.h"
#include "driver/three-call/zero-copy.h"

#include <stdlib.h>

/* What a request with launches of its own works with. */
struct slot {
	struct lane zero_copy;
	struct block pinned[BLOCKS_PER_THREAD];
};

struct dispatch {
	const struct firmware *firmware;
	struct routes routes;
	struct combiner combiner;
	struct copy_threads copy_threads;
	struct slot_queue queue;
	struct slot slots[SLOT_QUEUE_MAX_SLOTS];
};

struct dispatch *dispatch_new(const struct firmware *firmware)
{
	struct dispatch *dispatch = calloc(1, sizeof(*dispatch));

	if (!dispatch || routes_init(&dispatch->routes, firmware) != 0) {
		free(dispatch);
		return NULL;
	}
	dispatch->firmware = firmware;
	combiner_init(&dispatch->combiner, firmware, dispatch->routes.shares_batches);
	copy_threads_init(&dispatch->copy_threads, firmware);
	slot_queue_init(&dispatch->queue, dispatch->slots, SLOT_QUEUE_MAX_SLOTS,
			sizeof(struct slot));
	for (size_t i = 0; i < SLOT_QUEUE_MAX_SLOTS; i++) {
		for (size_t j = 0; j < BLOCKS_PER_THREAD; j++)
			dispatch->slots[i].pinned[j].firmware = firmware;
	}
	return dispatch;
}

void dispatch_free(struct dispatch *dispatch)
{
	if (!dispatch)
		return;
	for (size_t i = 0; i < SLOT_QUEUE_MAX_SLOTS; i++) {
		lane_close(&dispatch->slots[i].zero_copy);
		for (size_t j = 0; j < BLOCKS_PER_THREAD; j++)
			block_clear(&dispatch->slots[i].pinned[j]);
	}
	slot_queue_destroy(&dispatch->queue);
	copy_threads_destroy(&dispatch->copy_threads);
	combiner_destroy(&dispatch->combiner);
	free(dispatch);
}

static void take_path(struct dispatch *dispatch, enum path path, struct request *request)
{
	if (path == PATH_BATCH) {
		combiner_offer(&dispatch->combiner, request);
		return;
	}

	struct slot *slot = slot_queue_enter(&dispatch->queue);
	if (path == PATH_ZERO_COPY)
		zero_copy_serve(dispatch->firmware, &slot->zero_copy, request);
	else if (path == PATH_PINNED)
		pinned_serve(&dispatch->copy_threads, slot->pinned, dispatch->routes.min_chunk,
			     request);
	else
		request_answer(request, plain_serve(dispatch->firmware, request), 0);
	slot_queue_leave(&dispatch->queue, slot);
}

/* A request that finds the device busy tries again. One that its path gives back goes plain. */
int dispatch_serve(struct dispatch *dispatch, struct request *request)
{
	enum path path = routes_choose(&dispatch->routes, request);

	while (!request->is_answered) {
		unsigned int tries = request->tries;

		take_path(dispatch, path, request);
		if (request->tries == tries)
			path = PATH_PLAIN;
	}
	return request->status;
}
