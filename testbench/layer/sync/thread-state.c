#include "config.h"

#include "testbench/layer/sync/thread-state.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/sync/thread-table.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct thread_state *thread_states;

static void (*on_end)(void);

static void end_thread(void *data);

void thread_state_on_end(void (*ended)(void))
{
	on_end = ended;
}

/*
 * The layer's `thread_ended` hook comes too soon and too seldom: the application's own destructors
 * may yet call OpenCL, and guests never get it. So this destructor puts itself off for some rounds.
 */
static void await_end(struct thread_state *thread_state)
{
	static pthread_key_t key;
	static bool has_key;

	has_key = has_key || pthread_key_create(&key, end_thread) == 0;
	if (has_key)
		pthread_setspecific(key, thread_state);
}

struct thread_state *thread_state_new(void)
{
	struct thread *thread = layer_thread();
	struct thread_state *thread_state = thread->slot[CLIENT_SYNC] =
		layer_alloc(sizeof(*thread_state));

	thread_state->shown.id = thread->id;
	thread_state->shown.task = gettid();
	/* A thread that is first met in a callback is the runtime's. */
	thread_state->guest = thread->callbacks;
	thread_state->shown.life = thread_state->guest ? THREAD_TABLE_AWAY : THREAD_TABLE_ACTIVE;
	thread_state->next = thread_states;
	thread_state->link = &thread_states;
	if (thread_states)
		thread_states->link = &thread_state->next;
	thread_states = thread_state;
	await_end(thread_state);
	thread_state_show(thread_state);
	return thread_state;
}

struct thread_state *thread_state_first(void)
{
	return thread_states;
}

void thread_state_show(struct thread_state *thread_state)
{
	thread_table_show(&thread_state->slot, &thread_state->shown);
}

void thread_state_show_wait(struct thread_state *thread_state, enum thread_table_wait wait,
			    uint32_t stack)
{
	thread_state->shown.wait = wait;
	thread_state->shown.wait_stack = stack;
	thread_state_show(thread_state);
}

void thread_state_arrive(struct thread_state *thread_state)
{
	thread_state->visits++;
	thread_state->shown.life = THREAD_TABLE_ACTIVE;
	thread_state_show(thread_state);
}

void thread_state_depart(struct thread_state *thread_state)
{
	if (--thread_state->visits == 0 && thread_state->guest)
		thread_state->shown.life = THREAD_TABLE_AWAY;
	thread_state_show(thread_state);
}

bool thread_state_has_company(const struct thread_state *thread_state)
{
	for (const struct thread_state *other = thread_states; other; other = other->next)
		if (other != thread_state && other->shown.life == THREAD_TABLE_ACTIVE &&
		    other->shown.wait != THREAD_TABLE_JOIN)
			return true;
	return false;
}

struct thread_table_lock *thread_state_find_held(struct thread_state *thread_state,
						 const void *lock)
{
	for (size_t i = thread_state->shown.n_held; i--;)
		if (thread_state->shown.held[i].address == (uintptr_t)lock)
			return &thread_state->shown.held[i];
	return NULL;
}

bool thread_state_holds_exclusive_lock(const struct thread_state *thread_state)
{
	for (size_t i = 0; i < thread_state->shown.n_held; i++)
		if (!thread_state->shown.held[i].shared)
			return true;
	return false;
}

static void destroy(struct thread_state *thread_state)
{
	thread_state->shown.life = THREAD_TABLE_VACANT;
	thread_state_show(thread_state);
	*thread_state->link = thread_state->next;
	if (thread_state->next)
		thread_state->next->link = thread_state->link;
	vclock_clear(&thread_state->clock);
	free(thread_state);
}

static void end_thread(void *data)
{
	struct thread_state *thread_state = data;

	if (++thread_state->last_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
		await_end(thread_state);
		return;
	}
	/* It stays inside from here on. */
	layer_thread()->inside = true;
	layer_lock();
	on_end();
	layer_thread()->slot[CLIENT_SYNC] = NULL;
	thread_state->shown.life = THREAD_TABLE_ENDED;
	thread_state_show_wait(thread_state, THREAD_TABLE_NO_WAIT, 0);
	if (!thread_state->shown.n_held)
		destroy(thread_state);
	layer_unlock();
}

void thread_state_forked(void)
{
	struct thread_state *self = thread_state_self();

	thread_table_abandon();
	self->slot = 0;
	self->shown.task = gettid();
	for (struct thread_state *thread_state = thread_states, *next; thread_state;
	     thread_state = next) {
		next = thread_state->next;
		if (thread_state != self)
			destroy(thread_state);
	}
}

/* Processes that never use OpenCL, such as a shell on the way to the program, leave no trace. */
static void open_thread_table(void)
{
	if (!thread_table_open())
		return;
	for (struct thread_state *thread_state = thread_states; thread_state;
	     thread_state = thread_state->next)
		thread_state_show(thread_state);
}

static void show_call(struct thread_state *thread_state, struct call *call)
{
	struct thread_table_thread *shown = &thread_state->shown;
	const char *name = call_name(call->id);

	/* Queries are many and quick. Only a poll can be where a thread is stuck. */
	if (call_shape(call->id) != SHAPE_QUERY ||
	    (call->id == CALL_clGetEventInfo && strcmp(shown->call, name) != 0)) {
		shown->call_stack = call_stack(call);
		strncpy(shown->call, name, sizeof(shown->call) - 1);
		shown->serial = call->serial;
		shown->in_call = true;
		thread_state_show(thread_state);
	}
}

void thread_state_enter(struct call *call)
{
	open_thread_table();
	thread_table_header()->calls++;
	show_call(thread_state_self(), call);
}

void thread_state_leave(void)
{
	struct thread_state *thread_state = thread_state_self();

	if (thread_state->shown.in_call || thread_state->shown.wait) {
		thread_state->shown.in_call = false;
		thread_state_show_wait(thread_state, THREAD_TABLE_NO_WAIT, 0);
	}
}

void thread_state_callback_begin(struct callback *callback)
{
	struct thread_state *thread_state = thread_state_self();

	callback->outer = thread_state->callback;
	thread_state->callback = callback;
	thread_state_arrive(thread_state);
}

void thread_state_callback_end(struct callback *callback)
{
	struct thread_state *thread_state = thread_state_self();

	thread_state->callback = callback->outer;
	thread_state_depart(thread_state);
}
