#include "config.h"

#include "testbench/sim/runtime/group.h"

#include "testbench/sim/runtime/async-copy.h"
#include "testbench/sim/runtime/event.h"
#include "testbench/sim/runtime/fiber.h"
#include "testbench/sim/runtime/pages.h"
#include "testbench/sim/runtime/sync.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>

#define FUEL 2048	      /* work between two samples of a loop */
#define SAMPLES_PER_PAUSE 128 /* of a group */
#define SAMPLES_PER_TURN                                                        \
	1024 /* after which even a work-item that does not poll lets others run \
	      */
#define RUNTIME_STACK (64 << 10) /* for built-ins, and for the program's signal handlers */

static uint64_t round_up(uint64_t size, uint64_t unit)
{
	return (size + unit - 1) / unit * unit;
}

/* The odd part keeps the tops of the stacks in different sets of the cache. */
static size_t get_fiber_size(const struct run *run)
{
	const struct abi_tables *tables = run->kernel->tables;

	return round_up(RUNTIME_STACK + tables->stack_size + tables->frame_size +
				sizeof(struct item) + 2 * ABI_MAX_VALUE,
			4096) +
	       5 * ABI_MAX_VALUE;
}

/* Gives each local object its data, shadow, origins and cells at @p memory. @return their size */
static size_t place_local_objects(struct group *group, uint8_t *memory)
{
	size_t size = 0;

	for (size_t i = 0; i < group->run->n_objects; i++) {
		struct object *object = &group->objects[i];
		size_t stride = round_up(object->size + 1, ABI_MAX_VALUE);

		if (object->space != SPACE_LOCAL)
			continue;
		if (memory) {
			group->abi.pointers[i] = object->base = memory + size;
			object->shadow = memory + size + stride;
			object->origins = (uint32_t *)(memory + size + 2 * stride);
			object->cells = (struct cell *)(memory + size + 3 * stride);
		}
		size += 3 * stride +
			round_up((stride >> object->shift) * sizeof(struct cell), ABI_MAX_VALUE);
	}
	return size;
}

struct group *group_new(struct runner *runner)
{
	struct run *run = runner->run;
	struct group *group = calloc(1, sizeof(*group));
	size_t size = run->shape.size;

	if (!group)
		return NULL;
	group->abi = run->shape;
	group->abi.counters = runner->counters;
	group->run = run;
	group->runner = runner;
	group->objects = calloc(run->n_objects, sizeof(*group->objects));
	group->abi.pointers = calloc(run->n_objects, sizeof(void *));
	group->queue = calloc(4 * size, sizeof(void *));
	group->n_arrived_in_sub_group = calloc(size, sizeof(uint32_t));
	group->stacks = pages_alloc_as(size * get_fiber_size(run), PAGES_STACKS);
	if (!group->objects || !group->abi.pointers || !group->queue ||
	    !group->n_arrived_in_sub_group || !group->stacks)
		goto fail;
	group->blocked = group->queue + size;
	group->members = group->queue + 2 * size;
	group->calls = (struct builtin_call **)(group->queue + 3 * size);
	memcpy(group->objects, run->objects, run->n_objects * sizeof(*group->objects));
	memcpy(group->abi.pointers, run->pointers, run->n_objects * sizeof(void *));
	group->local_memory_size = place_local_objects(group, NULL);
	group->local_memory = pages_alloc(group->local_memory_size);
	if (!group->local_memory)
		goto fail;
	place_local_objects(group, group->local_memory);
	group->copier = (struct item){.objects = group->objects, .group = group};
	group->state = GROUP_DONE;
	return group;
fail:
	group_free(group);
	return NULL;
}

void group_free(struct group *group)
{
	if (!group)
		return;
	pages_free_as(group->stacks, group->abi.size * get_fiber_size(group->run), PAGES_STACKS);
	pages_free(group->local_memory, group->local_memory_size);
	free(group->copies);
	free(group->n_arrived_in_sub_group);
	free(group->queue);
	free(group->abi.pointers);
	free(group->objects);
	free(group);
}

/* Cells need no clearing, since they tell their group. */
static void clear_local_memory(struct group *group)
{
	for (size_t i = 0; group->local_memory_size && i < group->run->n_objects; i++) {
		const struct object *object = &group->objects[i];

		if (object->space != SPACE_LOCAL)
			continue;
		memset(object->base, 0, object->size);
		memset(object->shadow, 0xff, object->size);
		if (group->has_local_origins)
			memset(object->origins, 0, round_up(object->size, 4));
	}
	group->has_local_origins = false;
}

static void set_floor(struct group *group, enum shared_space space)
{
	group->floor[space] = group->clock;
	group->span[space] = (group->clock | ~group->run->group_mask) + 1 - group->clock;
}

static uint32_t draw_rotation(const struct group *group, uint64_t count)
{
	return (rng_derive(group->run->launch->seed, group->clock) >> 32) * count >> 32;
}

/*
 * Devices tend to start with the first work-item and end with the last. Doing neither shows, with
 * every seed, a result that depends on who comes first or last.
 */
static uint32_t choose_start(const struct group *group)
{
	const struct local_id *order = group->run->item_order;
	uint32_t size = group->abi.size, start = draw_rotation(group, size);

	while (size > 1 && (order[start].linear == 0 || order[start + size - 1].linear == size - 1))
		start = (start + 1) % size;
	return start;
}

void group_start(struct group *group, uint64_t index, uint64_t position)
{
	const uint64_t *n_groups = group->abi.num_groups;

	if (group->state != GROUP_DONE) {
		group->n_fibers = group->queue_count = group->n_arrived = 0;
		group->free_items = NULL;
		memset(group->blocked, 0, group->abi.size * sizeof(void *));
		memset(group->n_arrived_in_sub_group, 0, group->abi.size * sizeof(uint32_t));
	}
	group->abi.group_id[0] = index % n_groups[0];
	group->abi.group_id[1] = index / n_groups[0] % n_groups[1];
	group->abi.group_id[2] = index / n_groups[0] / n_groups[1];
	for (int i = 0; i < 3; i++)
		group->first_id[i] = group->abi.global_offset[i] +
				     group->abi.group_id[i] * group->abi.local_size[i];
	group->index = index;
	group->position = position;
	group->clock = index << group->run->group_shift | RECORD_TICK;
	for (enum shared_space space = 0; space < N_SHARED; space++) {
		set_floor(group, space);
		group->unfenced[space].clock = 0;
		group->known[space] = group->copier.sync.known[space] = NULL;
	}
	group->rotation = choose_start(group);
	group->n_started = group->n_ended = group->polls = group->samples = 0;
	group->work = group->n_events = 0;
	group->has_arrivals = group->is_clock_spent = group->has_diverged = group->is_barrier_wide =
		false;
	group->barrier_release = NULL;
	group->ticket.address = NULL;
	group->current = NULL;
	group->state = GROUP_RUNNING;
	async_copy_start_group(group);
	clear_local_memory(group);
}

ALWAYS_INLINE void enqueue(struct group *group, struct item *item)
{
	uint32_t at = group->queue_head + group->queue_count++;

	group->queue[at < group->abi.size ? at : at - group->abi.size] = item;
}

/* Any time since it last ran will do for its stamp, as long as it is past the barrier. */
ALWAYS_INLINE struct item *dequeue(struct group *group)
{
	struct item *item = group->queue[group->queue_head];

	group->queue_count--;
	if (++group->queue_head == group->abi.size)
		group->queue_head = 0;
	item->stamp = group->clock | (item->stamp & RECORD_ITEM);
	return item;
}

static void pass_barrier(struct group *group, struct item *const *items, size_t count,
			 const struct arrival *arrival)
{
	item_tick(&group->copier);
	for (enum shared_space space = 0; !arrival->is_sub_group && space < N_SHARED; space++) {
		if (arrival->mode.flags &
		    (space == SHARED_LOCAL ? FENCE_LOCAL : FENCE_GLOBAL | FENCE_IMAGE)) {
			set_floor(group, space);
		} else {
			group->unfenced[space].clock = group->clock;
			group->unfenced[space].site = arrival->site;
		}
	}
	if (group->run->kernel->tables->synchronises)
		sync_barrier(group, items, count, arrival->is_sub_group, arrival->mode);
}

/* Lets @p items go on, which all wait at the same place. */
static void release(struct group *group, struct item *const *items, size_t count,
		    const struct arrival *arrival)
{
	uint32_t first;

	if (arrival->complete) {
		for (size_t i = 0; i < count; i++)
			group->calls[i] = items[i]->arrival.call;
		arrival->complete(group->calls, count);
	} else {
		pass_barrier(group, items, count, arrival);
	}
	group->changes[SHARED_LOCAL]++;
	first = draw_rotation(group, count);
	if (count < group->abi.size) {
		for (size_t i = first; i < first + count; i++)
			enqueue(group, items[i % count]);
		return;
	}
	for (size_t i = 0; i < count; i++)
		group->queue[i] = items[group->run->item_order[first + i].linear];
	group->queue_head = 0;
	group->queue_count = count;
}

/* From now on work-items may wait at different places. */
static void give_arrivals(struct group *group)
{
	for (size_t i = 0; !group->has_arrivals && group->n_arrived && i < group->abi.size; i++)
		if (group->blocked[i])
			group->blocked[i]->arrival = group->barrier;
	group->has_arrivals = true;
}

static bool is_same_arrival(const struct arrival *a, const struct arrival *b)
{
	return a->site == b->site && a->iterations == b->iterations && a->mode.bits == b->mode.bits;
}

/* The work-items that must come to where @p item waits: the first, and how many. */
static uint32_t get_scope(const struct item *item, uint32_t *count)
{
	const struct abi_group *shape = item->abi.group;
	uint32_t width = item->arrival.is_sub_group ? shape->sub_group_size : shape->size;
	uint32_t first = item->abi.local_linear_id / width * width;

	*count = shape->size - first < width ? shape->size - first : width;
	return first;
}

/* Takes those that wait with @p item out of the blocked ones, and reports one that does not. */
static size_t take_members(struct group *group, struct item *item)
{
	uint32_t scope, first = get_scope(item, &scope);
	struct event event = {.kind = EVENT_DIVERGENCE, .site = item->arrival.site, .b = scope};

	for (uint32_t i = first; i < first + scope; i++) {
		struct item *other = group->blocked[i];

		if (other && is_same_arrival(&other->arrival, &item->arrival)) {
			group->members[event.a++] = other;
			group->blocked[i] = NULL;
		} else if (!event.other_stamp) {
			event.other_stamp = group->clock | (uint64_t)i << RECORD_ITEM_SHIFT;
			event.other = other ? other->arrival.site : 0;
		}
	}
	if (!group->has_diverged && !item->arrival.may_diverge) {
		event_add(item, event);
		group->has_diverged = true;
	}
	if (item->arrival.is_sub_group)
		group->n_arrived_in_sub_group[first / group->abi.sub_group_size] -= event.a;
	else
		group->n_arrived -= event.a;
	return event.a;
}

/*
 * Lets the first call in the kernel go on, of those that a sub-group need not make together. The
 * rest go on waiting, so that they meet again. @return whether there was one
 */
static bool release_active(struct group *group)
{
	struct item *first = NULL;

	for (size_t i = 0; i < group->abi.size; i++) {
		struct item *item = group->blocked[i];

		if (item && item->arrival.may_diverge &&
		    (!first || item->arrival.site < first->arrival.site))
			first = item;
	}
	if (first)
		release(group, group->members, take_members(group, first), &first->arrival);
	return first;
}

/* Those that wait for a sub-group go first, since the others may only be waiting for them. */
static __attribute__((noinline)) void resolve_divergence(struct group *group)
{
	bool is_sub_group = group->n_arrived + group->n_ended < group->abi.size;

	give_arrivals(group);
	if (release_active(group))
		return;
	for (;;) {
		struct item *first = NULL;

		for (size_t i = 0; i < group->abi.size; i++) {
			struct item *item = group->blocked[i];

			if (item && item->arrival.is_sub_group == is_sub_group &&
			    (!first || item->arrival.site < first->arrival.site))
				first = item;
		}
		if (!first)
			break;
		release(group, group->members, take_members(group, first), &first->arrival);
	}
}

static void run_items(void *argument);

static struct item *add_fiber(struct group *group)
{
	size_t size = get_fiber_size(group->run);
	uint8_t *frame =
		group->stacks + ++group->n_fibers * size - group->run->kernel->tables->frame_size;
	struct item *item = (struct item *)(frame - round_up(sizeof(*item), 64));

	*item = (struct item){
		.abi = {.group = &group->abi, .calls = &group->run->calls, .frame = frame},
		.objects = group->objects,
		.group = group,
	};
	item->stack_pointer = fiber_prepare(item, run_items, item);
	return item;
}

/* @return the next to run, or NULL at the group's end */
ALWAYS_INLINE struct item *pick(struct group *group)
{
	struct item *item = group->free_items;

	if (group->n_started < group->abi.size) {
		if (!item)
			return add_fiber(group);
		group->free_items = item->next_free;
		return item;
	}
	if (UNLIKELY(!group->queue_count)) {
		if (group->n_ended == group->abi.size) {
			async_copy_end_group(group);
			group->state = GROUP_DONE;
			return NULL;
		}
		resolve_divergence(group);
	}
	return dequeue(group);
}

static __attribute__((noinline)) void switch_to_any(struct item *item)
{
	struct group *group = item->group;
	struct item *next = pick(group);

	if (next != item)
		fiber_switch(&item->stack_pointer,
			     next ? next->stack_pointer : group->runner->stack_pointer);
}

/* Every switch is a call in the tail, so that a work-item goes straight on in its kernel. */
ALWAYS_INLINE void switch_away(struct item *item)
{
	struct group *group = item->group;
	struct item *next;

	if (group->n_started < group->abi.size || group->queue_count < 2) {
		switch_to_any(item);
		return;
	}
	next = dequeue(group);
	__builtin_prefetch(group->queue[group->queue_head]);
	__builtin_prefetch((char *)group->queue[group->queue_head] - group->stack_depth);
	__builtin_prefetch((char *)group->queue[group->queue_head] - group->stack_depth + 64);
	group->stack_depth = (char *)next - (char *)next->stack_pointer;
	if (next != item)
		fiber_switch(&item->stack_pointer, next->stack_pointer);
}

static void pause_group(struct item *item, enum group_state state)
{
	item->group->state = state;
	fiber_switch(&item->stack_pointer, item->group->runner->stack_pointer);
}

ALWAYS_INLINE void start_item(struct item *item, struct group *group, const struct run *run)
{
	struct local_id id = run->item_order[group->rotation + group->n_started++];
	uint64_t local[3] = {id.x, id.y, id.z};

	for (int i = 0; i < 3; i++) {
		item->abi.local_id[i] = local[i];
		item->abi.global_id[i] = group->first_id[i] + local[i];
	}
	item->abi.local_linear_id = id.linear;
	item->abi.fuel = FUEL;
	item->stamp = group->clock | (uint64_t)id.linear << RECORD_ITEM_SHIFT;
	item->n_copies = 0;
	item->has_polled = item->watch.repeats = false;
	item->watch.span = 0;
	if (run->kernel->tables->synchronises)
		item->sync = (struct item_sync){0};
}

static void run_items(void *argument)
{
	struct item *item = argument;
	struct group *group = item->group;
	const struct run *run = group->run;

	for (;;) {
		while (group->n_started < group->abi.size) {
			start_item(item, group, run);
			run->kernel->entry(&item->abi);
			group->work += run->kernel->tables->work + FUEL - item->abi.fuel;
			if (item->n_copies < group->fewest_copies)
				group->fewest_copies = item->n_copies;
			group->n_ended++;
			group->changes[SHARED_LOCAL]++;
		}
		item->next_free = group->free_items;
		group->free_items = item;
		switch_away(item);
	}
}

void group_resume(struct group *group)
{
	struct item *item = group->current ? group->current : pick(group);

	group->current = NULL;
	group->state = GROUP_RUNNING;
	fiber_switch(&group->runner->stack_pointer, item->stack_pointer);
}

static void release_if_all_agree(struct group *group, const struct item *item, uint32_t *n_arrived)
{
	uint32_t count, first = get_scope(item, &count);
	struct item **items = &group->blocked[first];

	if (++*n_arrived < count)
		return;
	for (size_t i = 0; i < count; i++)
		if (!is_same_arrival(&items[i]->arrival, &item->arrival))
			return;
	release(group, items, count, &item->arrival);
	memset(items, 0, count * sizeof(*items));
	*n_arrived = 0;
}

void group_wait(struct item *item)
{
	struct group *group = item->group;
	uint64_t id = item->abi.local_linear_id;

	give_arrivals(group);
	group->blocked[id] = item;
	release_if_all_agree(
		group, item,
		item->arrival.is_sub_group
			? &group->n_arrived_in_sub_group[id / group->abi.sub_group_size]
			: &group->n_arrived);
	switch_away(item);
}

/* The first or the last to come, or one that is at odds with the others. */
static __attribute__((noinline)) void arrive(struct item *item, uint32_t site, uint32_t mode,
					     uint64_t iterations)
{
	struct group *group = item->group;
	struct arrival arrival = {site,
				  item_get_site(item, site)->operation,
				  {.bits = mode},
				  .iterations = iterations};

	if (group->has_arrivals || arrival.is_sub_group ||
	    (group->n_arrived && !is_same_arrival(&arrival, &group->barrier))) {
		item->arrival = arrival;
		group_wait(item);
		return;
	}
	group->barrier = arrival;
	group->blocked[item->abi.local_linear_id] = item;
	if (++group->n_arrived == group->abi.size) {
		release(group, group->blocked, group->abi.size, &arrival);
		memset(group->blocked, 0, group->abi.size * sizeof(void *));
		group->n_arrived = 0;
	}
	switch_away(item);
}

/* The site's `operation` is 1 for the barrier of a sub-group. */
static void barrier(struct abi_item *abi, uint32_t site, uint32_t mode, uint64_t iterations)
{
	struct item *item = item_from_abi(abi);
	struct group *group = item->group;

	if (UNLIKELY(!group->n_arrived || group->has_arrivals ||
		     group->n_arrived + 1 == group->abi.size || group->barrier.site != site ||
		     group->barrier.mode.bits != mode || group->barrier.iterations != iterations)) {
		arrive(item, site, mode, iterations);
		return;
	}
	group->blocked[abi->local_linear_id] = item;
	group->n_arrived++;
	switch_away(item);
}

static void fence(struct abi_item *abi, uint32_t site, uint32_t mode)
{
	struct item *item = item_from_abi(abi);

	if (item->group->run->kernel->tables->synchronises)
		sync_fence(item, item_get_site(item, site), (union abi_mode){.bits = mode});
}

static uint64_t count_changes(const struct group *group)
{
	return group->runner->changes + group->changes[SHARED_LOCAL] +
	       group->changes[SHARED_GLOBAL];
}

static void watch_loop(struct item *item, uint32_t site, enum abi_loop_proof proof, uint64_t state)
{
	struct loop_watch *watch = &item->watch;
	uint64_t changes = proof == PROOF_ENDLESS ? 0 : count_changes(item->group);

	watch->site = site;
	if (!watch->span || changes != watch->changes || proof == PROOF_NONE) {
		*watch = (struct loop_watch){
			.site = site, .state = state, .changes = changes, .span = 1};
	} else if (state == watch->state) {
		watch->repeats = true;
	} else if (++watch->age == watch->span) {
		watch->state = state;
		watch->age = 0;
		watch->span *= 2;
	}
}

static void loop(struct abi_item *abi, uint32_t site, uint64_t state)
{
	struct item *item = item_from_abi(abi);
	struct group *group = item->group;
	const struct abi_site *info = item_get_site(item, site);
	bool is_waiting;

	group->work += FUEL - abi->fuel;
	abi->fuel = FUEL;
	watch_loop(item, site, info->operation, state);
	if (item->watch.repeats && info->operation == PROOF_ENDLESS) {
		event_add(item,
			  (struct event){.kind = EVENT_HANG, .site = site, .a = HANG_ENDLESS});
		pause_group(item, GROUP_STOPPED);
	}
	if (++group->samples % SAMPLES_PER_PAUSE == 0) {
		group->current = item;
		pause_group(item, GROUP_RUNNING);
	}
	is_waiting = item->has_polled || item->watch.repeats || (info->flags & SITE_POLLS);
	item->has_polled = false;
	if (!is_waiting && group->samples % SAMPLES_PER_TURN)
		return;
	enqueue(group, item);
	if (is_waiting && group->n_started == group->abi.size &&
	    ++group->polls >= 4 * group->queue_count) {
		group->polls = 0;
		pause_group(item, GROUP_WAITING);
	} else {
		switch_away(item);
	}
}

bool group_is_stuck(const struct group *group)
{
	for (size_t i = 0; i < group->queue_count; i++) {
		const struct item *item = group->queue[(group->queue_head + i) % group->abi.size];

		if (!item->watch.repeats || item->watch.changes != count_changes(group))
			return false;
	}
	return group->state == GROUP_WAITING;
}

struct item *group_get_looping_item(const struct group *group)
{
	if (group->current)
		return group->current;
	return group->queue[(group->queue_head + group->queue_count - 1) % group->abi.size];
}

static void report(struct abi_item *abi, uint32_t site, uint64_t a, uint64_t b)
{
	struct item *item = item_from_abi(abi);
	const struct abi_site *info = item_get_site(item, site);
	struct event event = {.kind = EVENT_SITE, .site = site, .a = a, .b = b};

	if (info->kind == SITE_UNINITIALISED_BRANCH || info->kind == SITE_UNINITIALISED_ADDRESS) {
		event.kind = EVENT_UNINITIALISED_USE;
		event.other = a;
		event.a = info->kind == SITE_UNINITIALISED_ADDRESS;
	} else if (info->kind == SITE_PRIVATE_LOAD || info->kind == SITE_PRIVATE_STORE) {
		uint64_t size = item->group->run->kernel->objects[a].size;

		event.kind =
			b < size && info->size <= size - b ? EVENT_MISALIGNED : EVENT_OUT_OF_BOUNDS;
		event.other = info->kind == SITE_PRIVATE_STORE;
		event.object = a;
		event.a = b;
		event.b = info->size;
	}
	event_add(item, event);
	if (info->kind == SITE_TRAP)
		pause_group(item, GROUP_STOPPED);
}

static void compare(struct abi_item *abi, uint32_t site, uint32_t form, uint64_t a, uint64_t b)
{
	const struct sim_launch *launch = item_from_abi(abi)->group->run->launch;

	if (launch->compare)
		launch->compare(launch->context,
				&(struct sim_comparison){a, b, site, (uint8_t)form,
							 form & COMPARES_FLOATS,
							 form & COMPARES_CONSTANT});
}

void group_get_calls(struct abi_calls *calls)
{
	calls->barrier = barrier;
	calls->compare = compare;
	calls->fence = fence;
	calls->loop = loop;
	calls->report = report;
}
