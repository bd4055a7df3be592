/* Memory that a worker shares with its supervisor, which can still read it after a crash. */
#ifndef WORKER_WORKER_SHM_H
#define WORKER_WORKER_SHM_H

#include "host/host-threads.h"

#include <stdbool.h>
#include <stddef.h>

/* The descriptors that a worker inherits. */
enum {
	WORKER_CHANNEL_FD = 3,
	WORKER_SHM_FD = 4
};

/* What the worker is doing, for messages and for the watchdog. */
enum phase {
	PHASE_RUN,
	PHASE_OPEN,	   /* of the device */
	PHASE_PREPARE,	   /* loading a vector and building its program */
	PHASE_DRIVER_LOAD, /* its library's constructors */
	PHASE_DRIVER_INIT,
	PHASE_DRIVER_SHUTDOWN,
	PHASE_CLOSE, /* of the device */
	PHASE_EXIT,  /* the libraries' destructors */
};

/* Failures that the machine may have caused. */
enum symptom {
	SYMPTOM_NONE,
	SYMPTOM_BUILD,	    /* a program did not build */
	SYMPTOM_ALLOCATION, /* the runtime says that it lacks memory */
	SYMPTOM_ERROR,	    /* a driver or harness returned one */
	SYMPTOM_DEATH,
	SYMPTOM_HANG,
};

struct request_note {
	_Atomic uint64_t item, index; /* the latter tells the item's requests apart */
	_Atomic uint64_t time;	      /* by clock_now(); 0 while there is no such request */
};

/* What each thread is at. An item is a vector of a batch, or a source of stress traffic. */
struct in_flight {
	_Atomic size_t preparing; /* one more than the item that is loaded or built; or 0 */
	struct thread_notes {
		_Alignas(64) struct request_note current; /* with the time when it began */
		/* The latest to end that went through the driver, and that did not. */
		struct request_note last_call, last_other;
	} threads[HOST_MAX_THREADS];
};

#define WORKER_SHM_SERVICE_BYTES (16 << 20)

/* All of it is zeroed before each request. */
struct worker_shm {
	_Atomic uint64_t progress; /* a worker hangs when this stands still */
	_Atomic enum phase phase;
	atomic_int compiling;	 /* threads that wait for the simulator's compiler */
	atomic_bool stop;	 /* the supervisor asks for an early, orderly end */
	atomic_bool lost_thread; /* the worker exits because a call has ended its thread */
	atomic_int own_signal;	 /* see own-signal.h */
	atomic_bool out_of_memory;
	atomic_bool low_on_memory; /* a build or a run began with too little left below a limit */
	_Atomic enum symptom symptom; /* the worker waits for the supervisor to clear it */
	struct concurrency concurrency;
	struct in_flight in_flight;
	char activity[256]; /* the end of a sentence about its crash: ", with local size 4" */
	char stuck[1024];   /* likewise, while nothing finishes: " in step 2 (blur) of photo" */
	/* For the service's own struct. */
	_Alignas(64) unsigned char service[WORKER_SHM_SERVICE_BYTES];
};

static inline bool phase_starts_driver(enum phase phase)
{
	return phase == PHASE_DRIVER_LOAD || phase == PHASE_DRIVER_INIT;
}

static inline void worker_shm_tick(struct worker_shm *worker_shm)
{
	atomic_fetch_add_explicit(&worker_shm->progress, 1, memory_order_relaxed);
}

static inline void worker_shm_enter(struct worker_shm *worker_shm, enum phase phase)
{
	worker_shm->phase = phase;
	worker_shm_tick(worker_shm);
}

#endif
