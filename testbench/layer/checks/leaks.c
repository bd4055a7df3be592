/* Objects that are never released, and the callbacks that may yet release them. */
#include "config.h"

#include "testbench/layer/checks/leak-growth.h"
#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/sync/thread-table.h"
#include "util/clock.h"

#include <stdlib.h>

#define CALLBACK_WAIT_NS 2000000000U

struct site {
	const struct object *first;
	size_t count;
	bool grows;
};

struct leaks {
	struct object **objects;
	size_t count;
};

/* Objects up to `checked` have been looked at already, or are a parent process's. */
static uint64_t newest, checked;

static struct callback *pending;
static struct signal callback_done;

static void add_pending(struct callback *callback)
{
	struct callback_state *state = callback_state(callback);

	state->next = pending;
	state->link = &pending;
	if (pending)
		callback_state(pending)->link = &state->next;
	pending = callback;
	thread_table_header()->callbacks += callback->kind == CALLBACK_EVENT;
}

static void remove_pending(struct callback *callback)
{
	struct callback_state *state = callback_state(callback);

	state->done = true;
	if (!state->link)
		return;
	*state->link = state->next;
	if (state->next)
		callback_state(state->next)->link = state->link;
	state->link = NULL;
	thread_table_header()->callbacks -= callback->kind == CALLBACK_EVENT;
	signal_wake_all(&callback_done);
}

static void leave(struct call *call)
{
	struct callback *callback = call->callback;

	if (callback && callback->kind != CALLBACK_CONTEXT_ERROR && call->status == CL_SUCCESS &&
	    !callback_state(callback)->done)
		add_pending(callback);
}

bool leaks_callbacks_are_pending(void)
{
	return thread_table_header()->callbacks;
}

/* Nothing promises that a callback has run when a wait for its command returns. */
static bool is_due(const struct callback *callback)
{
	const struct event *event = (const struct event *)callback->object;

	if (!callback->object || callback == thread_state_self()->callback)
		return false;
	if (callback->kind != CALLBACK_EVENT)
		return callback->kind == CALLBACK_SVM_FREE || !callback->object->refs;
	return event->command ? order_of_end(event->command) != ORDER_NONE
			      : event->user_status <= CL_COMPLETE;
}

static bool any_is_due(void)
{
	for (const struct callback *callback = pending; callback;
	     callback = callback_state(callback)->next)
		if (is_due(callback))
			return true;
	return false;
}

static void add_leak(struct object *object, void *data)
{
	struct leaks *leaks = data;

	if (object->generation <= checked)
		return;
	if (object->uncounted)
		violation_unchecked(
			"leaks of objects that an unknown extension function may have released");
	else
		*LAYER_PUSH(leaks->objects, leaks->count) = object;
}

static struct leaks find_leaks(void)
{
	struct leaks leaks = {0};

	object_visit_live(add_leak, &leaks);
	return leaks;
}

/* A callback whose command nobody has waited for may still be going to release it. */
static bool may_be_released_yet(void)
{
	for (const struct callback *callback = pending; callback;
	     callback = callback_state(callback)->next)
		if (callback->kind == CALLBACK_EVENT && !is_due(callback))
			return true;
	return false;
}

static void report(const struct site *site)
{
	const struct object *object = site->first;
	bool is_mapping = object->kind == OBJECT_MAPPING;
	/* A driver's process goes on after it has shut down. */
	bool is_harmless = !site->grows && !monitor.in_worker;
	struct violation violation = {
		.rule = RULE_LEAK,
		.level = is_harmless || may_be_released_yet() ? LEVEL_WARNING : LEVEL_ERROR,
		.subject = object_noun(object),
		.amount = site->count,
		.sides = {side_labelled(side_of_creation(object), "created"),
			  side_labelled(state_of(object)->retained, "last retained")},
		.object = is_mapping ? &((const struct mapping *)object)->mem->object : object,
	};

	if (is_mapping)
		violation.hint = "unmap it before releasing its memory object";
	else if (is_harmless)
		violation.hint =
			"it did not grow with the work in this run; release it if this code can run again in one process";
	violation_report(&violation, "the %s from %s is never %s", object_noun(object),
			 object->creator, is_mapping ? "unmapped" : "released");
}

static void report_by_stack(struct leaks leaks)
{
	struct site *sites = NULL;
	size_t n_sites = 0;

	for (size_t i = 0; i < leaks.count; i++) {
		const struct object *object = leaks.objects[i];
		size_t k = 0;

		while (k < n_sites && (sites[k].first->stack != object->stack ||
				       sites[k].first->kind != object->kind))
			k++;
		if (k == n_sites)
			LAYER_PUSH(sites, n_sites)->first = object;
		sites[k].count++;
		sites[k].grows |= state_of(object)->grows;
	}
	for (size_t i = 0; i < n_sites; i++)
		report(&sites[i]);
	free(sites);
}

size_t leaks_report(void)
{
	uint64_t deadline = clock_now() + CALLBACK_WAIT_NS;
	struct leaks leaks = find_leaks();

	while (leaks.count && any_is_due() && clock_now() < deadline) {
		free(leaks.objects);
		signal_wait(&callback_done, deadline);
		leaks = find_leaks();
	}
	leak_growth_judge(leaks.objects, leaks.count);
	report_by_stack(leaks);
	free(leaks.objects);
	checked = newest;
	while (pending)
		remove_pending(pending);
	return leaks.count;
}

static void created(struct object *object)
{
	newest = object->generation;
	leak_growth_note_creation(object);
}

static void forked(void)
{
	/* The count of callbacks is in the thread table, which is still the parent's. */
	thread_table_abandon();
	checked = newest;
	while (pending)
		remove_pending(pending);
}

const struct check leaks_check = {
	.hooks = {.leave = leave,
		  .created = created,
		  .command = leak_growth_note_command,
		  .forked = forked,
		  .callback_end = remove_pending,
		  .callback_freed = remove_pending},
};
