#include "config.h"

#include "testbench/commands/record/document-key.h"

#include <stdlib.h>
#include <string.h>

#define SELECT "select"
#define DEFAULT "default"

const struct node *place_get(struct place place)
{
	return node_get(place.mapping, place.key);
}

void place_set(struct place place, struct node *value)
{
	yaml_file_set(place.document, place.mapping, place.key, value);
}

bool place_equals(struct place a, struct place b)
{
	return a.mapping == b.mapping && strcmp(a.key, b.key) == 0;
}

struct place place_enter(struct place place, enum node_style style, const char *key)
{
	place.mapping = yaml_file_open_mapping(place.document, place.mapping, place.key, style);
	place.key = key;
	return place;
}

void place_rename(struct place place, const char *key)
{
	struct node **slot = place.key ? node_find(place.mapping, place.key) : NULL;

	if (slot) {
		place_set(place, node_plain("null"));
		node_rename(place.mapping, slot, key);
	}
}

bool place_is_split(struct place place)
{
	const struct node *value = place_get(place);

	return node_get(place.document, "matrix") && value && value->count == 2 &&
	       node_find(value, SELECT);
}

void place_split(struct place place, bool keep)
{
	const struct node *old = place_get(place);

	if (place_is_split(place))
		return;

	bool in_block = !place.mapping->edit->span.exists || place.mapping->style == STYLE_BLOCK;
	struct node *value = node_new(NODE_MAP, in_block ? STYLE_BLOCK : STYLE_FLOW);
	struct node *cases = node_add(value, SELECT, node_new(NODE_MAP, STYLE_BLOCK));

	if (keep && old)
		node_add(cases, DEFAULT, node_copy(old));
	place_set(place, value);
	if (!place.mapping->edit->span.exists)
		place.mapping->style = STYLE_BLOCK;
}

static struct place enter_case(struct place place, const char *label)
{
	return place_enter(place_enter(place, STYLE_BLOCK, SELECT), STYLE_BLOCK, label);
}

/* Whether each NAME=value of a case's key holds for @p vector. */
static bool applies(const char *key, const struct vector *vector)
{
	char *conditions = xstrdup(key), *rest;
	bool holds = true;

	for (char *name = strtok_r(conditions, ",", &rest); holds && name;
	     name = strtok_r(NULL, ",", &rest)) {
		char *value = strchr(name, '=');
		const char *own = NULL;

		if (value) {
			*value++ = '\0';
			own = json_string_value(
				json_object_get(vector->matrix, name + strspn(name, " ")));
		}
		holds = own && strcmp(own, value) == 0;
	}
	free(conditions);
	return holds || strcmp(key, vector->combination) == 0;
}

struct place place_follow(struct place place, const struct vector *vector)
{
	if (!place_is_split(place))
		return place;
	place = enter_case(place, DEFAULT);
	for (size_t i = 0; i < place.mapping->count; i += 2) {
		const char *key = node_get_text(node_resolve(place.mapping->items[i]));

		if (key && applies(key, vector)) {
			place.key = key;
			break;
		}
	}
	return place;
}

struct place place_own(struct place place, const struct vector *vector)
{
	if (!place_is_split(place))
		return place;

	struct place source = place_follow(place, vector), own = source;
	const struct node *inherited = place_get(source);

	own.key = vector->combination;
	if (!inherited || place_equals(own, source))
		return own;
	/* The first case that applies wins, so this one has to go ahead of a wider one. */
	if (strcmp(source.key, DEFAULT) == 0)
		place_set(own, node_copy(inherited));
	else if (!place_get(own))
		node_add_first(own.mapping, own.key, node_copy(inherited));
	return own;
}
