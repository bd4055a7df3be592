#include "config.h"

#include "testbench/vector/edit/yaml-node.h"

#include "util/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define MAX_UNINDEXED_ITEMS 64

struct ynode *ynode_new(enum ynode_kind kind, enum ynode_style style)
{
	struct ynode *node = xcalloc(1, sizeof(*node));

	node->kind = kind;
	node->style = style;
	return node;
}

void ynode_free(struct ynode *node)
{
	if (!node)
		return;
	for (size_t i = 0; i < node->count; i++)
		ynode_free(node->items[i]);
	ynode_free(node->replaced);
	json_decref(node->positions);
	free(node->items);
	free(node->text);
	free(node);
}

struct ynode *ynode_plain(const char *format, ...)
{
	struct ynode *node = ynode_new(YNODE_SCALAR, STYLE_FLOW);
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

struct ynode *ynode_string(const char *text)
{
	struct ynode *node = ynode_plain("%s", text);

	if (strchr(text, '\n'))
		node->style = STYLE_BLOCK;
	else if (reads_as_another_type(text))
		node->style = STYLE_QUOTED;
	return node;
}

struct ynode *ynode_copy(const struct ynode *node)
{
	struct ynode *copy = ynode_new(node->kind, node->style);

	copy->text = xstrdup(node->text);
	copy->target = node->target;
	for (size_t i = 0; i < node->count; i++)
		ynode_append(copy, ynode_copy(node->items[i]));
	return copy;
}

struct ynode *ynode_append(struct ynode *collection, struct ynode *item)
{
	*PUSH(collection->items, collection->count) = item;
	return item;
}

struct ynode *ynode_add(struct ynode *mapping, const char *key, struct ynode *value)
{
	ynode_append(mapping, ynode_string(key));
	return ynode_append(mapping, value);
}

static void forget_positions(struct ynode *mapping)
{
	json_object_clear(mapping->positions);
	mapping->n_indexed = 0;
}

struct ynode *ynode_add_first(struct ynode *mapping, const char *key, struct ynode *value)
{
	ynode_add(mapping, key, value);

	struct ynode *name = mapping->items[mapping->count - 2];

	memmove(mapping->items + 2, mapping->items, (mapping->count - 2) * sizeof(*mapping->items));
	mapping->items[0] = name;
	mapping->items[1] = value;
	forget_positions(mapping);
	return value;
}

struct ynode *ynode_replace(struct ynode **slot, struct ynode *node)
{
	node->replaced = *slot;
	*slot = node;
	return node;
}

void ynode_rename(struct ynode *mapping, struct ynode **slot, const char *key)
{
	ynode_replace(slot - 1, ynode_string(key));
	forget_positions(mapping);
}

static struct ynode **find_by_index(struct ynode *mapping, const char *key)
{
	if (!mapping->positions)
		mapping->positions = must(json_object());
	for (; mapping->n_indexed + 1 < mapping->count; mapping->n_indexed += 2) {
		const char *name = ynode_resolve(mapping->items[mapping->n_indexed])->text;

		if (name && !json_object_get(mapping->positions, name))
			json_object_set_new_nocheck(
				mapping->positions, name,
				json_integer((json_int_t)mapping->n_indexed + 1));
	}

	size_t position = json_get_count(mapping->positions, key);

	return position ? &mapping->items[position] : NULL;
}

struct ynode **ynode_find(const struct ynode *mapping, const char *key)
{
	if (!mapping || mapping->kind != YNODE_MAPPING)
		return NULL;
	if (mapping->count > MAX_UNINDEXED_ITEMS)
		return find_by_index((struct ynode *)mapping, key);
	for (size_t i = 0; i + 1 < mapping->count; i += 2) {
		const char *name = ynode_resolve(mapping->items[i])->text;

		if (name && strcmp(name, key) == 0)
			return &mapping->items[i + 1];
	}
	return NULL;
}

const struct ynode *ynode_resolve(const struct ynode *node)
{
	return node && node->kind == YNODE_ALIAS ? node->target : node;
}

const struct ynode *ynode_get(const struct ynode *mapping, const char *key)
{
	struct ynode **slot = ynode_find(ynode_resolve(mapping), key);

	if (slot)
		return ynode_resolve(*slot);
	slot = ynode_find(ynode_resolve(mapping), "<<");
	if (!slot)
		return NULL;

	const struct ynode *merged = ynode_resolve(*slot);
	const struct ynode *value = ynode_get(merged, key);

	for (size_t i = 0; !value && merged->kind == YNODE_SEQUENCE && i < merged->count; i++)
		value = ynode_get(merged->items[i], key);
	return value;
}

static bool start_event(yaml_event_t *event, const struct ynode *node)
{
	static const yaml_scalar_style_t scalar_styles[] = {
		[STYLE_FLOW] = YAML_ANY_SCALAR_STYLE,
		[STYLE_BLOCK] = YAML_LITERAL_SCALAR_STYLE,
		[STYLE_QUOTED] = YAML_DOUBLE_QUOTED_SCALAR_STYLE,
	};
	yaml_char_t *text = (yaml_char_t *)node->text;
	bool flow = node->style == STYLE_FLOW;

	switch (node->kind) {
	case YNODE_SCALAR:
		return yaml_scalar_event_initialize(event, NULL, NULL, text, -1, true, true,
						    scalar_styles[node->style]);
	case YNODE_SEQUENCE:
		return yaml_sequence_start_event_initialize(event, NULL, NULL, true,
							    flow ? YAML_FLOW_SEQUENCE_STYLE
								 : YAML_BLOCK_SEQUENCE_STYLE);
	case YNODE_MAPPING:
		return yaml_mapping_start_event_initialize(event, NULL, NULL, true,
							   flow ? YAML_FLOW_MAPPING_STYLE
								: YAML_BLOCK_MAPPING_STYLE);
	case YNODE_ALIAS:
		return yaml_alias_event_initialize(event, text);
	}
	return false;
}

static bool emit(yaml_emitter_t *emitter, const struct ynode *node)
{
	yaml_event_t event;

	if (!start_event(&event, node) || !yaml_emitter_emit(emitter, &event))
		return false;
	for (size_t i = 0; i < node->count; i++) {
		if (!emit(emitter, node->items[i]))
			return false;
	}
	if (node->kind == YNODE_SEQUENCE)
		yaml_sequence_end_event_initialize(&event);
	else if (node->kind == YNODE_MAPPING)
		yaml_mapping_end_event_initialize(&event);
	else
		return true;
	return yaml_emitter_emit(emitter, &event);
}

static bool emit_document(yaml_emitter_t *emitter, const struct ynode *node)
{
	yaml_event_t event;

	return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
	       yaml_emitter_emit(emitter, &event) &&
	       yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) &&
	       yaml_emitter_emit(emitter, &event) && emit(emitter, node) &&
	       yaml_document_end_event_initialize(&event, true) &&
	       yaml_emitter_emit(emitter, &event) && yaml_emitter_flush(emitter);
}

char *ynode_emit(const struct ynode *node, int width)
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
