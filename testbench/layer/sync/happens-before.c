#include "config.h"

#include "testbench/layer/sync/happens-before.h"

#include "testbench/layer/core/call-history.h"
#include "testbench/layer/core/client.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/sync/host-edges.h"
#include "testbench/layer/sync/thread-state.h"

#include <stdlib.h>

/* A command, a user event, or a thread's wait. Its clock is final once it has settled. */
struct node {
	unsigned users;
	struct vclock clock;
	bool settled;
	size_t n_open; /* how many of the nodes that it follows have not settled */
	struct node **followers;
	size_t n_followers;

	struct side side;
	uint32_t gate;		     /* the stack that created a user event that it waits for */
	bool withdrawn;		     /* its call failed or has returned */
	struct thread_state *waiter; /* the thread that is blocked on it */

	/* Commands. */
	struct command *command; /* pinned until it settles */
	struct moment end;
	struct vclock observed; /* what any thread knew when it settled */
	/* Its clock without what is known only from polls and blocking writes; see `waited`. */
	struct vclock firm;
	bool has_firm; /* if not, all of its clock counts as firm */
};

static struct pool nodes;

static struct node *node_new(struct side side)
{
	struct node *node = pool_take(&nodes, sizeof(*node));

	node->users = 1;
	node->side = side;
	return node;
}

/* These take NULL too. */
static struct node *node_hold(struct node *node)
{
	if (node)
		node->users++;
	return node;
}

/* Followers that are commands stay, held by their own pins, so this never recurses far. */
static void node_drop(struct node *node)
{
	if (!node || --node->users)
		return;
	while (node->n_followers)
		node_drop(node->followers[--node->n_followers]);
	free(node->followers);
	vclock_clear(&node->clock);
	vclock_clear(&node->observed);
	vclock_clear(&node->firm);
	pool_give(&nodes, node);
}

static void node_replace(struct node **place, struct node *node)
{
	node_hold(node);
	node_drop(*place);
	*place = node;
}

/* @p earlier may be NULL. */
static void node_follow(struct node *node, struct node *earlier)
{
	if (!earlier)
		return;
	vclock_join(&node->clock, &earlier->clock);
	if (earlier->settled)
		return;
	*LAYER_PUSH(earlier->followers, earlier->n_followers) = node_hold(node);
	node->n_open++;
	node->gate = earlier->gate;
}

/* Settles @p node and all that then can, calling @p settling on each before it is passed on. */
static void node_settle(struct node *node, void (*settling)(struct node *node))
{
	struct node **ready = NULL;
	size_t n_ready = 0;

	node->settled = true;
	*LAYER_PUSH(ready, n_ready) = node_hold(node);
	for (size_t i = 0; i < n_ready; i++) {
		node = ready[i];
		settling(node);
		for (size_t f = 0; f < node->n_followers; f++) {
			struct node *follower = node->followers[f];

			vclock_join(&follower->clock, &node->clock);
			if (--follower->n_open == 0 && !follower->settled) {
				follower->settled = true;
				*LAYER_PUSH(ready, n_ready) = follower;
			} else {
				node_drop(follower);
			}
		}
		node->n_followers = 0;
	}
	while (n_ready)
		node_drop(ready[--n_ready]);
	free(ready);
}

/* The edges that OpenCL makes: queues, wait lists, waits, callbacks and user events. */

/* A queue's commands. */
struct queue_nodes {
	struct vclock settled;
	struct moment latest;
	struct node *fence;  /* what any new command follows: the last command, or barrier */
	struct node **gated; /* on an out-of-order queue, those that may not have settled */
	size_t n_gated;
};

/*
 * The ends of commands that any thread has learnt of. Synchronisation that the shim cannot see can
 * pass on only this much, so an order that is missing from here is missing for certain.
 */
static struct vclock observed;
/*
 * Those that a thread has waited for. A poll and the return of a blocking write are no
 * synchronisation points: they order commands as far as errors go, but not `firm`ly.
 */
static struct vclock waited;
static bool has_weak_edges;

/*
 * An unknown function may have waited for any earlier command, or put any later one behind it. So
 * the ends of those enqueued before the latest such call count as known to all.
 */
static struct vclock assumed;
static uint64_t assumed_serial, latest_serial;

/* An unknown command may be holding later ones back until it is signalled. */
static bool may_be_blocked;
static size_t n_unset_events;
static struct node *last_gated;

/* User events that are being set. A waiter can return before the call that sets one does. */
static struct node **opening;
static size_t n_opening;

/* Commands that settled late and have yet to be reported on, which may unlock. */
static struct command **late;
static size_t n_late;

static void (*listeners[CLIENT_COUNT])(void);
static const struct order_checker *checker;

static struct queue_nodes *nodes_of(const struct queue *queue)
{
	void **slot = (void **)&queue->object.slot[CLIENT_SYNC];

	return *slot ?: (*slot = layer_alloc(sizeof(struct queue_nodes)));
}

/*
 * The slot of a command, a user event or a callback has its node. That of memory has the last gated
 * command to use it, and that of a call has a wait's own node or an enqueue's former fence.
 */
#define NODE_OF(owner) (*(struct node **)&(owner)->slot[CLIENT_SYNC])

static struct node *node_of_event(const struct event *event)
{
	if (!event)
		return NULL;
	return event->command ? NODE_OF(event->command) : NODE_OF(&event->object);
}

static void settle_command(struct node *node, struct command *command)
{
	struct queue_nodes *queue_nodes = nodes_of(command->queue);

	vclock_join(&node->observed, &observed);
	/* A native kernel is host code, and can tell any thread that its turn has come. */
	if (command->kind == COMMAND_NATIVE)
		vclock_join(&observed, &node->clock);
	node->end = queue_nodes->latest = vclock_advance(&node->clock, queue_nodes->latest);
	vclock_join(&queue_nodes->settled, &node->clock);
	if (command->serial < assumed_serial)
		vclock_add(&assumed, node->end);
	if (!node->withdrawn && !command->flaw && command->status >= 0)
		checker->check(command);
	/* Only now, since its end may go on from that of a command which it follows weakly. */
	if (node->has_firm)
		vclock_add(&node->firm, node->end);
}

static void settling(struct node *node)
{
	if (node->waiter)
		thread_state_show_wait(node->waiter, THREAD_TABLE_NO_WAIT, 0);
	if (!node->command)
		return;
	settle_command(node, node->command);
	*LAYER_PUSH(late, n_late) = node->command;
	node->command = NULL;
}

static void report_late(void)
{
	while (n_late) {
		struct command *command = late[--n_late];

		checker->report(command);
		command_unpin(command);
	}
}

static void follow_whole_queue(struct node *node, struct queue_nodes *queue_nodes)
{
	vclock_join(&node->clock, &queue_nodes->settled);
	for (size_t i = 0; i < queue_nodes->n_gated; i++)
		node_follow(node, queue_nodes->gated[i]);
}

static void prune_gated(struct queue_nodes *queue_nodes)
{
	size_t kept = 0;

	for (size_t i = 0; i < queue_nodes->n_gated; i++) {
		if (queue_nodes->gated[i]->settled || queue_nodes->gated[i]->withdrawn)
			node_drop(queue_nodes->gated[i]);
		else
			queue_nodes->gated[kept++] = queue_nodes->gated[i];
	}
	queue_nodes->n_gated = kept;
}

static void block_on(struct node *node)
{
	if (node->settled)
		return;
	node->waiter = thread_state_self();
	thread_state_show_wait(node->waiter, THREAD_TABLE_USER_EVENT, node->gate);
}

static void hold_until_settled(struct node *node, struct command *command)
{
	node->command = command_pin(command);
	node_replace(&last_gated, node);
	for (size_t i = 0; i < command->n_accesses; i++)
		if (command->accesses[i].mem)
			node_replace(&NODE_OF(&command->accesses[i].mem->object), node);
}

static void join_firm(struct node *node, const struct node *earlier)
{
	if (earlier)
		vclock_join(&node->firm, earlier->has_firm ? &earlier->firm : &earlier->clock);
}

/* Before it becomes the fence. What is gated, or follows a whole queue, is given the benefit. */
static void find_firm_order(struct node *node, const struct command *command,
			    const struct node *fence)
{
	node->has_firm = has_weak_edges && !node->n_open && !command->after_all;
	if (!node->has_firm)
		return;
	vclock_join(&node->firm, &waited);
	join_firm(node, fence);
	for (size_t i = 0; i < command->n_wait; i++)
		join_firm(node, node_of_event(command->wait[i]));
}

static void add_command(struct command *command)
{
	if (!command->queue)
		return;

	struct queue_nodes *queue_nodes = nodes_of(command->queue);
	struct node *node = NODE_OF(command) = node_new(side_of_command(command));
	bool in_order = !(command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);

	vclock_join(&node->clock, &thread_state_self()->clock);
	for (size_t i = 0; i < command->n_wait; i++)
		node_follow(node, node_of_event(command->wait[i]));
	node_follow(node, queue_nodes->fence);
	prune_gated(queue_nodes);
	if (in_order || command->after_all)
		follow_whole_queue(node, queue_nodes);
	find_firm_order(node, command, queue_nodes->fence);
	if (in_order || command->kind == COMMAND_BARRIER) {
		/* The call keeps the former fence, in case it fails. */
		NODE_OF(layer_thread()->call) = queue_nodes->fence;
		queue_nodes->fence = node_hold(node);
	} else if (node->n_open) {
		*LAYER_PUSH(queue_nodes->gated, queue_nodes->n_gated) = node_hold(node);
	}
	node->settled = !node->n_open;
	if (node->settled)
		settle_command(node, command);
	else
		hold_until_settled(node, command);
	if (command->blocking)
		block_on(node);
}

static void open_gates(void)
{
	while (n_opening) {
		struct node *gate = opening[--n_opening];

		if (!gate->settled)
			node_settle(gate, settling);
		node_drop(gate);
	}
}

static void tell_listeners(void)
{
	report_late();
	for (unsigned id = 0; id < CLIENT_COUNT; id++)
		if (listeners[id])
			listeners[id]();
}

/* The calling thread has seen @p node end. Unlocks. */
static void learn(struct node *node, bool is_firm)
{
	if (!node)
		return;
	if (!node->settled)
		open_gates();
	/* It was terminated, ahead of what it waited for. */
	if (!node->settled) {
		node->withdrawn = true;
		node_settle(node, settling);
	}
	vclock_join(&thread_state_self()->clock, &node->clock);
	vclock_join(&observed, &node->clock);
	if (is_firm)
		vclock_join(&waited, &node->clock);
	has_weak_edges |= !is_firm;
	tell_listeners();
}

static bool follow_event(const struct call_handle *handle, void *node)
{
	node_follow(node, node_of_event((struct event *)handle->object));
	return true;
}

static struct node *begin_wait(struct call *call)
{
	struct node *node = node_new(side_of_call(call));

	if (call->id == CALL_clWaitForEvents) {
		call_visit_handles(call, follow_event, node);
	} else if (call->subject) {
		struct queue_nodes *queue_nodes = nodes_of((struct queue *)call->subject);

		node_follow(node, queue_nodes->fence);
		follow_whole_queue(node, queue_nodes);
	}
	node->settled = !node->n_open;
	block_on(node);
	return node;
}

static bool has_waited(const struct call *call)
{
	return call->status == CL_SUCCESS ||
	       call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static void end_wait(const struct call *call, struct node *node)
{
	node->waiter = NULL;
	node->withdrawn = true;
	if (has_waited(call))
		learn(node, true);
	else if (call->status == CL_OUT_OF_RESOURCES || call->status == CL_OUT_OF_HOST_MEMORY)
		vclock_join(&observed, &node->clock); /* the program did what it could */
}

static void end_enqueue(const struct call *call, struct node *former_fence)
{
	struct command *command = call->command;
	struct node *node = NODE_OF(command);

	if (!node)
		return;
	node->waiter = NULL;
	if (has_waited(call)) {
		if (command->blocking)
			learn(node, command->kind != COMMAND_WRITE);
		return;
	}
	node->withdrawn = true;
	if (nodes_of(command->queue)->fence == node)
		node_replace(&nodes_of(command->queue)->fence, former_fence);
}

static void begin_setting(struct call *call)
{
	struct node *gate = NODE_OF(call->subject);

	if (!gate || gate->settled || call->asked.clSetUserEventStatus.status > CL_COMPLETE)
		return;
	vclock_join(&gate->clock, &thread_state_self()->clock);
	*LAYER_PUSH(opening, n_opening) = node_hold(gate);
}

static void end_setting(const struct call *call)
{
	struct node *gate = NODE_OF(call->subject);

	if (call->status == CL_SUCCESS && n_unset_events)
		n_unset_events--;
	for (size_t i = 0; i < n_opening; i++) {
		if (opening[i] != gate)
			continue;
		opening[i] = opening[--n_opening];
		if (call->status == CL_SUCCESS && !gate->settled)
			node_settle(gate, settling);
		node_drop(gate);
		break;
	}
	report_late();
}

/* A callback can run before the call that registers it returns, so the edge is made on entry. */
static struct registration {
	uint64_t serial;
	struct node *node;
} * registrations;
static size_t n_registrations;

static void begin_registration(struct call *call)
{
	struct node *node = node_new(side_of_call(call));

	vclock_join(&node->clock, &thread_state_self()->clock);
	*LAYER_PUSH(registrations, n_registrations) = (struct registration){call->serial, node};
}

static struct node *take_registration(uint64_t serial)
{
	for (size_t i = 0; i < n_registrations; i++) {
		struct node *node = registrations[i].node;

		if (registrations[i].serial == serial) {
			registrations[i] = registrations[--n_registrations];
			return node;
		}
	}
	return NULL;
}

static struct node *registration_of(struct callback *callback)
{
	return NODE_OF(callback) ?: (NODE_OF(callback) = take_registration(callback->serial));
}

static bool may_register(struct call *call)
{
	static struct {
		bool known, notifies;
	} calls[CALL_COUNT];

	if (!calls[call->id].known)
		calls[call->id].notifies = call_arg(call->id, &call->asked, "notify");
	calls[call->id].known = true;
	return calls[call->id].notifies;
}

static void assume_all_ended(const struct call *call)
{
	violation_unchecked(
		call->id == CALL_clMemBlockingFreeINTEL
			? "hazards, flushes and host memory of commands that were pending at a clMemBlockingFreeINTEL, since it may wait for them"
			: "hazards, flushes and host memory of commands that were pending when an unknown extension function was called, since it may wait for them");
	vclock_add_all(&assumed);
	assumed_serial = latest_serial + 1;
	may_be_blocked |= call->effects & EFFECT_BLOCKS ||
			  (call->effects & EFFECT_ENQUEUES && n_unset_events);
}

static void enter(struct call *call)
{
	thread_state_enter(call);
	latest_serial = call->serial;
	if (call->effects)
		assume_all_ended(call);
	if (call->id == CALL_clFinish || call->id == CALL_clWaitForEvents)
		NODE_OF(call) = begin_wait(call);
	else if (call->id == CALL_clSetUserEventStatus && call->subject)
		begin_setting(call);
	else if (may_register(call))
		begin_registration(call);
}

static bool has_seen_end(const struct call *call)
{
	const cl_int *status = call_polled_status(call);

	/* Profiling times are given only for a command that is complete. */
	if (call->id == CALL_clGetEventProfilingInfo)
		return call->status == CL_SUCCESS && call->asked.clGetEventProfilingInfo.value;
	return status && *status <= CL_COMPLETE;
}

static void leave(struct call *call)
{
	/* This is the first `leave` that can report, and so show the call in a finding. */
	call_history_end(call);
	thread_state_leave();
	if (call->callback)
		registration_of(call->callback);
	node_drop(take_registration(call->serial));

	if (call->command)
		end_enqueue(call, NODE_OF(call));
	else if (call->id == CALL_clFinish || call->id == CALL_clWaitForEvents)
		end_wait(call, NODE_OF(call));
	else if (call->id == CALL_clSetUserEventStatus && call->subject)
		end_setting(call);
	else if (has_seen_end(call))
		learn(node_of_event((struct event *)call->subject), false);
	node_drop(NODE_OF(call));
	if (call->effects) {
		assume_all_ended(call);
		tell_listeners();
	} else if (call->id == CALL_clFinish && !n_unset_events) {
		may_be_blocked = false;
	}
}

static void callback_begin(struct callback *callback)
{
	const struct node *registration = registration_of(callback);

	thread_state_callback_begin(callback);
	if (registration)
		vclock_join(&thread_state_self()->clock, &registration->clock);
	if (!callback->object)
		return;
	if (callback->kind == CALLBACK_EVENT && callback->status <= CL_COMPLETE) {
		learn(node_of_event((struct event *)callback->object), true);
	} else if (callback->kind == CALLBACK_MEM_DESTRUCTOR) {
		tell_listeners();
	} else if (callback->kind == CALLBACK_SVM_FREE) {
		const struct queue_nodes *queue_nodes = nodes_of((struct queue *)callback->object);

		/* More than has ended, perhaps, which can hide a hazard but not make one up. */
		vclock_join(&thread_state_self()->clock, &queue_nodes->settled);
		vclock_join(&observed, &queue_nodes->settled);
	}
}

static void created(struct object *object)
{
	if (object->kind == OBJECT_EVENT && ((struct event *)object)->user) {
		NODE_OF(object) = node_new(side_of_creation(object));
		NODE_OF(object)->gate = object->stack;
		n_unset_events++;
	}
}

static void object_freed(struct object *object)
{
	struct queue_nodes *queue_nodes =
		object->kind == OBJECT_QUEUE ? object->slot[CLIENT_SYNC] : NULL;

	if (object->kind != OBJECT_QUEUE)
		node_drop(NODE_OF(object));
	if (!queue_nodes)
		return;
	while (queue_nodes->n_gated)
		node_drop(queue_nodes->gated[--queue_nodes->n_gated]);
	node_drop(queue_nodes->fence);
	vclock_clear(&queue_nodes->settled);
	free(queue_nodes->gated);
	free(queue_nodes);
}

static void command_freed(struct command *command)
{
	node_drop(NODE_OF(command));
}

static void callback_freed(struct callback *callback)
{
	node_drop(NODE_OF(callback));
}

static void thread_ended(void)
{
	checker->thread_ended();
	host_edges_end_thread();
}

static bool start(void)
{
	if (!order_is_on())
		return false;
	thread_state_on_end(thread_ended);
	shim_listen(CLIENT_SYNC, &host_edges_listener);
	return true;
}

static struct client service = {
	.id = CLIENT_SYNC,
	.wants_sites = true,
	.start = start,
	.forked = thread_state_forked,
	.enter = enter,
	.leave = leave,
	.created = created,
	.object_freed = object_freed,
	.command = add_command,
	.command_freed = command_freed,
	.callback_begin = callback_begin,
	.callback_end = thread_state_callback_end,
	.callback_freed = callback_freed,
};
LAYER_CLIENT(service);

/* Questions about the graph. */

static enum order grade(struct moment end, const struct vclock *known, const struct vclock *told)
{
	if (vclock_has(known, end) || vclock_has(&assumed, end))
		return ORDER_KNOWN;
	return vclock_has(told, end) ? ORDER_UNSEEN : ORDER_NONE;
}

struct moment graph_end_of(const struct command *command)
{
	return NODE_OF(command)->end;
}

const struct vclock *graph_clock_of(const struct command *command)
{
	return &NODE_OF(command)->clock;
}

enum order graph_order(struct moment end, const struct command *command)
{
	const struct node *node = NODE_OF(command);
	enum order order = grade(end, &node->clock, &node->observed);

	return order == ORDER_NONE && may_be_blocked ? ORDER_UNSEEN : order;
}

bool graph_is_firm(struct moment end, const struct command *command)
{
	const struct node *node = NODE_OF(command);

	return !node->has_firm || vclock_has(&node->firm, end) || vclock_has(&assumed, end);
}

bool graph_is_observed(struct moment end)
{
	return vclock_has(&observed, end) || vclock_has(&assumed, end);
}

void graph_learn(struct moment end)
{
	vclock_add(&thread_state_self()->clock, end);
	vclock_add(&observed, end);
	vclock_add(&waited, end);
}

struct side graph_waiter_of(const struct event *event)
{
	const struct node *gate = NODE_OF(&event->object);

	for (size_t i = 0; gate && i < n_opening; i++)
		if (opening[i] == gate)
			gate = NULL;
	for (size_t i = 0; gate && i < gate->n_followers; i++) {
		const struct node *follower = gate->followers[i];

		if (!follower->withdrawn && !follower->settled &&
		    !(follower->command && follower->command->status < 0))
			return follower->side;
	}
	return (struct side){0};
}

static struct side side_if_gated(const struct node *node)
{
	bool waits = node && node->command && !node->withdrawn && node->command->status >= 0;

	return waits && !n_opening ? node->side : (struct side){0};
}

struct side graph_gated_user_of(const struct object *mem)
{
	return side_if_gated(NODE_OF(mem));
}

struct side graph_last_gated(void)
{
	return side_if_gated(last_gated);
}

void order_turn_on(const struct order_checker *hooks)
{
	checker = hooks;
}

bool order_is_on(void)
{
	return checker;
}

struct moment order_now(void)
{
	struct thread_state *state = thread_state_self();

	return state->latest = vclock_advance(&state->clock, state->latest);
}

enum order order_of_moment(struct moment moment)
{
	return vclock_has(&thread_state_self()->clock, moment) ? ORDER_KNOWN : ORDER_UNSEEN;
}

enum order order_of_end(const struct command *command)
{
	const struct node *node = NODE_OF(command);

	if (!node)
		return ORDER_UNSEEN;
	return node->settled ? grade(node->end, &thread_state_self()->clock, &observed)
			     : ORDER_NONE;
}

bool order_is_gated(const struct command *command)
{
	const struct node *node = NODE_OF(command);

	return node && !node->settled;
}

void order_listen(enum client_id client, void (*learnt)(void))
{
	listeners[client] = learnt;
}
