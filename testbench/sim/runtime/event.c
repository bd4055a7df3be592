#include "config.h"

#include "testbench/sim/runtime/event.h"

#include "testbench/sim/runtime/pages.h"

#include <stdlib.h>

struct event_log *event_log_new(const struct sim_kernel *kernel)
{
	return calloc(1, sizeof(struct event_log) + kernel->tables->n_sites * sizeof(uint32_t));
}

void event_log_free(struct event_log *log)
{
	if (!log)
		return;
	for (size_t i = 0; i < log->count; i++)
		free(log->items[i].text);
	free(log->items);
	free(log);
}

static int compare(const void *left, const void *right)
{
	const struct event *a = left, *b = right;

	if (a->position != b->position)
		return a->position < b->position ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

/* Takes the event's text. */
static struct event *insert(struct event_log *log, struct event *event)
{
	for (uint32_t i = log->first[event->site]; i; i = log->items[i - 1].next) {
		struct event *old = &log->items[i - 1];

		if (old->kind != event->kind || old->other != event->other ||
		    old->object != event->object)
			continue;
		if (compare(event, old) < 0) {
			event->count += old->count;
			event->next = old->next;
			free(old->text);
			*old = *event;
		} else {
			old->count += event->count;
			free(event->text);
		}
		return old;
	}
	if (!array_reserve(&log->items, &log->room, log->count + 1, sizeof(*event))) {
		free(event->text);
		return NULL;
	}
	event->next = log->first[event->site];
	log->items[log->count] = *event;
	log->first[event->site] = ++log->count;
	return &log->items[log->count - 1];
}

static bool stops_a_debugger(const struct item *item, const struct event *event)
{
	if (event->kind == EVENT_SITE)
		return item_get_site(item, event->site)->kind < SITE_OVERFLOW;
	return event->kind != EVENT_SAME_VALUE_RACE && event->kind != EVENT_SEED_RACE &&
	       event->kind != EVENT_NULL_WAIT;
}

struct event *event_add(struct item *item, struct event event)
{
	struct group *group = item->group;
	struct event *logged;

	/* Every other event is the same in each pass. */
	event.count =
		!group->run->slice || (event.kind >= EVENT_RACE && event.kind <= EVENT_SEED_RACE);
	event.stamp = item->stamp;
	event.position = group->position;
	event.number = group->n_events++;
	logged = insert(group->runner->events, &event);
	if (!logged)
		run_stop(group->run, STOP_OUT_OF_MEMORY);
	else if (logged->count == 1 && stops_a_debugger(item, logged))
		item->abi.has_error = true;
	return logged;
}

bool event_log_merge(struct event_log *into, struct event_log *from)
{
	bool is_whole = true;

	while (from->count)
		is_whole &= insert(into, &from->items[--from->count]) != NULL;
	return is_whole;
}

void event_log_sort(struct event_log *log)
{
	if (log->count)
		qsort(log->items, log->count, sizeof(*log->items), compare);
}
