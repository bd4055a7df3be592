/* The last word on a campaign's results: known failures, what was left undone, rerun commands. */
#ifndef SUPERVISOR_CONCLUDE_H
#define SUPERVISOR_CONCLUDE_H

#include "testbench/supervisor/plan.h"

void conclude(const struct campaign *campaign, const struct plan *plan, struct report *report);

/* The shell command that runs the whole campaign again. Release it with free(). */
char *conclude_whole_command(const struct campaign *campaign, const struct plan *plan);

#endif
