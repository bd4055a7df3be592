/*
 * The command engine holds commands back and runs them one by one, with events, waits and event
 * callbacks of its own. It is on if a client has wants_engine. It then holds each command that a
 * client asks for, and each that depends on a held command or an unset user event. All others go
 * straight to the runtime, which so never has anything that it cannot finish by itself, except
 * where the layer does not understand a command: see passthrough.c.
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
	uint64_t grace_ns; /* how long a wait lingers for callbacks that are due; may be 0 */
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

/* The event callbacks that are due, linked by `next`. Delivering one unlocks. */
struct callback *engine_due_callbacks(void);
void engine_deliver(struct callback *callback);

/* Runs what is needed until a held command has ended. Unlocks. */
void engine_await(const struct command *command);

#endif
