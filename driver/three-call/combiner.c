#include "config.h"

#include "driver/three-call/combiner.h"

#include "driver/three-call/request-batch.h"
#include "util/clock.h"

/*
 * In work-groups. Batches get twice the room whenever one fills up, until they have this much.
 * With less, the rate falls when there are a thousand threads.
 */
#define MAX_ROOM 4096

/*
 * With many callers, giving the core to the next caller is much cheaper than sleeping and being
 * woken. But any other work gets a whole time slice for each yield, which shows as a batch that
 * took too long. So callers yield only while that pays. One caller by itself never does, since it
 * gains nothing.
 */
#define YIELD_CAUTION 16
#define MIN_RECENT_CALLERS 16
#define RECENT_CALLERS_MEMORY 8 /* batches, roughly */
#define PROMPT_NS 1000000
#define PROMPT_NS_PER_CALLER 20000

void combiner_init(struct combiner *combiner, const struct firmware *firmware, bool is_shared)
{
	*combiner = (struct combiner){firmware, .room = BATCH_MAX_REQUEST_GROUPS};
	pthread_mutex_init(&combiner->lock, NULL);
	slot_queue_init(&combiner->device, combiner, 1, 0);
	slot_queue_init(&combiner->free_blocks, combiner->blocks, COMBINER_BLOCKS,
			sizeof(struct block));
	for (size_t i = 0; i < COMBINER_BLOCKS; i++)
		combiner->blocks[i] = (struct block){firmware, .is_shared = is_shared};
}

void combiner_destroy(struct combiner *combiner)
{
	for (size_t i = 0; i < COMBINER_BLOCKS; i++)
		block_clear(&combiner->blocks[i]);
	slot_queue_destroy(&combiner->free_blocks);
	slot_queue_destroy(&combiner->device);
	pthread_mutex_destroy(&combiner->lock);
}

static struct batch *open_batch(struct combiner *combiner, struct request *request)
{
	if (combiner->open)
		combiner->room = MIN(2 * combiner->room, MAX_ROOM);

	struct batch *batch = batch_new(combiner->room);
	if (!batch)
		return NULL;
	batch_add(batch, combiner->firmware, request);
	if (combiner->recent_callers >= MIN_RECENT_CALLERS && backoff_allows(&combiner->yielding))
		batch->yields_since = clock_now();
	return batch;
}

/* @return NULL when out of memory. */
static struct batch *join(struct combiner *combiner, struct request *request, bool *leads)
{
	pthread_mutex_lock(&combiner->lock);
	*leads = !combiner->open || !batch_add(combiner->open, combiner->firmware, request);
	if (*leads)
		combiner->open = open_batch(combiner, request);

	struct batch *batch = combiner->open;
	pthread_mutex_unlock(&combiner->lock);
	return batch;
}

/* @return whether it had filled up, which closed it already. */
static bool close_batch(struct combiner *combiner, const struct batch *batch)
{
	pthread_mutex_lock(&combiner->lock);
	bool is_full = combiner->open != batch;
	if (!is_full)
		combiner->open = NULL;
	combiner->recent_callers =
		MAX(batch->n_requests, combiner->recent_callers - howmany(combiner->recent_callers,
									  RECENT_CALLERS_MEMORY));
	pthread_mutex_unlock(&combiner->lock);
	return is_full;
}

static void judge_yielding(struct combiner *combiner, const struct batch *batch)
{
	uint64_t took = clock_now() - batch->yields_since;

	pthread_mutex_lock(&combiner->lock);
	backoff_note(&combiner->yielding,
		     took < PROMPT_NS + PROMPT_NS_PER_CALLER * combiner->recent_callers,
		     YIELD_CAUTION);
	pthread_mutex_unlock(&combiner->lock);
}

static void lead(struct combiner *combiner, struct batch *batch)
{
	void *turn = slot_queue_enter(&combiner->device);
	bool is_full = close_batch(combiner, batch);

	batch_launch(batch);
	if (batch->yields_since)
		judge_yielding(combiner, batch);

	/*
	 * A device of its own can work while callers are woken. One that shares the host's cores
	 * gains nothing from that, so the next batch, if this had room, waits for those who come
	 * straight back.
	 */
	if (is_full || !batch->block->is_shared) {
		slot_queue_leave(&combiner->device, turn);
		batch_announce(batch);
	} else {
		batch_announce(batch);
		slot_queue_leave(&combiner->device, turn);
	}
}

void combiner_offer(struct combiner *combiner, struct request *request)
{
	bool leads;
	struct batch *batch = join(combiner, request, &leads);

	if (!batch)
		return;
	if (leads)
		batch_prepare(batch, slot_queue_enter(&combiner->free_blocks));
	batch_pack(batch, request);
	if (leads)
		lead(combiner, batch);
	if (batch_finish(batch, request)) {
		slot_queue_leave(&combiner->free_blocks, batch->block);
		batch_free(batch);
	}
}
