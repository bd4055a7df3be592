#include "config.h"

#include "driver/three-call/pinned.h"

#include <sys/param.h>

/*
 * In elements. A block then has 4 MiB, which takes much longer to send than to enqueue. Smaller and
 * larger chunks are both slower on a GPU, and more than two in flight gain nothing.
 */
#define MAX_CHUNK (512 << 10)

/* Nothing overlaps the first chunk's way in or the last one's way out, so there are several. */
#define PREFERRED_CHUNKS 4

struct pipeline {
	struct block *blocks;
	const struct request *request;
	size_t chunk_size;
	size_t started, finished; /* chunks */
	int rc;
	cl_int word;
};

static struct request get_chunk(const struct pipeline *pipeline, size_t index)
{
	struct request chunk = *pipeline->request;
	size_t first = index * pipeline->chunk_size;

	chunk.count = MIN(pipeline->chunk_size, chunk.count - first);
	chunk.input1 += first;
	chunk.input2 += first;
	chunk.output += first;
	return chunk;
}

static bool is_well(const struct pipeline *pipeline)
{
	return pipeline->rc == 0 && pipeline->word == 0;
}

static void start_next(struct pipeline *pipeline)
{
	struct block *block = &pipeline->blocks[pipeline->started % PINNED_BLOCKS];
	struct request chunk = get_chunk(pipeline, pipeline->started);
	size_t n_groups = firmware_count_groups(block->firmware, chunk.count);

	pipeline->rc = block_begin(block, n_groups);
	if (pipeline->rc == 0) {
		block_put(block, &chunk);
		pipeline->rc = block_start(block, n_groups);
	}
	pipeline->started += pipeline->rc == 0;
}

/* The first chunk that goes wrong decides. Any after it are only waited for. */
static void finish_oldest(struct pipeline *pipeline)
{
	struct block *block = &pipeline->blocks[pipeline->finished % PINNED_BLOCKS];
	struct request chunk = get_chunk(pipeline, pipeline->finished++);
	int rc = block_wait(block);

	if (is_well(pipeline))
		pipeline->rc = rc;
	if (is_well(pipeline))
		pipeline->word = block_get(block, &chunk);
}

void pinned_serve(struct block blocks[PINNED_BLOCKS], size_t min_chunk, struct request *request)
{
	size_t wanted = MIN(MAX(request->count / PREFERRED_CHUNKS, min_chunk), MAX_CHUNK);
	struct pipeline pipeline = {blocks, request,
				    .chunk_size = roundup(wanted, blocks->firmware->group_size)};
	size_t n_chunks = howmany(request->count, pipeline.chunk_size);

	while (is_well(&pipeline) && pipeline.started < n_chunks) {
		if (pipeline.started - pipeline.finished < PINNED_BLOCKS)
			start_next(&pipeline);
		else
			finish_oldest(&pipeline);
	}
	while (pipeline.finished < pipeline.started)
		finish_oldest(&pipeline);
	request_answer(request, pipeline.rc, pipeline.word);
}
