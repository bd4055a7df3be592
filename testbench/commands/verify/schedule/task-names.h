/* The names of a schedule's tasks, calls and lines, for printing what happened. */
#ifndef SCHEDULE_TASK_NAMES_H
#define SCHEDULE_TASK_NAMES_H

#include "testbench/protocol/schedule-log.h"

struct task_names;

/* @p journals is the folder with the journal of the process that kept @p log. */
struct task_names *task_names_new(const struct schedule_log *log, const char *journals);
void task_names_free(struct task_names *task_names);

/* These strings last as long as the task names. */
const char *task_names_task(struct task_names *task_names, uint32_t task);
const char *task_names_call(const struct task_names *task_names, const struct move *move);
/* "driver.c:88", or NULL. */
const char *task_names_where(struct task_names *task_names, uint32_t stack);
/* " at driver.c:88" without the folder, or "". */
const char *task_names_at(struct task_names *task_names, uint32_t stack);

#endif
