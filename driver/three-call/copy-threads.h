/*
 * Threads that take a share of a large request on the pinned path, since one core copies far more
 * slowly than the bus transfers. They are started when first wanted, and only on cores that callers
 * leave idle. Without them, a caller does all the work itself.
 */
#ifndef THREE_CALL_COPY_THREADS_H
#define THREE_CALL_COPY_THREADS_H

#include "driver/three-call/block.h"

#include <pthread.h>
#include <semaphore.h>

#define COPY_THREADS_MAX 15

/* The host copies one chunk while the device has another. */
#define BLOCKS_PER_THREAD 2

typedef void copy_fn(void *context, struct block blocks[BLOCKS_PER_THREAD]);

struct copy_thread {
	struct copy_thread *next; /* among the idle, or those of one caller */
	pthread_t id;
	bool is_started;
	sem_t start, done;
	copy_fn *work; /* NULL ends the thread */
	void *context;
	struct block blocks[BLOCKS_PER_THREAD];
};

struct copy_threads {
	size_t n_cores;
	pthread_mutex_t lock; /* guards the next three */
	struct copy_thread *idle;
	size_t n_callers, n_borrowed;
	struct copy_thread all[COPY_THREADS_MAX];
};

void copy_threads_init(struct copy_threads *threads, const struct firmware *firmware);
void copy_threads_destroy(struct copy_threads *threads);

/*
 * Calls @p work with the caller's @p blocks, and meanwhile on up to @p most other threads with
 * theirs. Returns when all have. Thread-safe.
 */
void copy_threads_run(struct copy_threads *threads, size_t most, copy_fn *work, void *context,
		      struct block blocks[BLOCKS_PER_THREAD]);

#endif
