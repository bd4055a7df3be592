/*
 * The pinned path, for a device with memory of its own. A request goes in chunks, through blocks
 * that each have a queue, so the host copies one chunk while the device has another.
 */
#ifndef THREE_CALL_PINNED_H
#define THREE_CALL_PINNED_H

#include "driver/three-call/block.h"

#define PINNED_BLOCKS 2

/*
 * No chunk but the last has fewer than @p min_chunk elements. A busy device leaves it unanswered.
 */
void pinned_serve(struct block blocks[PINNED_BLOCKS], size_t min_chunk, struct request *request);

#endif
