/*
 * The engine holds commands back and runs them one by one, so that clients can delay, reorder, skip
 * or terminate them, and can read memory just before and after each. It is on if a client has
 * wants_engine. Runtimes cannot be trusted with user-event gates or failed events, so the engine
 * has events, waits and event callbacks of its own.
 *
 * It holds each command that a client asks for, and each that depends on a held command or an unset
 * user event. All others go straight to the runtime. A held command is "ready" once all that it
 * depends on has ended. The thread that enqueues, flushes, polls or waits runs ready commands, in
 * the order that a client's `choose` hook gives, and the engine's one thread runs the rest.
 *
 * Invariants:
 *  - The runtime never has a command that it cannot finish by itself, and never sees a failed
 *    event. The exception is what follows a command that the layer does not understand: see
 *    "passthrough" in engine.c.
 *  - One held command runs at a time, from its `before` hooks to its `after` hooks, except those
 *    that run the application's own code.
 *  - A held command has its own copy of its arguments, and keeps its objects alive. Host data is
 *    read and written when it runs.
 *  - Whatever `choose` does, every wait is served, and every ready command runs in the end.
 *  - An error in the arguments comes from the enqueue call, as far as validate.h foresees it.
 *
 * Cost: for a command that is not held, a look at its wait list. A held one takes a round trip to
 * the device, so the program loses its overlap there. Each choice looks through the queues that
 * have held commands.
 */
#ifndef CORE_ENGINE_H
#define CORE_ENGINE_H

#include "testbench/layer/core/callback.h"
#include "testbench/layer/core/command.h"

/* Why a client is asked to choose among the ready commands. */
enum engine_occasion {
	/* Choosing none is respected. */
	ENGINE_CHANCE, /* an enqueue, a flush or a user event's setting */
	ENGINE_POLL,   /* the application asks for the status of an unfinished event */

	/* If none is chosen, the engine runs the oldest of those described. */
	ENGINE_WAIT,  /* a thread is blocked, and a `needed` command is ready */
	ENGINE_IDLE,  /* a `flushed` command has been left ready for idle_ns */
	ENGINE_STALL, /* a ready command has gone unflushed for stall_ns */
};

struct engine_settings {
	uint64_t idle_ns;  /* before ENGINE_IDLE */
	uint64_t stall_ns; /* before ENGINE_STALL */
	uint64_t grace_ns; /* how long a wait goes on for the sake of due callbacks; may be 0 */
	/*
	 * Unless it is 0, a launch runs on a thread of its own. If the device has not ended it
	 * after one to two times this long it may be waiting for the host or for another command,
	 * so both go on without it.
	 */
	uint64_t launch_ns;
	/*
	 * For a scheduler. If set, the engine starts no thread and runs nothing of itself. A thread
	 * that must wait calls this instead, again and again until @p over says true.
	 */
	void (*block)(bool (*over)(const void *data), const void *data);
};

/* Clients may change these when they start. */
extern struct engine_settings engine_settings;

/*
 * Ends a held command with the negative @p status instead of running it: now, from its `before`
 * hook, or when those ahead of it in its queue have ended. The commands already enqueued that
 * depend on it end too, as do later ones that list its event.
 */
void engine_terminate(struct command *command, cl_int status);

/* The same for every held command that has not reached the runtime. */
void engine_terminate_all(cl_int status);

/* The status that the application would be told, if the engine and not the runtime decides it. */
bool engine_event_status(const struct event *event, cl_int *status);

/* For a scheduler: the commands that may run, oldest first, valid until the lock is dropped. */
struct command *const *engine_ready(size_t *count);

/* Runs a ready command to its end. Unlocks. */
void engine_run(struct command *command);

/* The same, but with launch_ns it may return while a launch is still on the device. */
void engine_start(struct command *command);

/* The event callbacks that are due, linked by `next`. Delivering one unlocks. */
struct callback *engine_due_callbacks(void);
void engine_deliver(struct callback *callback);

/* Runs what is needed until a held command has ended. Unlocks. */
void engine_await(const struct command *command);

/* While the application can do nothing until a callback wakes it, a delay would show nothing. */
void engine_set_blocked(bool is_blocked);

/* Waits that long, or until the application is blocked. Unlocks. */
void engine_delay(uint64_t nanoseconds);

/* Whether a command that is not held yet depends, however remotely, on an unset user event. */
bool held_is_gated(struct command *command);

/* For the rest of the core. */

/* True if the engine has dealt with a call other than an enqueue. Unlocks. */
bool engine_take_call(struct call *call);
/* Holds or forwards call->command, and sets the call's answer. Unlocks. */
void engine_enqueue(struct call *call);
/* The event of a held command has been entered in the table. */
void engine_adopt_event(struct event *event);
void engine_user_event_set(struct event *event);
void engine_make_due(struct callback *callback);
void engine_forked(void);

#endif
