/* The monitor's own view of the graph, beyond happens-before.h. */
#ifndef SYNC_GRAPH_H
#define SYNC_GRAPH_H

#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/vclock.h"

/* The end of a command that is not gated. */
struct moment graph_end_of(const struct command *command);

/* Whether the end of a command, @p end, precedes the start of @p command, which is not gated. */
enum order graph_order(struct moment end, const struct command *command);

/* Whether any thread knows of it. */
bool graph_is_observed(struct moment end);

/* The calling thread knows of it now. */
void graph_learn(struct moment end);

/* A command or a thread that waits for this user event, which is not set; or no label. */
struct side graph_waiter_of(const struct event *event);

/* A command that uses @p mem and waits for a user event which is not set; or no label. */
struct side graph_gated_user_of(const struct object *mem);

/* All that is known to precede the command's end. */
const struct vclock *graph_clock_of(const struct command *command);

#endif
