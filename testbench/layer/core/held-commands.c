/* The held commands, in a list for each queue, and what each of them waits for. */
#include "config.h"

#include "testbench/layer/core/engine-core.h"
#include "util/clock.h"

#include <stdlib.h>

#define DEPENDANT_STATUS CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

static struct queue *busy_queues;
static uint64_t tickets, searches;

bool engine_event_status(const struct event *event, cl_int *status)
{
	if (event->user)
		*status = event->user_status;
	else if (event->command && event->command->held)
		*status = event->command->status;
	else
		return false;
	return true;
}

/* The runtime's own events count as complete, since they will be without the engine's help. */
static cl_int status_of(const struct event *event)
{
	cl_int status = CL_COMPLETE;

	engine_event_status(event, &status);
	return status;
}

static bool follows_all(const struct command *command)
{
	return command->after_all ||
	       !(command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

bool held_precedes(const struct command *command)
{
	const struct queue *queue = command->queue;

	for (size_t i = 0; i < command->n_wait; i++)
		if (status_of(command->wait[i]) != CL_COMPLETE)
			return true;
	return queue->first_held && (follows_all(command) || queue->held_barriers);
}

void held_add(struct command *command)
{
	struct queue *queue = command->queue;

	command->held = true;
	command->ticket = ++tickets;
	command->since = clock_now();
	command->earlier = queue->last_held;
	if (queue->last_held) {
		queue->last_held->later = command;
	} else {
		queue->first_held = command;
		queue->next_busy = busy_queues;
		busy_queues = queue;
	}
	queue->last_held = command_pin(command);
	queue->held_barriers += command->kind == COMMAND_BARRIER;
}

/* The caller takes over the list's pin. */
void held_remove(struct command *command)
{
	struct queue *queue = command->queue;
	struct queue **link = &busy_queues;

	*(command->earlier ? &command->earlier->later : &queue->first_held) = command->later;
	*(command->later ? &command->later->earlier : &queue->last_held) = command->earlier;
	command->earlier = command->later = NULL;
	queue->held_barriers -= command->kind == COMMAND_BARRIER;
	if (queue->first_held)
		return;
	while (*link != queue)
		link = &(*link)->next_busy;
	*link = queue->next_busy;
}

cl_int held_doom(const struct command *command)
{
	for (size_t i = 0; !command->doom && i < command->n_wait; i++)
		if (status_of(command->wait[i]) < 0)
			return DEPENDANT_STATUS;
	return command->doom;
}

void held_doom_followers(const struct command *command)
{
	bool behind_barrier = command->kind == COMMAND_BARRIER;

	/* Its followers were doomed with it. Any since were enqueued after the failure. */
	if (command->doom_inherited)
		return;
	for (struct command *later = command->later; later; later = later->later) {
		if (!behind_barrier && !follows_all(later))
			continue;
		behind_barrier |= later->kind == COMMAND_BARRIER;
		later->doom_inherited = true;
		if (!later->doom)
			later->doom = DEPENDANT_STATUS;
	}
}

void engine_terminate_all(cl_int status)
{
	for (struct queue *queue = busy_queues; queue; queue = queue->next_busy) {
		for (struct command *command = queue->first_held; command;
		     command = command->later) {
			command->doom_inherited = true;
			if (!command->doom)
				command->doom = status;
		}
	}
	engine_rouse();
}

/* As far as its wait list goes. */
static bool is_free_to_end(const struct command *command)
{
	if (held_doom(command))
		return true;
	for (size_t i = 0; i < command->n_wait; i++)
		if (status_of(command->wait[i]) > CL_COMPLETE)
			return false;
	return true;
}

static int compare_tickets(const void *left, const void *right)
{
	const struct command *a = *(struct command *const *)left;
	const struct command *b = *(struct command *const *)right;

	return (a->ticket > b->ticket) - (a->ticket < b->ticket);
}

struct command *const *engine_ready(size_t *count)
{
	static struct command **ready;
	static size_t room;

	*count = 0;
	for (struct queue *queue = busy_queues; queue; queue = queue->next_busy) {
		for (struct command *command = queue->first_held; command;
		     command = command->later) {
			/* An enqueue on its way to the runtime may belong ahead of it. */
			bool in_turn =
				!follows_all(command) || (!command->earlier && !queue->forwarding);

			if (in_turn && command->status != CL_RUNNING && is_free_to_end(command)) {
				if (*count == room) {
					room = 2 * room + 16;
					ready = layer_resize(ready, room * sizeof(*ready));
				}
				ready[(*count)++] = command;
			}
			if (command->kind == COMMAND_BARRIER ||
			    !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
				break;
		}
	}
	if (*count > 1)
		qsort(ready, *count, sizeof(*ready), compare_tickets);
	return ready;
}

/* A search through all that a command depends on. Chains can be too long for recursion. */
struct search {
	uint64_t id;
	struct command *to_visit;
	bool marks_needed;
	bool found_gate, found_proxy;
};

static void reach(struct search *search, struct command *command)
{
	if (command->visited == search->id || (search->marks_needed && command->needed))
		return;
	command->visited = search->id;
	command->needed |= search->marks_needed;
	command->next_to_visit = search->to_visit;
	search->to_visit = command;
}

static void reach_prerequisites(struct search *search, const struct command *command)
{
	const struct queue *queue = command->queue;
	struct command *earlier = command->held ? command->earlier : queue->last_held;
	bool all = follows_all(command);

	for (size_t i = 0; i < command->n_wait; i++) {
		const struct event *event = command->wait[i];

		if (status_of(event) <= CL_COMPLETE)
			continue;
		if (event->proxy)
			search->found_proxy = true;
		else if (event->user)
			search->found_gate = true;
		else
			reach(search, event->command);
	}
	for (; earlier && (all || queue->held_barriers); earlier = earlier->earlier) {
		if (!all && earlier->kind != COMMAND_BARRIER)
			continue;
		reach(search, earlier);
		if (!all || follows_all(earlier))
			break;
	}
}

static struct search search_from(struct command *command, bool marks_needed)
{
	struct search search = {.id = ++searches, .marks_needed = marks_needed};

	reach(&search, command);
	while (search.to_visit) {
		command = search.to_visit;
		search.to_visit = command->next_to_visit;
		reach_prerequisites(&search, command);
	}
	return search;
}

void held_need(struct command *command)
{
	search_from(command, true);
}

bool held_is_gated(struct command *command)
{
	return search_from(command, false).found_gate;
}

bool held_is_stuck(struct command *command)
{
	struct search search = search_from(command, false);

	return search.found_gate || search.found_proxy;
}

struct queue *held_busy_queues(void)
{
	return busy_queues;
}
