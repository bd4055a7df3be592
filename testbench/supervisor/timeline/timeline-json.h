/* From the ring buffer to a report's timeline. */
#ifndef TIMELINE_TIMELINE_JSON_H
#define TIMELINE_TIMELINE_JSON_H

#include "testbench/protocol/timeline-ring.h"

#include <jansson.h>

/* As timeline_take(). */
json_t *transcript_make(const struct timeline_ring *timeline_ring, const char *journals,
			bool marked);

#endif
