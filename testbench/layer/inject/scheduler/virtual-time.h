/*
 * The clock that scheduled threads see, in nanoseconds from the schedule's start. It moves a little
 * with each move, and leaps when all tasks wait. A deadline of 0 never comes.
 */
#ifndef SCHEDULER_VIRTUAL_TIME_H
#define SCHEDULER_VIRTUAL_TIME_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

void virtual_time_begin(void);
void virtual_time_tick(void);

uint64_t virtual_time_deadline(const struct timespec *time, bool relative);
bool virtual_time_is_up(uint64_t deadline);
/* For a deadline that is still to come. */
uint64_t virtual_time_until(uint64_t deadline);

/* Nothing can run before @p deadline. */
void virtual_time_idle_until(uint64_t deadline);

/* A busy machine could hold the other tasks up until then, but only so often and so long. */
bool virtual_time_may_skip_to(uint64_t deadline);
void virtual_time_skip_to(uint64_t deadline);

/* At each move of a stall, so that a loop which gives up after a minute gets to do so. */
void virtual_time_race_ahead(void);

/* A wait has run into @p deadline. The log notes it, unless it would have on any machine. */
void virtual_time_note_timeout(uint64_t deadline);

#endif
