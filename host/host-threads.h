/* The host model: threads that are released together against one driver. */
#ifndef HOST_HOST_THREADS_H
#define HOST_HOST_THREADS_H

#include <stdatomic.h>
#include <stdint.h>

#define HOST_MAX_THREADS 4096

/*
 * Calls @p body on @p threads new threads at once, and waits for them.
 * @return 0, or an errno value when they could not all be started; then none has run.
 */
int host_run(unsigned int threads, void (*body)(unsigned int thread, void *context), void *context);

/*
 * Also calls @p on_lost, on the calling thread, soon after a thread has ended inside @p body, as by
 * pthread_exit(), cancellation or the exit system call. The others may be waiting for it in vain.
 */
int host_run_watched(unsigned int threads, void (*body)(unsigned int thread, void *context),
		     void (*on_lost)(void *context), void *context);

/* How many requests really were inside the driver together. It starts zeroed. */
struct concurrency {
	atomic_uint now, peak;
	_Atomic uint64_t requests, sum; /* sum adds up what each request found, itself included */
};

/* Brackets one request. @return how many are in flight with this one. */
unsigned int concurrency_enter(struct concurrency *concurrency);
void concurrency_leave(struct concurrency *concurrency);

/* Adds the record of @p part, which is no longer changing, to @p total. */
void concurrency_add(struct concurrency *total, const struct concurrency *part);
double concurrency_get_mean(const struct concurrency *concurrency);

#endif
