#include "config.h"

#include "testbench/layer/core/engine.h"

#include "testbench/layer/core/core.h"
#include "testbench/layer/core/engine-core.h"
#include "testbench/layer/core/journal-write.h"
#include "util/clock.h"

#include <pthread.h>
#include <signal.h>

#define MILLISECOND UINT64_C(1000000)
#define LEAST_STALL_NS (10 * MILLISECOND)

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
	engine_rouse();
}

void engine_notify(struct event *event)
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

void engine_keep_objects(struct command *command)
{
	visit_objects(command, object_keep);
}

void engine_let_go_objects(struct command *command)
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
		held_doom_followers(command);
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

static cl_int carry_out(struct command *command)
{
	cl_int status = held_doom(command);

	if (!status)
		status = submit_settle(command);
	if (status)
		return status;
	engine_notify(command->event);
	TELL_CLIENTS(before, command);
	if (command->doom)
		return command->doom;
	command->on_device = true;
	status = submit_command(command);
	command->on_device = false;
	return status;
}

void engine_take_turn(const void *owner)
{
	while (turn_owner)
		signal_wait(&turn_given, FOREVER);
	turn_owner = owner;
}

void engine_give_turn(const void *owner)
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

/* The thread takes none of the application's signals, but for those of its own faults. */
static int start_thread(void *(*routine)(void *), void *argument)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
	sigset_t blocked, former;
	pthread_t thread;
	int error;

	sigfillset(&blocked);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &former);
	error = pthread_create(&thread, NULL, routine, argument);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
	if (!error)
		pthread_detach(thread);
	return error;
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

	if (start_thread(run_launch, command) != 0) {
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

void engine_terminate(struct command *command, cl_int status)
{
	if (!command->doom)
		command->doom = status;
	engine_rouse();
}

/* When the engine's thread must run a ready command, if nothing else has by then. */
static uint64_t deadline_of(const struct command *command)
{
	if (!chooser() || held_doom(command))
		return 0;
	/* While other threads run commands, stepping in would only upset the chosen order. */
	if (command->flushed && !command->needed && !running)
		return command->since + engine_settings.idle_ns;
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

static bool is_doomed(const struct command *command)
{
	return held_doom(command);
}

static bool is_needed(const struct command *command)
{
	return command->needed;
}

/* Failures spread at once, so that the application never sees half of one. */
static void end_the_doomed(void)
{
	struct command *command;

	while ((command = first_ready(is_doomed)))
		engine_run(command);
}

/* Runs the client's choice, or else @p otherwise. False if there was neither. */
static bool run_one(enum engine_occasion occasion, struct command *otherwise)
{
	const struct client *client = chooser();
	struct command *command = first_ready(is_doomed);

	if (!command && client) {
		size_t count;
		struct command *const *ready = engine_ready(&count);

		command = count ? client->choose(ready, count, occasion) : NULL;
	}
	if (!command)
		command = otherwise;
	if (!command)
		return false;
	if (engine_settings.launch_ns && command->kind == COMMAND_LAUNCH &&
	    !command->queue->device->is_oclgrind)
		run_on_own_thread(command);
	else
		engine_run(command);
	end_the_doomed();
	return true;
}

static void help_once(void)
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

static void *help(void *unused)
{
	layer_thread()->inside = false;
	layer_enter();
	for (;;)
		help_once();
	return unused;
}

static void start_helper(void)
{
	int error = start_thread(help, NULL);

	if (error)
		journal_fail(error);
	helper.started = !error;
}

static void rouse_helper(void)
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
void engine_rouse(void)
{
	signal_wake_all(&progress);
	rouse_helper();
}

/* For a thread that stops running commands. Waiters are left asleep, or they would wake each other
 * without end. */
static void hand_over(void)
{
	uint64_t deadline;

	if (most_urgent(&deadline) && (!helper.started || deadline < helper.asleep_until))
		rouse_helper();
}

void engine_advance(enum engine_occasion occasion)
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

void engine_wait(bool (*over)(const void *data), const void *data)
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

void engine_linger(void)
{
	uint64_t made = due.made, deadline;

	if (due.delivered == made || engine_settings.block || layer_thread()->callbacks)
		return;
	deadline = clock_now() + engine_settings.grace_ns;
	while (due.delivered < made && clock_now() < deadline)
		signal_wait(&progress, deadline);
}

void engine_flush(struct queue *queue)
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

void engine_user_event_set(struct event *event)
{
	engine_notify(event);
	engine_advance(ENGINE_CHANCE);
}

void engine_forked(void)
{
	helper.started = false;
}
