#include "config.h"

#include "testbench/vector/yaml/yaml-node.h"

#include "util/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define MAX_UNINDEXED_ITEMS 64

struct node *node_new(enum node_kind kind, enum node_style style)
{
	struct node *node = xcalloc(1, sizeof(*node));

	node->kind = kind;
	node->style = style;
	node->is_editable = true;
	node->edit = xcalloc(1, sizeof(*node->edit));
	return node;
}

void node_free(struct node *node)
{
	if (!node)
		return;
	for (size_t i = 0; i < node->count; i++)
		node_free(node->items[i]);
	node_free(node->edit->replaced);
	json_decref(node->edit->positions);
	free(node->edit);
	free(node->items); /* or its text */
	free(node);
}

struct node *node_plain(const char *format, ...)
{
	struct node *node = node_new(NODE_SCALAR, STYLE_FLOW);
	va_list args;

	va_start(args, format);
	node->text = text_vformat(format, args);
	va_end(args);
	return node;
}

static bool reads_as_another_type(const char *text)
{
	static const char *const keywords[] = {"~", "null", "true", "false", "<<"};
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++) {
		if (strcasecmp(text, keywords[i]) == 0)
			return true;
	}
	(void)strtod(text, &end);
	return *end == '\0';
}

struct node *node_string(const char *text)
{
	struct node *node = node_plain("%s", text);

	if (strchr(text, '\n'))
		node->style = STYLE_BLOCK;
	else if (reads_as_another_type(text))
		node->style = STYLE_QUOTED;
	return node;
}

struct node *node_copy(const struct node *node)
{
	struct node *copy = node_new(node->kind, node->style);

	copy->text = xstrdup(node_get_text(node));
	copy->edit->target = node->edit->target;
	for (size_t i = 0; i < node->count; i++)
		node_append(copy, node_copy(node->items[i]));
	return copy;
}

struct node *node_append(struct node *collection, struct node *item)
{
	*PUSH(collection->items, collection->count) = item;
	return item;
}

struct node *node_add(struct node *mapping, const char *key, struct node *value)
{
	node_append(mapping, node_string(key));
	return node_append(mapping, value);
}

static void forget_positions(struct node *mapping)
{
	json_object_clear(mapping->edit->positions);
	mapping->edit->n_indexed = 0;
}

struct node *node_add_first(struct node *mapping, const char *key, struct node *value)
{
	node_add(mapping, key, value);

	struct node *name = mapping->items[mapping->count - 2];

	memmove(mapping->items + 2, mapping->items, (mapping->count - 2) * sizeof(*mapping->items));
	mapping->items[0] = name;
	mapping->items[1] = value;
	forget_positions(mapping);
	return value;
}

struct node *node_replace(struct node **slot, struct node *node)
{
	node->edit->replaced = *slot;
	*slot = node;
	return node;
}

void node_rename(struct node *mapping, struct node **slot, const char *key)
{
	node_replace(slot - 1, node_string(key));
	forget_positions(mapping);
}

static struct node **find_by_index(struct node *mapping, const char *key)
{
	if (!mapping->edit->positions)
		mapping->edit->positions = must(json_object());
	for (; mapping->edit->n_indexed + 1 < mapping->count; mapping->edit->n_indexed += 2) {
		const char *name =
			node_get_text(node_resolve(mapping->items[mapping->edit->n_indexed]));

		if (name && !json_object_get(mapping->edit->positions, name))
			json_object_set_new_nocheck(
				mapping->edit->positions, name,
				json_integer((json_int_t)mapping->edit->n_indexed + 1));
	}

	size_t position = json_get_count(mapping->edit->positions, key);

	return position ? &mapping->items[position] : NULL;
}

struct node **node_find(const struct node *mapping, const char *key)
{
	if (!mapping || mapping->kind != NODE_MAP)
		return NULL;
	if (mapping->is_editable && mapping->count > MAX_UNINDEXED_ITEMS)
		return find_by_index((struct node *)mapping, key);
	for (size_t i = 0; i + 1 < mapping->count; i += 2) {
		const char *name = node_get_text(node_resolve(mapping->items[i]));

		if (name && strcmp(name, key) == 0)
			return &mapping->items[i + 1];
	}
	return NULL;
}

const struct node *node_resolve(const struct node *node)
{
	return node && node->kind == NODE_ALIAS ? node->edit->target : node;
}

const struct node *node_get(const struct node *mapping, const char *key)
{
	struct node **slot = node_find(node_resolve(mapping), key);

	if (slot)
		return node_resolve(*slot);
	slot = node_find(node_resolve(mapping), "<<");
	if (!slot)
		return NULL;

	const struct node *merged = node_resolve(*slot);
	const struct node *value = node_get(merged, key);

	for (size_t i = 0; !value && merged->kind == NODE_LIST && i < merged->count; i++)
		value = node_get(merged->items[i], key);
	return value;
}

static bool start_event(yaml_event_t *event, const struct node *node)
{
	static const yaml_scalar_style_t scalar_styles[] = {
		[STYLE_FLOW] = YAML_ANY_SCALAR_STYLE,
		[STYLE_BLOCK] = YAML_LITERAL_SCALAR_STYLE,
		[STYLE_QUOTED] = YAML_DOUBLE_QUOTED_SCALAR_STYLE,
	};
	yaml_char_t *text = (yaml_char_t *)node->text;
	bool flow = node->style == STYLE_FLOW;

	switch (node->kind) {
	case NODE_NULL:
	case NODE_SCALAR:
		return yaml_scalar_event_initialize(event, NULL, NULL, text, -1, true, true,
						    scalar_styles[node->style]);
	case NODE_LIST:
		return yaml_sequence_start_event_initialize(event, NULL, NULL, true,
							    flow ? YAML_FLOW_SEQUENCE_STYLE
								 : YAML_BLOCK_SEQUENCE_STYLE);
	case NODE_MAP:
		return yaml_mapping_start_event_initialize(event, NULL, NULL, true,
							   flow ? YAML_FLOW_MAPPING_STYLE
								: YAML_BLOCK_MAPPING_STYLE);
	case NODE_ALIAS:
		return yaml_alias_event_initialize(event, text);
	}
	return false;
}

static bool emit(yaml_emitter_t *emitter, const struct node *node)
{
	yaml_event_t event;

	if (!start_event(&event, node) || !yaml_emitter_emit(emitter, &event))
		return false;
	for (size_t i = 0; i < node->count; i++) {
		if (!emit(emitter, node->items[i]))
			return false;
	}
	if (node->kind == NODE_LIST)
		yaml_sequence_end_event_initialize(&event);
	else if (node->kind == NODE_MAP)
		yaml_mapping_end_event_initialize(&event);
	else
		return true;
	return yaml_emitter_emit(emitter, &event);
}

static bool emit_document(yaml_emitter_t *emitter, const struct node *node)
{
	yaml_event_t event;

	return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
	       yaml_emitter_emit(emitter, &event) &&
	       yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) &&
	       yaml_emitter_emit(emitter, &event) && emit(emitter, node) &&
	       yaml_document_end_event_initialize(&event, true) &&
	       yaml_emitter_emit(emitter, &event) && yaml_emitter_flush(emitter);
}

char *node_emit(const struct node *node, int width)
{
	yaml_emitter_t emitter;
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	must(yaml_emitter_initialize(&emitter) ? &emitter : NULL);
	yaml_emitter_set_output_file(&emitter, out);
	yaml_emitter_set_unicode(&emitter, true);
	yaml_emitter_set_width(&emitter, width);

	bool emitted = emit_document(&emitter, node);

	yaml_emitter_delete(&emitter);
	must(fclose(out) == 0 ? text : NULL);
	if (!emitted) {
		free(text);
		return NULL;
	}
	if (size > 0 && text[size - 1] == '\n')
		text[size - 1] = '\0';
	return text;
}
