#include "config.h"

#include "testbench/layer/inject/scheduler/lock-order.h"

#include "testbench/layer/core/call-stack.h"

#include <string.h>

/* In glibc's mutex. */
#define KIND_MASK 3
#define KIND_ROBUST 16

#define MAX_GUARDS 4

/* Somebody waited for one lock while holding another. */
struct edge {
	struct claim held, wanted;
	const void *guards[MAX_GUARDS]; /* what else it held for itself alone */
};

static struct claim *holds;
static size_t n_holds;
static struct edge edges[SCHEDULE_MAX_NESTINGS];
static size_t n_edges;

void locks_begin(void)
{
	n_holds = n_edges = 0;
}

/* Most rwlocks let a reader in for as long as others are reading. */
static bool is_behind_writer(const struct claim *reader)
{
	const pthread_rwlock_t *lock = reader->lock;

	if (lock->__data.__flags != PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP)
		return false;
	for (size_t i = 0; i < schedule.n_tasks; i++) {
		const struct task *task = schedule.tasks[i];
		const struct claim *claim = task->op.data;

		if (task != schedule.running && !task->ended && !task->awaits_group &&
		    task->op.ready == locks_would_grant && claim->lock == lock && !claim->shared)
			return true;
	}
	return false;
}

/* Whether libc grants or refuses the lock at once, although @p hold is recorded. */
static bool is_no_obstacle(const struct claim *claim, const struct claim *hold)
{
	if (claim->type == SYNC_RWLOCK)
		return hold->shared ? claim->shared && !is_behind_writer(claim)
				    : hold->task == claim->task;
	if (claim->type != SYNC_MUTEX)
		return false;

	const pthread_mutex_t *mutex = claim->lock;
	int kind = mutex->__data.__kind & KIND_MASK;

	/* A lock can be made anew by a plain assignment. */
	if (!mutex->__data.__lock || (hold->task->ended && mutex->__data.__kind & KIND_ROBUST))
		return true;
	return hold->task == claim->task &&
	       (kind == PTHREAD_MUTEX_RECURSIVE || kind == PTHREAD_MUTEX_ERRORCHECK);
}

static const struct claim *find_obstacle(const struct claim *claim)
{
	for (size_t i = 0; i < n_holds; i++)
		if (holds[i].lock == claim->lock && !is_no_obstacle(claim, &holds[i]))
			return &holds[i];
	return NULL;
}

bool locks_would_grant(const void *data)
{
	return !find_obstacle(data);
}

void locks_explain(const void *data, struct stuck *stuck)
{
	const struct claim *hold = find_obstacle(data);

	stuck->wait = WAIT_LOCK;
	stuck->other = hold->task->id;
	stuck->other_stack = hold->stack;
	stuck->other_ended = hold->task->ended;
}

static bool share_guard(const struct edge *a, const struct edge *b)
{
	for (size_t i = 0; i < MAX_GUARDS && a->guards[i]; i++)
		for (size_t k = 0; k < MAX_GUARDS; k++)
			if (a->guards[i] == b->guards[k])
				return true;
	return false;
}

static bool waits_for(const struct edge *a, const struct edge *b)
{
	return a->wanted.lock == b->held.lock && !(a->wanted.shared && b->held.shared);
}

/* Whether a thread could be at @p edge while others are at the @p count edges of @p path. */
static bool can_join(const struct edge *const *path, size_t count, const struct edge *edge)
{
	for (size_t i = 0; i < count; i++)
		if (path[i]->held.task == edge->held.task ||
		    path[i]->held.lock == edge->held.lock || share_guard(path[i], edge))
			return false;
	return waits_for(path[count - 1], edge);
}

/* Extends @p path to a cycle. @return its length, or 0 */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than SCHEDULE_MAX_CYCLE */
static size_t close_cycle(const struct edge **path, size_t count)
{
	if (count > 1 && waits_for(path[count - 1], path[0]))
		return count;
	for (size_t i = 0; i < n_edges; i++) {
		if (!can_join(path, count, &edges[i]))
			continue;
		if (count == SCHEDULE_MAX_CYCLE) {
			schedule_reach_limit(LIMIT_CYCLE_LENGTH);
			break;
		}
		path[count] = &edges[i];

		size_t length = close_cycle(path, count + 1);

		if (length)
			return length;
	}
	return 0;
}

static void look_for_cycle(const struct edge *edge)
{
	struct schedule_log *log = &schedule.block->log;
	const struct edge *path[SCHEDULE_MAX_CYCLE] = {edge};

	log->n_cycle = (uint32_t)close_cycle(path, 1);
	for (size_t i = 0; i < log->n_cycle; i++)
		log->cycle[i] = (struct nesting){path[i]->held.stack, path[i]->wanted.stack,
						 stack_hash(path[i]->wanted.stack)};
}

static void add_edge(const struct claim *held, const struct claim *wanted)
{
	struct edge edge = {*held, *wanted, {0}};
	size_t n_guards = 0;

	for (const struct claim *hold = holds; hold < holds + n_holds; hold++)
		if (hold != held && hold->task == held->task && !hold->shared &&
		    n_guards < MAX_GUARDS)
			edge.guards[n_guards++] = hold->lock;
	for (const struct edge *known = edges; known < edges + n_edges; known++)
		if (known->held.lock == held->lock && known->wanted.lock == wanted->lock &&
		    known->held.task == held->task && known->wanted.stack == wanted->stack &&
		    memcmp(known->guards, edge.guards, sizeof(edge.guards)) == 0)
			return;
	if (n_edges == SCHEDULE_MAX_NESTINGS) {
		schedule_reach_limit(LIMIT_NESTINGS);
		return;
	}
	edges[n_edges] = edge;
	look_for_cycle(&edges[n_edges++]);
}

static struct claim *find_hold(const struct task *task, const void *lock)
{
	for (size_t i = n_holds; i--;)
		if ((!task || holds[i].task == task) && (!lock || holds[i].lock == lock))
			return &holds[i];
	return NULL;
}

static void remove_hold(struct claim *hold)
{
	memmove(hold, hold + 1, (size_t)(holds + --n_holds - hold) * sizeof(*hold));
}

static void note_nesting(const struct claim *claim)
{
	/* A thread that is alone, as in init_driver(), may take locks in any order. */
	if (claim->may_give_up || find_hold(claim->task, claim->lock) || tasks_count_threads() < 2)
		return;
	for (size_t i = 0; i < n_holds; i++)
		if (holds[i].task == claim->task && !schedule.block->log.n_cycle)
			add_edge(&holds[i], claim);
}

void locks_take(const struct claim *claim)
{
	struct claim *stale = claim->shared ? NULL : find_hold(NULL, claim->lock);

	if (stale && stale->task != claim->task)
		remove_hold(stale);
	note_nesting(claim);
	*LAYER_PUSH(holds, n_holds) = *claim;
}

void locks_drop(const struct task *task, const void *lock)
{
	struct claim *hold = find_hold(task, lock);

	/* Programs do unlock what another thread locked. */
	if (hold || (hold = find_hold(NULL, lock)))
		remove_hold(hold);
}

void locks_forget(const void *lock)
{
	struct claim *hold;

	while ((hold = find_hold(NULL, lock)))
		remove_hold(hold);
	for (size_t i = n_edges; i--;)
		if (edges[i].held.lock == lock || edges[i].wanted.lock == lock)
			edges[i] = edges[--n_edges];
}

bool locks_held_by(const struct task *task)
{
	return find_hold(task, NULL);
}
