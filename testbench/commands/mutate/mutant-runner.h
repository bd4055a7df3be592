/*
 * Tries each mutant on the vectors that reach it. The simulator runs one launch at a time in a
 * process, so each core gets a copy of this process with a worker of its own. They take a few
 * mutants at a time, and no mutant's outcome depends on who tried it.
 */
#ifndef MUTATE_MUTANT_RUNNER_H
#define MUTATE_MUTANT_RUNNER_H

#include "testbench/commands/mutate/mutant-set.h"

/* Sets their outcomes. If some stay untried, the cause is in @p report. */
void mutants_run(struct mutant_set *set, const struct rig_settings *settings,
		 struct report *report);

#endif
