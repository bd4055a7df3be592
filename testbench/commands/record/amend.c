#include "config.h"

#include "testbench/commands/record/amend.h"

#include "testbench/commands/record/expected-values.h"
#include "testbench/vector/edit/yaml-values.h"

#include <stdlib.h>
#include <string.h>

struct amendment {
	struct revision *revision;
	struct node *root;
	struct member *members;
	size_t count;
};

static struct place top(const struct amendment *amendment, const char *key)
{
	return (struct place){amendment->root, amendment->root, key};
}

static struct place enter(struct place place, const struct vector *vector, const char *key)
{
	return place_enter(place_own(place, vector), STYLE_BLOCK, key);
}

static bool gains_outputs(const struct member *member)
{
	return member->is_recorded && member->recording.count > member->vector->n_expectations;
}

static bool expects_nothing(const struct member *member)
{
	return member->is_recorded && !member->vector->status_line &&
	       !member->vector->n_expectations;
}

static bool needs_status(const struct amendment *amendment, const struct member *member)
{
	const struct vector *vector = member->vector;

	if (!member->is_recorded)
		return false;

	bool is_blank =
		!vector->status_line &&
		node_get(place_get(place_follow(top(amendment, "expect"), vector)), "status");

	return is_blank || expects_nothing(member) ||
	       !recording_status_holds(vector, member->recording.status);
}

static bool has_same_outputs(const struct member *a, const struct member *b)
{
	if (!b->is_recorded || a->recording.count != b->recording.count)
		return false;
	for (size_t i = 0; i < a->recording.count; i++) {
		const struct expectation *x = &a->recording.items[i].expectation,
					 *y = &b->recording.items[i].expectation;

		if (x->buffer != y->buffer || x->step != y->step)
			return false;
	}
	return true;
}

/*
 * Combinations that differ in what they check get an `expect` each. Those that were not recorded
 * must not gain a status either, or they would pass on that alone.
 */
static void split_if_need_be(const struct amendment *amendment)
{
	const struct member *leader = NULL;
	bool alike = true;

	for (size_t i = 0; i < amendment->count && !leader; i++) {
		const struct member *member = &amendment->members[i];

		if (gains_outputs(member) || expects_nothing(member))
			leader = member;
	}
	for (size_t i = 0; leader && i < amendment->count; i++)
		alike = alike && has_same_outputs(leader, &amendment->members[i]);
	if (!alike)
		place_split(top(amendment, "expect"), !expects_nothing(leader));
}

static bool statuses_differ(const struct amendment *amendment, int status)
{
	for (size_t i = 0; i < amendment->count; i++) {
		const struct member *member = &amendment->members[i];

		if (!member->is_recorded || member->recording.status != status)
			return true;
	}
	return false;
}

static void amend_status(const struct amendment *amendment, struct member *member)
{
	const struct vector *vector = member->vector;
	struct node *status = values_status_node(member->recording.status);
	struct place place = enter(top(amendment, "expect"), vector, "status");

	member_note(member, "status: %s %s", vector->status_line ? "changed to" : "recorded as",
		    status->text);
	if (!place_is_split(top(amendment, "expect")) &&
	    statuses_differ(amendment, member->recording.status)) {
		if (!vector->status_line && !place_is_split(place))
			place_set(place, values_status_node(vector->status));
		place_split(place, !expects_nothing(member));
	}
	place_set(place_own(place, vector), status);
}

/* The place of the `expect` that is due after @p step. Its mapping is NULL if there is none. */
static struct place find_expect(const struct amendment *amendment, const struct vector *vector,
				size_t step)
{
	struct place place = top(amendment, "expect");

	if (step == CLRIG_NONE)
		return place;

	struct place at = place_own(top(amendment, "steps"), vector);
	const struct node *list = place_get(at);
	size_t index = vector->steps[step].position - 1;

	place.mapping = NULL;
	if (list && list->kind == NODE_LIST && index < list->count &&
	    node_resolve(list->items[index])->kind == NODE_MAP &&
	    !node_get(list->items[index], "select")) {
		struct node *steps = yaml_file_open_value(at.document, at.mapping, at.key);

		place.mapping = yaml_file_open(at.document, &steps->items[index]);
	}
	return place;
}

static const struct recorded *find_recorded(const struct member *member, size_t buffer, size_t step)
{
	for (size_t i = 0; member->is_recorded && i < member->recording.count; i++) {
		const struct recorded *item = &member->recording.items[i];

		if (item->expectation.buffer == buffer && item->expectation.step == step)
			return item;
	}
	return NULL;
}

/* An earlier file's recording may have written the values since the worker looked. */
static bool is_stale(const struct member *member, const struct recorded *item)
{
	return !item->holds && (item->index == CLRIG_NONE ||
				!score_meets(&member->vector->expectations[item->index],
					     &item->expectation.values, true));
}

static bool element_differs(const struct type *type, const char *a, const char *b)
{
	for (const struct leaf *leaf = type->leaves; leaf < type->leaves + type->n_leaves; leaf++) {
		if (memcmp(a + leaf->offset, b + leaf->offset, scalar_size(leaf->scalar)) != 0)
			return true;
	}
	return false;
}

static size_t count_changes(const struct expectation *old, const struct array *values)
{
	size_t changed = 0, size = values->type->size;

	for (size_t i = 0; i < values->count; i++) {
		if (!old->selected || old->selected[i])
			changed +=
				element_differs(values->type, (char *)old->values.data + i * size,
						(char *)values->data + i * size);
	}
	return changed;
}

static char *describe_change(const struct expectation *old, const struct expectation *found,
			     bool is_hash)
{
	size_t count = 0;

	for (size_t i = 0; i < found->values.count; i++)
		count += !found->selected || found->selected[i];
	if (is_hash)
		return xstrdup(old && old->hash ? "changed the hash" : "recorded the hash");
	if (!old || !old->values.data)
		return text_format("recorded %zu value%s", count, text_plural(count));
	if (old->values.count != found->values.count || old->record)
		return text_format("replaced %zu value%s by %zu", old->values.count,
				   text_plural(old->values.count), count);
	return text_format("changed %zu of %zu value%s", count_changes(old, &found->values), count,
			   text_plural(count));
}

static void note_change(const struct entry *entry, const struct buffer_update *update)
{
	const struct vector *vector = update->member->vector;
	const struct expectation *old = update->old, *found = update->found;
	char *text = describe_change(old, found, node_get(place_get(entry->place), "hash"));
	char *step = found->step == CLRIG_NONE ? NULL : vector_step_label(vector, found->step);

	if (update->path)
		text_append(&text, " in %s", update->path);
	if (update->obstacle)
		text_append(&text, ", because %s %s", old->file, update->obstacle);
	member_note(update->member, "%s%s%s: %s", vector->buffers[found->buffer].name,
		    step ? " after " : "", step ? step : "", text);
	free(step);
	free(text);
}

static void write_entry(struct entry *entry)
{
	bool *was_stale = xcalloc(entry->count, sizeof(bool)), any = false;

	for (size_t i = 0; i < entry->count; i++)
		any |= was_stale[i] = entry->updates[i].is_stale;
	if (any)
		expected_values_write(entry);
	for (size_t i = 0; i < entry->count; i++) {
		if (was_stale[i])
			note_change(entry, &entry->updates[i]);
		free(entry->updates[i].path);
	}
	free(was_stale);
	free(entry->updates);
}

static struct entry *find_entry(struct entry **entries, size_t *count, struct place place)
{
	for (size_t i = 0; i < *count; i++) {
		if (place_equals((*entries)[i].place, place))
			return &(*entries)[i];
	}

	struct entry *entry = PUSH(*entries, *count);

	entry->place = place;
	return entry;
}

/* Amends what all the members expect of one buffer at one moment. */
static void amend_buffer(const struct amendment *amendment, size_t buffer, size_t step)
{
	struct entry *entries = NULL;
	size_t n_entries = 0;

	for (size_t i = 0; i < amendment->count; i++) {
		struct member *member = &amendment->members[i];
		const struct vector *vector = member->vector;
		const struct recorded *item = find_recorded(member, buffer, step);
		struct buffer_update update = {.member = member,
					       .old = revision_find(vector, buffer, step),
					       .found = item ? &item->expectation : NULL,
					       .is_stale = item && is_stale(member, item)};
		struct place place = {0};

		if (update.old || update.found)
			place = find_expect(amendment, vector, step);
		if (!place.mapping)
			continue;
		place = enter(enter(place, vector, "buffers"), vector,
			      vector->buffers[buffer].name);

		struct entry *entry = find_entry(&entries, &n_entries, place_own(place, vector));

		entry->revision = amendment->revision;
		*PUSH(entry->updates, entry->count) = update;
	}
	for (size_t i = 0; i < n_entries; i++)
		write_entry(&entries[i]);
	free(entries);
}

static void amend_buffers(const struct amendment *amendment)
{
	json_t *done = must(json_object());

	for (size_t m = 0; m < amendment->count; m++) {
		const struct member *member = &amendment->members[m];

		for (size_t i = 0; member->is_recorded && i < member->recording.count; i++) {
			const struct recorded *item = &member->recording.items[i];
			size_t buffer = item->expectation.buffer, step = item->expectation.step;
			char *key = text_format("%zu %zu", buffer, step);

			if (!json_object_get(done, key) && is_stale(member, item)) {
				json_object_set_new(done, key, json_null());
				amend_buffer(amendment, buffer, step);
			}
			free(key);
		}
	}
	json_decref(done);
}

static void amend_model(const struct amendment *amendment, struct member *member)
{
	if (!member->is_recorded || !member->model ||
	    text_equal(member->model, member->vector->model))
		return;
	place_set(place_own(top(amendment, "model"), member->vector), node_string(member->model));
	member_note(member, "model: %s %s", member->vector->model ? "changed to" : "recorded as",
		    member->model);
}

void amend_document(struct revision *revision, struct member *members, size_t count)
{
	struct amendment amendment = {
		.revision = revision,
		.root = revision->yaml_file.documents[members->vector->document],
		.members = members,
		.count = count,
	};

	for (size_t i = 0; i < count; i++)
		amend_model(&amendment, &members[i]);
	split_if_need_be(&amendment);
	for (size_t i = 0; i < count; i++) {
		if (needs_status(&amendment, &members[i]))
			amend_status(&amendment, &members[i]);
	}
	amend_buffers(&amendment);
}
