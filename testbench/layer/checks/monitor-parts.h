/*
 * The monitor is made of parts, each with one concern and the hooks of a client. This is what they
 * share: the parts themselves, and their state on objects and commands.
 */
#ifndef CHECKS_MONITOR_PARTS_H
#define CHECKS_MONITOR_PARTS_H

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/shim.h"

struct part {
	struct client hooks;
	struct shim_listener shim;
	/* The calling thread's request has ended, and so has whatever it was preparing. */
	void (*request_ended)(void);
	void (*scenario_began)(void);
};

extern const struct part thread_state_part, locks_part, edges_part, graph_part, handles_part,
	arguments_part, roles_part, hazards_part, progress_part, leaks_part, explain_part;
extern const struct monitor_api monitor_api;

struct monitor {
	bool on;
	bool probing;
	bool steered; /* by a worker, which says when to look for leaks */
	uint64_t calls;
};

extern struct monitor monitor;

struct object_state {
	struct side retained, released; /* the latest of each */
	bool borrowed;			/* a query has given its handle out */

	struct timeline *timeline; /* queues */
	struct flushing *flushing;
	struct node *node;	   /* user events; for memory, the last gated command to use it */
	struct history *history;   /* memory objects that own their storage */
	struct settings *settings; /* kernels */
	struct role *role;
	uint64_t digest; /* programs */
};

struct command_state {
	struct node *node;
	struct hazard *hazards; /* found, but not reported until the runtime accepts the command */
	size_t n_hazards;
	uint64_t place; /* in its queue, from 1 */
	struct debts *debts;
	struct sample *sample;
	uint64_t first_poll;
	unsigned polls;
};

struct call_state {
	struct kernel *kernel; /* that it changes or launches */
	struct node *node;     /* a wait's own; for an enqueue, its queue's former fence */
};

struct callback_state {
	struct callback *outer; /* the one within which it runs */
	struct node *registration;
	bool settled;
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

static inline struct call_state *call_state(const struct call *call)
{
	return call->slot[CLIENT_MONITOR];
}

struct callback_state *callback_state(const struct callback *callback);

void monitor_end_request(void);
void monitor_end_thread(void);
void monitor_begin_scenario(uint64_t scenario);

/* Reports what only the end can tell. Returns how many objects leaked. Unlocks. */
size_t monitor_conclude(void);

/* What one part does for another. */
void hazards_judge(struct command *command);
void hazards_report(struct command *command);
void hazards_learn_deletion(const struct mem *mem);
bool locks_is_forgiving(const void *mutex);
void progress_conclude(void);
size_t leaks_report(void);
bool leaks_callbacks_are_owed(void);

/* The status that a successful query of an event's execution status gives; otherwise NULL. */
cl_int *polled_status(const struct call *call);

#endif
