/* The latest calls of all threads, of which a finding shows those that led to it. */
#ifndef CORE_CALL_HISTORY_H
#define CORE_CALL_HISTORY_H

#include "testbench/layer/core/violation.h"

#define ACCOUNT_MAX_STEPS 10
#define ACCOUNT_TEXT_SIZE 160

struct account_step {
	struct violation_place place;
	char text[ACCOUNT_TEXT_SIZE];
};

/* Notes a call that begins, and later what came of it. */
void account_begin(struct call *call);
void account_end(const struct call *call);

void account_clear(void);

/* The steps that bear on @p violation, oldest first. Returns how many. */
size_t account_for(const struct violation *violation, struct account_step steps[ACCOUNT_MAX_STEPS]);

#endif
