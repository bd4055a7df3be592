/*
 * All the waits for hangs in one clrig share a budget, so that they end within three times
 * --timeout. The first two get the whole of it: one to notice a hang and one to confirm it. Later
 * ones get a part of what is left. Only a wait that ends in a hang is charged.
 */
#ifndef SUPERVISOR_HANG_BUDGET_H
#define SUPERVISOR_HANG_BUDGET_H

#include <stdbool.h>

/* How long the next wait may last. */
double hang_budget_get_wait(double timeout);

void hang_budget_charge(double seconds);

/* For when the hangs so far do not fail the run, so that nothing may be cut short for them. */
void hang_budget_reset(void);

bool hang_budget_is_untouched(void);

/* Whether there is time for more than one last short wait. */
bool hang_budget_has_room(double timeout);

/* Whether even the shortest waits must end. */
bool hang_budget_is_spent(double timeout);

#endif
