#include "config.h"

#include "driver/three-call/slot-queue.h"

#include <errno.h>
#include <semaphore.h>

struct waiter {
	struct waiter *next;
	void *slot; /* from whoever wakes it */
	sem_t wake;
};

void slot_queue_init(struct slot_queue *queue, void *slots, size_t count, size_t size)
{
	*queue = (struct slot_queue){.n_idle = count};
	pthread_mutex_init(&queue->lock, NULL);
	for (size_t i = 0; i < count; i++)
		queue->idle[i] = (char *)slots + i * size;
}

void slot_queue_destroy(struct slot_queue *queue)
{
	pthread_mutex_destroy(&queue->lock);
}

/* Gives up the lock. */
static void *wait_in_line(struct slot_queue *queue)
{
	struct waiter self = {0};

	sem_init(&self.wake, 0, 0);
	*(queue->first ? &queue->last->next : &queue->first) = &self;
	queue->last = &self;
	pthread_mutex_unlock(&queue->lock);
	while (sem_wait(&self.wake) != 0 && errno == EINTR)
		continue;
	sem_destroy(&self.wake);
	/* Whoever woke this thread took it off the line first. */
	return self.slot; /* NOLINT(clang-analyzer-core.StackAddressEscape) */
}

void *slot_queue_enter(struct slot_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	if (queue->n_idle == 0)
		return wait_in_line(queue);

	void *slot = queue->idle[--queue->n_idle];
	pthread_mutex_unlock(&queue->lock);
	return slot;
}

/* The slot goes straight to the next in line, so that a newcomer cannot take it first. */
void slot_queue_leave(struct slot_queue *queue, void *slot)
{
	pthread_mutex_lock(&queue->lock);
	struct waiter *next = queue->first;
	if (next)
		queue->first = next->next;
	else
		queue->idle[queue->n_idle++] = slot;
	pthread_mutex_unlock(&queue->lock);

	if (next) {
		next->slot = slot;
		sem_post(&next->wake);
	}
}
