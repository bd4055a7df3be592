#include "config.h"

#include "host/host-threads.h"

#include "util/alloc.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#define WATCH_NANOSECONDS 50000000

struct host {
	pthread_mutex_t gate; /* held until every thread exists, or one has failed to */
	int error;
	pthread_barrier_t start;
	void (*body)(unsigned int thread, void *context);
	void *context;
};

struct host_thread {
	struct host *host;
	pthread_t id;
	unsigned int index;
	bool returned, joined;
};

static void *thread_main(void *argument)
{
	struct host_thread *thread = argument;
	struct host *host = thread->host;

	pthread_mutex_lock(&host->gate);
	pthread_mutex_unlock(&host->gate);
	if (!host->error) {
		pthread_barrier_wait(&host->start);
		host->body(thread->index, host->context);
	}
	thread->returned = true;
	return NULL;
}

static bool join_soon(pthread_t id)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_nsec += WATCH_NANOSECONDS;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
	return pthread_timedjoin_np(id, NULL, &deadline) == 0;
}

/* Each round waits a moment for one thread, and only looks at the others. */
static void join_watched(struct host_thread *all, unsigned int count,
			 void (*on_lost)(void *context), void *context)
{
	for (unsigned int left = count; left;) {
		bool waited = false;

		for (struct host_thread *thread = all; thread < all + count; thread++) {
			if (thread->joined)
				continue;
			thread->joined = waited ? pthread_tryjoin_np(thread->id, NULL) == 0
						: join_soon(thread->id);
			waited |= !thread->joined;
			left -= thread->joined;
			if (thread->joined && !thread->returned)
				on_lost(context);
		}
	}
}

int host_run(unsigned int threads, void (*body)(unsigned int thread, void *context), void *context)
{
	return host_run_watched(threads, body, NULL, context);
}

int host_run_watched(unsigned int threads, void (*body)(unsigned int thread, void *context),
		     void (*on_lost)(void *context), void *context)
{
	struct host host = {.gate = PTHREAD_MUTEX_INITIALIZER, .body = body, .context = context};
	unsigned int started = 0;

	if (threads > HOST_MAX_THREADS || pthread_barrier_init(&host.start, NULL, threads) != 0)
		return EINVAL;

	struct host_thread *all = xcalloc(threads, sizeof(*all));

	pthread_mutex_lock(&host.gate);
	while (started < threads && !host.error) {
		all[started] = (struct host_thread){.host = &host, .index = started};
		host.error = pthread_create(&all[started].id, NULL, thread_main, &all[started]);
		started += !host.error;
	}
	pthread_mutex_unlock(&host.gate);

	if (on_lost)
		join_watched(all, started, on_lost, context);
	for (unsigned int i = 0; !on_lost && i < started; i++)
		pthread_join(all[i].id, NULL);
	pthread_barrier_destroy(&host.start);
	free(all);
	return host.error;
}

/* Relaxed throughout: counting must not order the threads, or it would hide a driver's races. */
static void raise_peak(struct concurrency *concurrency, unsigned int value)
{
	unsigned int peak = atomic_load_explicit(&concurrency->peak, memory_order_relaxed);

	while (peak < value &&
	       !atomic_compare_exchange_weak_explicit(&concurrency->peak, &peak, value,
						      memory_order_relaxed, memory_order_relaxed))
		;
}

unsigned int concurrency_enter(struct concurrency *concurrency)
{
	unsigned int now =
		atomic_fetch_add_explicit(&concurrency->now, 1, memory_order_relaxed) + 1;

	raise_peak(concurrency, now);
	atomic_fetch_add_explicit(&concurrency->requests, 1, memory_order_relaxed);
	atomic_fetch_add_explicit(&concurrency->sum, now, memory_order_relaxed);
	return now;
}

void concurrency_leave(struct concurrency *concurrency)
{
	atomic_fetch_sub_explicit(&concurrency->now, 1, memory_order_relaxed);
}

void concurrency_add(struct concurrency *total, const struct concurrency *part)
{
	raise_peak(total, part->peak);
	total->requests += part->requests;
	total->sum += part->sum;
}

double concurrency_get_mean(const struct concurrency *concurrency)
{
	return concurrency->requests ? (double)concurrency->sum / (double)concurrency->requests : 0;
}
