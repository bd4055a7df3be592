/* Inside a worker: putting requests on the timeline. These do nothing unless one is recorded. */
#ifndef WORKER_TIMELINE_STAMP_H
#define WORKER_TIMELINE_STAMP_H

#include "util/text.h"

#include <limits.h>
#include <stdint.h>

#define STAMP_NO_NUMBER UINT_MAX

struct stamp {
	uint64_t ticket, start;
};

/* @p thread is the number by which findings know the calling thread, or STAMP_NO_NUMBER. */
PRINTF(2, 3) struct stamp stamp_begin(unsigned int thread, const char *format, ...);

void stamp_end(struct stamp stamp, int status, bool failed);

/* Also adds the time since stamp_begin() to the latency histogram. */
void stamp_count(struct stamp stamp);

/* Drops what has been recorded so far, such as the rig's own setting up. */
void stamp_forget_all(void);

#endif
