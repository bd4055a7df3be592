#include "config.h"

#include "testbench/layer/core/call-history.h"

#include "testbench/layer/core/command.h"

#include <inttypes.h>
#include <stdio.h>

#define REMEMBERED 1024
#define MAX_OBJECTS 8

struct entry {
	uint64_t serial;
	enum call_id id;
	struct violation_place place;
	cl_int status;
	cl_uint index; /* of a kernel argument */
	bool blocking;
	size_t n_objects;
	struct {
		const char *noun;
		uint64_t generation;
	} objects[MAX_OBJECTS];
};

/* A ring. */
static struct entry entries[REMEMBERED];
static size_t n_entries;

static void add_object(struct entry *entry, const struct object *object)
{
	if (!object || entry->n_objects == MAX_OBJECTS)
		return;
	entry->objects[entry->n_objects].noun = object_noun(object);
	entry->objects[entry->n_objects++].generation = object->generation;
}

static bool add_handle(const struct call_handle *handle, void *entry)
{
	add_object(entry, handle->object);
	return true;
}

void call_history_begin(struct call *call)
{
	if (call_shape(call->id) == SHAPE_QUERY)
		return;

	struct violation_place place = {call->thread->id, call_stack(call)};
	struct entry *entry = &entries[n_entries++ % REMEMBERED];

	*entry = (struct entry){.serial = call->serial, .id = call->id, .place = place};
	if (call_sets_arg(call->id))
		entry->index = call->asked.clSetKernelArg.index;
	call_visit_handles(call, add_handle, entry);
}

/* @p age counts from 1 for the newest. NULL beyond the oldest. */
static struct entry *recent(size_t age)
{
	return age <= n_entries && age <= REMEMBERED ? &entries[(n_entries - age) % REMEMBERED]
						     : NULL;
}

void call_history_end(const struct call *call)
{
	struct entry *entry;

	if (call_shape(call->id) == SHAPE_QUERY)
		return;
	for (size_t age = 1; (entry = recent(age)); age++) {
		if (entry->serial == call->serial) {
			entry->status = call->status;
			entry->blocking = call->command && call->command->blocking;
			return;
		}
	}
}

void call_history_clear(void)
{
	n_entries = 0;
}

static bool bears_on(const struct entry *entry, const struct violation *violation)
{
	bool by_a_side = false;

	for (size_t i = 0; violation->object && i < entry->n_objects; i++)
		if (entry->objects[i].generation == violation->object->generation)
			return true;
	for (size_t i = 0; i < VIOLATION_MAX_SIDES && violation->sides[i].label; i++)
		by_a_side |= violation->sides[i].thread == entry->place.thread;
	/* A leak is found at the end, when the latest calls have nothing to do with it. */
	if (violation->rule == RULE_LEAK)
		return by_a_side && entry->status != CL_SUCCESS;
	if (!by_a_side || !violation->object || entry->status != CL_SUCCESS)
		return by_a_side;
	return call_shape(entry->id) == SHAPE_ENQUEUE || entry->id == CALL_clFinish ||
	       entry->id == CALL_clFlush || entry->id == CALL_clWaitForEvents;
}

static void describe(const struct entry *entry, char *text)
{
	FILE *out = fmemopen(text, CALL_HISTORY_TEXT_SIZE - 1, "w");

	if (!out)
		return;
	fprintf(out, "%s(", call_name(entry->id));
	for (size_t i = 0; i < entry->n_objects; i++)
		fprintf(out, "%s%s %" PRIu64, i ? ", " : "", entry->objects[i].noun,
			entry->objects[i].generation);
	if (call_sets_arg(entry->id))
		fprintf(out, ", argument %u", entry->index);
	fprintf(out, "%s)", entry->blocking ? ", blocking" : "");
	if (entry->status != CL_SUCCESS)
		fprintf(out, " = %s", status_name(entry->status));
	fclose(out);
}

size_t call_history_select(const struct violation *violation,
			   struct call_history_step steps[CALL_HISTORY_MAX_STEPS])
{
	const struct entry *chosen[CALL_HISTORY_MAX_STEPS], *entry;
	size_t count = 0;

	for (size_t age = 1; count < CALL_HISTORY_MAX_STEPS && (entry = recent(age)); age++)
		if (bears_on(entry, violation))
			chosen[count++] = entry;
	for (size_t i = 0; i < count; i++) {
		entry = chosen[count - 1 - i];
		steps[i] = (struct call_history_step){.place = entry->place};
		describe(entry, steps[i].text);
	}
	return count;
}
