/*
 * Hands out a few places, in order of arrival. More threads at a time would not keep the device
 * busier, and each holds device memory of its own.
 */
#ifndef THREE_CALL_SLOT_QUEUE_H
#define THREE_CALL_SLOT_QUEUE_H

#include <pthread.h>
#include <stddef.h>

#define TURNSTILE_MAX_PLACES 16

struct turnstile {
	pthread_mutex_t lock;
	struct waiter *first, *last;
	void *idle[TURNSTILE_MAX_PLACES]; /* the one used last comes first, so the rest stay empty
					   */
	size_t n_idle;
};

/* The places are the @p count items of an array, each of @p size bytes. */
void turnstile_init(struct turnstile *turnstile, void *places, size_t count, size_t size);
void turnstile_destroy(struct turnstile *turnstile);

/* Sleeps until a place is free. @return that. */
void *turnstile_enter(struct turnstile *turnstile);
void turnstile_leave(struct turnstile *turnstile, void *place);

#endif
