/* How the engine's files reach each other, and how the rest of the core reaches the engine. */
#ifndef CORE_ENGINE_CORE_H
#define CORE_ENGINE_CORE_H

#include "testbench/layer/core/engine.h"

/* held-commands.c: the held commands, and what each waits for */

/* Whether a command that is not held yet comes after a held one or an unset user event. */
bool held_precedes(const struct command *command);
void held_add(struct command *command);
void held_remove(struct command *command);
/* Dooms what follows a failed command in its queue. */
void held_doom_followers(const struct command *command);
/* The status that it must end with instead of running, or 0. */
cl_int held_doom(const struct command *command);
/* Marks a held command as needed, with all that it depends on. */
void held_need(struct command *command);
/* Whether a command that is not held yet depends, however remotely, on an unset user event. */
bool held_is_gated(struct command *command);
/* Likewise, or on a proxy that is not set: the engine alone cannot bring it to its end. */
bool held_is_stuck(struct command *command);
/* The queues that have held commands, linked by `next_busy`. */
struct queue *held_busy_queues(void);

/* engine.c: running them */

/* No held command runs between these, but for the application's own code. The first unlocks. */
void engine_take_turn(const void *owner);
void engine_give_turn(const void *owner);
/* Runs what the clients want run now, and leaves the rest to the engine's thread. Unlocks. */
void engine_advance(enum engine_occasion occasion);
/* Runs needed commands until @p over says true. Unlocks. */
void engine_wait(bool (*over)(const void *data), const void *data);
/* Gives the callbacks that are due a little time. Unlocks. */
void engine_linger(void);
/* Has waiting threads and the engine's own look again at what they can do. */
void engine_rouse(void);
void engine_flush(struct queue *queue);
/* Makes due those of its callbacks whose status has been reached. */
void engine_notify(struct event *event);
void engine_make_due(struct callback *callback);
void engine_user_event_set(struct event *event);
/* Keeps, or lets go of, all that a command uses. Letting go unlocks. */
void engine_keep_objects(struct command *command);
void engine_let_go_objects(struct command *command);
void engine_forked(void);

/* engine-calls.c: the application's calls. These unlock. */

/* True if the engine has dealt with a call other than an enqueue. */
bool engine_take_call(struct call *call);
/* Holds or forwards call->command, and sets the call's answer. */
void engine_enqueue(struct call *call);
/* The event of a held command has been entered in the table. */
void engine_adopt_event(struct event *event);

/* passthrough.c. All but the last unlock. */

/* Runs every held command that can run. */
void passthrough_drain(void);
/* Whatever the runtime is given next then comes after the held commands, on any queue. */
void passthrough_prepare(void);
void passthrough_open_gate(struct command *command);
/* Makes a command that is about to be held wait for what it follows in the runtime. */
cl_int passthrough_add_proxies(struct command *command);
bool passthrough_uses_proxies(void);

/* validate.c */

struct doubt {
	cl_int status; /* what the runtime may say to the command; 0 if nothing looks wrong */
	bool certain;  /* the specification leaves it no choice */
};

/* Unlocks. */
struct doubt validate_command(const struct command *command);

/* submit.c. These unlock. */

/* The answers to clGetEventProfilingInfo, from CL_PROFILING_COMMAND_QUEUED on. */
struct profile {
	cl_ulong times[5];
	cl_int statuses[5];
};

/* Waits for what the command follows among those that went straight to the runtime. */
cl_int submit_settle(struct command *command);
/* Has the runtime carry it out, and gives its final status. */
cl_int submit_command(struct command *command);
/* Chooses the pointer that a held map returns. */
cl_int submit_prepare_map(struct command *command, bool waited_for);
/* Undoes a held mapping in the runtime, if that is not done, and frees its shadow. */
void submit_end_mapping(struct command *command);

#endif
