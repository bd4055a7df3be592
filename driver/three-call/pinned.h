/*
 * The pinned path, for a device with memory of its own. A request goes in chunks, through blocks
 * that each have a queue. The caller and any idle copy threads each take the next chunk in turn.
 */
#ifndef THREE_CALL_PINNED_H
#define THREE_CALL_PINNED_H

#include "driver/three-call/copy-threads.h"

/*
 * No chunk but the last has fewer than @p min_chunk elements. A busy device leaves it unanswered.
 */
void pinned_serve(struct copy_threads *threads, struct block blocks[BLOCKS_PER_THREAD],
		  size_t min_chunk, struct request *request);

#endif
