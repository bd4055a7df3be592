#include "config.h"

#include "driver/three-call/copy-threads.h"

#include "util/cores.h"

#include <errno.h>
#include <signal.h>
#include <sys/param.h>

void copy_threads_init(struct copy_threads *threads, const struct firmware *firmware)
{
	/* Oclgrind is not thread-safe. */
	*threads = (struct copy_threads){.n_cores = firmware->is_simulated ? 1 : cores_count()};
	pthread_mutex_init(&threads->lock, NULL);
	for (size_t i = 0; i < COPY_THREADS_MAX; i++) {
		struct copy_thread *thread = &threads->all[i];

		sem_init(&thread->start, 0, 0);
		sem_init(&thread->done, 0, 0);
		for (size_t j = 0; j < BLOCKS_PER_THREAD; j++)
			thread->blocks[j].firmware = firmware;
		thread->next = threads->idle;
		threads->idle = thread;
	}
}

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0 && errno == EINTR)
		continue;
}

void copy_threads_destroy(struct copy_threads *threads)
{
	for (size_t i = 0; i < COPY_THREADS_MAX; i++) {
		struct copy_thread *thread = &threads->all[i];

		if (thread->is_started) {
			thread->work = NULL;
			sem_post(&thread->start);
			pthread_join(thread->id, NULL);
		}
		for (size_t j = 0; j < BLOCKS_PER_THREAD; j++)
			block_clear(&thread->blocks[j]);
		sem_destroy(&thread->done);
		sem_destroy(&thread->start);
	}
	pthread_mutex_destroy(&threads->lock);
}

static void *serve(void *argument)
{
	struct copy_thread *thread = argument;

	for (wait_for(&thread->start); thread->work; wait_for(&thread->start)) {
		thread->work(thread->context, thread->blocks);
		sem_post(&thread->done);
	}
	return NULL;
}

/* The program's signals are for its own threads. */
static bool start(struct copy_thread *thread)
{
	sigset_t all, before;

	if (thread->is_started)
		return true;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	thread->is_started = pthread_create(&thread->id, NULL, serve, thread) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return thread->is_started;
}

/* No caller gets more than its share of the cores. */
static struct copy_thread *borrow(struct copy_threads *threads, size_t most)
{
	struct copy_thread *borrowed = NULL, *thread;

	pthread_mutex_lock(&threads->lock);
	threads->n_callers++;
	most = MIN(most, MAX(threads->n_cores / threads->n_callers, 1) - 1);
	for (; most && threads->n_callers + threads->n_borrowed < threads->n_cores &&
	       (thread = threads->idle);
	     most--) {
		threads->n_borrowed++;
		threads->idle = thread->next;
		thread->next = borrowed;
		borrowed = thread;
	}
	pthread_mutex_unlock(&threads->lock);
	return borrowed;
}

static void give_back(struct copy_threads *threads, struct copy_thread *borrowed)
{
	pthread_mutex_lock(&threads->lock);
	threads->n_callers--;
	while (borrowed) {
		struct copy_thread *thread = borrowed;

		borrowed = thread->next;
		thread->next = threads->idle;
		threads->idle = thread;
		threads->n_borrowed--;
	}
	pthread_mutex_unlock(&threads->lock);
}

void copy_threads_run(struct copy_threads *threads, size_t most, copy_fn *work, void *context,
		      struct block blocks[BLOCKS_PER_THREAD])
{
	struct copy_thread *borrowed = borrow(threads, most);

	for (struct copy_thread *thread = borrowed; thread && start(thread);
	     thread = thread->next) {
		thread->work = work;
		thread->context = context;
		sem_post(&thread->start);
	}
	work(context, blocks);
	for (struct copy_thread *thread = borrowed; thread && thread->is_started;
	     thread = thread->next)
		wait_for(&thread->done);
	give_back(threads, borrowed);
}
