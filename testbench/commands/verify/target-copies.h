/*
 * Scenarios on several cores. Copies of the target begin the scenarios that a stage expects to run
 * next, each in a process of its own. target_run() still judges them one by one, in this process
 * and in the stage's order, so the number of copies changes only the time.
 */
#ifndef VERIFY_TARGET_COPIES_H
#define VERIFY_TARGET_COPIES_H

#include "testbench/commands/verify/target.h"

/* @return as many copies as pay for @p seconds of work, within --jobs; never 1 */
unsigned int target_count_copies(const struct target *target, double seconds);

/* Copies that share the user's folder must first pass @p trial side by side. */
bool target_open_copies(struct target *target, unsigned int count, const struct scenario *trial);

/* It also ends the scenarios that they have begun. */
void target_close_copies(struct target *target);

/*
 * Has an idle copy begin @p scenario, and sets its ticket. Tickets are to be run in the order in
 * which they were given, and one that is passed over is void. @return false if no copy is idle
 */
bool target_run_ahead(struct target *target, struct scenario *scenario);

/*
 * For target_run(). @return false if no copy has run the scenario; copies that share the user's
 * folder are then at rest
 */
bool target_take_from_copy(struct target *target, const struct scenario *scenario,
			   struct run_result *run_result);

#endif
