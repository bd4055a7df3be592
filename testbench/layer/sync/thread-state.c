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
 * may yet call OpenCL, and foreign threads never get it. So this destructor puts itself off for
 * some rounds.
 */
static void await_end(struct thread_state *state)
{
	static pthread_key_t key;
	static bool has_key;

	has_key = has_key || pthread_key_create(&key, end_thread) == 0;
	if (has_key)
		pthread_setspecific(key, state);
}

struct thread_state *thread_state_new(void)
{
	struct thread *thread = layer_thread();
	struct thread_state *state = thread->slot[CLIENT_SYNC] = layer_alloc(sizeof(*state));

	state->thread = thread;
	state->pthread = pthread_self();
	state->row.id = thread->id;
	state->row.task = gettid();
	/* A thread that is first met in a callback is the runtime's. */
	state->is_foreign = thread->callbacks;
	state->row.state = state->is_foreign ? THREAD_TABLE_OUTSIDE : THREAD_TABLE_ACTIVE;
	state->next = thread_states;
	state->link = &thread_states;
	if (thread_states)
		thread_states->link = &state->next;
	thread_states = state;
	await_end(state);
	thread_state_show(state);
	return state;
}

struct thread_state *thread_state_first(void)
{
	return thread_states;
}

void thread_state_show(struct thread_state *state)
{
	thread_table_show(&state->slot, &state->row);
}

void thread_state_show_wait(struct thread_state *state, enum thread_table_wait wait, uint32_t stack)
{
	state->row.wait = wait;
	state->row.wait_stack = stack;
	thread_state_show(state);
}

void thread_state_enter_application(struct thread_state *state)
{
	state->visits++;
	state->row.state = THREAD_TABLE_ACTIVE;
	thread_state_show(state);
}

void thread_state_leave_application(struct thread_state *state)
{
	if (--state->visits == 0 && state->is_foreign)
		state->row.state = THREAD_TABLE_OUTSIDE;
	thread_state_show(state);
}

bool thread_state_has_others(const struct thread_state *state)
{
	for (const struct thread_state *other = thread_states; other; other = other->next)
		if (other != state && other->row.state == THREAD_TABLE_ACTIVE &&
		    other->row.wait != THREAD_TABLE_JOIN)
			return true;
	return false;
}

struct thread_table_lock *thread_state_find_held(struct thread_state *state, const void *lock)
{
	for (size_t i = state->row.n_held; i--;)
		if (state->row.held[i].address == (uintptr_t)lock)
			return &state->row.held[i];
	return NULL;
}

bool thread_state_holds_exclusive_lock(const struct thread_state *state)
{
	for (size_t i = 0; i < state->row.n_held; i++)
		if (!state->row.held[i].shared)
			return true;
	return false;
}

static void destroy(struct thread_state *state)
{
	state->row.state = THREAD_TABLE_FREE;
	thread_state_show(state);
	*state->link = state->next;
	if (state->next)
		state->next->link = state->link;
	vclock_clear(&state->clock);
	free(state);
}

static void end_thread(void *data)
{
	struct thread_state *state = data;

	if (++state->last_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
		await_end(state);
		return;
	}
	/* It stays inside from here on. */
	layer_thread()->inside = true;
	layer_lock();
	on_end();
	layer_thread()->slot[CLIENT_SYNC] = NULL;
	state->row.state = THREAD_TABLE_ENDED;
	thread_state_show_wait(state, THREAD_TABLE_NO_WAIT, 0);
	if (!state->row.n_held)
		destroy(state);
	layer_unlock();
}

void thread_state_forked(void)
{
	struct thread_state *self = thread_state_self();

	thread_table_abandon();
	self->slot = 0;
	self->row.task = gettid();
	for (struct thread_state *state = thread_states, *next; state; state = next) {
		next = state->next;
		if (state != self)
			destroy(state);
	}
}

/* Processes that never use OpenCL, such as a shell on the way to the program, leave no trace. */
static void open_thread_table(void)
{
	if (!thread_table_open())
		return;
	for (struct thread_state *state = thread_states; state; state = state->next)
		thread_state_show(state);
}

static void show_call(struct thread_state *state, struct call *call)
{
	struct thread_table_thread *row = &state->row;
	const char *name = call_name(call->id);

	/* Queries are many and quick. Only a poll can be where a thread is stuck. */
	if (call_shape(call->id) != SHAPE_QUERY ||
	    (call->id == CALL_clGetEventInfo && strcmp(row->call, name) != 0)) {
		row->call_stack = call_stack(call);
		strncpy(row->call, name, sizeof(row->call) - 1);
		row->serial = call->serial;
		row->tries_before_call = row->tries;
		row->in_call = true;
		thread_state_show(state);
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
	struct thread_state *state = thread_state_self();

	if (state->row.in_call || state->row.wait) {
		state->row.in_call = false;
		thread_state_show_wait(state, THREAD_TABLE_NO_WAIT, 0);
	}
}

void thread_state_callback_begin(struct callback *callback)
{
	struct thread_state *state = thread_state_self();

	callback->outer = state->callback;
	state->callback = callback;
	thread_state_enter_application(state);
}

void thread_state_callback_end(struct callback *callback)
{
	struct thread_state *state = thread_state_self();

	state->callback = callback->outer;
	thread_state_leave_application(state);
}
