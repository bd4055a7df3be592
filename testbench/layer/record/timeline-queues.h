/*
 * When the host learns that commands have ended. To ask the runtime would take events and
 * callbacks that the application never made, so this only follows its own waits.
 */
#ifndef RECORD_TIMELINE_QUEUES_H
#define RECORD_TIMELINE_QUEUES_H

#include "testbench/layer/core/command.h"
#include "testbench/protocol/timeline-ring.h"

/* An enqueue returns, and @p ticket is its open span. @p newest is the latest call's serial. */
void timeline_queues_add(const struct command *command, uint64_t ticket, uint64_t newest);

/* Ends the span of a command, which may be NULL, and those that its queue runs before it. */
void timeline_queues_end_through(struct timeline_ring *ring, const struct command *command);

/* Ends the spans of whatever a successful call has waited for, or found complete. */
void timeline_queues_follow(struct timeline_ring *ring, const struct call *call);

void timeline_queues_forget(struct object *object);

#endif
