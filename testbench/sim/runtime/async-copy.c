#include "config.h"

#include "testbench/sim/runtime/async-copy.h"

#include "testbench/sim/runtime/access.h"
#include "testbench/sim/runtime/event.h"
#include "testbench/sim/runtime/pages.h"
#include "util/rng.h"

#include <string.h>

/* All work-items must ask for the same. */
struct copy_request {
	uint8_t *to, *from;
	uint64_t count, to_stride, from_stride; /* in elements */
	uint64_t site;
};

struct async_copy {
	struct copy_request request;
	uint32_t to_access, from_access;
	uint64_t element_size, event;
	uint64_t stamp; /* of the first work-item that asked */
	bool is_awaited, is_done;
};

static uint64_t get_number(const struct builtin_call *call, size_t argument)
{
	uint64_t number = 0;

	memcpy(&number, call->arguments[argument].data, sizeof(number));
	return number;
}

static uint8_t *get_pointer(const struct builtin_call *call, size_t argument)
{
	uint8_t *pointer;

	memcpy(&pointer, call->arguments[argument].data, sizeof(pointer));
	return pointer;
}

static void transfer(struct group *group, const struct async_copy *copy, bool moves_data)
{
	/* A wild count would otherwise take for ever, and so many cannot fit in local memory. */
	const uint64_t most = group->local_memory_size + 1;
	const struct copy_request *request = &copy->request;
	struct item *copier = &group->copier;
	bool is_dense = request->to_stride == 1 && request->from_stride == 1;
	uint64_t count = request->count < most ? request->count : most;
	uint64_t size = copy->element_size * (is_dense ? count : 1);

	item_tick(copier);
	for (uint64_t i = 0; i < (is_dense ? 1 : count); i++) {
		uint8_t *to = request->to + i * request->to_stride * size;
		const uint8_t *from = request->from + i * request->from_stride * size;

		if (moves_data) {
			access_copy(&copier->abi, to, copy->to_access, from, copy->from_access,
				    size);
		} else {
			access_announce(copier, from, copy->from_access, size, false);
			access_announce(copier, to, copy->to_access, size, true);
		}
	}
	group->work += count;
}

static void report_divergence(struct item *item, uint32_t site, uint32_t other_site)
{
	if (!item->group->has_diverged)
		event_add(item, (struct event){.kind = EVENT_DIVERGENCE,
					       .site = site,
					       .other = other_site});
	item->group->has_diverged = true;
}

void builtin_async_copy(struct builtin_call *call)
{
	struct item *item = call->item;
	struct group *group = item->group;
	bool is_strided = call->n_arguments == 5;
	bool is_to_local = access_get_space(item, get_pointer(call, 0),
					    call->arguments[0].object) == SPACE_LOCAL;
	uint64_t stride = is_strided ? get_number(call, 3) : 1;
	struct async_copy asked = {
		.request = {get_pointer(call, 0), get_pointer(call, 1), get_number(call, 2),
			    is_to_local ? 1 : stride, is_to_local ? stride : 1, call->site},
		.to_access = ABI_ORIGIN(call->arguments[0].object, call->site + 1),
		.from_access = ABI_ORIGIN(call->arguments[1].object, call->site),
		.element_size = (uint64_t)call->types[0].element_size *
				(call->types[0].lanes == 3 ? 4 : call->types[0].lanes),
		.event = get_number(call, call->n_arguments - 1),
		.stamp = item->stamp,
	};
	const struct async_copy *copy;

	for (size_t i = 0; i + 1 < call->n_arguments; i++)
		builtin_check_address(call, &call->arguments[i], sizeof(uint64_t));
	if (item->n_copies >= group->n_copies) {
		if (!array_reserve(&group->copies, &group->copies_room, group->n_copies + 1,
				   sizeof(asked))) {
			run_stop(group->run, STOP_OUT_OF_MEMORY);
			return;
		}
		if (!asked.event)
			asked.event = ++group->n_copy_events;
		item->n_copies = group->n_copies;
		group->copies[group->n_copies++] = asked;
		transfer(group, &asked, false);
	}
	copy = &group->copies[item->n_copies++];
	if (memcmp(&copy->request, &asked.request, sizeof(asked.request)) != 0)
		report_divergence(item, copy->request.site, call->site);
	memcpy(call->result->data, &copy->event, sizeof(copy->event));
}

static void finish_awaited(struct builtin_call **calls, size_t count)
{
	struct group *group = calls[0]->item->group;
	bool is_all_done = true;

	for (size_t i = 0; i < count; i++) {
		struct item *item = calls[i]->item;

		if (item->n_copies < group->n_copies)
			report_divergence(item, group->copies[item->n_copies].request.site, 0);
		if (memcmp(calls[i]->result->data, calls[0]->result->data, sizeof(uint64_t)) != 0)
			report_divergence(item, calls[i]->site, calls[i]->site);
	}
	for (size_t i = 0; i < group->n_copies; i++) {
		struct async_copy *copy = &group->copies[i];

		if (copy->is_awaited && !copy->is_done)
			transfer(group, copy, true);
		copy->is_done = copy->is_awaited;
		is_all_done &= copy->is_done;
	}
	item_tick(&group->copier);
	group->copy_floor = group->clock;

	/* The list is cut where all work-items can be told. */
	if (count == group->abi.size) {
		size_t n_left = 0;

		for (size_t i = 0; !is_all_done && i < group->n_copies; i++)
			if (!group->copies[i].is_done)
				group->copies[n_left++] = group->copies[i];
		group->n_copies = n_left;
		for (size_t i = 0; i < count; i++)
			calls[i]->item->n_copies = n_left;
	}
}

void builtin_wait_group_events(struct builtin_call *call)
{
	struct group *group = call->item->group;
	int32_t n_events = (int32_t)get_number(call, 0);
	struct abi_value value;
	uint64_t digest = 0;

	for (int32_t i = 0; i < n_events; i++) {
		uint64_t event;

		if (!builtin_load(call, call->arguments[1].object,
				  get_pointer(call, 1) + i * sizeof(event), sizeof(event), &value))
			break;
		builtin_check_address(call, &value, sizeof(event));
		memcpy(&event, value.data, sizeof(event));
		digest = rng_derive(digest, event);
		if (!event)
			event_add(call->item,
				  (struct event){.kind = EVENT_NULL_WAIT, .site = call->site});
		else if (event > group->n_copy_events)
			builtin_report(
				call, RULE_KERNEL_ERROR, 0,
				"wait_group_events() is given an event that no copy has returned");
		for (size_t k = 0; k < group->n_copies; k++)
			group->copies[k].is_awaited |= group->copies[k].event == event;
	}
	/* The call has no result, so its place takes what all must agree on. */
	memcpy(call->result->data, &digest, sizeof(digest));
	builtin_gather(call, GATHER_GROUP, finish_awaited);
}

void async_copy_start_group(struct group *group)
{
	group->n_copies = group->n_copy_events = group->copy_floor = 0;
	group->fewest_copies = SIZE_MAX;
	group->copier.stamp = group->clock | (uint64_t)COPIER_INDEX << RECORD_ITEM_SHIFT;
}

void async_copy_end_group(struct group *group)
{
	for (size_t i = 0; i < group->n_copies; i++) {
		const struct async_copy *copy = &group->copies[i];
		struct item asker = {.group = group, .stamp = copy->stamp};
		struct builtin_call call = {.item = &asker, .site = copy->request.site};

		if (i >= group->fewest_copies)
			report_divergence(&asker, copy->request.site, 0);
		if (copy->is_done)
			continue;
		if (!group->has_diverged)
			builtin_report(&call, RULE_KERNEL_ERROR, 0,
				       "the kernel ends without wait_group_events() for this copy");
		transfer(group, copy, true);
	}
}
