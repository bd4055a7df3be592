/* From the tape to a report's timeline. */
#ifndef TIMELINE_TIMELINE_JSON_H
#define TIMELINE_TIMELINE_JSON_H

#include "testbench/protocol/timeline-ring.h"

#include <jansson.h>

/* As timeline_take(). */
json_t *transcript_make(const struct tape *tape, const char *journals, bool marked);

#endif
