#include "config.h"

#include "testbench/layer/record/timeline-queues.h"

#include "util/clock.h"

#include <string.h>

/* Beyond that the older half is forgotten, and its spans stay unfinished. */
#define MAX_PENDING 4096

struct pending {
	uint64_t ticket;
	uint64_t serial; /* of its call */
	uint64_t newest; /* calls after this one began when it was in the queue for sure */
};

struct backlog {
	struct pending *items;
	size_t count;
};

void timeline_queues_add(const struct command *command, uint64_t ticket, uint64_t newest)
{
	void **slot = &command->queue->object.slot[CLIENT_TIMELINE];

	if (!*slot)
		*slot = layer_alloc(sizeof(struct backlog));

	struct backlog *backlog = *slot;

	if (backlog->count == MAX_PENDING) {
		backlog->count /= 2;
		memcpy(backlog->items, backlog->items + backlog->count,
		       backlog->count * sizeof(*backlog->items));
	}
	*LAYER_PUSH(backlog->items, backlog->count) =
		(struct pending){ticket, command->serial, newest};
}

/* Ends the command of the call @p serial, and with @p earlier those that were there before it. */
static void settle(struct timeline_ring *ring, const struct object *queue, uint64_t serial,
		   bool earlier)
{
	struct backlog *backlog = queue ? queue->slot[CLIENT_TIMELINE] : NULL;
	uint64_t now = clock_now();
	size_t kept = 0;

	if (!backlog)
		return;
	for (size_t i = 0; i < backlog->count; i++) {
		struct pending pending = backlog->items[i];

		if (pending.serial == serial || (earlier && pending.newest < serial))
			timeline_ring_end(ring, pending.ticket, now, CL_SUCCESS);
		else
			backlog->items[kept++] = pending;
	}
	backlog->count = kept;
}

void timeline_queues_end_through(struct timeline_ring *ring, const struct command *command)
{
	if (!command || !command->queue)
		return;

	bool in_order = !(command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);

	settle(ring, &command->queue->object, command->serial, in_order || command->after_all);
}

static bool settle_event(const struct call_handle *handle, void *ring)
{
	if (handle->kind == OBJECT_EVENT && handle->object)
		timeline_queues_end_through(ring, ((const struct event *)handle->object)->command);
	return true;
}

static bool has_found_complete(const struct call *call)
{
	const cl_int *status = call_polled_status(call);

	return status && *status == CL_COMPLETE;
}

void timeline_queues_follow(struct timeline_ring *ring, const struct call *call)
{
	bool blocks = call->command && call->command->blocking;

	if (blocks)
		timeline_queues_end_through(ring, call->command);
	if (blocks || call->id == CALL_clWaitForEvents || has_found_complete(call))
		call_visit_handles(call, settle_event, ring);
	if (call->id == CALL_clFinish)
		settle(ring, call->subject, call->serial, true);
}

void timeline_queues_forget(struct object *object)
{
	struct backlog *backlog = object->slot[CLIENT_TIMELINE];

	if (backlog)
		free(backlog->items);
	free(backlog);
}
