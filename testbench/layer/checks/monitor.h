/*
 * The monitor is the client that checks OpenCL's rules and the use of locks. It runs a list of
 * checks, each in a file of its own. They share one slot on each thread, object and command.
 */
#ifndef CHECKS_MONITOR_H
#define CHECKS_MONITOR_H

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/happens-before.h"
#include "testbench/layer/sync/shim.h"
#include "testbench/layer/sync/thread-state.h"

struct check {
	struct client hooks;
	struct shim_listener shim;
	/* The calling thread's request has ended, and so has whatever it was preparing. */
	void (*request_ended)(void);
	void (*scenario_began)(void);
};

extern const struct check lock_misuse_check, handles_check, kernel_arguments_check,
	argument_access_check, hazards_check, progress_check, leaks_check, refused_calls_check;

struct monitor {
	bool probing;
	bool in_worker; /* which says when to look for leaks */
};

extern struct monitor monitor;

struct work {
	uint64_t commands, launches;
};

struct object_state {
	struct side retained, released; /* the latest of each */
	int creators_balance; /* retains less releases by the program or library that made it */
	struct side
		stray_release; /* another one's release that took a reference of the creator's */
	bool borrowed;	       /* a query has given its handle out */

	struct flushing *flushing; /* queues */
	struct history *history;   /* memory objects that own their storage */
	struct settings *settings; /* kernels */
	struct kernel_usage *usage;
	uint64_t digest; /* programs */

	/* For leak-growth.c. */
	struct work work_before; /* its creation */
	uint64_t used_after;	 /* the newest generation when a command last used it */
	uint64_t series;	 /* the same for objects that can replace each other */
	bool grows;
};

struct command_state {
	struct hazard *hazards; /* found, but not reported until the runtime accepts the command */
	size_t n_hazards;
	bool has_ended; /* in the engine */
	uint64_t place; /* in its queue, from 1 */
	struct dependencies *dependencies;
	struct sample *sample;
	uint64_t first_poll;
	unsigned polls;
};

struct monitor_thread {
	const void *waits_with; /* the mutex of the condition variable that it waits on */

	/* Kernel arguments. */
	struct kernel *preparing;  /* it has set arguments of this, and not launched it since */
	struct side first_setting; /* of those */
	uint64_t epoch;		   /* changes when it gives up what it was preparing */
	uint64_t signals;	   /* how often it has told another thread to go on */

	/* Its latest failure to make something. */
	struct side failure;
	cl_int failure_status;
	enum object_kind failed_kind; /* of what that call was to make */
	cl_event unwritten_event;     /* what was left in a failed enqueue's event */

	struct command *awaiting; /* the latest command for which it registered a callback */
	bool polled_last;	  /* it has made no other call since it polled an event */
	uint64_t failed_event;	  /* the generation of one that it keeps polling */
	unsigned failed_polls;
};

struct callback_state {
	bool done;
	struct callback **link, *next; /* among those that have yet to run */
};

/* Each is made when it is first asked for. */
struct object_state *monitor_new_object_state(const struct object *object);
struct command_state *monitor_new_command_state(const struct command *command);

/* Takes any struct of the object table. */
static inline struct object_state *state_of(const void *object)
{
	return ((const struct object *)object)->slot[CLIENT_MONITOR]
		       ?: monitor_new_object_state(object);
}

static inline struct command_state *command_state(const struct command *command)
{
	return command->slot[CLIENT_MONITOR] ?: monitor_new_command_state(command);
}

struct monitor_thread *monitor_new_thread(void);

static inline struct monitor_thread *monitor_thread(void)
{
	return layer_thread()->slot[CLIENT_MONITOR] ?: monitor_new_thread();
}

struct callback_state *callback_state(const struct callback *callback);

/* What the checks do for the monitor, and for each other. */
void hazards_check_command(struct command *command);
void hazards_report(struct command *command);
void hazards_conclude(void);
void progress_conclude(void);
size_t leaks_report(void);
bool leaks_callbacks_are_pending(void);

#endif
