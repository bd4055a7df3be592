/* Objects that are never released, and the callbacks that may yet release them. */
#include "config.h"

#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/sync/thread-table.h"
#include "util/clock.h"

#include <stdlib.h>

#define CALLBACK_WAIT_NS 2000000000U

struct site {
	const struct object *first;
	size_t count;
};

struct sites {
	struct site *list;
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

static void count_leak(struct object *object, void *data)
{
	struct sites *sites = data;
	struct site *site = sites->list;

	if (object->generation <= checked)
		return;
	if (object->uncounted) {
		violation_unchecked(
			"leaks of objects that an unknown extension function may have released");
		return;
	}
	while (site < sites->list + sites->count &&
	       (site->first->stack != object->stack || site->first->kind != object->kind))
		site++;
	if (site == sites->list + sites->count) {
		site = LAYER_PUSH(sites->list, sites->count);
		site->first = object;
	}
	site->count++;
}

static struct sites find_leaks(void)
{
	struct sites sites = {0};

	object_visit_live(count_leak, &sites);
	return sites;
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

static void report(const struct site *site, enum violation_level level)
{
	const struct object *object = site->first;
	bool is_mapping = object->kind == OBJECT_MAPPING;
	struct violation violation = {
		.rule = RULE_LEAK,
		.level = level,
		.hint = is_mapping ? "unmap it before releasing its memory object" : NULL,
		.subject = object_noun(object),
		.amount = site->count,
		.sides = {side_labelled(side_of_creation(object), "created"),
			  side_labelled(state_of(object)->retained, "last retained")},
		.object = is_mapping ? &((const struct mapping *)object)->mem->object : object,
	};

	violation_report(&violation, "the %s from %s is never %s", object_noun(object),
			 object->creator, is_mapping ? "unmapped" : "released");
}

size_t leaks_report(void)
{
	uint64_t deadline = clock_now() + CALLBACK_WAIT_NS;
	struct sites sites = find_leaks();
	size_t total = 0;

	while (sites.count && any_is_due() && clock_now() < deadline) {
		free(sites.list);
		signal_wait(&callback_done, deadline);
		sites = find_leaks();
	}
	for (size_t i = 0; i < sites.count; i++) {
		report(&sites.list[i], may_be_released_yet() ? LEVEL_WARNING : LEVEL_ERROR);
		total += sites.list[i].count;
	}
	free(sites.list);
	checked = newest;
	while (pending)
		remove_pending(pending);
	return total;
}

static void created(struct object *object)
{
	newest = object->generation;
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
		  .forked = forked,
		  .callback_end = remove_pending,
		  .callback_freed = remove_pending},
};
