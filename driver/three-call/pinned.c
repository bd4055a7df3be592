#include "config.h"

#include "driver/three-call/pinned.h"

#include <stdatomic.h>
#include <sys/param.h>

/*
 * In elements. A block then has 4 MiB, which takes much longer to send than to enqueue. Smaller and
 * larger chunks are both slower on a GPU, and more than two in flight gain nothing.
 */
#define MAX_CHUNK (512 << 10)

/* Nothing overlaps the first chunk's way in or the last one's way out, so there are several. */
#define PREFERRED_CHUNKS 4

/* A request in chunks, which several threads may share. */
struct chunks {
	const struct request *request;
	size_t size, count;
	atomic_size_t n_taken;

	atomic_bool has_failed; /* whoever sets it fills in the next two */
	int rc;
	cl_int word;
};

static struct request get_chunk(const struct chunks *chunks, size_t index)
{
	struct request chunk = *chunks->request;
	size_t first = index * chunks->size;

	chunk.count = MIN(chunks->size, chunk.count - first);
	chunk.input1 += first;
	chunk.input2 += first;
	chunk.output += first;
	return chunk;
}

/* The first chunk that goes wrong decides. */
static void note_result(struct chunks *chunks, int rc, cl_int word)
{
	if ((rc != 0 || word != 0) && !atomic_exchange(&chunks->has_failed, true)) {
		chunks->rc = rc;
		chunks->word = word;
	}
}

/* @return whether @p chunk is now on its way */
static bool start_next(struct chunks *chunks, struct block *block, struct request *chunk)
{
	size_t index = chunks->has_failed ? chunks->count : chunks->n_taken++;

	if (index >= chunks->count)
		return false;
	*chunk = get_chunk(chunks, index);

	size_t n_groups = firmware_count_groups(block->firmware, chunk->count);
	int rc = block_begin(block, n_groups);
	if (rc == 0) {
		block_put(block, chunk);
		rc = block_start(block, n_groups);
	}
	note_result(chunks, rc, 0);
	return rc == 0;
}

/* After a failure, chunks are only waited for. */
static void finish(struct chunks *chunks, struct block *block, const struct request *chunk)
{
	int rc = block_wait(block);

	note_result(chunks, rc, rc == 0 && !chunks->has_failed ? block_get(block, chunk) : 0);
}

static void send_chunks(void *context, struct block blocks[BLOCKS_PER_THREAD])
{
	struct request in_flight[BLOCKS_PER_THREAD];
	size_t started = 0, finished = 0;

	for (;;) {
		size_t next = started % BLOCKS_PER_THREAD, oldest = finished % BLOCKS_PER_THREAD;

		if (started - finished < BLOCKS_PER_THREAD &&
		    start_next(context, &blocks[next], &in_flight[next])) {
			started++;
		} else if (finished < started) {
			finish(context, &blocks[oldest], &in_flight[oldest]);
			finished++;
		} else {
			return;
		}
	}
}

void pinned_serve(struct copy_threads *threads, struct block blocks[BLOCKS_PER_THREAD],
		  size_t min_chunk, struct request *request)
{
	size_t wanted = MIN(MAX(request->count / PREFERRED_CHUNKS, min_chunk), MAX_CHUNK);
	struct chunks chunks = {request, .size = roundup(wanted, blocks->firmware->group_size)};

	chunks.count = howmany(request->count, chunks.size);
	copy_threads_run(threads, (chunks.count - 1) / BLOCKS_PER_THREAD, send_chunks, &chunks,
			 blocks);
	request_answer(request, chunks.rc, chunks.word);
}
