/*
 * Hands out a few slots, in order of arrival. More threads at a time would not keep the device
 * busier, and each holds device memory of its own.
 */
#ifndef THREE_CALL_SLOT_QUEUE_H
#define THREE_CALL_SLOT_QUEUE_H

#include <pthread.h>
#include <stddef.h>

#define SLOT_QUEUE_MAX_SLOTS 16

struct slot_queue {
	pthread_mutex_t lock;
	struct waiter *first, *last;
	void *idle[SLOT_QUEUE_MAX_SLOTS]; /* the one used last comes first, so the rest stay empty
					   */
	size_t n_idle;
};

/* The slots are the @p count items of an array, each of @p size bytes. */
void slot_queue_init(struct slot_queue *queue, void *slots, size_t count, size_t size);
void slot_queue_destroy(struct slot_queue *queue);

/* Sleeps until a slot is free. @return that. */
void *slot_queue_enter(struct slot_queue *queue);
void slot_queue_leave(struct slot_queue *queue, void *slot);

#endif
