/* From the ring buffer to a report's timeline. */
#ifndef TIMELINE_TIMELINE_JSON_H
#define TIMELINE_TIMELINE_JSON_H

#include "testbench/protocol/timeline-ring.h"

#include <jansson.h>

/* As timeline_take(). */
json_t *timeline_to_json(const struct timeline_ring *ring, const char *journals, bool marked);

#endif
