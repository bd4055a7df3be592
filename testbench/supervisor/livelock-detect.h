/*
 * For the watchdog: telling a livelock from work. A look counts if each one that is awake goes
 * round calls that synchronise, while OpenCL is neither called nor at work. A thread that computes,
 * a compiler, a device and a sleep with an end each keep a look from counting.
 */
#ifndef SUPERVISOR_LIVELOCK_DETECT_H
#define SUPERVISOR_LIVELOCK_DETECT_H

#include "testbench/supervisor/program/thread-dump.h"

/* Between two looks. A loop that waits makes far more, and one that works in between far fewer. */
#define LIVELOCK_LAPS 100

/* It starts zeroed. */
struct livelock {
	struct thread_dump former;
	unsigned int looks; /* that have counted since the last OpenCL call */
};

/*
 * @p awake are the ids of all threads but those that only another could wake. Takes @p
 * thread_table.
 */
void livelock_look(struct livelock *livelock, struct thread_dump *thread_table, const long *awake,
		   size_t n_awake);

void livelock_clear(struct livelock *livelock);

#endif
