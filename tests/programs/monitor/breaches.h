/* The scenes of breaches-threads.c. */
#ifndef MONITOR_VIOLATIONS_H
#define MONITOR_VIOLATIONS_H

#include "tests/programs/monitor/props.h"

void races(void);
void unlocked(void);
void atomics(void);
void cycle(void);
void gate(void);
void slumber(void);
void crash(void);
void libc_crash(void);
void steered(void);

#endif
