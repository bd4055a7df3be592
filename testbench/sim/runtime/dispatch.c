#include "config.h"

#include "testbench/sim/runtime/dispatch.h"

#include "testbench/sim/runtime/event.h"
#include "testbench/sim/runtime/fiber.h"
#include "testbench/sim/runtime/group.h"
#include "testbench/sim/runtime/pages.h"
#include "testbench/sim/runtime/sync.h"
#include "util/rng.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define WORK_BEFORE_THREADS 200000
#define WORK_PER_TICK 20000000
#define MAX_RESIDENT_ITEMS (1 << 17)
#define MAX_RESIDENT_GROUPS 4096
#define BUSY_PASSES                                                                   \
	64 /* after which groups that poll are taken to wait, although memory changes \
	    */
#define ITEMS_PER_STRETCH 4096 /* neighbouring groups run together, for the sake of the caches */

struct dispatch {
	struct run *run;
	struct thread *threads;
	size_t n_threads, n_started;
	uint64_t stretch, n_stretches, stride, shift; /* of the order */
	uint64_t next, limit;			      /* positions in it */
	uint8_t *has_started; /* for each group, once one has started early */
	uint64_t lowest;      /* all groups below have started */
	bool has_abandoned;
};

struct thread {
	_Alignas(ABI_MAX_VALUE) struct dispatch *dispatch;
	struct runner *runner;
	pthread_t id;
	uint64_t next, limit; /* positions that it has claimed */
	uint64_t work, work_at_start, work_at_tick, n_done, busy_passes;
	uint64_t n_done_at_look;
	double time_at_look; /* when the clock was first read after the latest end of a group */
	size_t room;
};

static uint64_t gcd(uint64_t a, uint64_t b)
{
	return b ? gcd(b, a % b) : a;
}

static void draw_order(struct dispatch *dispatch)
{
	const struct run *run = dispatch->run;
	struct rng rng = {run->launch->seed};
	uint64_t n_inner = run->n_groups > 2 ? run->n_groups - 2 : 1;

	dispatch->stretch = 1;
	while (dispatch->stretch * run->shape.size < ITEMS_PER_STRETCH &&
	       dispatch->stretch * 256 < n_inner)
		dispatch->stretch *= 2;
	dispatch->n_stretches = n_inner / dispatch->stretch;
	dispatch->shift = rng_next(&rng) >> 32;
	dispatch->stride =
		dispatch->n_stretches / 3 + rng_below(&rng, dispatch->n_stretches / 3 + 2);
	while (gcd(dispatch->stride, dispatch->n_stretches) != 1)
		dispatch->stride++;
}

static uint64_t get_group_at(const struct dispatch *dispatch, uint64_t position)
{
	uint64_t inner = position - 2, stretch = inner / dispatch->stretch;

	if (position < 2)
		return (position ^ dispatch->shift >> 31) ? dispatch->run->n_groups - 1 : 0;
	if (stretch >= dispatch->n_stretches)
		return inner + 1;
	stretch = (stretch * dispatch->stride + dispatch->shift) % dispatch->n_stretches;
	return 1 + stretch * dispatch->stretch +
	       ((inner ^ dispatch->shift) & (dispatch->stretch - 1));
}

static bool make_resident(struct thread *thread, uint64_t index, uint64_t position)
{
	struct runner *runner = thread->runner;

	if (runner->n_resident == runner->n_groups) {
		struct group *group = array_reserve(&runner->groups, &thread->room,
						    runner->n_groups + 1, sizeof(group))
					      ? group_new(runner)
					      : NULL;

		if (!group) {
			run_stop(runner->run, STOP_OUT_OF_MEMORY);
			return false;
		}
		runner->groups[runner->n_groups++] = group;
	}
	if (thread->dispatch->has_started)
		thread->dispatch->has_started[index] = true;
	group_start(runner->groups[runner->n_resident++], index, position);
	return true;
}

static bool start_next(struct thread *thread)
{
	struct dispatch *dispatch = thread->dispatch;

	for (;;) {
		uint64_t index;

		if (thread->next == thread->limit) {
			uint64_t count = dispatch->run->is_parallel ? dispatch->stretch : 1;

			thread->next = __atomic_fetch_add(&dispatch->next, count, __ATOMIC_RELAXED);
			thread->limit = thread->next + count;
		}
		if (thread->next >= dispatch->limit) {
			thread->limit = thread->next;
			return false;
		}
		index = get_group_at(dispatch, thread->next++);
		if (!dispatch->has_started || !dispatch->has_started[index])
			return make_resident(thread, index, thread->next - 1);
	}
}

static bool start_lowest(struct thread *thread)
{
	struct dispatch *dispatch = thread->dispatch;
	struct run *run = dispatch->run;
	size_t n_resident = thread->runner->n_resident;

	if (n_resident >= MAX_RESIDENT_GROUPS || n_resident * run->shape.size >= MAX_RESIDENT_ITEMS)
		return false;
	if (!dispatch->has_started) {
		dispatch->has_started = pages_alloc(run->n_groups);
		if (!dispatch->has_started) {
			run_stop(run, STOP_OUT_OF_MEMORY);
			return false;
		}
		for (uint64_t position = 0; position < thread->next; position++)
			dispatch->has_started[get_group_at(dispatch, position)] = true;
	}
	while (dispatch->lowest < run->n_groups && dispatch->has_started[dispatch->lowest])
		dispatch->lowest++;
	return dispatch->lowest < run->n_groups &&
	       make_resident(thread, dispatch->lowest, run->n_groups + dispatch->lowest);
}

static void report_hang(const struct group *group, enum hang hang)
{
	struct item *item = group_get_looping_item(group);

	event_add(item, (struct event){.kind = EVENT_HANG, .site = item->watch.site, .a = hang});
	run_stop(group->run, STOP_FINDING);
}

/* All of the thread's groups have polled for a while, and none has ended. */
static void end_wait(struct thread *thread, bool has_changed)
{
	struct runner *runner = thread->runner;
	struct run *run = runner->run;
	size_t n_wanted = runner->n_resident / 4 + 1, n_added = 0;
	bool is_stuck = true;

	for (size_t i = 0; i < runner->n_resident; i++)
		is_stuck &= group_is_stuck(runner->groups[i]);
	if (!is_stuck && (!run->kernel->tables->depends_on_order ||
			  (has_changed && ++thread->busy_passes % BUSY_PASSES)))
		return;
	if (run->is_parallel) {
		run_stop(run, STOP_REPEAT_IN_ORDER);
		return;
	}
	while (n_added < n_wanted && start_lowest(thread))
		n_added++;
	if (n_added || !is_stuck)
		return;
	if (run->is_shared_with_host)
		sched_yield();
	else if (thread->dispatch->has_abandoned)
		runner->n_resident = 0;
	else
		report_hang(runner->groups[0], HANG_WAITING);
}

/* It counts processor time, so that a busy machine makes no hang. */
static bool has_timed_out(struct thread *thread)
{
	double timeout = thread->runner->run->launch->timeout, now;
	struct timespec time;

	if (timeout <= 0 || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time))
		return false;
	now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
	if (thread->n_done_at_look != thread->n_done + 1) {
		thread->n_done_at_look = thread->n_done + 1;
		thread->time_at_look = now;
	}
	return now - thread->time_at_look > timeout;
}

static void *run_groups(void *argument);

static void start_threads(struct dispatch *dispatch)
{
	sigset_t all, old;

	dispatch->run->is_parallel = true;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	while (dispatch->n_started < dispatch->n_threads) {
		struct thread *thread = &dispatch->threads[dispatch->n_started];

		thread->n_done_at_look = 0;
		if (pthread_create(&thread->id, NULL, run_groups, thread))
			break;
		dispatch->n_started++;
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void count_work(struct thread *thread, uint64_t work)
{
	struct dispatch *dispatch = thread->dispatch;
	const struct sim_launch *launch = dispatch->run->launch;

	thread->work += work;
	if (launch->tick && thread->work - thread->work_at_tick > WORK_PER_TICK) {
		thread->work_at_tick = thread->work;
		launch->tick(launch->context);
	}
	if (!dispatch->run->is_parallel && dispatch->n_threads > 1 && !dispatch->has_started &&
	    thread->work - thread->work_at_start > WORK_BEFORE_THREADS &&
	    dispatch->next < dispatch->limit)
		start_threads(dispatch);
}

/* Runs a group until it waits. @return false if it has ended instead, in whatever way */
static bool run_until_wait(struct thread *thread, struct group *group)
{
	struct run *run = group->run;

	do {
		uint64_t work = group->work, changes = group->changes[SHARED_GLOBAL];

		group_resume(group);
		thread->runner->changes += group->changes[SHARED_GLOBAL] - changes;
		count_work(thread, group->work - work);
		if (run->launch->work_limit && thread->work > run->launch->work_limit)
			run_stop(run, STOP_FINDING);
		if (group->state == GROUP_DONE) {
			thread->n_done++;
			return false;
		}
		if (group->state == GROUP_STOPPED) {
			run_stop(run, run->is_parallel ? STOP_REPEAT_IN_ORDER : STOP_FINDING);
		} else if (run->launch->budget && group->work > run->launch->budget) {
			thread->dispatch->has_abandoned = true;
			return false;
		} else if (has_timed_out(thread)) {
			report_hang(group, HANG_TIMEOUT);
		}
	} while (group->state == GROUP_RUNNING && !run_get_stop(run));
	return true;
}

static void *run_groups(void *argument)
{
	struct thread *thread = argument;
	struct runner *runner = thread->runner;
	const struct run *run = runner->run;
	uint64_t float_mode = fiber_enter_float_mode(run->kernel->tables->flushes_denormals);

	while (!run_get_stop(run) && (runner->n_resident || start_next(thread))) {
		uint64_t changes = runner->changes;
		size_t n_resident = runner->n_resident;

		for (size_t i = 0; i < runner->n_resident && !run_get_stop(run);) {
			struct group *group = runner->groups[i];

			if (run_until_wait(thread, group)) {
				i++;
			} else {
				runner->groups[i] = runner->groups[--runner->n_resident];
				runner->groups[runner->n_resident] = group;
			}
		}
		if (runner->n_resident == n_resident && !run_get_stop(run))
			end_wait(thread, runner->changes != changes);
		if (!runner->n_resident && !run->kernel->tables->depends_on_order)
			sync_free(runner);
	}
	fiber_restore_float_mode(float_mode);
	return NULL;
}

static void run_up_to(struct dispatch *dispatch, uint64_t limit, struct sim_result *result)
{
	dispatch->next = dispatch->limit;
	dispatch->limit = limit;
	dispatch->n_started = 1;
	dispatch->threads->work_at_start = dispatch->threads->work;
	run_groups(dispatch->threads);
	for (size_t i = 1; i < dispatch->n_started; i++)
		pthread_join(dispatch->threads[i].id, NULL);
	dispatch->run->is_parallel = false;
	result->work = result->groups_checked = 0;
	for (size_t i = 0; i < dispatch->n_threads; i++) {
		result->work += dispatch->threads[i].work;
		result->groups_checked += dispatch->threads[i].n_done;
	}
}

/* The sample grows in steps that depend only on the work so far, and so not on the threads. */
static void run_sample(struct dispatch *dispatch, struct sim_result *result)
{
	const struct run *run = dispatch->run;
	uint64_t budget = run->launch->budget, count = 2;

	while (!run_get_stop(run) && dispatch->limit < run->n_groups) {
		uint64_t n_left = run->n_groups - dispatch->limit;

		run_up_to(dispatch, dispatch->limit + (count < n_left ? count : n_left), result);
		if (result->work >= budget)
			break;
		count = (budget - result->work) / (result->work / dispatch->limit + 1) + 1;
		if (count > 16 * dispatch->limit)
			count = 16 * dispatch->limit;
	}
}

void dispatch_groups(struct run *run, struct runner *runners, size_t n_runners,
		     struct sim_result *result)
{
	struct dispatch dispatch = {.run = run, .n_threads = n_runners};

	dispatch.threads = pages_alloc(n_runners * sizeof(struct thread));
	if (!dispatch.threads) {
		run_stop(run, STOP_OUT_OF_MEMORY);
		return;
	}
	for (size_t i = 0; i < n_runners; i++)
		dispatch.threads[i] = (struct thread){.dispatch = &dispatch, .runner = &runners[i]};
	draw_order(&dispatch);
	if (run->launch->budget)
		run_sample(&dispatch, result);
	else
		run_up_to(&dispatch, run->n_groups, result);
	pages_free(dispatch.has_started, run->n_groups);
	pages_free(dispatch.threads, n_runners * sizeof(struct thread));
}
