/*
 * What the layer sees when it is also preloaded: synchronisation, threads, and memory being given
 * back. Only the application's calls are seen. A thread that is `inside` is left alone, and so are
 * the threads that it starts, which are `inside` from the start.
 */
#ifndef SYNC_SHIM_H
#define SYNC_SHIM_H

#include "testbench/layer/core/layer.h"

#include <poll.h>
#include <time.h>

/* The calls of <threads.h> appear as their POSIX counterparts. */
enum sync_op {
	SYNC_LOCK, /* a mutex, a spin lock, or a rwlock for writing */
	SYNC_READ_LOCK,
	SYNC_UNLOCK,
	SYNC_WAIT, /* on a condition variable: unlocks `mutex`, and has it again on return */
	SYNC_SIGNAL,
	SYNC_BROADCAST,
	SYNC_TAKE, /* from a semaphore */
	SYNC_POST,
	SYNC_ARRIVE,   /* at a barrier; one thread's result is PTHREAD_BARRIER_SERIAL_THREAD */
	SYNC_ONCE,     /* around pthread_once(), and so around the routine if this thread runs it */
	SYNC_ONCE_RAN, /* the routine has returned, and no other thread has gone on yet */
	SYNC_INIT,     /* `count` is a semaphore's value or a barrier's number */
	SYNC_DESTROY,
	SYNC_CREATE, /* `object` identifies the new thread, until the child's SYNC_START is over */
	SYNC_START,  /* in the child, before its routine; it ends with the `thread_ended` hook */
	SYNC_JOIN,   /* `object` is the pthread_t */
	SYNC_YIELD,
	SYNC_SLEEP,
	SYNC_FUTEX_WAIT, /* if the word `object` is `count` */
	SYNC_FUTEX_WAKE, /* at most `count` threads; a hook adds those that it wakes to `n_woken` */
	SYNC_READ,	 /* from a pipe, a socket or an eventfd, for which `object` is only a key */
	SYNC_WRITE,
	SYNC_POLL, /* if it is answered, the call is still made, but does not wait */
};

enum sync_type {
	SYNC_NO_OBJECT,
	SYNC_MUTEX,
	SYNC_SPIN_LOCK,
	SYNC_RWLOCK,
	SYNC_CONDITION,
	SYNC_SEMAPHORE,
	SYNC_BARRIER,
	SYNC_ONCE_FLAG,
	SYNC_THREAD,
	SYNC_FUTEX,
	SYNC_DESCRIPTOR,
};

struct sync {
	enum sync_op op;
	enum sync_type type;
	void *object;
	void *mutex;  /* of SYNC_WAIT; for SYNC_FUTEX_WAKE, a second word or NULL */
	bool attempt; /* a "try" call, which never blocks */
	unsigned count;
	/* When it gives up, or NULL for never. */
	const struct timespec *deadline;
	bool relative;

	uint32_t bits; /* of a futex call: a wake ends the waits that have one in common with it */
	unsigned n_woken;
	bool may_be_shared; /* the futex, with other processes */
	struct pollfd *fds; /* what SYNC_READ and SYNC_POLL wait for: `count` of them */
	/* It is on a condition variable of Python's global lock, so only the scheduler is told. */
	bool is_interpreters;

	const char *name;   /* of the function */
	const void *caller; /* its return address */
	struct thread *thread;

	/*
	 * 0 or an errno, whatever the function's own convention. A `before` hook that sets
	 * `answered` takes the call over: libc is not called, and the application gets `result`.
	 * SYNC_ONCE, SYNC_CREATE and the ops that are only announced cannot be answered.
	 */
	int result;
	bool answered;
	bool cancels; /* set by a hook: the thread is cancelled once the `after` hooks have run */
	void *slot[CLIENT_COUNT]; /* to carry something from `before` to `after` */
};

struct freeing {
	const char *name; /* "free", "realloc" or "munmap" */
	char *start;
	size_t size; /* for the heap, malloc_usable_size() */
	struct thread *thread;
};

/*
 * Each hook is optional, runs with the lock held, and may unlock: a scheduler parks the thread
 * there. As with calls, `before` hooks run in the order of enum client_id and `after` hooks in the
 * opposite one, and all run even if the call was answered.
 */
struct shim_listener {
	void (*before)(struct sync *sync);
	/* After every `before`: the place to wait in libc's stead. It too may answer. */
	void (*during)(struct sync *sync);
	void (*after)(struct sync *sync);
	/*
	 * While shim_watch_frees() is on, before the memory goes. AddressSanitizer hides the heap.
	 */
	void (*freeing)(const struct freeing *freeing);
};

/* From a client's `start`. */
void shim_listen(enum client_id client, const struct shim_listener *listener);

/* Each free() takes the lock while any client has this on, so keep it off when nothing is due. */
void shim_watch_frees(enum client_id client, bool on);

/* Whether the layer was preloaded. If not, no hook is ever called. */
bool shim_is_present(void);

/* Whether a call from there is the application's, and clients that have started listen. */
bool shim_is_listening(const void *caller);

/* Runs the `before` and `during` hooks. False if the call is not the application's, or nobody
 * listens. */
bool shim_before(struct sync *sync);
/* Only if that returned true. */
void shim_after(struct sync *sync);

#define SYNC_CALL(function, ...)                                                      \
	{                                                                             \
		.name = #function, .caller = __builtin_return_address(0), __VA_ARGS__ \
	}

/* Whether a mutex is recursive, error-checking or robust, so that its owner cannot hang on it. */
bool mutex_knows_owner(const void *mutex);

#endif
