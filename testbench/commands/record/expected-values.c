#include "config.h"

#include "testbench/commands/record/expected-values.h"

#include "testbench/vector/edit/yaml-values.h"

#include <stdlib.h>
#include <string.h>

/* The numbers of a list that is in the text already. */
struct numbers {
	struct node ***slots;
	size_t count;
};

/* The expectation whose values the update must end up with; NULL if it has none. */
static const struct expectation *buffer_update_get_goal(const struct buffer_update *update)
{
	if (update->found && (update->is_stale || !update->old->values.data))
		return update->found;
	return update->old->values.data ? update->old : NULL;
}

bool buffer_update_agrees(const struct buffer_update *update, const struct buffer_update *other)
{
	return other->found &&
	       score_meets(buffer_update_get_goal(update), &other->found->values, false) &&
	       buffer_update_get_goal(update)->values.rank == other->found->values.rank &&
	       memcmp(buffer_update_get_goal(update)->values.shape, other->found->values.shape,
		      other->found->values.rank * sizeof(size_t)) == 0;
}

static bool all_agree(const struct entry *entry, const struct buffer_update *update)
{
	for (size_t i = 0; i < entry->count; i++) {
		if (&entry->updates[i] != update &&
		    !buffer_update_agrees(update, &entry->updates[i]))
			return false;
	}
	return true;
}

static const struct buffer_update *first_stale(const struct entry *entry)
{
	const struct buffer_update *update = entry->updates;

	while (!update->is_stale)
		update++;
	return update;
}

static bool any_keeps_old_values(const struct entry *entry)
{
	for (size_t i = 0; i < entry->count; i++) {
		const struct expectation *old = entry->updates[i].old;

		if (old && (old->values.data || old->hash) && !entry->updates[i].is_stale)
			return true;
	}
	return false;
}

struct place entry_place_for(const struct entry *entry, struct place place,
			     const struct buffer_update *update)
{
	if (!place_is_split(place) && !all_agree(entry, first_stale(entry))) {
		const struct node *old = place_get(place);

		/* A file's name may be a pattern that still serves the other combinations. */
		place_split(place, any_keeps_old_values(entry) ||
					   (node_get_text(old) && strstr(old->text, "${")));
	}
	return place_own(place, update->member->vector);
}

/* Whether the value that an earlier update wrote at @p place does for this one too. */
static bool is_covered(const struct entry *entry, struct place place,
		       const struct buffer_update *update)
{
	return !update->is_stale || (update != first_stale(entry) && !place_is_split(place));
}

/* The values to spell out: a region's alone, where the entry has one. Free the result's data. */
static struct array values_to_show(const struct expectation *goal, const struct node *rules)
{
	struct array values = goal->values;
	struct box box;

	if (goal->selected && node_get(rules, "region") && !node_get(rules, "mask") &&
	    values_find_box(&values, goal->selected, &box))
		return values_crop(&values, goal->selected, &box);
	values.data = xmemdup(values.data, array_bytes(&values));
	return values;
}

/* @return false if the list has anything but lists and numbers of its own. */
static bool collect_numbers(const struct node *list, struct numbers *numbers)
{
	if (list->kind != NODE_LIST || list->edit->aliased)
		return false;
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i]->kind == NODE_SCALAR && !list->items[i]->edit->aliased)
			*PUSH(numbers->slots, numbers->count) = &list->items[i];
		else if (!collect_numbers(list->items[i], numbers))
			return false;
	}
	return true;
}

static void update_numbers(const struct numbers *numbers, const struct array *values,
			   const bool *selected)
{
	const struct type *type = values->type;

	for (size_t i = 0; i < numbers->count; i++) {
		const struct leaf *leaf = &type->leaves[i % type->n_leaves];
		size_t element = i / type->n_leaves;
		const char *value =
			(const char *)values->data + element * type->size + leaf->offset;
		char text[SCALAR_TEXT_SIZE];
		uint64_t old;

		if (selected && !selected[element])
			continue;
		if (scalar_parse(leaf->scalar, (*numbers->slots[i])->text, &old) ||
		    memcmp(&old, value, scalar_size(leaf->scalar)) != 0)
			node_replace(numbers->slots[i],
				     node_plain("%s", scalar_format(leaf->scalar, value, text)));
	}
}

/* Changing only the numbers that differ keeps the rows, the comments and the notation. */
static bool update_list(struct place place, const struct expectation *goal,
			const struct array *shown)
{
	struct node **slot = node_find(place.mapping, place.key);
	struct numbers numbers = {0};
	size_t lanes = shown->type->n_leaves;
	bool usable = slot && collect_numbers(*slot, &numbers);

	if (usable && numbers.count == goal->values.count * lanes)
		update_numbers(&numbers, &goal->values, goal->selected);
	else if (usable && numbers.count == shown->count * lanes)
		update_numbers(&numbers, shown, NULL);
	else
		usable = false;
	free((void *)numbers.slots);
	return usable;
}

static void write_data(struct place place, const struct buffer_update *update,
		       const struct node *rules)
{
	const struct expectation *goal = buffer_update_get_goal(update);
	struct array shown = values_to_show(goal, rules);

	if (!update->old || !update->old->values.data || !update_list(place, goal, &shown)) {
		struct node *list = values_array_node(&shown);

		if (list->style == STYLE_BLOCK && !place.mapping->edit->span.exists)
			place.mapping->style = STYLE_BLOCK;
		place_set(place, list);
	}
	free(shown.data);
}

static void write_inline(const struct entry *entry, struct place place,
			 const struct buffer_update *update)
{
	const struct expectation *goal = buffer_update_get_goal(update);
	struct place own = entry_place_for(entry, place, update);

	if (strcmp(place.key, "hash") == 0) {
		char *hash = array_hash(&goal->values);

		place_set(own, node_string(hash));
		free(hash);
	} else if (strcmp(place.key, "fill") == 0) {
		place_set(own, values_element_node(goal->values.type, goal->values.data));
	} else {
		write_data(own, update, place.mapping);
	}
}

/* A list may stay as long as its author made it. */
static bool fits_inline(const struct buffer_update *update, const struct node *rules,
			bool is_listed)
{
	const struct expectation *goal = buffer_update_get_goal(update);

	if (!goal || (is_listed && update->old && update->old->values.data &&
		      goal->values.count <= update->old->values.count))
		return true;

	struct array shown = values_to_show(goal, rules);

	free(shown.data);
	return values_are_few(&shown);
}

static bool fits_fill(const struct buffer_update *update)
{
	const struct expectation *goal = buffer_update_get_goal(update);

	return !goal || (goal->length_buffer == CLRIG_NONE && values_are_constant(&goal->values));
}

static const char *find_form(const struct node *rules)
{
	static const char *const forms[] = {"data", "file", "hash", "fill", "range", "random"};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (node_get(rules, forms[i]))
			return forms[i];
	}
	return NULL;
}

static bool is_form(const char *form, const char *name)
{
	return form && strcmp(form, name) == 0;
}

static const char *choose_form(const struct entry *entry, const struct node *rules,
			       const char *form)
{
	bool constant = is_form(form, "fill"), few = true;

	if (is_form(form, "hash") || is_form(form, "file"))
		return form;
	for (size_t i = 0; i < entry->count; i++) {
		constant = constant && fits_fill(&entry->updates[i]);
		few = few && fits_inline(&entry->updates[i], rules, is_form(form, "data"));
	}
	return constant ? "fill" : few ? "data" : "file";
}

/* Every update's values have to be written again, right or not. */
static void change_form(struct entry *entry, struct place place, const char *form)
{
	place_rename(place, form);
	for (size_t i = 0; i < entry->count; i++) {
		struct buffer_update *update = &entry->updates[i];
		const struct expectation *goal = buffer_update_get_goal(update);

		update->found = goal;
		update->is_stale = goal != NULL;
	}
}

/* Beside a `length`, a `count` tells how many values are expected. */
static void update_count(const struct entry *entry, struct place place)
{
	for (size_t i = 0; place_get(place) && i < entry->count; i++) {
		const struct buffer_update *update = &entry->updates[i];

		if (!is_covered(entry, place, update) && update->found->length_buffer != CLRIG_NONE)
			place_set(entry_place_for(entry, place, update),
				  node_plain("%zu", update->found->values.count));
	}
}

/* A bare list stands for {data: ...}, and has to become that to say more. */
static bool write_bare_list(const struct entry *entry)
{
	const struct node *list = place_get(entry->place);

	if (!list || list->kind != NODE_LIST)
		return false;
	if (entry->count == 1 && fits_inline(entry->updates, NULL, true)) {
		write_data(entry->place, entry->updates, NULL);
		return true;
	}

	struct node *rules = node_new(NODE_MAP, STYLE_FLOW);

	node_add(rules, "data", node_copy(list));
	place_set(entry->place, rules);
	return false;
}

void expected_values_write(struct entry *entry)
{
	if (write_bare_list(entry))
		return;

	struct place place = place_enter(entry->place, STYLE_FLOW, NULL);
	const char *form = choose_form(entry, place.mapping, find_form(place.mapping));

	place.key = find_form(place.mapping);
	if (!is_form(place.key, form))
		change_form(entry, place, form);
	place.key = form;
	if (is_form(form, "file")) {
		data_files_write(entry, place);
	} else {
		for (size_t i = 0; i < entry->count; i++) {
			if (!is_covered(entry, place, &entry->updates[i]))
				write_inline(entry, place, &entry->updates[i]);
		}
	}
	place.key = "count";
	update_count(entry, place);
}
