#ifndef MUTATE_MUTANT_REPORT_H
#define MUTATE_MUTANT_REPORT_H

#include "testbench/commands/mutate/mutant-set.h"

/*
 * Adds a result for each source file, with a warning for each survivor, and the "mutants" section.
 * One that is not killed and that @p suppressions match counts as equivalent.
 */
void mutants_report(const struct mutant_set *set, struct suppressions *suppressions,
		    struct report *report);

#endif
