#include "config.h"

#include "testbench/worker/timeline-stamp.h"

#include "testbench/protocol/timeline-ring.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

static struct timeline_ring *timeline_ring;

/* A worker finds the variable as it starts. Later, a lock here would be a scheduling point. */
__attribute__((constructor)) static void find_timeline_ring(void)
{
	timeline_ring = timeline_ring_open();
}

/* Under the scheduler, clock_gettime() gives a virtual time, and moves it on. */
static uint64_t read_real_clock(void)
{
	struct timespec now = {0};

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

struct stamp stamp_begin(unsigned int thread, const char *format, ...)
{
	if (!timeline_ring)
		return (struct stamp){0};

	struct timeline_ring_span span = {
		.pid = getpid(), .tid = gettid(), .host_thread = thread + 1, .kind = SPAN_REQUEST};
	va_list args;

	va_start(args, format);
	vsnprintf(span.name, sizeof(span.name), format, args);
	va_end(args);
	span.start = read_real_clock();
	return (struct stamp){timeline_ring_write(timeline_ring, &span), span.start};
}

/* Otherwise a long request would be overwritten before its last calls, whose thread it names. */
static uint64_t move_to_head(uint64_t ticket)
{
	struct timeline_ring_span *old = timeline_ring_find(timeline_ring, ticket);

	if (!old || TIMELINE_RING_GET(timeline_ring->last))
		return ticket;

	struct timeline_ring_span copy = *old;

	copy.ticket = 0;

	uint64_t moved = timeline_ring_place(timeline_ring, &copy);

	if (moved)
		TIMELINE_RING_SET(old->ticket, 0);
	return moved ? moved : ticket;
}

void stamp_end(struct stamp stamp, int status, bool failed)
{
	if (!timeline_ring)
		return;
	stamp.ticket = move_to_head(stamp.ticket);
	if (failed)
		timeline_ring_flag(timeline_ring, timeline_ring_find(timeline_ring, stamp.ticket),
				   SPAN_FAILED);
	timeline_ring_end(timeline_ring, stamp.ticket, read_real_clock(), status);
}

void stamp_count(struct stamp stamp)
{
	if (timeline_ring)
		latency_record(&timeline_ring->latency, read_real_clock() - stamp.start);
}

void stamp_forget_all(void)
{
	if (timeline_ring)
		timeline_ring_rewind(timeline_ring);
}
