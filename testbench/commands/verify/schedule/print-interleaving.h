/* A schedule, told in two columns: the first thread to be held up, and all others. */
#ifndef SCHEDULE_PRINT_INTERLEAVING_H
#define SCHEDULE_PRINT_INTERLEAVING_H

#include "testbench/commands/verify/schedule/task-names.h"

#include <stddef.h>

/* Release it with free(). */
char *interleaving_print(const struct schedule_log *log, struct task_names *task_names);

/* The stacks at which threads were held up though they could have gone on. Release it with free().
 */
uint32_t *interleaving_list_preemptions(const struct schedule_log *log, size_t *n_stacks);

#endif
