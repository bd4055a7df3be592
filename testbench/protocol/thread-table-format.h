/*
 * The thread table: a mapped file that always shows what each thread is doing, so that clrig can
 * read it when a process hangs or has died. It is a header and then slots. Stacks are the
 * journal's.
 */
#ifndef PROTOCOL_THREAD_TABLE_FORMAT_H
#define PROTOCOL_THREAD_TABLE_FORMAT_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define THREAD_TABLE_MAX_HELD 12
#define THREAD_TABLE_NAME_SIZE 48
#define THREAD_TABLE_CRASH_FRAMES 64
/* With this many tries since its last OpenCL call, a thread may be spinning. */
#define THREAD_TABLE_SPIN_TRIES 1000

/* As opposed to the signals with which someone stops a process. */
static inline bool signal_is_crash(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

struct thread_table_frame {
	uint64_t address; /* as in a journal's frame */
	uint32_t module;  /* the offset of its path in `paths` */
};

/* Its stack is not the journal's, since to add one there takes the layer's lock and the heap. */
struct thread_table_crash {
	int32_t signal;	 /* 0 if there has been none */
	uint32_t thread; /* 0 for one that the layer has not met */
	uint8_t in_runtime, in_call, handled, is_whole, is_near_null;
	uint32_t n_frames;
	struct thread_table_frame frames[THREAD_TABLE_CRASH_FRAMES]; /* innermost first */
	char paths[3072];
};

struct thread_table_header {
	uint64_t changes; /* odd while a slot is being written */
	uint64_t calls, commands;
	uint32_t n_slots;
	uint32_t callbacks;	 /* that the runtime still owes, and that may wake a thread */
	int32_t killed_by;	 /* a signal, once the process has been waited for; or 0 */
	uint32_t ended_by_layer; /* as the scheduler ends one that cannot go on */
	char kernel[THREAD_TABLE_NAME_SIZE]; /* the last that was enqueued */
	struct thread_table_crash crash;
};

enum thread_table_state {
	THREAD_TABLE_FREE,
	THREAD_TABLE_ACTIVE,
	THREAD_TABLE_OUTSIDE, /* it belongs to the rig or the runtime, and is not in the application
			      now */
	THREAD_TABLE_ENDED,   /* kept only if it holds locks */
};

enum thread_table_wait {
	THREAD_TABLE_NO_WAIT,
	THREAD_TABLE_LOCK,
	THREAD_TABLE_READ_LOCK,
	THREAD_TABLE_SIGNAL, /* a condition variable, a semaphore or a barrier */
	THREAD_TABLE_JOIN,
	THREAD_TABLE_USER_EVENT, /* its OpenCL call cannot return until one is set */
};

struct thread_table_lock {
	uint64_t address;
	uint32_t stack;
	uint32_t shared;
};

struct thread_table_thread {
	uint32_t id, state;
	int32_t task;			       /* Linux's id for it */
	uint32_t tries;			       /* its yields, and its tries at locks and waits */
	uint32_t try_stack, tries_before_call; /* of the last try; before its last OpenCL call */
	uint64_t serial;		       /* of its last OpenCL call */
	char call[THREAD_TABLE_NAME_SIZE];
	uint32_t call_stack, in_call;

	uint32_t wait;	     /* only waits with no time limit are shown */
	uint32_t wait_stack; /* for a user event, of its creation */
	uint64_t awaited;    /* a lock's address */
	char wait_call[THREAD_TABLE_NAME_SIZE];

	uint64_t n_held;
	struct thread_table_lock held[THREAD_TABLE_MAX_HELD];
};

#endif
