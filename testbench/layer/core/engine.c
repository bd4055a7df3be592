#include "config.h"

#include "testbench/layer/core/engine.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/callback.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/submit.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/core/validate.h"
#include "util/clock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define MILLISECOND UINT64_C(1000000)
#define LEAST_STALL_NS (10 * MILLISECOND)
#define DEPENDANT_STATUS CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

struct engine_settings engine_settings = {
	.idle_ns = MILLISECOND,
	.stall_ns = 200 * MILLISECOND,
	.grace_ns = 100 * MILLISECOND,
};

/* Something has changed that a waiting thread may care about. */
static struct signal progress;
static unsigned running;
/* Commands run one at a time, so that a client finds memory as each of them left it. */
static const void *turn_owner;
static struct signal turn_given;

static struct {
	struct callback *first;
	struct callback **end;
	uint64_t made, delivered;
} due = {.end = &due.first};

/* The engine's own thread, for callbacks and for the commands that nobody waits for. */
static struct {
	bool started;
	struct signal alarm;
	uint64_t asleep_until; /* 0 while it is awake */
} helper;

static struct {
	bool is_blocked;
	struct signal blocked;
} application;

static struct queue *busy_queues;
static uint64_t tickets, searches;
static bool uses_proxies;

static void engine_wake(void);
static void passthrough_open_gate(struct command *command);

/* The held commands, in a list for each queue, and what each of them waits for. */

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

/* Whether a command that is not held yet comes after a held one or an unset user event. */
static bool held_precedes(const struct command *command)
{
	const struct queue *queue = command->queue;

	for (size_t i = 0; i < command->n_wait; i++)
		if (status_of(command->wait[i]) != CL_COMPLETE)
			return true;
	return queue->first_held && (follows_all(command) || queue->held_barriers);
}

static void held_add(struct command *command)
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
static void held_remove(struct command *command)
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

/* The status that it must end with instead of running, or 0. */
static cl_int held_failure(const struct command *command)
{
	for (size_t i = 0; !command->failure && i < command->n_wait; i++)
		if (status_of(command->wait[i]) < 0)
			return DEPENDANT_STATUS;
	return command->failure;
}

/* Marks what follows a failed command in its queue to fail too. */
static void held_fail_followers(const struct command *command)
{
	bool behind_barrier = command->kind == COMMAND_BARRIER;

	/* Its followers were marked with it. Any since were enqueued after the failure. */
	if (command->failure_inherited)
		return;
	for (struct command *later = command->later; later; later = later->later) {
		if (!behind_barrier && !follows_all(later))
			continue;
		behind_barrier |= later->kind == COMMAND_BARRIER;
		later->failure_inherited = true;
		if (!later->failure)
			later->failure = DEPENDANT_STATUS;
	}
}

void engine_terminate_all(cl_int status)
{
	for (struct queue *queue = busy_queues; queue; queue = queue->next_busy) {
		for (struct command *command = queue->first_held; command;
		     command = command->later) {
			command->failure_inherited = true;
			if (!command->failure)
				command->failure = status;
		}
	}
	engine_wake();
}

/* As far as its wait list goes. */
static bool is_free_to_end(const struct command *command)
{
	if (held_failure(command))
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

/* Marks a held command as needed, with all that it depends on. */
static void held_need(struct command *command)
{
	search_from(command, true);
}

bool held_is_gated(struct command *command)
{
	return search_from(command, false).found_gate;
}

/* Likewise, or on a proxy that is not set: the engine alone cannot bring it to its end. */
static bool held_is_stuck(struct command *command)
{
	struct search search = search_from(command, false);

	return search.found_gate || search.found_proxy;
}

/* Running held commands, and delivering callbacks. */

static const struct client *chooser(void)
{
	for (unsigned i = 0; i < process.n_clients; i++)
		if (process.clients[i]->choose)
			return process.clients[i];
	return NULL;
}

void engine_make_due(struct callback *callback)
{
	callback->next = NULL;
	*due.end = callback;
	due.end = &callback->next;
	due.made++;
	engine_wake();
}

/* Makes due those of its callbacks whose status has been reached. */
static void engine_notify(struct event *event)
{
	struct callback **link;
	cl_int status;

	if (!event || !engine_event_status(event, &status))
		return;
	for (link = &event->callbacks; *link;) {
		struct callback *callback = *link;

		if (status > callback->awaited) {
			link = &callback->next;
			continue;
		}
		*link = callback->next;
		callback->status = status < 0 ? status : callback->awaited;
		engine_make_due(callback);
	}
}

struct callback *engine_due_callbacks(void)
{
	return due.first;
}

void engine_deliver(struct callback *callback)
{
	struct object *event = callback->object;
	struct callback **link = &due.first;

	while (*link != callback)
		link = &(*link)->next;
	*link = callback->next;
	if (!*link)
		due.end = link;
	callback_run_due(callback);
	object_let_go(event);
	due.delivered++;
	signal_wake_all(&progress);
}

/* The queue comes last, since it keeps the context alive for the others. */
static void visit_objects(struct command *command, void (*visit)(void *object))
{
	const struct launch *launch = &command->launch;

	for (size_t i = 0; i < command->n_wait; i++)
		visit(command->wait[i]);
	for (size_t i = 0; i < command->n_accesses; i++)
		visit(command->accesses[i].mem);
	for (cl_uint i = 0; launch->kernel && i < launch->kernel->n_args; i++)
		if (launch->args[i])
			visit(launch->args[i]->object);
	visit(launch->kernel);
	visit(command->queue);
}

/* Keeps, or lets go of, all that a command uses. Letting go unlocks. */
static void engine_keep_objects(struct command *command)
{
	visit_objects(command, object_keep);
}

static void engine_let_go_objects(struct command *command)
{
	visit_objects(command, object_let_go);
}

static void end_command(struct command *command, cl_int status)
{
	struct queue *queue = command->queue;
	/* A command refused within its call was never enqueued, as far as anyone can tell. */
	bool unseen = command->refused && command->enqueuing;
	struct event *event;

	if (command->kind == COMMAND_UNMAP)
		submit_end_mapping(command);
	/* The runtime is never told of a failure: it cannot be trusted with one. */
	if (command->token)
		RUNTIME(clSetUserEventStatus(command->token, CL_COMPLETE));
	if (command->gate)
		passthrough_open_gate(command);
	/* Whoever sees the end may count on the destructors of what was released before it. */
	object_keep(queue);
	engine_let_go_objects(command);

	command->status = status;
	if (status < 0 && !unseen)
		held_fail_followers(command);
	held_remove(command);
	command_forget_waits(command);
	event = command->event;
	command->event = NULL;
	engine_notify(event);
	signal_wake_all(&progress);

	object_let_go(event);
	object_let_go(queue);
	command_unpin(command);
}

static bool runs_only_device_code(const struct command *command)
{
	return command->kind != COMMAND_NATIVE && command->kind != COMMAND_SVM_FREE;
}

/* Waits for what the command follows among those that went straight to the runtime. */
static cl_int await_forwarded(struct command *command)
{
	struct queue *queue = command->queue;
	uint64_t forwarded = queue->forwarded;
	cl_int status;

	if (queue->settled < forwarded && !uses_proxies) {
		RUNTIME(clFinish(queue->object.handle));
		queue->settled = forwarded;
	}
	for (size_t i = 0; i < command->n_wait; i++) {
		cl_event handle = command->wait[i]->object.handle;

		if (!engine_event_status(command->wait[i], &status) &&
		    RUNTIME(clWaitForEvents(1, &handle)) != CL_SUCCESS)
			return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	}
	return CL_SUCCESS;
}

static cl_int carry_out(struct command *command)
{
	cl_int status = held_failure(command);

	if (!status)
		status = await_forwarded(command);
	if (status)
		return status;
	engine_notify(command->event);
	TELL_CLIENTS(before, command);
	if (command->failure)
		return command->failure;
	command->on_device = true;
	status = submit_command(command);
	command->on_device = false;
	return status;
}

/* No held command runs between these, but for the application's own code. The first unlocks. */
static void engine_take_turn(const void *owner)
{
	while (turn_owner)
		signal_wait(&turn_given, FOREVER);
	turn_owner = owner;
}

static void engine_give_turn(const void *owner)
{
	if (turn_owner != owner)
		return;
	turn_owner = NULL;
	signal_wake_all(&turn_given);
}

void engine_run(struct command *command)
{
	/* The application's own code may be waiting for another command. */
	bool takes_turn = runs_only_device_code(command);
	cl_int status;

	command->status = CL_RUNNING;
	running++;
	if (takes_turn)
		engine_take_turn(command);
	status = carry_out(command);
	TELL_CLIENTS_BACKWARDS(after, command, status);
	engine_give_turn(command);
	end_command(command, status);
	running--;
}

static void hand_over(void);

static void *run_launch(void *command)
{
	layer_thread()->inside = true;
	layer_lock();
	engine_run(command);
	hand_over();
	layer_unlock();
	return NULL;
}

/* See launch_ns. */
static void run_on_own_thread(struct command *command)
{
	uint64_t deadline = clock_now() + engine_settings.launch_ns;
	bool was_on_device = false;

	if (layer_start_thread(run_launch, command) != 0) {
		engine_run(command);
		return;
	}
	command_pin(command)->status = CL_RUNNING;
	while (command->status == CL_RUNNING) {
		signal_wait(&progress, deadline);
		if (clock_now() < deadline)
			continue;
		if (was_on_device && command->on_device) {
			engine_give_turn(command);
			break;
		}
		was_on_device = command->on_device;
		deadline = clock_now() + engine_settings.launch_ns;
	}
	command_unpin(command);
}

void engine_start(struct command *command)
{
	if (engine_settings.launch_ns && command->kind == COMMAND_LAUNCH &&
	    !command->queue->device->is_oclgrind)
		run_on_own_thread(command);
	else
		engine_run(command);
}

void engine_terminate(struct command *command, cl_int status)
{
	if (!command->failure)
		command->failure = status;
	engine_wake();
}

/* When the engine's thread must run a ready command, if nothing else has by then. */
static uint64_t deadline_of(const struct command *command)
{
	if (!chooser() || held_failure(command))
		return 0;
	/* While other threads run commands, stepping in would only upset the chosen order. */
	if (command->flushed && !command->needed && !running)
		return command->since + (application.is_blocked ? 0 : engine_settings.idle_ns);
	return command->since + engine_settings.stall_ns;
}

static struct command *most_urgent(uint64_t *deadline)
{
	struct command *urgent = NULL;
	size_t count;
	struct command *const *ready = engine_ready(&count);

	*deadline = FOREVER;
	for (size_t i = 0; i < count; i++) {
		uint64_t own = deadline_of(ready[i]);

		if (own < *deadline) {
			*deadline = own;
			urgent = ready[i];
		}
	}
	return urgent;
}

static struct command *first_ready(bool (*suits)(const struct command *command))
{
	size_t count;
	struct command *const *ready = engine_ready(&count);

	for (size_t i = 0; i < count; i++)
		if (suits(ready[i]))
			return ready[i];
	return NULL;
}

static bool is_to_fail(const struct command *command)
{
	return held_failure(command);
}

static bool is_needed(const struct command *command)
{
	return command->needed;
}

/* Failures spread at once, so that the application never sees half of one. */
static void end_failing_commands(void)
{
	struct command *command;

	while ((command = first_ready(is_to_fail)))
		engine_run(command);
}

/* Runs the client's choice, or else @p otherwise. False if there was neither. */
static bool run_one(enum engine_occasion occasion, struct command *otherwise)
{
	const struct client *client = chooser();
	struct command *command = first_ready(is_to_fail);

	if (!command && client) {
		size_t count;
		struct command *const *ready = engine_ready(&count);

		command = count ? client->choose(ready, count, occasion) : NULL;
	}
	if (!command)
		command = otherwise;
	if (!command)
		return false;
	engine_start(command);
	end_failing_commands();
	return true;
}

static void helper_step(void)
{
	uint64_t deadline;
	struct command *urgent = most_urgent(&deadline);

	if (engine_settings.block) {
		helper.asleep_until = FOREVER;
		signal_wait(&helper.alarm, FOREVER);
	} else if (due.first) {
		engine_deliver(due.first);
	} else if (urgent && deadline <= clock_now()) {
		bool stalled = !urgent->flushed && !urgent->needed;

		/* A program that never flushes has been shown up by now, and need not crawl on. */
		if (stalled && engine_settings.stall_ns > LEAST_STALL_NS)
			engine_settings.stall_ns -= engine_settings.stall_ns / 4;
		urgent->stalled = stalled && deadline;
		run_one(stalled ? ENGINE_STALL : ENGINE_IDLE, urgent);
	} else {
		helper.asleep_until = deadline;
		signal_wait(&helper.alarm, deadline);
		helper.asleep_until = 0;
	}
}

static void *run_helper(void *unused)
{
	layer_thread()->inside = false;
	layer_enter();
	for (;;)
		helper_step();
	return unused;
}

static void start_helper(void)
{
	int error = layer_start_thread(run_helper, NULL);

	if (error)
		journal_fail(error);
	helper.started = !error;
}

static void wake_helper(void)
{
	if (engine_settings.block)
		return;
	helper.asleep_until = 0;
	if (helper.started)
		signal_wake_all(&helper.alarm);
	else
		start_helper();
}

/* A `choose` hook may get here, so this leaves the list of ready commands alone. */
static void engine_wake(void)
{
	signal_wake_all(&progress);
	wake_helper();
}

/*
 * For a thread that stops running commands. Waiters are left asleep, or they would wake each other
 * without end.
 */
static void hand_over(void)
{
	uint64_t deadline;

	if (most_urgent(&deadline) && (!helper.started || deadline < helper.asleep_until))
		wake_helper();
}

/* Runs what the clients want run now, and leaves the rest to the engine's thread. Unlocks. */
static void engine_advance(enum engine_occasion occasion)
{
	/* Other threads could keep this one here for ever. */
	enum {
		MOST = 1024
	};

	signal_wake_all(&progress);
	if (engine_settings.block)
		return;
	/*
	 * A callback may be on a thread that the runtime needs, and the application's own code
	 * might block, which an enqueue or a flush must not.
	 */
	for (int n = 0; n < MOST && !layer_thread()->callbacks; n++)
		if (!run_one(occasion, chooser() ? NULL : first_ready(runs_only_device_code)))
			break;
	hand_over();
}

/* Runs needed commands until @p over says true. Unlocks. */
static void engine_wait(bool (*over)(const void *data), const void *data)
{
	while (!over(data)) {
		struct command *needed;

		if (engine_settings.block) {
			engine_settings.block(over, data);
		} else if ((needed = first_ready(is_needed))) {
			run_one(ENGINE_WAIT, needed);
		} else {
			hand_over();
			signal_wait(&progress, FOREVER);
		}
	}
	hand_over();
}

/* Gives the callbacks that are due a little time. Unlocks. */
static void engine_await_callbacks(void)
{
	uint64_t made = due.made, deadline;

	if (due.delivered == made || engine_settings.block || layer_thread()->callbacks)
		return;
	deadline = clock_now() + engine_settings.grace_ns;
	while (due.delivered < made && clock_now() < deadline)
		signal_wait(&progress, deadline);
}

static void engine_flush(struct queue *queue)
{
	for (struct command *command = queue->last_held; command && !command->flushed;
	     command = command->earlier) {
		command->flushed = true;
		command->since = clock_now();
		if (command->status == CL_QUEUED)
			command->status = CL_SUBMITTED;
		engine_notify(command->event);
	}
}

void engine_set_blocked(bool is_blocked)
{
	application.is_blocked = is_blocked;
	if (!is_blocked)
		return;
	signal_wake_all(&application.blocked);
	hand_over();
}

void engine_delay(uint64_t nanoseconds)
{
	if (!application.is_blocked)
		signal_wait(&application.blocked, clock_now() + nanoseconds);
}

void engine_user_event_set(struct event *event)
{
	engine_notify(event);
	engine_advance(ENGINE_CHANCE);
}

void engine_forked(void)
{
	helper.started = application.is_blocked = false;
}

/*
 * Keeps held commands in order with those that the engine can neither hold nor describe.
 *
 * Before such a command goes to the runtime, every held command that can run does. Where some are
 * left, behind an unset user event, their queue gets a gate: a barrier in the runtime that opens
 * when they have ended. Until then the engine runs that queue's commands on a side queue.
 *
 * From then on the runtime may have commands that it cannot finish by itself, so the engine no
 * longer blocks on them. A held command instead waits for proxies: events of the engine's own,
 * which the runtime's callbacks set.
 */

static bool is_in_order(const struct queue *queue)
{
	return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static bool all_are_stuck(const void *last_serial)
{
	for (struct queue *queue = busy_queues; queue; queue = queue->next_busy) {
		for (struct command *command = queue->first_held; command;
		     command = is_in_order(queue) ? NULL : command->later)
			if (command->serial <= *(const uint64_t *)last_serial &&
			    !held_is_stuck(command))
				return false;
	}
	return true;
}

/* Runs every held command that can run. */
static void passthrough_drain(void)
{
	uint64_t last_serial = process.calls;

	for (struct queue *queue = busy_queues; queue; queue = queue->next_busy) {
		engine_flush(queue);
		for (struct command *command = queue->last_held; command;
		     command = command->earlier)
			held_need(command);
	}
	engine_wait(all_are_stuck, &last_serial);
}

/* The held command that any new command of the queue follows, or NULL. */
static struct command *last_to_follow(const struct queue *queue)
{
	struct command *command = queue->last_held;

	while (command && !is_in_order(queue) && command->kind != COMMAND_BARRIER)
		command = command->earlier;
	return command;
}

static struct command *find_ungated(void)
{
	for (struct queue *queue = busy_queues; queue; queue = queue->next_busy) {
		struct command *command = last_to_follow(queue);

		if (command && !command->gate && held_is_stuck(command))
			return command;
	}
	return NULL;
}

/* The caller has the turn, so the command cannot end meanwhile. */
static bool add_gate(struct command *command)
{
	struct queue *queue = command->queue;
	cl_context context = queue->object.context->object.handle;

	if (!queue->side)
		queue->side = RUNTIME(
			clCreateCommandQueue(context, queue->device->object.handle,
					     queue->properties & CL_QUEUE_PROFILING_ENABLE, NULL));
	if (queue->side)
		command->gate = RUNTIME(clCreateUserEvent(context, NULL));
	if (!command->gate)
		return false;
	queue->gates++;
	return RUNTIME(clEnqueueBarrierWithWaitList(queue->object.handle, 1, &command->gate,
						    NULL)) == CL_SUCCESS;
}

static void passthrough_open_gate(struct command *command)
{
	command->queue->gates--;
	RUNTIME(clSetUserEventStatus(command->gate, CL_COMPLETE));
	RUNTIME(clReleaseEvent(command->gate));
}

static struct queue *find_unsettled(void)
{
	struct queue *queue = busy_queues;

	while (queue && queue->settled == queue->forwarded)
		queue = queue->next_busy;
	return queue;
}

/* The commands that are held now have no proxies, and the runtime can still finish all it has. */
static void begin_using_proxies(void)
{
	struct queue *queue;

	while (!uses_proxies && (queue = find_unsettled())) {
		uint64_t forwarded = queue->forwarded;

		object_keep(queue);
		RUNTIME(clFinish(queue->object.handle));
		queue->settled = forwarded;
		object_let_go(queue);
	}
	uses_proxies = true;
}

/* Whatever the runtime is given next then comes after the held commands, on any queue. */
static void passthrough_prepare(void)
{
	struct command *command;

	passthrough_drain();
	begin_using_proxies();
	if (!find_ungated())
		return;
	engine_take_turn(&uses_proxies);
	while ((command = find_ungated())) {
		if (!add_gate(command)) {
			journal_fail(ENOMEM);
			break;
		}
	}
	engine_give_turn(&uses_proxies);
}

static void CL_CALLBACK set_proxy(cl_event handle, cl_int status, void *data)
{
	struct event *proxy = data;
	bool was_inside = layer_enter_nested();

	(void)handle;
	proxy->user_status = status;
	object_unpin(proxy);
	engine_wake();
	layer_leave_nested(was_inside);
}

/* Gives it pinned; or NULL, if the runtime does not take @p handle for an event. */
static struct event *new_proxy(cl_event handle, struct context *context)
{
	cl_command_queue queue = NULL;
	cl_int status = CL_QUEUED;
	struct event *proxy;

	if (ASK(clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS, status) != CL_SUCCESS)
		return NULL;
	proxy = object_pin(layer_alloc(sizeof(*proxy)));
	proxy->object.kind = OBJECT_EVENT;
	proxy->object.context = object_pin(context);
	proxy->user = proxy->proxy = true;
	proxy->user_status = status;
	if (status <= CL_COMPLETE)
		return proxy;
	object_pin(proxy);
	status = RUNTIME(clSetEventCallback(handle, CL_COMPLETE, set_proxy, proxy));
	if (status != CL_SUCCESS) {
		proxy->user_status = status;
		proxy->object.pins--;
	}
	RUNTIME(clGetEventInfo(handle, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
			       NULL));
	if (queue)
		RUNTIME(clFlush(queue));
	return proxy;
}

/* The queue's `marker` comes to stand for all that the runtime has on it. */
static cl_int mark(struct queue *queue)
{
	uint64_t given = queue->forwarded + unknown.enqueues;
	struct event *proxy;
	cl_event marker;
	cl_int status;

	if (queue->marked == given)
		return CL_SUCCESS;
	status = RUNTIME(clEnqueueMarkerWithWaitList(queue->object.handle, 0, NULL, &marker));
	if (status != CL_SUCCESS)
		return status;
	proxy = new_proxy(marker, queue->object.context);
	RUNTIME(clReleaseEvent(marker));
	object_unpin(queue->marker);
	queue->marker = proxy;
	queue->marked = given;
	return CL_SUCCESS;
}

/* Makes a command that is about to be held wait for what it follows in the runtime. */
static cl_int passthrough_add_proxies(struct command *command)
{
	struct common_args common = command_common_args(command->id, &command->args);
	struct queue *queue = command->queue;
	cl_int status;

	if (command->has_foreign_waits)
		begin_using_proxies();
	if (!uses_proxies)
		return CL_SUCCESS;
	for (cl_uint i = 0; common.wait && i < *common.n_wait; i++) {
		struct event *event = object_find_usable(OBJECT_EVENT, (*common.wait)[i]);

		if (event && engine_event_status(event, &status))
			continue;
		event = new_proxy((*common.wait)[i], queue->object.context);
		if (!event)
			return CL_INVALID_EVENT_WAIT_LIST;
		*LAYER_PUSH(command->wait, command->n_wait) = event;
	}
	if (!is_in_order(queue) && !command->after_all)
		return CL_SUCCESS;
	status = mark(queue);
	/* The failure of a command that has ended is no reason to end later ones. */
	if (queue->marker && queue->marker->user_status > CL_COMPLETE)
		*LAYER_PUSH(command->wait, command->n_wait) = object_pin(queue->marker);
	return status;
}

/* The application's enqueues, flushes, waits and event queries, while the engine is on. */

static bool has_ended(const void *command)
{
	return ((const struct command *)command)->status <= CL_COMPLETE;
}

void engine_await(const struct command *command)
{
	engine_wait(has_ended, command);
}

static bool nothing_precedes(const void *data)
{
	const struct command *command = data;
	cl_int status;

	for (size_t i = 0; i < command->n_wait; i++)
		if (engine_event_status(command->wait[i], &status) && status > CL_COMPLETE)
			return false;
	for (const struct command *held = command->queue->first_held; held; held = held->later)
		if (held->needed && held->serial < command->serial)
			return false;
	return true;
}

/*
 * The engine may later block on this queue before the application has flushed the others, so
 * what the runtime gets must be able to finish without that.
 */
static void flush_other_queues(const struct command *command)
{
	for (size_t i = 0; i < command->n_wait; i++) {
		const struct command *producer = command->wait[i]->command;

		if (producer && !producer->held && producer->queue != command->queue &&
		    object_is_usable(producer->queue))
			RUNTIME(clFlush(producer->queue->object.handle));
	}
}

static void forward(struct call *call)
{
	struct command *command = call->command;
	struct queue *queue = command->queue;

	if (command->blocking)
		engine_flush(queue);
	queue->forwarding++;
	flush_other_queues(command);
	call_forward(call);
	queue->forwarding--;
	queue->forwarded++;
	if (queue->first_held)
		engine_advance(ENGINE_CHANCE);
}

/* Only the runtime can tell whether it is an error, so it gets the call once that is in order. */
static void forward_flawed(struct call *call)
{
	struct command *command = call->command;

	if (held_precedes(command)) {
		if (held_is_gated(command)) {
			call->status = command->flaw;
			return;
		}
		held_need(command);
		engine_wait(nothing_precedes, command);
	}
	forward(call);
}

static cl_int make_token(struct command *command)
{
	cl_context context = command->queue->object.context->object.handle;
	cl_int status = CL_OUT_OF_HOST_MEMORY;

	command->token = RUNTIME(clCreateUserEvent(context, &status));
	return command->token ? CL_SUCCESS : status;
}

/* The runtime does not see the wait list, and might not see the command at all. */
static bool is_beyond_runtime(struct command *command, cl_int error)
{
	return error == CL_INVALID_CONTEXT || command->skip || held_failure(command) ||
	       held_is_gated(command);
}

/* Sets @p must_wait if the runtime is to have its say before the call returns. */
static cl_int admit(struct command *command, bool wants_event, bool *must_wait)
{
	struct prediction prediction = validate_command(command);
	cl_int status = CL_SUCCESS;

	if (prediction.certain && is_beyond_runtime(command, prediction.status))
		return prediction.status;
	command->is_doubtful = prediction.status != CL_SUCCESS;
	*must_wait = command->blocking || (prediction.status && !held_is_gated(command));
	if (command->kind == COMMAND_MAP)
		status = submit_prepare_map(command, *must_wait);
	return status == CL_SUCCESS && wants_event ? make_token(command) : status;
}

static cl_int run_or_leave(struct command *command, bool must_wait)
{
	command->enqueuing = true;
	held_add(command);
	if (command->blocking)
		engine_flush(command->queue);
	if (must_wait) {
		held_need(command);
		engine_await(command);
	} else {
		engine_advance(ENGINE_CHANCE);
	}
	/* Another thread may be between the runtime's refusal and the command's end. */
	if (command->refused)
		engine_await(command);
	command->enqueuing = false;
	if (command->refused)
		return command->status;
	/* A map that never ran has no pointer to give. */
	if (command->status < 0 &&
	    (command->blocking || (command->mapping && !command->mapping->pointer)))
		return DEPENDANT_STATUS;
	return CL_SUCCESS;
}

static void hold(struct call *call)
{
	struct command *command = call->command;
	cl_event **event = command_common_args(call->id, &call->args).event;
	bool wants_event = event && *event;
	bool must_wait = false;

	call->status = passthrough_add_proxies(command);
	if (call->status != CL_SUCCESS)
		return;
	engine_keep_objects(command);
	object_keep(command->queue);
	call->status = admit(command, wants_event, &must_wait);
	if (call->status == CL_SUCCESS)
		call->status = run_or_leave(command, must_wait);
	else
		engine_let_go_objects(command);
	if (call->status != CL_SUCCESS && command->kind == COMMAND_MAP)
		submit_end_mapping(command);
	if (call->status == CL_SUCCESS && wants_event) {
		/* The event takes over the keeping of the queue, which it can be asked for. */
		**event = command->token;
		return;
	}
	if (command->token)
		RUNTIME(clReleaseEvent(command->token));
	object_let_go(command->queue);
}

void engine_adopt_event(struct event *event)
{
	event->keeps_queue = true;
	if (!has_ended(event->command)) {
		event->command->event = event;
		object_keep(event);
	}
}

void engine_enqueue(struct call *call)
{
	struct command *command = call->command;
	bool unmaps_held =
		command->kind == COMMAND_UNMAP && command->mapping && command->mapping->held;
	bool must_hold = command->hold || command->skip || command->failure;

	/* For a call with effects, engine_take_call() has done this. */
	if (command->opaque && !unmaps_held && !call->effects)
		passthrough_prepare();
	if (!object_is_usable(command->queue) || !command->queue->object.context)
		call_forward(call);
	else if (command->flaw && !command->opaque)
		forward_flawed(call);
	else if (unmaps_held || (!command->opaque && (must_hold || held_precedes(command))))
		hold(call);
	else
		forward(call);
	if (command->blocking)
		engine_await_callbacks();
}

struct finish {
	const struct queue *queue;
	uint64_t ticket;
};

static bool has_finished(const void *data)
{
	const struct finish *finish = data;

	return !finish->queue->first_held || finish->queue->first_held->ticket > finish->ticket;
}

static void finish_queue(struct call *call, struct queue *queue)
{
	struct finish finish = {queue, queue->last_held ? queue->last_held->ticket : 0};

	engine_flush(queue);
	for (struct command *command = queue->last_held; command; command = command->earlier)
		held_need(command);
	engine_wait(has_finished, &finish);
	call_forward(call);
	engine_await_callbacks();
}

static void flush_queue(struct queue *queue)
{
	engine_flush(queue);
	engine_advance(ENGINE_CHANCE);
}

struct events {
	struct event **list;
	size_t count;
};

static bool have_ended(const void *data)
{
	const struct events *events = data;
	cl_int status;

	for (size_t i = 0; i < events->count; i++)
		if (engine_event_status(events->list[i], &status) && status > CL_COMPLETE)
			return false;
	return true;
}

/* False if the list is not one that the runtime would accept. */
static bool keep_events(struct events *events, const struct clWaitForEvents_args *args)
{
	for (cl_uint i = 0; args->wait && i < args->n_wait; i++) {
		struct event *event = object_find_usable(OBJECT_EVENT, args->wait[i]);

		if (!event || (i && event->object.context != events->list[0]->object.context))
			return false;
		object_keep(event);
		*LAYER_PUSH(events->list, events->count) = event;
	}
	return events->count;
}

static cl_int wait_for(const struct events *events)
{
	cl_int result = CL_SUCCESS;

	for (size_t i = 0; i < events->count; i++) {
		struct command *command = events->list[i]->command;

		if (!command || !command->queue)
			continue;
		engine_flush(command->queue);
		if (command->held && !has_ended(command))
			held_need(command);
	}
	engine_wait(have_ended, events);
	for (size_t i = 0; i < events->count; i++) {
		cl_event handle = events->list[i]->object.handle;
		cl_int status;

		if (!engine_event_status(events->list[i], &status))
			status = RUNTIME(clWaitForEvents(1, &handle));
		else if (status < 0)
			status = DEPENDANT_STATUS;
		if (result == CL_SUCCESS)
			result = status;
	}
	engine_await_callbacks();
	return result;
}

static bool take_wait(struct call *call)
{
	struct events events = {0};
	bool valid = keep_events(&events, &call->args.clWaitForEvents);

	if (valid)
		call->status = wait_for(&events);
	else if (unknown.calls)
		passthrough_drain();
	for (size_t i = 0; i < events.count; i++)
		object_let_go(events.list[i]);
	free(events.list);
	return valid;
}

/*
 * The runtime's events call back through the engine's thread too. On the runtime's own, a
 * callback could wait for a lock whose owner the engine has made wait for the runtime.
 */
static bool take_callback(struct call *call, struct event *event)
{
	struct callback *callback = call->callback, **link = &event->callbacks;
	cl_int status;

	if (!callback || callback->awaited < CL_COMPLETE || callback->awaited > CL_SUBMITTED)
		return false;
	callback->by_engine = true;
	object_keep(event);
	if (!engine_event_status(event, &status)) {
		call_forward(call);
		if (call->status != CL_SUCCESS)
			object_let_go(event);
		return true;
	}
	while (*link)
		link = &(*link)->next;
	*link = callback;
	engine_notify(event);
	return true;
}

static bool take_event_info(struct call *call, const struct command *command)
{
	const struct clGetEventInfo_args *args = &call->args.clGetEventInfo;
	const void *answer;
	size_t size;

	switch (args->param) {
	case CL_EVENT_COMMAND_EXECUTION_STATUS:
		if (!has_ended(command))
			engine_advance(ENGINE_POLL);
		answer = &command->status;
		size = sizeof(command->status);
		break;
	case CL_EVENT_COMMAND_TYPE:
		answer = &command->type;
		size = sizeof(command->type);
		break;
	case CL_EVENT_COMMAND_QUEUE:
		answer = &command->queue->object.handle;
		size = sizeof(cl_command_queue);
		break;
	default:
		return false;
	}
	call->status = call_reply(answer, size, args->size, args->value, args->size_ret);
	return true;
}

static cl_int answer_profiling(const struct clGetEventProfilingInfo_args *args,
			       const struct command *command)
{
	const struct profile *profile = command->profile;
	cl_uint i = args->param - CL_PROFILING_COMMAND_QUEUED;

	if (!profile || command->status != CL_COMPLETE)
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	if (i >= COUNT_OF(profile->times))
		return CL_INVALID_VALUE;
	if (profile->statuses[i] != CL_SUCCESS)
		return profile->statuses[i];
	return call_reply(&profile->times[i], sizeof(cl_ulong), args->size, args->value,
			  args->size_ret);
}

static bool take_event_call(struct call *call, struct event *event)
{
	if (call->id == CALL_clSetEventCallback)
		return take_callback(call, event);
	if (!event->command || !event->command->held)
		return false;
	if (call->id == CALL_clGetEventInfo)
		return take_event_info(call, event->command);
	if (call->id != CALL_clGetEventProfilingInfo)
		return false;
	call->status = answer_profiling(&call->args.clGetEventProfilingInfo, event->command);
	return true;
}

static bool take_queue_call(struct call *call, struct queue *queue)
{
	switch (call->id) {
	case CALL_clFinish:
		finish_queue(call, queue);
		return true;
	case CALL_clFlush:
		flush_queue(queue);
		return false;
	case CALL_clReleaseCommandQueue:
		flush_queue(queue);
		/* The release may be put off, but not the flush that it implies. */
		if (queue->object.keeps)
			RUNTIME(clFlush(queue->object.handle));
		return false;
	default:
		return false;
	}
}

bool engine_take_call(struct call *call)
{
	struct object *subject = call->subject;

	if (call->effects & EFFECT_ENQUEUES)
		passthrough_prepare();
	else if (call->effects)
		passthrough_drain();
	if (call->id == CALL_clWaitForEvents)
		return take_wait(call);
	if (!object_is_usable(subject))
		return false;
	if (subject->kind == OBJECT_QUEUE)
		return take_queue_call(call, (struct queue *)subject);
	return subject->kind == OBJECT_EVENT && take_event_call(call, (struct event *)subject);
}
