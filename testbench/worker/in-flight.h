/*
 * What each of a worker's threads is at, for every service that runs items: vectors of a batch, or
 * sources of stress traffic. It is in the shared memory, where supervisor/suspects.h reads it.
 */
#ifndef WORKER_IN_FLIGHT_H
#define WORKER_IN_FLIGHT_H

#include "host/host-threads.h"

#include <stdbool.h>
#include <stddef.h>

struct request_note {
	_Atomic uint64_t item, index; /* the latter tells the item's requests apart */
	_Atomic uint64_t time;	      /* by clock_now(); 0 while there is no such request */
};

struct in_flight {
	_Atomic size_t preparing; /* one more than the item that is loaded or built; or 0 */
	struct thread_notes {
		_Alignas(64) struct request_note current; /* with the time when it began */
		/* The latest to end that went through the driver, and that did not. */
		struct request_note last_call, last_other;
	} threads[HOST_MAX_THREADS];
};

/* Relaxed: taking notes must not order the threads, or it would hide a driver's races. */
static inline void request_note_set(struct request_note *note, uint64_t item, uint64_t index,
				    uint64_t time)
{
	atomic_store_explicit(&note->item, item, memory_order_relaxed);
	atomic_store_explicit(&note->index, index, memory_order_relaxed);
	atomic_store_explicit(&note->time, time, memory_order_relaxed);
}

static inline void in_flight_begin(struct thread_notes *notes, size_t item, uint64_t index,
				   uint64_t now)
{
	request_note_set(&notes->current, item, index, now);
}

/* Only once its findings are sent, or a crash could leave it looking like a pass. */
static inline void in_flight_end(struct thread_notes *notes, bool called_driver, uint64_t now)
{
	request_note_set(called_driver ? &notes->last_call : &notes->last_other,
			 atomic_load_explicit(&notes->current.item, memory_order_relaxed),
			 atomic_load_explicit(&notes->current.index, memory_order_relaxed), now);
	atomic_store_explicit(&notes->current.time, 0, memory_order_relaxed);
}

#endif
