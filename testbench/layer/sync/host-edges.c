#include "config.h"

#include "testbench/layer/sync/host-edges.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/thread-state.h"
#include "testbench/layer/sync/thread-table.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define SET_BITS 12
#define WAYS 4
#define SITE_BITS 8

/* What has been released through one lock, condition variable, thread and so on. */
struct channel {
	const void *address;
	struct vclock clock;
	struct vclock readers; /* of a rwlock */
	uint64_t used;
	bool locked;
};

/*
 * Most locks are never destroyed, so channels are kept as in a cache. What is evicted goes to its
 * set's `lost`, with which any new channel of the set begins: edges may be added, but never lost.
 */
static struct set {
	struct channel ways[WAYS];
	struct vclock lost;
} * sets[1 << SET_BITS];

bool host_edges_unwind_all;

static size_t spread(const void *address, unsigned bits)
{
	return (uint64_t)(uintptr_t)address * 0x9e3779b97f4a7c15U >> (64 - bits);
}

static void clear(struct channel *channel)
{
	vclock_clear(&channel->clock);
	vclock_clear(&channel->readers);
	*channel = (struct channel){0};
}

static struct channel *channel_at(const void *address)
{
	static uint64_t uses;
	struct set **place = &sets[spread(address, SET_BITS)];
	struct set *set = *place ? *place : (*place = layer_alloc(sizeof(**place)));
	struct channel *oldest = set->ways;

	for (struct channel *way = set->ways; way < set->ways + WAYS; way++) {
		if (way->address == address) {
			way->used = ++uses;
			return way;
		}
		if (way->used < oldest->used)
			oldest = way;
	}
	vclock_join(&set->lost, &oldest->clock);
	vclock_join(&set->lost, &oldest->readers);
	clear(oldest);
	oldest->address = address;
	oldest->used = ++uses;
	vclock_join(&oldest->clock, &set->lost);
	return oldest;
}

static void release(struct thread_state *state, const void *address)
{
	vclock_join(&channel_at(address)->clock, &state->clock);
}

static void acquire(struct thread_state *state, const void *address)
{
	vclock_join(&state->clock, &channel_at(address)->clock);
}

/* Unwinding for each lock is too slow for a run that is only watched. */
static uint32_t site_of(const struct sync *sync, bool will_block)
{
	static struct {
		const void *caller;
		uint32_t stack;
	} sites[1 << SITE_BITS];
	size_t index = spread(sync->caller, SITE_BITS);

	if (!thread_table_is_open())
		return 0;
	if (will_block || host_edges_unwind_all)
		return stack_here();
	if (sites[index].caller != sync->caller) {
		sites[index].caller = sync->caller;
		sites[index].stack = stack_of_address(sync->caller);
	}
	return sites[index].stack;
}

static void take_lock(struct thread_state *state, const struct sync *sync, const void *lock)
{
	struct channel *channel = channel_at(lock);
	bool shared = sync->op == SYNC_READ_LOCK;

	channel->locked = true;
	vclock_join(&state->clock, &channel->clock);
	if (!shared)
		vclock_join(&state->clock, &channel->readers);
	if (state->row.n_held < THREAD_TABLE_MAX_HELD) {
		state->row.held[state->row.n_held++] =
			(struct thread_table_lock){(uintptr_t)lock, site_of(sync, false), shared};
		return;
	}
	state->holds_more = true;
	violation_unchecked(
		"misuse of some locks and deadlocks on them, since a thread held more than 12 at once");
}

static void unlist(struct thread_state *state, struct thread_table_lock *held)
{
	struct thread_table_lock *last = &state->row.held[--state->row.n_held];

	memmove(held, held + 1, (size_t)(last - held) * sizeof(*held));
	thread_state_show(state);
}

/* Programs do unlock, or make anew, a lock that another thread took. */
static void unlist_anywhere(const void *lock)
{
	for (struct thread_state *state = thread_state_first(); state; state = state->next) {
		struct thread_table_lock *held = thread_state_find_held(state, lock);

		if (held)
			unlist(state, held);
	}
}

static void drop_lock(struct thread_state *state, const void *lock)
{
	struct channel *channel = channel_at(lock);
	struct thread_table_lock *held = thread_state_find_held(state, lock);

	channel->locked = false;
	vclock_join(held && held->shared ? &channel->readers : &channel->clock, &state->clock);
	if (held)
		unlist(state, held);
	else
		unlist_anywhere(lock);
}

static void forget(const void *address)
{
	struct channel *channel = channel_at(address);

	if (channel->locked)
		unlist_anywhere(address);
	clear(channel);
}

static bool lock_can_hang(struct thread_state *state, const struct sync *sync)
{
	const struct thread_table_lock *held = thread_state_find_held(state, sync->object);

	if (sync->type == SYNC_RWLOCK)
		return !held || (held->shared && sync->op == SYNC_LOCK);
	return sync->type != SYNC_MUTEX || !held || !mutex_knows_owner(sync->object);
}

static void show_wait(struct thread_state *state, const struct sync *sync,
		      enum thread_table_wait wait, bool will_block)
{
	if (sync->attempt || sync->deadline)
		return;
	state->row.awaited = (uintptr_t)sync->object;
	strncpy(state->row.wait_call, sync->name, sizeof(state->row.wait_call) - 1);
	thread_state_show_wait(state, wait, site_of(sync, will_block));
}

static void before(struct sync *sync)
{
	struct thread_state *state = thread_state_self();

	switch (sync->op) {
	case SYNC_LOCK:
	case SYNC_READ_LOCK:
		if (lock_can_hang(state, sync))
			show_wait(state, sync,
				  sync->op == SYNC_LOCK ? THREAD_TABLE_LOCK
							: THREAD_TABLE_READ_LOCK,
				  channel_at(sync->object)->locked);
		break;
	case SYNC_UNLOCK:
		drop_lock(state, sync->object);
		break;
	case SYNC_WAIT:
		drop_lock(state, sync->mutex);
		show_wait(state, sync, THREAD_TABLE_SIGNAL, true);
		break;
	case SYNC_ARRIVE:
		release(state, sync->object);
		/* fall through */
	case SYNC_TAKE:
		show_wait(state, sync, THREAD_TABLE_SIGNAL, true);
		break;
	case SYNC_JOIN:
		show_wait(state, sync, THREAD_TABLE_JOIN, true);
		break;
	case SYNC_SIGNAL:
	case SYNC_BROADCAST:
	case SYNC_POST:
	case SYNC_ONCE_RAN:
	case SYNC_CREATE:
	case SYNC_FUTEX_WAKE:
	case SYNC_WRITE:
		release(state, sync->object);
		break;
	case SYNC_INIT:
	case SYNC_DESTROY:
		/* Threads may still be on their way out of a barrier that one of them destroys. */
		if (sync->op == SYNC_INIT || sync->type != SYNC_BARRIER)
			forget(sync->object);
		break;
	default:
		break;
	}
}

static void after(struct sync *sync)
{
	struct thread_state *state = thread_state_self();
	bool done = sync->result == 0 || sync->result == EOWNERDEAD ||
		    sync->result == PTHREAD_BARRIER_SERIAL_THREAD;

	switch (sync->op) {
	case SYNC_LOCK:
	case SYNC_READ_LOCK:
		if (sync->result == EOWNERDEAD)
			unlist_anywhere(sync->object);
		if (done)
			take_lock(state, sync, sync->object);
		break;
	case SYNC_WAIT:
		if (done)
			acquire(state, sync->object);
		if (sync->result != EPERM)
			take_lock(state, sync, sync->mutex);
		break;
	case SYNC_TAKE:
	case SYNC_ARRIVE:
	case SYNC_ONCE:
	case SYNC_JOIN:
		if (done)
			acquire(state, sync->object);
		break;
	case SYNC_START:
		acquire(state, sync->object);
		forget(sync->object);
		break;
	case SYNC_YIELD:
		break;
	case SYNC_FUTEX_WAIT:
	case SYNC_READ:
		/* A futex gives EAGAIN if what it was to wait for has happened already. */
		if (done || (sync->op == SYNC_FUTEX_WAIT && sync->result == EAGAIN))
			acquire(state, sync->object);
		return;
	default:
		return;
	}
	if (++state->row.tries - state->row.tries_before_call >= THREAD_TABLE_SPIN_TRIES)
		state->row.try_stack = site_of(sync, false);
	thread_state_show_wait(state, THREAD_TABLE_NO_WAIT, 0);
}

void host_edges_end_thread(void)
{
	release(thread_state_self(), (const void *)pthread_self());
}

const struct shim_listener host_edges_listener = {.before = before, .after = after};
