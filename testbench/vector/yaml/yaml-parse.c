#include "config.h"

#include "testbench/vector/yaml/yaml-parse.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/yaml/expression.h"
#include "util/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define NODE_WEIGHT 8
#define MARKER_LENGTH 3
#define MAX_EDITABLE_DEPTH 256 /* well above what the loader accepts */

struct splitter {
	struct document *documents;
	size_t count;
	struct document current;
	bool started; /* current has more than the comments and directives that lead up to it */
};

struct parser {
	yaml_parser_t yaml;
	yaml_event_t event; /* the current one */
	const char *text;
	size_t size;
	int first_line;
	bool braces_hidden;
	json_t *anchors; /* for each name, an index into anchored */
	struct node **anchored;
	size_t n_anchored;
	struct parse_error *error;

	/* For the loader. Without a pool, the tree is editable. */
	struct pool *pool;
	size_t expansion; /* the weight of the aliases so far */

	/* For an editable tree: one position, from the document's start and from the file's. */
	const char *file_text;
	size_t characters, bytes;
};

#define FAIL_AT(parser, at, ...) \
	((parser)->error->line = (at), FAIL(&(parser)->error->cause, __VA_ARGS__))

/* YAML lets no scalar hold such a line, so finding one takes no parser. */
static bool is_marker(const char *line, const char *marker)
{
	return text_starts_with(line, marker) && strchr(" \t\r\n", line[MARKER_LENGTH]);
}

static bool is_blank(const char *line)
{
	return strchr("#\r\n", line[strspn(line, " \t")]);
}

static const char *next_line(const char *line)
{
	line += strcspn(line, "\r\n");
	line += *line == '\r';
	return line + (*line == '\n');
}

/* Ends the current document, if there is one, where line number @p line starts. */
static void cut(struct splitter *splitter, const char *at, int line)
{
	if (!splitter->started)
		return;
	splitter->current.size = (size_t)(at - splitter->current.text);
	*PUSH(splitter->documents, splitter->count) = splitter->current;
	splitter->current = (struct document){.text = at, .line = line};
	splitter->started = false;
}

struct document *split_documents(const char *text, size_t *count)
{
	struct splitter splitter = {.current = {.text = text, .line = 1}};
	int line = 1;

	for (; *text; text = next_line(text), line++) {
		if (is_marker(text, "---")) {
			cut(&splitter, text, line);
			splitter.started = true;
			splitter.current.has_content = !is_blank(text + MARKER_LENGTH);
		} else if (is_marker(text, "...")) {
			cut(&splitter, next_line(text), line + 1);
		} else if (text_starts_with(text, "%YAML ") || text_starts_with(text, "%TAG ")) {
			cut(&splitter, text, line);
		} else if (!is_blank(text)) {
			splitter.started = true;
			splitter.current.has_content = true;
		}
	}
	cut(&splitter, text, line);
	*count = splitter.count;
	return splitter.documents;
}

/* Within each ${...}, changes the opening brace, commas and closing brace @p from, @p to. */
static void change_brackets(char *text, const char *from, const char *to)
{
	for (char *at = strchr(text, '$'); at; at = strchr(at + 1, '$')) {
		char *end = at + 2;

		if (at[1] != from[0])
			continue;
		while (*end && (*end == from[1] || strchr(EXPRESSION_CHARACTERS, *end)))
			end++;
		if (end == at + 2 || *end != from[2])
			continue;
		at[1] = to[0];
		*end = to[2];
		for (; at < end; at++)
			if (*at == from[1])
				*at = to[1];
	}
}

/*
 * YAML forbids the braces and commas of an unquoted ${min(A, B)} inside [ ] and { }. This gives a
 * copy that hides them, as $^min(A; B)^; or NULL if there are none, or that could be confused with
 * the text.
 */
static char *hide_braces(const struct document *document)
{
	if (memmem(document->text, document->size, "$^", 2) ||
	    !memmem(document->text, document->size, "${", 2))
		return NULL;

	char *copy = must(strndup(document->text, document->size));

	change_brackets(copy, "{,}", "^;^");
	return copy;
}

struct node *node_null(struct pool *pool, int line)
{
	struct node *node = pool_alloc_small(pool, sizeof(*node));

	*node = (struct node){.kind = NODE_NULL, .line = line, .text = pool_text(pool, "", 0)};
	return node;
}

const struct node *node_get_choices(const struct node *node)
{
	if (node->kind != NODE_MAP || node_count_pairs(node) != 1 ||
	    strcmp(node_key(node, 0)->text, "select") != 0)
		return NULL;
	return node_value(node, 0)->kind == NODE_MAP ? node_value(node, 0) : NULL;
}

void node_measure(struct node *node)
{
	node->weight = NODE_WEIGHT;
	node->depth = 1;
	node->varies = node_get_choices(node) != NULL;
	for (size_t i = 0; i < node->count; i++) {
		const struct node *item = node->items[i];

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

	while (i < node_count_pairs(map) && add_key(seen, node_key(map, i)))
		i++;
	json_decref(seen);
	return i < node_count_pairs(map) ? node_key(map, i) : NULL;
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
	const char *found = memmem(parser->text, parser->size, "\xc2\xa0", 2);
	int line = found ? line_at(parser, (size_t)(found - parser->text)) : 0;

	if (found && line <= parser->error->line)
		text_append(&parser->error->cause,
			    "; line %d has a no-break space, which is no space to YAML", line);
}

static int fail_syntax(struct parser *parser)
{
	const yaml_parser_t *yaml = &parser->yaml;
	int line = line_of(parser, yaml->problem_mark);
	struct parse_error *error = parser->error;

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

	if (!tag || !parser->pool)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		if (strcmp((const char *)tag, harmless[i]) == 0)
			return 0;
	return FAIL_AT(parser, line, "the YAML tag '%s' has no meaning in a vector", tag);
}

/* libyaml's marks count characters. They mostly rise, so this walks on from the last one. */
static size_t offset_of(struct parser *parser, yaml_mark_t mark)
{
	const char *text = parser->file_text;

	for (; parser->characters > mark.index; parser->characters--) {
		while (text_is_continuation(text[--parser->bytes]))
			continue;
	}
	for (; parser->characters < mark.index && text[parser->bytes]; parser->characters++) {
		while (text_is_continuation(text[++parser->bytes]))
			continue;
	}
	return parser->bytes;
}

/* A node for the current event. */
static struct node *start_node(struct parser *parser, enum node_kind kind, enum node_style style)
{
	const yaml_event_t *event = &parser->event;
	struct node *node;

	if (parser->pool) {
		node = pool_alloc_small(parser->pool, sizeof(*node));
		node->kind = kind;
		node->style = style;
		node->line = line_of(parser, event->start_mark);
	} else {
		node = node_new(kind, style);
		node->edit->span.exists = true;
		node->edit->span.start = offset_of(parser, event->start_mark);
		node->edit->span.end = offset_of(parser, event->end_mark);
		node->edit->span.column = event->start_mark.column;
	}
	return node;
}

static char *copy_text(struct parser *parser, const char *text, size_t length)
{
	return parser->pool ? pool_text(parser->pool, text, length) : must(strdup(text));
}

/* A node is named only once it is whole, so that no tree holds a cycle. */
static void add_anchor(struct parser *parser, const char *anchor, struct node *node)
{
	if (!anchor)
		return;
	json_object_set_new_nocheck(parser->anchors, anchor,
				    json_integer((json_int_t)parser->n_anchored));
	*PUSH(parser->anchored, parser->n_anchored) = node;
}

static int expand_alias(struct parser *parser, struct node *node, const struct node *target,
			int depth)
{
	int line = node->line;

	if (!target)
		return FAIL_AT(parser, line, "no anchor &%s ends before this alias in its document",
			       node->text);
	*node = *target;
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

static int parse_alias(struct parser *parser, struct node **slot, int depth)
{
	const char *name = (const char *)parser->event.data.alias.anchor;
	const json_t *index = json_object_get(parser->anchors, name);
	struct node *target = index ? parser->anchored[json_integer_value(index)] : NULL;
	struct node *node = *slot = start_node(parser, NODE_ALIAS, STYLE_FLOW);

	node->text = copy_text(parser, name, strlen(name));
	if (parser->pool)
		return expand_alias(parser, node, target, depth);
	node->edit->target = target;
	if (target) {
		target->edit->aliased = true;
	} else { /* the loader refuses this document */
		node->kind = NODE_SCALAR;
		text_replace(&node->text, "null");
	}
	return 0;
}

static enum node_style get_style(yaml_scalar_style_t style)
{
	if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)
		return STYLE_BLOCK;
	return style == YAML_PLAIN_SCALAR_STYLE ? STYLE_FLOW : STYLE_QUOTED;
}

static bool spells_null(const char *text, size_t length)
{
	return length == 0 || (length == 1 && *text == '~') ||
	       (length == strlen("null") && strcasecmp(text, "null") == 0);
}

static int parse_scalar(struct parser *parser, struct node **slot)
{
	const yaml_event_t *event = &parser->event;
	size_t length = event->data.scalar.length;
	struct node *node = *slot =
		start_node(parser, NODE_SCALAR, get_style(event->data.scalar.style));

	node->text = copy_text(parser, (const char *)event->data.scalar.value, length);
	if (parser->braces_hidden)
		change_brackets(node->text, "^;^", "{,}");
	add_anchor(parser, (const char *)event->data.scalar.anchor, node);
	if (!parser->pool)
		return 0;
	if (strlen(node->text) != length)
		return FAIL_AT(parser, node->line, "a text cannot hold a NUL character");
	node->varies = memchr(node->text, '$', length) && strstr(node->text, "${");
	node->weight = (uint32_t)length + NODE_WEIGHT;
	if (!node_is_quoted(node) && spells_null(node->text, length))
		node->kind = NODE_NULL;
	return check_tag(parser, event->data.scalar.tag, node->line);
}

static bool is_merge_key(const struct node *key)
{
	return !node_is_quoted(key) && strcmp(key->text, "<<") == 0;
}

static void append_pair(struct node *map, const struct node *from, size_t index)
{
	node_append(map, from->items[2 * index]);
	node_append(map, from->items[2 * index + 1]);
}

/* Appends the pairs of a mapping, or of a list of them, whose keys are not yet @p taken. */
static bool append_merged(struct node *map, const struct node *from, json_t *taken)
{
	for (size_t i = 0; from->kind == NODE_LIST && i < from->count; i++) {
		if (!append_merged(map, from->items[i], taken))
			return false;
	}
	for (size_t i = 0; from->kind == NODE_MAP && i < node_count_pairs(from); i++) {
		if (add_key(taken, node_key(from, i)))
			append_pair(map, from, i);
	}
	return from->kind == NODE_LIST || from->kind == NODE_MAP;
}

static int merge(struct parser *parser, struct node *map)
{
	struct node own = *map;
	json_t *taken = must(json_object());
	int rc = 0;

	for (size_t i = 0; i < node_count_pairs(&own); i++)
		add_key(taken, node_key(&own, i));
	map->items = NULL;
	map->count = 0;
	for (size_t i = 0; i < node_count_pairs(&own); i++) {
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

	for (size_t i = 0; i < node_count_pairs(map); i++) {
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

static int parse_node(struct parser *parser, struct node **slot, int depth);

static int parse_items(struct parser *parser, struct node *node, int depth)
{
	int rc;

	while ((rc = advance(parser)) == 0 && parser->event.type != YAML_SEQUENCE_END_EVENT &&
	       parser->event.type != YAML_MAPPING_END_EVENT) {
		rc = parse_node(parser, PUSH(node->items, node->count), depth + 1);
		if (rc < 0)
			break;
	}
	if (parser->pool)
		pool_own(parser->pool, node->items);
	return rc;
}

static int finish_collection(struct parser *parser, struct node *node)
{
	if (parser->pool) {
		if (node->kind == NODE_MAP && finish_map(parser, node) < 0)
			return -1;
		node_measure(node);
	} else if (node->style == STYLE_FLOW) {
		node->edit->span.end = offset_of(parser, parser->event.end_mark);
	} else if (node->count) {
		/* A block's own end mark lies beyond the comments that follow it. */
		node->edit->span.end = node->items[node->count - 1]->edit->span.end;
	}
	return 0;
}

static int parse_collection(struct parser *parser, struct node *node, int depth,
			    const yaml_char_t *anchor, const yaml_char_t *tag)
{
	int line = line_of(parser, parser->event.start_mark);

	if (depth == (parser->pool ? LIMIT_NESTING : MAX_EDITABLE_DEPTH))
		return FAIL_AT(parser, line, "nesting is deeper than the limit of %d levels",
			       depth);

	/* The event is gone by the time that the node is whole. */
	char *name = xstrdup((const char *)anchor);
	bool is_whole = check_tag(parser, tag, line) == 0 &&
			parse_items(parser, node, depth) == 0 &&
			finish_collection(parser, node) == 0;

	add_anchor(parser, name, node);
	free(name);
	return is_whole ? 0 : -1;
}

/* Parses the node that starts at the current event. Even after a failure, *slot has it. */
static int parse_node(struct parser *parser, struct node **slot, int depth)
{
	const yaml_event_t *event = &parser->event;
	bool flow;

	switch (event->type) {
	case YAML_ALIAS_EVENT:
		return parse_alias(parser, slot, depth);
	case YAML_SCALAR_EVENT:
		return parse_scalar(parser, slot);
	case YAML_SEQUENCE_START_EVENT:
		flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
		*slot = start_node(parser, NODE_LIST, flow ? STYLE_FLOW : STYLE_BLOCK);
		return parse_collection(parser, *slot, depth, event->data.sequence_start.anchor,
					event->data.sequence_start.tag);
	default:
		flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
		*slot = start_node(parser, NODE_MAP, flow ? STYLE_FLOW : STYLE_BLOCK);
		return parse_collection(parser, *slot, depth, event->data.mapping_start.anchor,
					event->data.mapping_start.tag);
	}
}

static int parse_stream(struct parser *parser, struct node **root)
{
	while (advance(parser) == 0) {
		if (parser->event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (parser->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (*root)
			return FAIL_AT(parser, line_of(parser, parser->event.start_mark),
				       "bad YAML: '---' must start a line");
		if (advance(parser) < 0 || parse_node(parser, root, 0) < 0)
			break;
		if (!parser->pool)
			return 0; /* whatever follows the root stays as it is */
	}
	return -1;
}

static int parse(struct parser *parser, const struct document *document, struct node **root)
{
	char *copy = hide_braces(document);

	parser->text = copy ?: document->text;
	parser->size = document->size;
	parser->first_line = document->line;
	parser->braces_hidden = copy != NULL;
	parser->anchors = must(json_object());
	if (!yaml_parser_initialize(&parser->yaml))
		must(NULL);
	yaml_parser_set_input_string(&parser->yaml, (const unsigned char *)parser->text,
				     parser->size);

	int rc = parse_stream(parser, root);

	yaml_event_delete(&parser->event);
	yaml_parser_delete(&parser->yaml);
	json_decref(parser->anchors);
	free(parser->anchored);
	free(copy);
	return rc;
}

struct node *node_parse(const struct document *document, struct pool *pool,
			struct parse_error *error)
{
	struct node *root = NULL;

	if (parse(&(struct parser){.pool = pool, .error = error}, document, &root) < 0)
		return NULL;
	return root ?: node_null(pool, document->line);
}

struct node *node_parse_editable(const struct document *document, const char *file_text)
{
	struct parse_error error = {0};
	struct parser parser = {.error = &error,
				.file_text = file_text,
				.bytes = (size_t)(document->text - file_text)};
	struct node *root = NULL;

	if (parse(&parser, document, &root) == 0)
		return root;
	free(error.cause);
	node_free(root);
	return NULL;
}
