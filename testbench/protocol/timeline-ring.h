/*
 * The tape: a ring of timed spans in shared memory. The layer and the workers write on it, and
 * clrig reads it, also after a crash. Writing takes no lock and orders no threads, since that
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

/* The variable that has the tape's path. */
#define TAPE_VARIABLE "CLRIG_TAPE"
#define TAPE_MAGIC UINT64_C(0x636c726967746170)
#define TAPE_SLOTS 32768
/* After the first failure, this share of the ring is filled with what follows. */
#define TAPE_AFTERMATH_DIVISOR 4
/* Slots that a new span tries, while it finds them taken by spans that must stay. */
#define TAPE_TRIES 8

enum span_kind {
	SPAN_REQUEST, /* the rig is in the driver, or runs a vector */
	SPAN_CALL,
	SPAN_SYNC,
	SPAN_CALLBACK,
	SPAN_PENDING, /* a command, from its enqueue until the host learns of its end */
	SPAN_COMMAND, /* a held command, while it runs */
	SPAN_BREACH,  /* this and the next are instants */
	SPAN_SWITCH,
	SPAN_KINDS
};

enum span_flag {
	SPAN_FAILED = 1 << 0,
	SPAN_INVOLVED = 1 << 1,
	SPAN_UNFINISHED = 1 << 2,
};

struct tape_span {
	uint64_t ticket; /* from 1, in the order of writing; 0 in a slot that is being written */
	uint64_t start, end; /* times of clock_now(); the end is 0 while the span is open */
	int32_t pid, tid;
	uint32_t thread, stack; /* the layer's ids, or 0 */
	uint32_t queue;		/* of a command: its generation */
	uint32_t seat;		/* of a request: 1 + the host thread's number, or 0 */
	int32_t status;
	uint8_t kind, flags;
	char name[74];
};

struct tape {
	uint64_t magic;
	uint64_t mask;		/* one less than the power of two of slots that are in use */
	uint64_t origin;	/* tickets up to this one are from before the last rewind */
	uint64_t head;		/* the last ticket given out */
	uint64_t last;		/* the last that will be; 0 until something has failed */
	uint64_t offered;	/* spans since the rewind */
	uint64_t late;		/* those of them that came after `last` */
	struct latency latency; /* of requests, whether or not their spans were kept */
	struct tape_span slots[TAPE_SLOTS];
};

#define TAPE_GET(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define TAPE_SET(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELAXED)
#define TAPE_COUNT(place) __atomic_add_fetch(&(place), 1, __ATOMIC_RELAXED)

/* NULL if no timeline is being recorded. */
static inline struct tape *tape_open(void)
{
	const char *path = getenv(TAPE_VARIABLE);
	struct stat status;

	if (!path || stat(path, &status) < 0 || status.st_size != sizeof(struct tape))
		return NULL;

	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct tape *tape = mmap(NULL, sizeof(*tape), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (fd >= 0)
		close(fd);
	return tape != MAP_FAILED && tape->magic == TAPE_MAGIC ? tape : NULL;
}

/* Forgets all spans. Nothing may be writing. */
static inline void tape_rewind(struct tape *tape)
{
	tape->origin = tape->head;
	tape->last = tape->offered = tape->late = 0;
}

/* The tape is within reach of a wild write, so not even its mask is trusted. */
static inline size_t tape_count_slots(const struct tape *tape)
{
	return tape->mask % TAPE_SLOTS + 1;
}

static inline struct tape_span *tape_slot(struct tape *tape, uint64_t ticket)
{
	return &tape->slots[ticket & (tape_count_slots(tape) - 1)];
}

static inline bool tape_holds(const struct tape *tape, const struct tape_span *slot)
{
	return TAPE_GET(slot->ticket) > tape->origin;
}

static inline bool span_is_on_queue(const struct tape_span *span)
{
	return span->kind == SPAN_PENDING || span->kind == SPAN_COMMAND;
}

/* The span with that ticket; NULL if it has been overwritten, or for ticket 0. */
static inline struct tape_span *tape_find(struct tape *tape, uint64_t ticket)
{
	struct tape_span *slot = tape_slot(tape, ticket);

	return ticket && TAPE_GET(slot->ticket) == ticket ? slot : NULL;
}

/* A call that hangs must still be there, however much other threads have done since. */
static inline bool tape_must_keep(const struct tape *tape, const struct tape_span *slot)
{
	return tape_holds(tape, slot) &&
	       (slot->flags & SPAN_FAILED || (!slot->end && slot->kind != SPAN_PENDING));
}

/* @return its ticket, or 0 if there was no room */
static inline uint64_t tape_place(struct tape *tape, const struct tape_span *span)
{
	for (int i = 0; i < TAPE_TRIES; i++) {
		uint64_t ticket = TAPE_COUNT(tape->head);
		struct tape_span *slot = tape_slot(tape, ticket);

		if (tape_must_keep(tape, slot))
			continue;
		*slot = *span;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		TAPE_SET(slot->ticket, ticket);
		return ticket;
	}
	return 0;
}

/* The same for a new span, which is counted, and left out once the tape has stopped. */
static inline uint64_t tape_write(struct tape *tape, const struct tape_span *span)
{
	uint64_t last = TAPE_GET(tape->last);

	TAPE_COUNT(tape->offered);
	if (last && TAPE_GET(tape->head) >= last) {
		TAPE_COUNT(tape->late);
		return 0;
	}
	return tape_place(tape, span);
}

static inline void tape_end(struct tape *tape, uint64_t ticket, uint64_t now, int status)
{
	struct tape_span *span = tape_find(tape, ticket);

	if (span && !span->end) {
		span->status = status;
		span->end = now;
	}
}

/* Sets flags of a span, which may be NULL. The first failure makes the tape stop soon. */
static inline void tape_flag(struct tape *tape, struct tape_span *span, unsigned int flags)
{
	if (span)
		span->flags |= (uint8_t)flags;
	if (flags & SPAN_FAILED && !TAPE_GET(tape->last))
		TAPE_SET(tape->last,
			 TAPE_GET(tape->head) + tape_count_slots(tape) / TAPE_AFTERMATH_DIVISOR);
}

#endif
