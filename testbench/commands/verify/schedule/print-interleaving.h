/* A schedule, told in two columns: the first thread to be held up, and all others. */
#ifndef SCHEDULE_PRINT_INTERLEAVING_H
#define SCHEDULE_PRINT_INTERLEAVING_H

#include "testbench/commands/verify/schedule/task-names.h"

/* Release it with free(). */
char *interleaving_print(const struct schedule_log *log, struct task_names *task_names);

/* The stack at which a thread was first held up though it could have gone on; or 0. */
uint32_t interleaving_find_first_preemption(const struct schedule_log *log);

#endif
