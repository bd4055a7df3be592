/*
 * The happens-before graph says which calls of host threads, and which commands, are ordered. The
 * checks for unordered commands, for host memory that is in use, and for data races all ask it.
 *
 * Edges come from OpenCL (in-order queues, barriers, wait lists, waits, polls, callbacks and user
 * events), from host synchronisation (host-edges.c), and from the atomics of instrumented code
 * (checks/races/). No edge is stored. Each thread and each command has a vector clock, and an edge
 * joins one clock into another, so a question about order is one comparison.
 *
 * A command's clock is final at its enqueue, unless it depends on a user event that is not set. It
 * is then "gated", and "settles" once the event is set. Commands settle in an order that respects
 * their edges, and each is checked as it settles.
 *
 * Invariants:
 *  - The order is what the program guarantees, not what the device happened to do. A command has
 *    ended only once some thread has learnt of that.
 *  - In doubt (an unknown extension, a full table) order is added, never left out. That can hide a
 *    hazard, but cannot invent one.
 *  - ORDER_NONE is a proof. Synchronisation that the layer cannot see can pass on only what some
 *    thread knows, and the graph keeps the union of that.
 *
 * Cost: a few joins for each enqueue, wait and lock. A join is linear in the work that is in flight
 * at once, and clocks share their unchanged parts (vclock.h). A node lasts as long as its command.
 *
 * The graph's hooks come before those of faults and the hostile device on the way in, and after
 * them on the way out, so what a wait teaches is not yet known in their `leave`. Nothing here
 * unlocks.
 */
#ifndef SYNC_HAPPENS_BEFORE_H
#define SYNC_HAPPENS_BEFORE_H

#include "testbench/layer/core/command.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/vclock.h"

enum order {
	ORDER_NONE,   /* proven: nothing, seen or unseen, puts the first before the second */
	ORDER_UNSEEN, /* only synchronisation that the shim cannot see could: at most a warning */
	ORDER_KNOWN,
};

struct order_checker {
	/* A command has settled, and its order is final. It must not unlock. */
	void (*check)(struct command *command);
	/* For one that settled after its enqueue: report what `check` found. It may unlock. */
	void (*report)(struct command *command);
	/* The calling thread ends, and the application's destructors have run. */
	void (*thread_ended)(void);
};

/* From the `start` of a client that comes before CLIENT_SYNC. Otherwise no graph is kept. */
void order_turn_on(const struct order_checker *checker);
bool order_is_on(void);

/* The present of the calling thread, which must be in the layer. */
struct moment order_now(void);

/* Whether a moment of order_now() precedes the calling thread's present. Never ORDER_NONE. */
enum order order_of_moment(struct moment moment);

/*
 * The rest take commands that have passed the graph's `command` hook and are still pinned.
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

/* The end of a command that is not gated. */
struct moment graph_end_of(const struct command *command);

/* Whether the end of a command, @p end, precedes the start of @p command, which is not gated. */
enum order graph_order(struct moment end, const struct command *command);

/*
 * For an ORDER_KNOWN: whether it holds without polls and blocking writes, which are no
 * synchronisation points.
 */
bool graph_is_firm(struct moment end, const struct command *command);

/* Whether any thread knows of it. */
bool graph_is_observed(struct moment end);

/* The calling thread knows of it now. */
void graph_learn(struct moment end);

/* A command or a thread that waits for this user event, which is not set; or no label. */
struct side graph_waiter_of(const struct event *event);

/* A command that uses @p mem and waits for a user event which is not set; or no label. */
struct side graph_gated_user_of(const struct object *mem);
/* The latest command to wait for a user event, if it still does; or no label. */
struct side graph_last_gated(void);

/* All that is known to precede the command's end. */
const struct vclock *graph_clock_of(const struct command *command);

#endif
