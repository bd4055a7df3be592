/* The latest calls of all threads, of which a finding shows those that led to it. */
#ifndef CORE_CALL_HISTORY_H
#define CORE_CALL_HISTORY_H

#include "testbench/layer/core/violation.h"

#define CALL_HISTORY_MAX_STEPS 10
#define CALL_HISTORY_TEXT_SIZE 160

struct call_history_step {
	struct violation_place place;
	char text[CALL_HISTORY_TEXT_SIZE];
};

/* Notes a call that begins, and later what came of it. */
void call_history_begin(struct call *call);
void call_history_end(const struct call *call);

void call_history_clear(void);

/* The steps that bear on @p violation, oldest first. Returns how many. */
size_t call_history_select(const struct violation *violation,
			   struct call_history_step steps[CALL_HISTORY_MAX_STEPS]);

#endif
