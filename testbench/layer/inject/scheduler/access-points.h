/* For other clients: makes the subject's memory accesses scheduling points. */
#ifndef SCHEDULER_ACCESS_POINTS_H
#define SCHEDULER_ACCESS_POINTS_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Call this with the lock held, just before the access, on the thread that makes it. Other tasks
 * may run meanwhile, so it unlocks. It does nothing unless a schedule is under way.
 *
 * Which accesses are announced must not depend on addresses or on real time, or schedules will not
 * replay. @p name is a constant such as "reads", and @p caller a return address in the subject.
 * @p size is that of a variable that the thread may be polling, and otherwise 0.
 */
void schedule_access(const char *name, const void *address, size_t size, const void *caller);

/* Whether a schedule is under way, and the scheduler runs the calling thread. Needs no lock. */
bool schedule_runs_this_thread(void);

#endif
