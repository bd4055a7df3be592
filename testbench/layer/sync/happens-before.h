/*
 * The happens-before graph, over the calls of host threads and over commands. The monitor keeps it,
 * so other clients can ask only while the monitor is on. Nothing here unlocks.
 *
 * The monitor's hooks come before those of faults and the hostile device on the way in, and after
 * them on the way out: what a wait teaches is not yet known in their `leave`.
 */
#ifndef SYNC_HAPPENS_BEFORE_H
#define SYNC_HAPPENS_BEFORE_H

#include "testbench/layer/core/command.h"

enum order {
	ORDER_NONE,   /* proven: nothing, seen or unseen, puts the first before the second */
	ORDER_UNSEEN, /* only synchronisation that the shim cannot see could: at most a warning */
	ORDER_KNOWN,
};

/* A point in the graph. It is a plain value, good for ever. Zeros precede everything. */
struct moment {
	uint32_t lane;
	uint64_t tick;
};

bool order_is_on(void);

/* The present of the calling thread, which must be in the layer. */
struct moment order_now(void);

/* Whether a moment of order_now() precedes the calling thread's present. Never ORDER_NONE. */
enum order order_of_moment(struct moment moment);

/*
 * The rest take commands that have passed the monitor's `command` hook and are still pinned.
 * Whether the calling thread knows that @p command has ended: by a wait, a later blocking command,
 * a callback, a poll, or word from a thread that knows. ORDER_NONE means that no thread knows.
 */
enum order order_of_end(const struct command *command);

/* Whether it depends on a user event that is not set yet. */
bool order_is_gated(const struct command *command);

/*
 * Has @p learnt called whenever a thread has learnt that commands ended, before the application
 * goes on. It may ask order_of_end(), and may unlock. Call this from `start`.
 */
void order_listen(enum client_id client, void (*learnt)(void));

#endif
