/* STRATEGY_DELAY, for targets that cannot be scheduled: real pauses at the scheduling points. */
#ifndef SCHEDULER_DELAY_H
#define SCHEDULER_DELAY_H

#include <stdint.h>

void delay_begin(void);

/* May pause at @p stack. Unlocks. */
void delay_at(uint32_t stack);

#endif
