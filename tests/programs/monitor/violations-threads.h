/* The cases of violations-threads.c. */
#ifndef MONITOR_VIOLATIONS_THREADS_H
#define MONITOR_VIOLATIONS_THREADS_H

#include "tests/programs/monitor/monitor-helpers.h"

void races(void);
void unlocked(void);
void atomics(void);
void cycle(void);
void gate(void);
void no_signal(void);
void crash(void);
void libc_crash(void);
void in_worker(void);

#endif
