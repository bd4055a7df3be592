/* Runs the commands that a report is about to print, to say how often each shows its finding. */
#ifndef VERIFY_TRY_RERUNS_H
#define VERIFY_TRY_RERUNS_H

#include "testbench/commands/verify/verify-options.h"

/* The most tries of one command. Ends the program if $CLRIG_RERUNS is no number. */
uint64_t try_reruns_get_limit(void);

/* Fills in each finding's `reproduced`, as far as there is time. The target must be closed. */
void try_reruns(const struct verify_options *options, struct report *report, uint64_t most_tries);

#endif
