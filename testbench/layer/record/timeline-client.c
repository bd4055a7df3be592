/*
 * Puts calls, locks, callbacks and commands on the ring buffer. It makes no OpenCL call of its own.
 */
#include "config.h"

#include "testbench/layer/record/timeline-client.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/callback.h"
#include "testbench/layer/core/client.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/record/timeline-queues.h"
#include "testbench/layer/sync/shim.h"
#include "util/clock.h"

#include <stdio.h>
#include <string.h>

/* A slot holds a number: a thread's id in the kernel, or a span's ticket. */
#define GET_NUMBER(owner) ((uintptr_t)(owner)->slot[CLIENT_TIMELINE])
#define SET_NUMBER(owner, number) ((owner)->slot[CLIENT_TIMELINE] = (void *)(uintptr_t)(number))

static struct timeline_ring *ring;
static int32_t pid;
static uint64_t newest; /* the latest call's serial; 0 in a process that has no use for OpenCL */

static struct timeline_ring_span describe(enum span_kind kind, const char *name, uint32_t stack)
{
	struct thread *thread = layer_thread();

	if (!GET_NUMBER(thread))
		SET_NUMBER(thread, gettid());

	struct timeline_ring_span span = {.start = clock_now(),
					  .pid = pid,
					  .tid = (int32_t)GET_NUMBER(thread),
					  .thread = thread->id,
					  .stack = stack,
					  .kind = kind};

	memcpy(span.name, name, strnlen(name, sizeof(span.name) - 1));
	return span;
}

static uint64_t begin(enum span_kind kind, const char *name, uint32_t stack)
{
	struct timeline_ring_span span = describe(kind, name, stack);

	return timeline_ring_write(ring, &span);
}

static uint64_t begin_command(enum span_kind kind, const struct command *command, uint64_t since)
{
	const struct kernel *kernel =
		command->kind == COMMAND_LAUNCH ? command->launch.kernel : NULL;
	const char *name = kernel && kernel->name ? kernel->name
						  : call_name(command->id) + strlen("clEnqueue");
	struct timeline_ring_span span = describe(kind, name, command->stack);

	span.queue = (uint32_t)command->queue->object.generation;
	span.start = since ? since : span.start;
	return timeline_ring_write(ring, &span);
}

static void mark(enum span_kind kind, const char *name, uint32_t stack, unsigned int flags)
{
	struct timeline_ring_span span = describe(kind, name, stack);

	span.end = span.start;
	timeline_ring_flag(ring, timeline_ring_find(ring, timeline_ring_write(ring, &span)), flags);
}

/* A loop that polls would leave room for nothing else, so only queries that fail are kept. */
static void enter(struct call *call)
{
	newest = call->serial;
	if (call_shape(call->id) != SHAPE_QUERY)
		SET_NUMBER(call, begin(SPAN_CALL, call_name(call->id), call_site(call)));
}

static void leave(struct call *call)
{
	const struct command *command = call->command;

	if (call_shape(call->id) == SHAPE_QUERY && call->status != CL_SUCCESS)
		SET_NUMBER(call, begin(SPAN_CALL, call_name(call->id), call_site(call)));

	const struct timeline_ring_span *span = timeline_ring_find(ring, GET_NUMBER(call));

	if (call->status == CL_SUCCESS && command && command->queue && !command->held &&
	    !GET_NUMBER(command))
		timeline_queues_add(command,
				    begin_command(SPAN_PENDING, command, span ? span->start : 0),
				    newest);
	if (call->status == CL_SUCCESS)
		timeline_queues_follow(ring, call);
	timeline_ring_end(ring, GET_NUMBER(call), clock_now(), call->status);
}

static void before(struct command *command)
{
	SET_NUMBER(command, begin_command(SPAN_COMMAND, command, 0));
}

static void after(struct command *command, cl_int status)
{
	if (!GET_NUMBER(command) && status != CL_COMPLETE)
		before(command);
	timeline_ring_end(ring, GET_NUMBER(command), clock_now(), status);
	if (status == CL_COMPLETE)
		timeline_queues_end_through(ring, command);
}

static void callback_begin(struct callback *callback)
{
	if (callback->kind == CALLBACK_EVENT && callback->object && callback->status == CL_COMPLETE)
		timeline_queues_end_through(ring,
					    ((const struct event *)callback->object)->command);
	SET_NUMBER(callback, begin(SPAN_CALLBACK, "callback", callback->stack));
}

static void callback_end(struct callback *callback)
{
	timeline_ring_end(ring, GET_NUMBER(callback), clock_now(), 0);
}

static void sync_before(struct sync *sync)
{
	static const bool shown[SYNC_SLEEP + 1] = {
		[SYNC_LOCK] = true, [SYNC_READ_LOCK] = true, [SYNC_UNLOCK] = true,
		[SYNC_WAIT] = true, [SYNC_SIGNAL] = true,    [SYNC_BROADCAST] = true,
		[SYNC_TAKE] = true, [SYNC_POST] = true,	     [SYNC_ARRIVE] = true,
		[SYNC_JOIN] = true, [SYNC_SLEEP] = true,
	};

	if (newest && sync->op < COUNT_OF(shown) && shown[sync->op] && !sync->attempt)
		SET_NUMBER(sync, begin(SPAN_SYNC, sync->name, stack_of_address(sync->caller)));
}

static void sync_after(struct sync *sync)
{
	if (GET_NUMBER(sync))
		timeline_ring_end(ring, GET_NUMBER(sync), clock_now(), 0);
}

static struct timeline_ring_span *find_side(const struct side *side)
{
	struct timeline_ring_span *latest = NULL;

	for (size_t i = 0; side->stack && i < timeline_ring_count_slots(ring); i++) {
		struct timeline_ring_span *span = &ring->slots[i];

		if (timeline_ring_holds(ring, span) && span->pid == pid &&
		    span->thread == side->thread && span->stack == side->stack &&
		    (span->kind == SPAN_CALL || span->kind == SPAN_SYNC) &&
		    (!latest || span->ticket > latest->ticket))
			latest = span;
	}
	return latest;
}

static void mark_violation(const struct violation *violation, size_t n_sides)
{
	unsigned int flags = violation->level == LEVEL_ERROR ? SPAN_FAILED : SPAN_INVOLVED;

	/* Once the ring buffer has stopped, the latest span at a line is not the side's. */
	for (size_t i = 0; i < n_sides && !ring->late; i++) {
		struct timeline_ring_span *span = find_side(&violation->sides[i]);
		bool is_now = span && !span->end && span->thread == layer_thread()->id;

		timeline_ring_flag(ring, span, is_now ? flags : SPAN_INVOLVED);
	}
	mark(SPAN_VIOLATION, rule_name(violation->rule), violation->sides[0].stack, flags);
}

void timeline_mark_switch(bool is_preemption, uint32_t stack)
{
	if (ring)
		mark(SPAN_SWITCH, is_preemption ? "held up" : "forced switch", stack,
		     SPAN_INVOLVED);
}

static void forked(void)
{
	pid = getpid();
	SET_NUMBER(layer_thread(), 0);
}

static bool start(void)
{
	static const struct shim_listener listener = {.before = sync_before, .after = sync_after};

	ring = timeline_ring_open();
	if (!ring)
		return false;
	pid = getpid();
	violation_set_observer(mark_violation);
	shim_listen(CLIENT_TIMELINE, &listener);
	return true;
}

static struct client timeline = {
	.id = CLIENT_TIMELINE,
	.name = "timeline",
	.start = start,
	.forked = forked,
	.enter = enter,
	.leave = leave,
	.object_freed = timeline_queues_forget,
	.before = before,
	.after = after,
	.callback_begin = callback_begin,
	.callback_end = callback_end,
};
LAYER_CLIENT(timeline);
