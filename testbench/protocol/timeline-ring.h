/*
 * The ring buffer: a ring of timed spans in shared memory. The layer and the workers write on it,
 * and clrig reads it, also after a crash. Writing takes no lock and orders no threads, since that
 * would hide a driver's races. This includes nothing of the layer's.
 */
#ifndef PROTOCOL_TIMELINE_RING_H
#define PROTOCOL_TIMELINE_RING_H

#include "host/latency.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The variable that has the ring buffer's path. */
#define TIMELINE_RING_VARIABLE "CLRIG_TIMELINE"
#define TIMELINE_RING_MAGIC UINT64_C(0x636c726967746170)
#define TIMELINE_RING_SLOTS 32768
/* After the first failure, this share of the ring is filled with what follows. */
#define TIMELINE_RING_AFTER_FAILURE_DIVISOR 4
/* Slots that a new span tries, while it finds them taken by spans that must stay. */
#define TIMELINE_RING_TRIES 8

enum span_kind {
	SPAN_REQUEST, /* the rig is in the driver, or runs a vector */
	SPAN_CALL,
	SPAN_SYNC,
	SPAN_CALLBACK,
	SPAN_PENDING,	/* a command, from its enqueue until the host learns of its end */
	SPAN_COMMAND,	/* a held command, while it runs */
	SPAN_VIOLATION, /* this and the next are instants */
	SPAN_SWITCH,
	SPAN_KINDS
};

enum span_flag {
	SPAN_FAILED = 1 << 0,
	SPAN_INVOLVED = 1 << 1,
	SPAN_UNFINISHED = 1 << 2,
};

struct timeline_ring_span {
	uint64_t ticket; /* from 1, in the order of writing; 0 in a slot that is being written */
	uint64_t start, end; /* times of clock_now(); the end is 0 while the span is open */
	int32_t pid, tid;
	uint32_t thread, stack; /* the layer's ids, or 0 */
	uint32_t queue;		/* of a command: its generation */
	uint32_t host_thread;	/* of a request: 1 + the host thread's number, or 0 */
	int32_t status;
	uint8_t kind, flags;
	char name[74];
};

struct timeline_ring {
	uint64_t magic;
	uint64_t mask;		/* one less than the power of two of slots that are in use */
	uint64_t origin;	/* tickets up to this one are from before the last rewind */
	uint64_t head;		/* the last ticket given out */
	uint64_t last;		/* the last that will be; 0 until something has failed */
	uint64_t offered;	/* spans since the rewind */
	uint64_t late;		/* those of them that came after `last` */
	struct latency latency; /* of requests, whether or not their spans were kept */
	struct timeline_ring_span slots[TIMELINE_RING_SLOTS];
};

#define TIMELINE_RING_GET(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define TIMELINE_RING_SET(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELAXED)
#define TIMELINE_RING_COUNT(place) __atomic_add_fetch(&(place), 1, __ATOMIC_RELAXED)

/* NULL if no timeline is being recorded. */
static inline struct timeline_ring *timeline_ring_open(void)
{
	const char *path = getenv(TIMELINE_RING_VARIABLE);
	struct stat status;

	if (!path || stat(path, &status) < 0 || status.st_size != sizeof(struct timeline_ring))
		return NULL;

	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct timeline_ring *ring =
		mmap(NULL, sizeof(*ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (fd >= 0)
		close(fd);
	return ring != MAP_FAILED && ring->magic == TIMELINE_RING_MAGIC ? ring : NULL;
}

/* Forgets all spans. Nothing may be writing. */
static inline void timeline_ring_rewind(struct timeline_ring *ring)
{
	ring->origin = ring->head;
	ring->last = ring->offered = ring->late = 0;
}

/* The ring buffer is within reach of a wild write, so not even its mask is trusted. */
static inline size_t timeline_ring_count_slots(const struct timeline_ring *ring)
{
	return ring->mask % TIMELINE_RING_SLOTS + 1;
}

static inline struct timeline_ring_span *timeline_ring_slot(struct timeline_ring *ring,
							    uint64_t ticket)
{
	return &ring->slots[ticket & (timeline_ring_count_slots(ring) - 1)];
}

static inline bool timeline_ring_holds(const struct timeline_ring *ring,
				       const struct timeline_ring_span *slot)
{
	return TIMELINE_RING_GET(slot->ticket) > ring->origin;
}

static inline bool span_is_on_queue(const struct timeline_ring_span *span)
{
	return span->kind == SPAN_PENDING || span->kind == SPAN_COMMAND;
}

/* The span with that ticket; NULL if it has been overwritten, or for ticket 0. */
static inline struct timeline_ring_span *timeline_ring_find(struct timeline_ring *ring,
							    uint64_t ticket)
{
	struct timeline_ring_span *slot = timeline_ring_slot(ring, ticket);

	return ticket && TIMELINE_RING_GET(slot->ticket) == ticket ? slot : NULL;
}

/* A call that hangs must still be there, however much other threads have done since. */
static inline bool timeline_ring_must_keep(const struct timeline_ring *ring,
					   const struct timeline_ring_span *slot)
{
	return timeline_ring_holds(ring, slot) &&
	       (slot->flags & SPAN_FAILED || (!slot->end && slot->kind != SPAN_PENDING));
}

/* @return its ticket, or 0 if there was no room */
static inline uint64_t timeline_ring_place(struct timeline_ring *ring,
					   const struct timeline_ring_span *span)
{
	for (int i = 0; i < TIMELINE_RING_TRIES; i++) {
		uint64_t ticket = TIMELINE_RING_COUNT(ring->head);
		struct timeline_ring_span *slot = timeline_ring_slot(ring, ticket);

		if (timeline_ring_must_keep(ring, slot))
			continue;
		*slot = *span;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		TIMELINE_RING_SET(slot->ticket, ticket);
		return ticket;
	}
	return 0;
}

/* The same for a new span, which is counted, and left out once the ring buffer has stopped. */
static inline uint64_t timeline_ring_write(struct timeline_ring *ring,
					   const struct timeline_ring_span *span)
{
	uint64_t last = TIMELINE_RING_GET(ring->last);

	TIMELINE_RING_COUNT(ring->offered);
	if (last && TIMELINE_RING_GET(ring->head) >= last) {
		TIMELINE_RING_COUNT(ring->late);
		return 0;
	}
	return timeline_ring_place(ring, span);
}

static inline void timeline_ring_end(struct timeline_ring *ring, uint64_t ticket, uint64_t now,
				     int status)
{
	struct timeline_ring_span *span = timeline_ring_find(ring, ticket);

	if (span && !span->end) {
		span->status = status;
		span->end = now;
	}
}

/* Sets flags of a span, which may be NULL. The first failure makes the ring buffer stop soon. */
static inline void timeline_ring_flag(struct timeline_ring *ring, struct timeline_ring_span *span,
				      unsigned int flags)
{
	if (span)
		span->flags |= (uint8_t)flags;
	if (flags & SPAN_FAILED && !TIMELINE_RING_GET(ring->last))
		TIMELINE_RING_SET(ring->last, TIMELINE_RING_GET(ring->head) +
						      timeline_ring_count_slots(ring) /
							      TIMELINE_RING_AFTER_FAILURE_DIVISOR);
}

#endif
