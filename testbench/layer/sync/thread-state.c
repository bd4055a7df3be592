#include "config.h"

#include "testbench/layer/sync/thread-state.h"

#include "testbench/layer/core/call-history.h"
#include "testbench/layer/sync/thread-table.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct actor *actors;

static void end_thread(void *data);

/*
 * The layer's `thread_ended` hook comes too soon and too seldom: the application's own destructors
 * may yet call OpenCL, and guests never get it. So this destructor puts itself off for some rounds.
 */
static void await_end(struct actor *actor)
{
	static pthread_key_t key;
	static bool has_key;

	has_key = has_key || pthread_key_create(&key, end_thread) == 0;
	if (has_key)
		pthread_setspecific(key, actor);
}

struct actor *actor_new(void)
{
	struct thread *thread = layer_thread();
	struct actor *actor = thread->slot[CLIENT_MONITOR] = layer_alloc(sizeof(*actor));

	actor->shown.id = thread->id;
	actor->shown.task = gettid();
	/* A thread that is first met in a callback is the runtime's. */
	actor->guest = thread->callbacks;
	actor->shown.life = actor->guest ? BOARD_AWAY : BOARD_ACTIVE;
	actor->next = actors;
	actor->link = &actors;
	if (actors)
		actors->link = &actor->next;
	actors = actor;
	await_end(actor);
	actor_show(actor);
	return actor;
}

struct actor *actor_first(void)
{
	return actors;
}

void actor_show(struct actor *actor)
{
	board_show(&actor->slot, &actor->shown);
}

void actor_show_wait(struct actor *actor, enum board_wait wait, uint32_t stack)
{
	actor->shown.wait = wait;
	actor->shown.wait_stack = stack;
	actor_show(actor);
}

void actor_arrive(struct actor *actor)
{
	actor->visits++;
	actor->shown.life = BOARD_ACTIVE;
	actor_show(actor);
}

void actor_depart(struct actor *actor)
{
	if (--actor->visits == 0 && actor->guest)
		actor->shown.life = BOARD_AWAY;
	actor_show(actor);
}

bool actor_has_company(const struct actor *actor)
{
	for (const struct actor *other = actors; other; other = other->next)
		if (other != actor && other->shown.life == BOARD_ACTIVE &&
		    other->shown.wait != BOARD_JOIN)
			return true;
	return false;
}

struct board_lock *actor_find_held(struct actor *actor, const void *lock)
{
	for (size_t i = actor->shown.n_held; i--;)
		if (actor->shown.held[i].address == (uintptr_t)lock)
			return &actor->shown.held[i];
	return NULL;
}

bool actor_holds_exclusive_lock(const struct actor *actor)
{
	for (size_t i = 0; i < actor->shown.n_held; i++)
		if (!actor->shown.held[i].shared)
			return true;
	return false;
}

static void destroy(struct actor *actor)
{
	actor->shown.life = BOARD_VACANT;
	actor_show(actor);
	*actor->link = actor->next;
	if (actor->next)
		actor->next->link = actor->link;
	vclock_clear(&actor->clock);
	free(actor);
}

static void end_thread(void *data)
{
	struct actor *actor = data;

	if (++actor->last_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
		await_end(actor);
		return;
	}
	/* It stays inside from here on. */
	layer_thread()->inside = true;
	layer_lock();
	monitor_end_thread();
	layer_thread()->slot[CLIENT_MONITOR] = NULL;
	actor->shown.life = BOARD_ENDED;
	actor_show_wait(actor, BOARD_NO_WAIT, 0);
	if (!actor->shown.n_held)
		destroy(actor);
	layer_unlock();
}

static void forked(void)
{
	struct actor *self = actor_self();

	board_abandon();
	self->slot = 0;
	self->shown.task = gettid();
	for (struct actor *actor = actors, *next; actor; actor = next) {
		next = actor->next;
		if (actor != self)
			destroy(actor);
	}
}

/* Processes that never use OpenCL, such as a shell on the way to the program, leave no trace. */
static void open_board(void)
{
	if (!board_open())
		return;
	for (struct actor *actor = actors; actor; actor = actor->next)
		actor_show(actor);
}

static void show_call(struct actor *actor, struct call *call)
{
	struct board_thread *shown = &actor->shown;
	const char *name = call_name(call->id);

	/* Queries are many and quick. Only a poll can be where a thread is stuck. */
	if (call_shape(call->id) != SHAPE_QUERY ||
	    (call->id == CALL_clGetEventInfo && strcmp(shown->call, name) != 0)) {
		shown->call_stack = call_stack(call);
		strncpy(shown->call, name, sizeof(shown->call) - 1);
		shown->serial = call->serial;
		shown->in_call = true;
		actor_show(actor);
	}
}

static void enter(struct call *call)
{
	open_board();
	monitor.calls++;
	board_header()->calls++;
	show_call(actor_self(), call);
	account_begin(call);
}

static void leave(struct call *call)
{
	struct actor *actor = actor_self();

	account_end(call);
	if (actor->shown.in_call || actor->shown.wait) {
		actor->shown.in_call = false;
		actor_show_wait(actor, BOARD_NO_WAIT, 0);
	}
}

static void callback_begin(struct callback *callback)
{
	struct actor *actor = actor_self();

	callback_state(callback)->outer = actor->callback;
	actor->callback = callback;
	actor_arrive(actor);
}

static void callback_end(struct callback *callback)
{
	struct actor *actor = actor_self();

	actor->callback = callback_state(callback)->outer;
	actor_depart(actor);
}

const struct part actor_part = {
	.hooks = {.enter = enter,
		  .leave = leave,
		  .forked = forked,
		  .callback_begin = callback_begin,
		  .callback_end = callback_end},
};
