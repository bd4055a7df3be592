#include "config.h"

#include "driver/three-call/request-batch.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#define MAX_YIELDS 8

struct batch *batch_new(size_t room)
{
	struct batch *batch = calloc(1, sizeof(*batch));

	if (!batch)
		return NULL;
	batch->room = room;
	latch_init(&batch->prepared);
	latch_init(&batch->served);
	sem_init(&batch->packed, 0, 0);
	return batch;
}

void batch_free(struct batch *batch)
{
	sem_destroy(&batch->packed);
	latch_destroy(&batch->served);
	latch_destroy(&batch->prepared);
	free(batch);
}

bool batch_add(struct batch *batch, const struct firmware *firmware, struct request *request)
{
	size_t n_groups = batch->n_groups + firmware_count_groups(firmware, request->count);

	if (n_groups > batch->room)
		return false;
	request->group = batch->n_groups;
	batch->n_groups = n_groups;
	batch->n_requests++;
	return true;
}

void batch_prepare(struct batch *batch, struct block *block)
{
	batch->block = block;
	batch->rc = block_begin(block, batch->room);
	latch_open(&batch->prepared);
}

void batch_pack(struct batch *batch, const struct request *request)
{
	latch_wait(&batch->prepared);
	if (batch->rc == 0)
		block_put(batch->block, request);
	sem_post(&batch->packed);
}

void batch_launch(struct batch *batch)
{
	for (size_t i = 0; i < batch->n_requests; i++) {
		while (sem_wait(&batch->packed) != 0 && errno == EINTR)
			continue;
	}
	batch->n_unfinished = batch->n_requests;
	if (batch->rc == 0)
		batch->rc = block_start(batch->block, batch->n_groups);
	/* With many callers, the others have a better use for the core. */
	if (batch->rc == 0 && batch->n_requests == 1)
		lane_spin(&batch->block->lane);
	if (batch->rc == 0)
		batch->rc = block_wait(batch->block);
}

void batch_announce(struct batch *batch)
{
	latch_open(&batch->served);
}

bool batch_finish(struct batch *batch, struct request *request)
{
	for (int i = 0; batch->yields_since && i < MAX_YIELDS && !batch->served.is_open; i++)
		sched_yield();
	latch_wait(&batch->served);
	if (batch->rc == 0)
		request_answer(request, 0, block_get(batch->block, request));
	else if (batch->n_requests == 1)
		request_answer(request, batch->rc, STATUS_BUSY);
	return --batch->n_unfinished == 0;
}
