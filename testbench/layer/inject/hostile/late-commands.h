/* Runs commands, builds and callbacks as late as a program can be made to put up with. */
#ifndef HOSTILE_LATE_COMMANDS_H
#define HOSTILE_LATE_COMMANDS_H

#include "testbench/layer/core/engine.h"

struct command *late_choose(struct command *const *ready, size_t count,
			    enum engine_occasion occasion);
void late_callback_begin(struct callback *callback);
void late_callback_end(struct callback *callback);
/* Both unlock. */
void late_await_callbacks(void);
void late_drain(void);

/* For builds that have a callback. Both unlock. */
void late_build_enter(struct call *call);
void late_build_leave(const struct call *call);

#endif
