/*
 * Only one thread runs at a time, so a schedule is quickest on one core: to wake a thread on
 * another costs many times more than the move that it then makes.
 */
#ifndef SCHEDULER_ONE_CORE_H
#define SCHEDULER_ONE_CORE_H

/* Moves all threads to the caller's core, if that is likely to pay. The target is not told. */
void one_core_begin(void);

/* They may stay there for the next schedule, so any other run must begin with the latter. */
void one_core_end(void);
void one_core_leave(void);

#endif
