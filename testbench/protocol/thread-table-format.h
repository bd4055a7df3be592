/*
 * The board: a mapped file that always shows what each thread is doing, so that clrig can read it
 * when a process hangs or has died. It is a header and then slots. Stacks are the journal's.
 */
#ifndef PROTOCOL_THREAD_TABLE_FORMAT_H
#define PROTOCOL_THREAD_TABLE_FORMAT_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define BOARD_MAX_HELD 12
#define BOARD_NAME_SIZE 48
#define BOARD_CRASH_FRAMES 32

/* As opposed to the signals with which someone stops a process. */
static inline bool signal_is_crash(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

struct board_frame {
	uint64_t address; /* as in a journal's frame */
	uint32_t module;  /* the offset of its path in `paths` */
};

/* Its stack is not the journal's, since to add one there takes the layer's lock and the heap. */
struct board_crash {
	int32_t signal;	 /* 0 if there has been none */
	uint32_t thread; /* 0 for one that the layer has not met */
	uint8_t in_runtime, handled, is_whole;
	uint32_t n_frames;
	struct board_frame frames[BOARD_CRASH_FRAMES]; /* innermost first */
	char paths[3072];
};

struct board_header {
	uint64_t changes; /* odd while a slot is being written */
	uint64_t calls, commands;
	uint32_t n_slots;
	uint32_t callbacks;	      /* that the runtime still owes, and that may wake a thread */
	int32_t killed_by;	      /* a signal, once the process has been waited for; or 0 */
	uint32_t ended_by_layer;      /* as the scheduler ends one that cannot go on */
	char kernel[BOARD_NAME_SIZE]; /* the last that was enqueued */
	struct board_crash crash;
};

enum board_life {
	BOARD_VACANT,
	BOARD_ACTIVE,
	BOARD_AWAY,  /* it belongs to the rig or the runtime, and is not in the application now */
	BOARD_ENDED, /* kept only if it holds locks */
};

enum board_wait {
	BOARD_NO_WAIT,
	BOARD_LOCK,
	BOARD_READ_LOCK,
	BOARD_SIGNAL, /* a condition variable, a semaphore or a barrier */
	BOARD_JOIN,
	BOARD_USER_EVENT, /* its OpenCL call cannot return until one is set */
};

struct board_lock {
	uint64_t address;
	uint32_t stack;
	uint32_t shared;
};

struct board_thread {
	uint32_t id, life;
	int32_t task;	 /* Linux's id for it */
	uint32_t laps;	 /* its yields, and its tries at locks and waits */
	uint64_t serial; /* of its last OpenCL call */
	char call[BOARD_NAME_SIZE];
	uint32_t call_stack, in_call;

	uint32_t wait;	     /* only waits with no time limit are shown */
	uint32_t wait_stack; /* for a user event, of its creation */
	uint64_t awaited;    /* a lock's address */
	char wait_call[BOARD_NAME_SIZE];

	uint64_t n_held;
	struct board_lock held[BOARD_MAX_HELD];
};

#endif
