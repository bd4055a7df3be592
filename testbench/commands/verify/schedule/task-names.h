/* The names of a schedule's tasks, calls and lines, for telling what happened. */
#ifndef SCHEDULE_TASK_NAMES_H
#define SCHEDULE_TASK_NAMES_H

#include "testbench/protocol/schedule-log.h"

struct cast;

/* @p journals is the folder with the journal of the process that kept @p log. */
struct cast *cast_new(const struct schedule_log *log, const char *journals);
void cast_free(struct cast *cast);

/* These strings last as long as the cast. */
const char *cast_task(struct cast *cast, uint32_t task);
const char *cast_call(const struct cast *cast, const struct move *move);
/* "driver.c:88", or NULL. */
const char *cast_where(struct cast *cast, uint32_t stack);
/* " at driver.c:88" without the folder, or "". */
const char *cast_at(struct cast *cast, uint32_t stack);

/* Appends the "file:line" of each of the stack's frames to @p lines, with a newline. */
void cast_append_lines(struct cast *cast, uint32_t stack, char **lines);

#endif
