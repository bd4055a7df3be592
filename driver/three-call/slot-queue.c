#include "config.h"

#include "driver/three-call/slot-queue.h"

#include <errno.h>
#include <semaphore.h>

struct waiter {
	struct waiter *next;
	void *place; /* from whoever wakes it */
	sem_t wake;
};

void turnstile_init(struct turnstile *turnstile, void *places, size_t count, size_t size)
{
	*turnstile = (struct turnstile){.n_idle = count};
	pthread_mutex_init(&turnstile->lock, NULL);
	for (size_t i = 0; i < count; i++)
		turnstile->idle[i] = (char *)places + i * size;
}

void turnstile_destroy(struct turnstile *turnstile)
{
	pthread_mutex_destroy(&turnstile->lock);
}

/* Gives up the lock. */
static void *wait_in_line(struct turnstile *turnstile)
{
	struct waiter self = {0};

	sem_init(&self.wake, 0, 0);
	*(turnstile->first ? &turnstile->last->next : &turnstile->first) = &self;
	turnstile->last = &self;
	pthread_mutex_unlock(&turnstile->lock);
	while (sem_wait(&self.wake) != 0 && errno == EINTR)
		continue;
	sem_destroy(&self.wake);
	/* Whoever woke this thread took it off the line first. */
	return self.place; /* NOLINT(clang-analyzer-core.StackAddressEscape) */
}

void *turnstile_enter(struct turnstile *turnstile)
{
	pthread_mutex_lock(&turnstile->lock);
	if (turnstile->n_idle == 0)
		return wait_in_line(turnstile);

	void *place = turnstile->idle[--turnstile->n_idle];
	pthread_mutex_unlock(&turnstile->lock);
	return place;
}

/* The place goes straight to the next in line, so that a newcomer cannot take it first. */
void turnstile_leave(struct turnstile *turnstile, void *place)
{
	pthread_mutex_lock(&turnstile->lock);
	struct waiter *next = turnstile->first;
	if (next)
		turnstile->first = next->next;
	else
		turnstile->idle[turnstile->n_idle++] = place;
	pthread_mutex_unlock(&turnstile->lock);

	if (next) {
		next->place = place;
		sem_post(&next->wake);
	}
}
