/* One launch from start to end: its shape, one or two attempts, and what is reported. */
#include "config.h"

#include "testbench/sim/runtime/access.h"
#include "testbench/sim/runtime/binding.h"
#include "testbench/sim/runtime/builtin-call.h"
#include "testbench/sim/runtime/dispatch.h"
#include "testbench/sim/runtime/explain.h"
#include "testbench/sim/runtime/fiber.h"
#include "testbench/sim/runtime/group.h"
#include "testbench/sim/runtime/race.h"
#include "testbench/sim/runtime/sync.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>

#define MAX_GROUPS (1ULL << 28)
#define MAX_THREADS 256
#define USUAL_GROUP_SIZE 256
#define CACHE_LINES 128 /* bytes in the pair that a processor fetches together */

static const char out_of_memory[] = "the simulator ran out of memory";

static void choose_local_size(struct abi_group *shape, const uint32_t *required)
{
	uint64_t room = USUAL_GROUP_SIZE;

	for (int i = 0; i < 3; i++) {
		uint64_t size = required[0] ? required[i] : room;

		while (!required[0] && size > 1 && shape->global_size[i] % size)
			size--;
		shape->local_size[i] = size;
		room = size && room > size ? room / size : 1;
	}
}

/* @return NULL, or why the simulator cannot run a launch of this shape */
static const char *set_shape(struct run *run)
{
	const struct sim_launch *launch = run->launch;
	struct abi_group *shape = &run->shape;

	for (unsigned int i = 0; i < 4; i++) {
		bool is_given = i < launch->work_dim && i < 3;

		shape->global_size[i] = is_given ? launch->global_size[i] : 1;
		shape->global_offset[i] = is_given ? launch->global_offset[i] : 0;
		shape->local_size[i] = is_given ? launch->local_size[i] : 1;
	}
	if (!launch->local_size[0])
		choose_local_size(shape, run->kernel->tables->required_size);
	shape->work_dim = launch->work_dim;
	shape->mutant = launch->mutant;
	shape->sub_group_size = launch->sub_group_size ? launch->sub_group_size : 1;
	shape->size = run->n_groups = 1;
	for (int i = 0; i < 4; i++) {
		if (!shape->local_size[i] || shape->global_size[i] % shape->local_size[i])
			return "its work-groups are not all of one size";
		shape->num_groups[i] = shape->global_size[i] / shape->local_size[i];
		if (__builtin_mul_overflow(shape->size, shape->local_size[i], &shape->size) ||
		    shape->size > SIM_MAX_GROUP_SIZE)
			return "its work-groups have more than 4,096 work-items";
		if (__builtin_mul_overflow(run->n_groups, shape->num_groups[i], &run->n_groups) ||
		    run->n_groups > MAX_GROUPS)
			return "it has more than 268,435,456 work-groups";
	}
	run->group_shift = run->n_groups > 2 ? __builtin_clzll(run->n_groups - 1) : 63;
	run->group_mask = UINT64_MAX << run->group_shift;
	return NULL;
}

static bool draw_item_order(struct run *run)
{
	struct rng rng = {rng_derive(run->launch->seed, 1)};
	const uint64_t *local_size = run->shape.local_size;
	size_t size = run->shape.size;
	struct local_id *order = calloc(2 * size, sizeof(*order));

	for (size_t i = 0; order && i < size; i++) {
		size_t k = rng_below(&rng, i + 1);

		order[i] = order[k];
		order[k] = (struct local_id){i % local_size[0], i / local_size[0] % local_size[1],
					     i / local_size[0] / local_size[1], i};
	}
	for (size_t i = 0; order && i < size; i++)
		order[size + i] = order[i];
	run->item_order = order;
	return order;
}

/* More threads need a copy to start again from, which must not cost more than they can save. */
static size_t choose_threads(const struct run *run, uint64_t writable_size)
{
	const struct abi_tables *tables = run->kernel->tables;
	uint64_t n_items = run->n_groups * run->shape.size, count = run->launch->threads;

	if (!count || tables->depends_on_order || run->is_shared_with_host ||
	    run->launch->compare ||
	    (!tables->has_loops && n_items * tables->work < writable_size / 8 + 400000) ||
	    writable_size > n_items * 16384 + (1 << 20))
		return 1;
	count = count < run->n_groups ? count : run->n_groups;
	return count < MAX_THREADS ? count : MAX_THREADS;
}

static void free_runners(struct runner *runners, size_t count)
{
	for (struct runner *runner = runners; runners && runner < runners + count; runner++) {
		for (size_t i = 0; i < runner->n_groups; i++)
			group_free(runner->groups[i]);
		free(runner->groups);
		free(runner->counters);
		event_log_free(runner->events);
		output_free(runner);
		sync_free(runner);
		race_free(runner);
	}
	free(runners);
}

/* Every work-item writes them, so they share no cache line with what another thread uses. */
static uint8_t *new_counters(const struct sim_kernel *kernel)
{
	size_t size = (kernel->tables->n_counters / CACHE_LINES + 1) * CACHE_LINES;
	uint8_t *counters = aligned_alloc(CACHE_LINES, size);

	return counters ? memset(counters, 0, size) : NULL;
}

static void gather_counters(const struct run *run, const struct runner *runners, size_t n_runners)
{
	for (size_t i = 0; run->launch->reached && i < n_runners; i++)
		for (size_t k = 0; k < run->kernel->tables->n_counters; k++)
			run->launch->reached[k] |= runners[i].counters[k];
}

static struct runner *attempt(struct run *run, struct binding *binding, size_t n_runners,
			      struct sim_result *result)
{
	struct runner *runners = calloc(n_runners, sizeof(*runners));
	bool is_ready = runners && binding_prepare(binding);

	for (size_t i = 0; is_ready && i < n_runners; i++) {
		runners[i] = (struct runner){.run = run,
					     .events = event_log_new(run->kernel),
					     .counters = new_counters(run->kernel)};
		is_ready = runners[i].events && runners[i].counters;
	}
	run->stop = is_ready ? STOP_NONE : STOP_OUT_OF_MEMORY;
	run->has_unchecked_races = false;
	*result = (struct sim_result){.groups = run->n_groups};
	if (is_ready)
		dispatch_groups(run, runners, n_runners, result);
	for (size_t i = 1; is_ready && i < n_runners; i++)
		if (!event_log_merge(runners->events, runners[i].events))
			run_stop(run, STOP_OUT_OF_MEMORY);
	return runners;
}

static void conclude(struct run *run, struct binding *binding, const struct runner *runners,
		     size_t n_runners, struct sim_result *result)
{
	if (run->has_unchecked_races)
		result->cause = "races within a group were not checked after so many barriers";
	explain_events(run, runners->events);
	gather_counters(run, runners, n_runners);
	if (run->stop == STOP_NONE && result->groups_checked < result->groups) {
		binding_give_up(binding);
		result->end = SIM_SAMPLED;
		return;
	}
	output_print(run, runners, n_runners);
	if (run->stop != STOP_NONE) {
		result->end = SIM_STOPPED;
	} else if (run->launch->wants_footprint && !binding_list_uses(binding)) {
		result->end = SIM_STOPPED;
		result->cause = out_of_memory;
	}
}

/* Runs the launch for the run's slice: on @p n_runners threads if the order turns out not to
 * matter. */
static struct runner *run_pass(struct run *run, struct binding *binding, size_t *n_runners,
			       struct sim_result *result)
{
	struct runner *runners = attempt(run, binding, *n_runners, result);

	if (run->stop != STOP_REPEAT_IN_ORDER)
		return runners;
	free_runners(runners, *n_runners);
	binding_restore(binding);
	*n_runners = 1;
	return attempt(run, binding, 1, result);
}

static void check_other_slices(struct run *run, struct binding *binding, size_t n_threads,
			       struct event_log *events)
{
	while (++run->slice < run->n_slices && run->stop == STOP_NONE) {
		size_t n_runners = n_threads;
		struct sim_result result;
		struct runner *runners;

		binding_restore(binding);
		runners = run_pass(run, binding, &n_runners, &result);
		if (run->stop != STOP_OUT_OF_MEMORY && !event_log_merge(events, runners->events))
			run_stop(run, STOP_OUT_OF_MEMORY);
		free_runners(runners, n_runners);
	}
}

static struct sim_result run_bound(struct run *run, struct binding *binding)
{
	struct sim_result result = {SIM_UNABLE, .cause = out_of_memory};
	size_t n_runners = choose_threads(run, binding_get_writable_size(binding));
	struct runner *runners;
	bool is_saved;

	run->n_slices = run->is_shared_with_host ? 1 : binding_count_slices(binding);
	is_saved = n_runners > 1 || run->n_slices > 1 || run->launch->budget;
	if (is_saved && !binding_save(binding))
		return result;
	runners = run_pass(run, binding, &n_runners, &result);
	if (run->stop == STOP_NONE)
		check_other_slices(run, binding, n_runners, runners->events);
	if (run->stop == STOP_OUT_OF_MEMORY) {
		if (is_saved)
			binding_restore(binding);
		result.end = is_saved || !result.work ? SIM_UNABLE : SIM_STOPPED;
		result.cause = out_of_memory;
	} else {
		conclude(run, binding, runners, n_runners, &result);
	}
	free_runners(runners, n_runners);
	return result;
}

struct sim_result sim_run(const struct sim_launch *launch)
{
	struct run run = {.launch = launch, .kernel = launch->kernel};
	struct sim_result result = {SIM_UNABLE, .cause = set_shape(&run)};
	struct sim_launch whole = *launch;
	struct binding *binding;

	if (!fiber_is_supported())
		result.cause = "the simulator runs only on x86-64 and AArch64";
	else if (launch->n_arguments < run.kernel->tables->n_parameters)
		result.cause = "not all of its arguments are known";
	else if (launch->n_arguments + run.kernel->tables->n_objects > ABI_MAX_OBJECTS)
		result.cause = "it can reach too many allocations";
	if (result.cause)
		return result;
	if (!run.n_groups)
		return (struct sim_result){SIM_COMPLETE};

	/* What the host has seen cannot be undone, so such a launch cannot be sampled. */
	for (size_t i = 0; i < launch->n_arguments; i++)
		run.is_shared_with_host |= launch->arguments[i].is_shared_with_host;
	if (run.is_shared_with_host ||
	    (!run.kernel->tables->has_loops &&
	     run.n_groups * run.shape.size * run.kernel->tables->work < whole.budget))
		whole.budget = 0;
	run.launch = &whole;

	access_get_calls(&run.calls);
	group_get_calls(&run.calls);
	builtin_get_calls(&run.calls);
	binding = draw_item_order(&run) ? binding_new(&run) : NULL;
	result.cause = out_of_memory;
	if (binding)
		result = run_bound(&run, binding);
	binding_free(binding);
	free(run.item_order);
	return result;
}
