/*
 * What all of the layer's code shares: the lock, threads, memory and the way to the runtime.
 *
 * One lock guards everything, clients' state included. All of the layer's functions and hooks run
 * with it held. It is dropped only around calls to the runtime and waits; a function that says
 * "unlocks" may do so, and other threads may then change whatever the caller has not pinned.
 */
#ifndef CORE_LAYER_H
#define CORE_LAYER_H

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Calls reach clients in this order, and return through them in the opposite one. */
enum client_id {
	CLIENT_REUSE,
	CLIENT_SIMULATOR,
	CLIENT_ACTIVITY,
	CLIENT_SCHEDULER,
	CLIENT_TIMELINE,
	CLIENT_RACES,
	CLIENT_MONITOR,
	CLIENT_SYNC, /* sync/, which the monitor builds on: it sees a call's return first */
	CLIENT_CRASH,
	CLIENT_CAPTURE,
	CLIENT_HOST_MEMORY,
	CLIENT_FAULTS,
	CLIENT_HOSTILE,
	CLIENT_DEVICES,
	CLIENT_TEST,
	CLIENT_COUNT
};

/* It lives in thread-local storage: keep the id, not the pointer. */
struct thread {
	uint32_t id;	 /* from 1, in order of first appearance */
	bool inside;	 /* in the layer or the runtime, so its calls are not the application's */
	bool of_runtime; /* the runtime started it, as far as the shim saw */
	unsigned callbacks; /* how many application callbacks it is in */
	struct call *call;  /* the innermost call that it is making */
	void *slot[CLIENT_COUNT];
};

/* Dynamic thread-local storage is allocated on first use, and can crash LeakSanitizer's scan. */
extern _Thread_local struct thread layer_self __attribute__((tls_model("initial-exec")));

/* The calling thread. Needs no lock. Its id is 0 until it first enters. */
static inline struct thread *layer_thread(void)
{
	return &layer_self;
}

/*
 * For code that the application calls. Takes the lock and marks the thread as inside; NULL, with
 * nothing to undo, if it was inside already. The first entry starts the clients.
 */
struct thread *layer_enter(void);
void layer_leave(void);

/*
 * The same for a thread that may be inside already, without the lock: the runtime's or the
 * worker's.
 */
bool layer_enter_nested(void); /* gives whether it was inside */
void layer_leave_nested(bool inside);

/* The lock is a bare futex, which neither interposers nor race detectors take for an edge. */
void layer_lock(void);
void layer_unlock(void);

/* A condition variable for the lock; zero is its initial state. Wake-ups may be spurious. */
struct signal {
	uint32_t round;
	unsigned waiters;
};

#define FOREVER UINT64_MAX

/* Unlocks. @p deadline is a time of clock_now(), or FOREVER. */
void signal_wait(struct signal *signal, uint64_t deadline);
void signal_wake_all(struct signal *signal);

/* Whatever is beneath the layer. */
extern cl_icd_dispatch layer_next;

/* Set at the start for a runtime that is not thread-safe: one thread at a time is in it. */
extern bool layer_serialises;

/* Bracket a call to the runtime. They unlock and lock. */
void runtime_begin(void);
void runtime_end(void);

/* Calls the runtime, and unlocks meanwhile: `status = RUNTIME(clFinish(queue))`. */
#define RUNTIME(invocation)                                  \
	({                                                   \
		runtime_begin();                             \
		__auto_type result_ = layer_next.invocation; \
		runtime_end();                               \
		result_;                                     \
	})

/* A query that fails leaves the answer as it was. */
#define ASK(query, handle, param, answer) \
	RUNTIME(query(handle, param, sizeof(answer), &(answer), NULL))

/*
 * For bookkeeping; release with free(). The layer may not end the process, so with no memory left
 * these mark the journal as failed and wait for some. Use malloc() for anything large.
 */
__attribute__((returns_nonnull)) void *layer_alloc(size_t size); /* zeroed */
__attribute__((returns_nonnull)) void *layer_resize(void *old, size_t size);

/*
 * Keeps some blocks of one size for reuse, which is quicker than the heap and leaves the
 * application's part of it alone. Zeros make an empty pool.
 */
struct pool {
	void *first;
	unsigned count;
};

/* As layer_alloc() and free(). */
__attribute__((returns_nonnull)) void *pool_take(struct pool *pool, size_t size);
void pool_give(struct pool *pool, void *block);

/* A copy followed by a NUL. NULL gives NULL. */
void *layer_copy(const void *data, size_t size);
char *layer_copy_text(const char *text);

/* Appends a zeroed item to an array that only this macro allocates, and gives its address. */
#define LAYER_PUSH(array, count) \
	((array) = layer_grow((array), (count), sizeof(*(array))), &(array)[(count)++])
__attribute__((returns_nonnull)) void *layer_grow(void *array, size_t count, size_t item_size);

/*
 * A detached thread that takes none of the application's signals, but for those of its own faults.
 * @return 0, or an errno value
 */
int layer_start_thread(void *(*routine)(void *), void *argument);

#endif
