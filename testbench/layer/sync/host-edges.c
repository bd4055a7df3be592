/* Host synchronisation: the edges that it makes, and who holds or waits for which lock. */
#include "config.h"

#include "testbench/layer/core/call-stack.h"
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

static void release(struct actor *actor, const void *address)
{
	vclock_join(&channel_at(address)->clock, &actor->clock);
}

static void acquire(struct actor *actor, const void *address)
{
	vclock_join(&actor->clock, &channel_at(address)->clock);
}

/* Unwinding for each lock is too slow for a run that is only watched. */
static uint32_t site_of(const struct sync *sync, bool will_block)
{
	static struct {
		const void *caller;
		uint32_t stack;
	} sites[1 << SITE_BITS];
	size_t index = spread(sync->caller, SITE_BITS);

	if (!board_is_open())
		return 0;
	if (will_block || monitor.probing || monitor.steered)
		return stack_here();
	if (sites[index].caller != sync->caller) {
		sites[index].caller = sync->caller;
		sites[index].stack = stack_of_address(sync->caller);
	}
	return sites[index].stack;
}

static void take_lock(struct actor *actor, const struct sync *sync, const void *lock)
{
	struct channel *channel = channel_at(lock);
	bool shared = sync->op == SYNC_READ_LOCK;

	channel->locked = true;
	vclock_join(&actor->clock, &channel->clock);
	if (!shared)
		vclock_join(&actor->clock, &channel->readers);
	if (actor->shown.n_held < BOARD_MAX_HELD) {
		actor->shown.held[actor->shown.n_held++] =
			(struct board_lock){(uintptr_t)lock, site_of(sync, false), shared};
		return;
	}
	actor->holds_more = true;
	breach_unchecked(
		"misuse of some locks and deadlocks on them, since a thread held more than 12 at once");
}

static void unlist(struct actor *actor, struct board_lock *held)
{
	struct board_lock *last = &actor->shown.held[--actor->shown.n_held];

	memmove(held, held + 1, (size_t)(last - held) * sizeof(*held));
	actor_show(actor);
}

/* Programs do unlock, or make anew, a lock that another thread took. */
static void unlist_anywhere(const void *lock)
{
	for (struct actor *actor = actor_first(); actor; actor = actor->next) {
		struct board_lock *held = actor_find_held(actor, lock);

		if (held)
			unlist(actor, held);
	}
}

static void drop_lock(struct actor *actor, const void *lock)
{
	struct channel *channel = channel_at(lock);
	struct board_lock *held = actor_find_held(actor, lock);

	channel->locked = false;
	vclock_join(held && held->shared ? &channel->readers : &channel->clock, &actor->clock);
	if (held)
		unlist(actor, held);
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

static bool lock_can_hang(struct actor *actor, const struct sync *sync)
{
	const struct board_lock *held = actor_find_held(actor, sync->object);

	if (sync->type == SYNC_RWLOCK)
		return !held || (held->shared && sync->op == SYNC_LOCK);
	return sync->type != SYNC_MUTEX || !held || !locks_is_forgiving(sync->object);
}

static void show_wait(struct actor *actor, const struct sync *sync, enum board_wait wait,
		      bool will_block)
{
	if (sync->attempt || sync->deadline)
		return;
	actor->shown.awaited = (uintptr_t)sync->object;
	strncpy(actor->shown.wait_call, sync->name, sizeof(actor->shown.wait_call) - 1);
	actor_show_wait(actor, wait, site_of(sync, will_block));
}

static void before(struct sync *sync)
{
	struct actor *actor = actor_self();

	switch (sync->op) {
	case SYNC_LOCK:
	case SYNC_READ_LOCK:
		if (lock_can_hang(actor, sync))
			show_wait(actor, sync, sync->op == SYNC_LOCK ? BOARD_LOCK : BOARD_READ_LOCK,
				  channel_at(sync->object)->locked);
		break;
	case SYNC_UNLOCK:
		drop_lock(actor, sync->object);
		break;
	case SYNC_WAIT:
		drop_lock(actor, sync->mutex);
		show_wait(actor, sync, BOARD_SIGNAL, true);
		break;
	case SYNC_ARRIVE:
		release(actor, sync->object);
		/* fall through */
	case SYNC_TAKE:
		show_wait(actor, sync, BOARD_SIGNAL, true);
		break;
	case SYNC_JOIN:
		show_wait(actor, sync, BOARD_JOIN, true);
		break;
	case SYNC_SIGNAL:
	case SYNC_BROADCAST:
	case SYNC_POST:
	case SYNC_ONCE_RAN:
	case SYNC_CREATE:
		release(actor, sync->object);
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
	struct actor *actor = actor_self();
	bool done = sync->result == 0 || sync->result == EOWNERDEAD ||
		    sync->result == PTHREAD_BARRIER_SERIAL_THREAD;

	switch (sync->op) {
	case SYNC_LOCK:
	case SYNC_READ_LOCK:
		if (sync->result == EOWNERDEAD)
			unlist_anywhere(sync->object);
		if (done)
			take_lock(actor, sync, sync->object);
		break;
	case SYNC_WAIT:
		if (done)
			acquire(actor, sync->object);
		if (sync->result != EPERM)
			take_lock(actor, sync, sync->mutex);
		break;
	case SYNC_TAKE:
	case SYNC_ARRIVE:
	case SYNC_ONCE:
	case SYNC_JOIN:
		if (done)
			acquire(actor, sync->object);
		break;
	case SYNC_START:
		acquire(actor, sync->object);
		forget(sync->object);
		break;
	case SYNC_YIELD:
		break;
	default:
		return;
	}
	actor->shown.laps++;
	actor_show_wait(actor, BOARD_NO_WAIT, 0);
}

static void thread_ended(struct thread *thread)
{
	(void)thread;
	release(actor_self(), (const void *)pthread_self());
}

const struct part edges_part = {
	.hooks.thread_ended = thread_ended,
	.shim = {.before = before, .after = after},
};
