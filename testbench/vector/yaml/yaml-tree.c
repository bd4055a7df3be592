#include "config.h"

#include "testbench/vector/yaml/yaml-tree.h"

#include "testbench/vector/bounds.h"
#include "util/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define NODE_WEIGHT 8

struct parser {
	yaml_parser_t yaml;
	yaml_event_t event; /* the current one */
	const char *text;
	int first_line;
	bool shielded;
	struct pool *pool;
	json_t *anchors; /* for each name, an index into anchored */
	struct node *anchored;
	size_t n_anchored;
	size_t expansion; /* the weight of the aliases so far */
	struct tree_error *error;
};

#define FAIL_AT(parser, at, ...) \
	((parser)->error->line = (at), FAIL(&(parser)->error->cause, __VA_ARGS__))

/* Changes each $<open>NAME<close> into $<to[0]>NAME<to[1]>. */
static void change_brackets(char *text, const char *from, const char *to)
{
	for (char *at = strchr(text, '$'); at; at = strchr(at + 1, '$')) {
		size_t length = at[1] == from[0] ? strspn(at + 2, VARIABLE_CHARACTERS) : 0;

		if (length && at[2 + length] == from[1]) {
			at[1] = to[0];
			at[2 + length] = to[1];
		}
	}
}

bool tree_shield(char *text)
{
	if (strstr(text, "$^") || !strstr(text, "${"))
		return false;
	change_brackets(text, "{}", "^^");
	return true;
}

const struct node *node_get_choices(const struct node *node)
{
	if (node->kind != NODE_MAP || node->count != 1 ||
	    strcmp(node_key(node, 0)->text, "select") != 0)
		return NULL;
	return node_value(node, 0)->kind == NODE_MAP ? node_value(node, 0) : NULL;
}

void node_measure(struct node *node)
{
	node->weight = NODE_WEIGHT;
	node->depth = 1;
	node->varies = node_get_choices(node) != NULL;
	for (size_t i = 0; i < node_count_children(node); i++) {
		const struct node *item = &node->items[i];

		node->weight += item->weight;
		node->varies |= item->varies;
		if (item->depth >= node->depth)
			node->depth = item->depth + 1;
	}
}

/* @return whether @p key was new. */
static bool add_key(json_t *set, const struct node *key)
{
	if (json_object_get(set, key->text))
		return false;
	json_object_set_new_nocheck(set, key->text, json_null());
	return true;
}

const struct node *node_find_repeated_key(const struct node *map)
{
	json_t *seen = must(json_object());
	size_t i = 0;

	while (i < map->count && add_key(seen, node_key(map, i)))
		i++;
	json_decref(seen);
	return i < map->count ? node_key(map, i) : NULL;
}

static int line_of(const struct parser *parser, yaml_mark_t mark)
{
	return parser->first_line + (int)mark.line;
}

static int line_at(const struct parser *parser, size_t offset)
{
	int line = parser->first_line;

	for (size_t i = 0; i < offset; i++)
		line += parser->text[i] == '\n';
	return line;
}

/* Text that is pasted from a web page has these, and they look like any other space. */
static void point_at_no_break_space(struct parser *parser)
{
	const char *found = strstr(parser->text, "\xc2\xa0");
	int line = found ? line_at(parser, (size_t)(found - parser->text)) : 0;

	if (found && line <= parser->error->line)
		text_append(&parser->error->cause,
			    "; line %d has a no-break space, which is no space to YAML", line);
}

static int fail_syntax(struct parser *parser)
{
	const yaml_parser_t *yaml = &parser->yaml;
	int line = line_of(parser, yaml->problem_mark);
	struct tree_error *error = parser->error;

	if (yaml->error == YAML_MEMORY_ERROR)
		must(NULL);
	if (yaml->error == YAML_READER_ERROR)
		return FAIL_AT(parser, line_at(parser, yaml->problem_offset),
			       "this is not UTF-8 text: %s", yaml->problem);
	if (yaml->error == YAML_SCANNER_ERROR && *yaml->buffer.pointer == '\t')
		return FAIL_AT(parser, line, "bad YAML: indent with spaces, not with a tab");
	if (yaml->error == YAML_SCANNER_ERROR && *yaml->buffer.pointer == '`')
		return FAIL_AT(parser, line,
			       "bad YAML: nothing can start with '`'; is this a Markdown fence?");
	error->line = line;
	error->cause = text_format("bad YAML: %s", yaml->problem);
	if (yaml->context)
		text_append(&error->cause, " %s that starts on line %d", yaml->context,
			    line_of(parser, yaml->context_mark));
	point_at_no_break_space(parser);
	return -1;
}

static int advance(struct parser *parser)
{
	yaml_event_delete(&parser->event);
	return yaml_parser_parse(&parser->yaml, &parser->event) ? 0 : fail_syntax(parser);
}

/* A tag such as !include or !!binary asks for a meaning that the value would not get. */
static int check_tag(struct parser *parser, const yaml_char_t *tag, int line)
{
	static const char *const harmless[] = {
		YAML_NULL_TAG,	YAML_BOOL_TAG, YAML_STR_TAG, YAML_INT_TAG,
		YAML_FLOAT_TAG, YAML_SEQ_TAG,  YAML_MAP_TAG, "!"};

	if (!tag)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		if (strcmp((const char *)tag, harmless[i]) == 0)
			return 0;
	return FAIL_AT(parser, line, "the YAML tag '%s' has no meaning in a vector", tag);
}

static void remember(struct parser *parser, const char *anchor, const struct node *node)
{
	if (!anchor)
		return;
	json_object_set_new_nocheck(parser->anchors, anchor,
				    json_integer((json_int_t)parser->n_anchored));
	*PUSH(parser->anchored, parser->n_anchored) = *node;
}

static int parse_alias(struct parser *parser, struct node *node, int depth)
{
	const char *anchor = (const char *)parser->event.data.alias.anchor;
	const json_t *index = json_object_get(parser->anchors, anchor);
	int line = node->line;

	if (!index)
		return FAIL_AT(parser, line, "no anchor &%s ends before this alias in its document",
			       anchor);
	*node = parser->anchored[json_integer_value(index)];
	node->line = line;
	parser->expansion += node->weight;
	if (parser->expansion > LIMIT_EXPANSION)
		return FAIL_AT(parser, line, "aliases expand to more than the limit of %zu MiB",
			       LIMIT_EXPANSION / MIB);
	if (depth + node->depth > LIMIT_NESTING)
		return FAIL_AT(parser, line, "this alias nests deeper than the limit of %d levels",
			       LIMIT_NESTING);
	return 0;
}

static int parse_scalar(struct parser *parser, struct node *node)
{
	const yaml_event_t *event = &parser->event;
	size_t length = event->data.scalar.length;
	char *text = pool_text(parser->pool, (const char *)event->data.scalar.value, length);

	if (strlen(text) != length)
		return FAIL_AT(parser, node->line, "a text cannot hold a NUL character");
	if (parser->shielded)
		change_brackets(text, "^^", "{}");
	node->text = text;
	node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
	node->varies = strstr(text, "${") != NULL;
	node->weight = (uint32_t)length + NODE_WEIGHT;
	if (node->quoted || (length && strcmp(text, "~") != 0 && strcasecmp(text, "null") != 0))
		node->kind = NODE_SCALAR;
	remember(parser, (const char *)event->data.scalar.anchor, node);
	return check_tag(parser, event->data.scalar.tag, node->line);
}

static bool is_merge_key(const struct node *key)
{
	return !key->quoted && strcmp(key->text, "<<") == 0;
}

static void append_pair(struct node *map, const struct node *from, size_t index)
{
	size_t n_items = node_count_children(map);

	*PUSH(map->items, n_items) = *node_key(from, index);
	*PUSH(map->items, n_items) = *node_value(from, index);
	map->count++;
}

/* Appends the pairs of a mapping, or of a list of them, whose keys are not yet @p taken. */
static bool append_merged(struct node *map, const struct node *from, json_t *taken)
{
	for (size_t i = 0; i < from->count; i++) {
		if (from->kind == NODE_LIST && !append_merged(map, &from->items[i], taken))
			return false;
		if (from->kind == NODE_MAP && add_key(taken, node_key(from, i)))
			append_pair(map, from, i);
	}
	return from->kind == NODE_LIST || from->kind == NODE_MAP;
}

static int merge(struct parser *parser, struct node *map)
{
	struct node own = *map;
	json_t *taken = must(json_object());
	int rc = 0;

	for (size_t i = 0; i < own.count; i++)
		add_key(taken, node_key(&own, i));
	map->items = NULL;
	map->count = 0;
	for (size_t i = 0; i < own.count; i++) {
		if (!is_merge_key(node_key(&own, i)))
			append_pair(map, &own, i);
		else if (!append_merged(map, node_value(&own, i), taken))
			rc = FAIL_AT(parser, node_key(&own, i)->line, "'<<' merges mappings only");
	}
	pool_own(parser->pool, map->items);
	json_decref(taken);
	return rc;
}

static int finish_map(struct parser *parser, struct node *map)
{
	const struct node *key;
	bool merges = false;

	for (size_t i = 0; i < map->count; i++) {
		key = node_key(map, i);
		if (key->kind == NODE_LIST || key->kind == NODE_MAP)
			return FAIL_AT(parser, key->line,
				       "a key must be a name, not a list or a mapping");
		merges |= is_merge_key(key);
	}
	key = node_find_repeated_key(map);
	if (key)
		return FAIL_AT(parser, key->line, "duplicate key '%s'", key->text);
	return merges ? merge(parser, map) : 0;
}

static int parse_node(struct parser *parser, struct node *node, int depth);

static int parse_items(struct parser *parser, struct node *node, int depth)
{
	size_t count = 0;
	int rc;

	while ((rc = advance(parser)) == 0 && parser->event.type != YAML_SEQUENCE_END_EVENT &&
	       parser->event.type != YAML_MAPPING_END_EVENT) {
		rc = parse_node(parser, PUSH(node->items, count), depth + 1);
		if (rc < 0)
			break;
	}
	pool_own(parser->pool, node->items);
	node->count = (uint32_t)(node->kind == NODE_MAP ? count / 2 : count);
	return rc;
}

static int parse_collection(struct parser *parser, struct node *node, int depth,
			    const yaml_char_t *anchor, const yaml_char_t *tag)
{
	/* The event is gone by the time that the node is whole. */
	const char *name = anchor ? pool_own(parser->pool, xstrdup((const char *)anchor)) : NULL;

	if (depth == LIMIT_NESTING)
		return FAIL_AT(parser, node->line, "nesting is deeper than the limit of %d levels",
			       LIMIT_NESTING);
	if (check_tag(parser, tag, node->line) < 0 || parse_items(parser, node, depth) < 0)
		return -1;
	if (node->kind == NODE_MAP && finish_map(parser, node) < 0)
		return -1;
	node_measure(node);
	remember(parser, name, node);
	return 0;
}

/* Parses the node that starts at the current event. */
static int parse_node(struct parser *parser, struct node *node, int depth)
{
	const yaml_event_t *event = &parser->event;

	node->line = line_of(parser, event->start_mark);
	switch (event->type) {
	case YAML_ALIAS_EVENT:
		return parse_alias(parser, node, depth);
	case YAML_SCALAR_EVENT:
		return parse_scalar(parser, node);
	case YAML_SEQUENCE_START_EVENT:
		node->kind = NODE_LIST;
		return parse_collection(parser, node, depth, event->data.sequence_start.anchor,
					event->data.sequence_start.tag);
	default:
		node->kind = NODE_MAP;
		return parse_collection(parser, node, depth, event->data.mapping_start.anchor,
					event->data.mapping_start.tag);
	}
}

static int parse_stream(struct parser *parser, struct node *root)
{
	size_t documents = 0;

	while (advance(parser) == 0) {
		if (parser->event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (parser->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (documents++)
			return FAIL_AT(parser, line_of(parser, parser->event.start_mark),
				       "bad YAML: '---' must start a line");
		if (advance(parser) < 0 || parse_node(parser, root, 0) < 0)
			break;
	}
	return -1;
}

int tree_parse(const char *text, size_t size, int line, struct pool *pool, struct node *root,
	       struct tree_error *error)
{
	char *copy = must(strndup(text, size));
	struct parser parser = {
		.text = copy,
		.first_line = line,
		.shielded = tree_shield(copy),
		.pool = pool,
		.anchors = must(json_object()),
		.error = error,
	};
	int rc;

	*root = (struct node){.line = line};
	if (!yaml_parser_initialize(&parser.yaml))
		must(NULL);
	yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)copy, strlen(copy));
	rc = parse_stream(&parser, root);
	yaml_event_delete(&parser.event);
	yaml_parser_delete(&parser.yaml);
	json_decref(parser.anchors);
	free(parser.anchored);
	free(copy);
	return rc;
}
