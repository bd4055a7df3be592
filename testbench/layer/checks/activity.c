#include "config.h"

#include "testbench/layer/checks/access-flags.h"
#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/client.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/shim.h"

#include <stdlib.h>
#include <string.h>

struct sites {
	struct side launch, call; /* the latest */
	struct side error;	  /* the first, since the rest follow from it */
	bool error_may_be_probe;  /* such as asking for a GPU first, so a later one counts for more
				   */
};

static struct {
	bool in_program;
	struct activity_counts counts;
	struct sites sites; /* of the threads that the driver started */
	uint64_t tries, limit;
} activity;

static __thread struct sites own_sites;

/* What a slot holds. */
static char counted, done;

static void give_evidence(enum rule rule, struct side side)
{
	violation_report(&(struct violation){.rule = rule, .sides = {side}}, "%s", side.label);
}

static void begin_call(uint64_t limit)
{
	layer_lock();
	violation_begin_request();
	own_sites = (struct sites){0};
	activity.sites.error.label = NULL;
	activity.tries = 0;
	activity.limit = limit;
	layer_unlock();
}

static struct side first_known(struct side own, struct side helpers, const void *entry)
{
	if (own.label || helpers.label)
		return own.label ? own : helpers;
	/* A return address lies just after the instruction that it stands for. */
	return (struct side){"entered", layer_thread()->id,
			     stack_of_address((const char *)entry + 1)};
}

static void note_first_error(void)
{
	struct side error = own_sites.error.label ? own_sites.error : activity.sites.error;

	if (error.label)
		give_evidence(RULE_FIRST_ERROR, error);
}

static void note_sites(const void *entry)
{
	layer_lock();
	note_first_error();
	give_evidence(RULE_LAST_LAUNCH,
		      first_known(own_sites.launch, activity.sites.launch, entry));
	give_evidence(RULE_LAST_CALL, first_known(own_sites.call, activity.sites.call, entry));
	layer_unlock();
}

static struct activity_counts count(void)
{
	layer_lock();

	struct activity_counts counts = activity.counts;

	layer_unlock();
	return counts;
}

static void count_try(struct call *call)
{
	if (++activity.tries != activity.limit)
		return;

	struct violation violation = {
		.rule = RULE_UNBOUNDED_RETRY,
		.hint = "give up after MAX_ITERS tries, with a counter that cannot wrap, and return an error",
		.sides = {side_of_call(call)},
	};

	violation_report(&violation,
			 "%s is tried without end: %ju tries, and no request has returned",
			 call_name(call->id), (uintmax_t)activity.tries);
	worker_api.give_up();
}

static void begin_pending(void **slot)
{
	if (*slot)
		return;
	*slot = &counted;
	activity.counts.pending++;
}

/* This may come first, since a command can end or a callback run within the call that makes it. */
static void end_pending(void **slot)
{
	activity.counts.pending -= *slot == &counted;
	*slot = &done;
}

static void follow(struct call *call, bool is_launch)
{
	struct sites *sites = call->thread->slot[CLIENT_ACTIVITY] ? &activity.sites : &own_sites;

	if (call_shape(call->id) != SHAPE_RELEASE)
		sites->call = side_of_call(call);
	if (is_launch)
		sites->launch = sites->call;
	if (call->status != CL_SUCCESS && (!sites->error.label || sites->error_may_be_probe)) {
		sites->error = side_of_call(call);
		sites->error_may_be_probe = call_shape(call->id) == SHAPE_QUERY ||
					    call->id == CALL_clGetDeviceIDs ||
					    call->id == CALL_clCreateContextFromType;
	}
	if (is_launch || call->status != CL_SUCCESS)
		count_try(call);
	if (call->status != CL_SUCCESS)
		return;
	if (call->command && call->command->held)
		begin_pending(&call->command->slot[CLIENT_ACTIVITY]);
	if (call->callback && call->callback->kind != CALLBACK_CONTEXT_ERROR)
		begin_pending(&call->callback->slot[CLIENT_ACTIVITY]);
}

static void leave(struct call *call)
{
	bool is_launch = call->id == CALL_clEnqueueNDRangeKernel || call->id == CALL_clEnqueueTask;

	if ((is_launch || call->effects & EFFECT_ENQUEUES) && call->status == CL_SUCCESS &&
	    activity.counts.launches++ == 0 && activity.in_program)
		give_evidence(RULE_LAST_LAUNCH, side_of_call(call));
	if (activity.in_program)
		return;
	if (is_launch && call->status == CL_SUCCESS && call->command)
		access_flags_check(call->command);
	follow(call, is_launch);
}

static void command_freed(struct command *command)
{
	end_pending(&command->slot[CLIENT_ACTIVITY]);
}

static void after(struct command *command, cl_int status)
{
	(void)status;
	command_freed(command);
}

static void callback_begin(struct callback *callback)
{
	end_pending(&callback->slot[CLIENT_ACTIVITY]);
	activity.counts.pending++;
}

static void callback_end(struct callback *callback)
{
	(void)callback;
	activity.counts.pending--;
}

static void callback_freed(struct callback *callback)
{
	end_pending(&callback->slot[CLIENT_ACTIVITY]);
}

static void after_sync(struct sync *sync)
{
	if (sync->op == SYNC_CREATE && sync->result == 0)
		activity.counts.threads++;
	else if (sync->op == SYNC_START)
		sync->thread->slot[CLIENT_ACTIVITY] = &counted;
}

static void thread_ended(struct thread *thread)
{
	activity.counts.threads -= thread->slot[CLIENT_ACTIVITY] == &counted;
	thread->slot[CLIENT_ACTIVITY] = NULL;
}

static bool start(void)
{
	static const struct shim_listener listener = {.after = after_sync};
	static const struct activity_api api = {begin_call, note_sites, count};

	if (worker_api.clients.armed_by == ARMED_BY_NOBODY)
		return false;
	worker_api.activity = &api;
	activity.in_program = worker_api.clients.armed_by == ARMED_BY_PROGRAM;
	if (!activity.in_program)
		shim_listen(CLIENT_ACTIVITY, &listener);
	return true;
}

static struct client client = {
	.id = CLIENT_ACTIVITY,
	.name = "activity",
	.start = start,
	.finish = note_first_error,
	.thread_ended = thread_ended,
	.leave = leave,
	.command_freed = command_freed,
	.after = after,
	.callback_begin = callback_begin,
	.callback_end = callback_end,
	.callback_freed = callback_freed,
};
LAYER_CLIENT(client);
