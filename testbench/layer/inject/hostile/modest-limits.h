/*
 * The limits that a CPU device is generous with. With HOSTILE_MODEST, queries get those of a small
 * GPU. Nothing is refused: it is a warning to exceed a limit that was given, or the usual one
 * without having asked.
 */
#ifndef HOSTILE_MODEST_LIMITS_H
#define HOSTILE_MODEST_LIMITS_H

#include "testbench/layer/core/api-call.h"

void limits_leave(struct call *call);

/* A new run begins, which has been told nothing. */
void limits_forget_answers(void);

#endif
