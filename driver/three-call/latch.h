/*
 * Threads sleep at a latch until it is opened, once. One system call wakes them all, which costs
 * fewer thread switches than a semaphore for each.
 */
#ifndef THREE_CALL_LATCH_H
#define THREE_CALL_LATCH_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct latch {
	pthread_mutex_t lock;
	pthread_cond_t opened;
	atomic_bool is_open;
};

static inline void latch_init(struct latch *latch)
{
	pthread_mutex_init(&latch->lock, NULL);
	pthread_cond_init(&latch->opened, NULL);
	atomic_init(&latch->is_open, false);
}

/* Not before latch_open() has returned, which may be later than every latch_wait(). */
static inline void latch_destroy(struct latch *latch)
{
	pthread_cond_destroy(&latch->opened);
	pthread_mutex_destroy(&latch->lock);
}

static inline void latch_open(struct latch *latch)
{
	pthread_mutex_lock(&latch->lock);
	latch->is_open = true;
	pthread_mutex_unlock(&latch->lock);
	pthread_cond_broadcast(&latch->opened);
}

static inline void latch_wait(struct latch *latch)
{
	if (latch->is_open)
		return;
	pthread_mutex_lock(&latch->lock);
	while (!latch->is_open)
		pthread_cond_wait(&latch->opened, &latch->lock);
	pthread_mutex_unlock(&latch->lock);
}

#endif
