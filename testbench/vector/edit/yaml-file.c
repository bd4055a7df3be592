#include "config.h"

#include "testbench/vector/edit/yaml-file.h"

#include "testbench/vector/edit/yaml-edit.h"
#include "testbench/vector/yaml/yaml-split.h"
#include "testbench/vector/yaml/yaml-tree.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define MAX_DEPTH 256 /* well above what the vector reader accepts */
#define BOM "\xef\xbb\xbf"

struct anchor {
	char *name;
	struct ynode *node;
};

struct reader {
	yaml_parser_t parser;
	const char *text;	  /* the whole YAML file's */
	size_t characters, bytes; /* one position, from the document's start and from the text's */
	bool is_shielded;
	struct anchor *anchors;
	size_t n_anchors;
};

/* Stops at what is not valid, where libyaml stops too. */
static char *convert(const char *to, const char *from, const char *bytes, size_t *size)
{
	iconv_t converter = iconv_open(to, from);
	size_t room = 2 * *size;
	char *result = xmalloc(room + 1);
	char *in = (char *)bytes, *out = result;

	iconv(converter, &in, size, &out, &room);
	iconv_close(converter);
	*out = '\0';
	*size = (size_t)(out - result);
	return result;
}

static const char *find_encoding(const char *bytes, size_t size)
{
	yaml_parser_t parser;
	yaml_event_t event;

	must(yaml_parser_initialize(&parser) ? &parser : NULL);
	yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
	yaml_parser_parse(&parser, &event);

	yaml_encoding_t encoding = event.data.stream_start.encoding;

	yaml_event_delete(&event);
	yaml_parser_delete(&parser);
	if (encoding == YAML_UTF16LE_ENCODING)
		return "UTF-16LE";
	return encoding == YAML_UTF16BE_ENCODING ? "UTF-16BE" : NULL;
}

/* libyaml's marks count characters. They mostly rise, so this walks on from the last one. */
static size_t offset_of(struct reader *reader, yaml_mark_t mark)
{
	const char *text = reader->text;

	for (; reader->characters > mark.index; reader->characters--) {
		while (text_is_continuation(text[--reader->bytes]))
			continue;
	}
	for (; reader->characters < mark.index && text[reader->bytes]; reader->characters++) {
		while (text_is_continuation(text[++reader->bytes]))
			continue;
	}
	return reader->bytes;
}

static struct ynode *read_alias(const struct reader *reader, const char *name)
{
	for (size_t i = reader->n_anchors; i-- > 0;) {
		if (strcmp(reader->anchors[i].name, name) == 0) {
			struct ynode *alias = ynode_new(YNODE_ALIAS, STYLE_FLOW);

			alias->text = xstrdup(name);
			alias->target = reader->anchors[i].node;
			reader->anchors[i].node->aliased = true;
			return alias;
		}
	}
	return ynode_plain("null"); /* the vector reader refuses this document */
}

static void unshield(char *text)
{
	while ((text = strstr(text, "$^"))) {
		char *end = text + 2 + strspn(text + 2, VARIABLE_CHARACTERS);

		text[1] = '{';
		if (*end == '^')
			*end = '}';
	}
}

static struct ynode *read_scalar(const struct reader *reader, const yaml_event_t *event)
{
	struct ynode *node = ynode_plain("%s", event->data.scalar.value);
	yaml_scalar_style_t style = event->data.scalar.style;

	if (reader->is_shielded)
		unshield(node->text);
	if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE)
		node->style = STYLE_BLOCK;
	else if (style != YAML_PLAIN_SCALAR_STYLE)
		node->style = STYLE_QUOTED;
	return node;
}

static struct ynode *start_node(const struct reader *reader, const yaml_event_t *event,
				const yaml_char_t **anchor)
{
	bool flow;

	switch (event->type) {
	case YAML_ALIAS_EVENT:
		return read_alias(reader, (const char *)event->data.alias.anchor);
	case YAML_SCALAR_EVENT:
		*anchor = event->data.scalar.anchor;
		return read_scalar(reader, event);
	case YAML_SEQUENCE_START_EVENT:
		*anchor = event->data.sequence_start.anchor;
		flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
		return ynode_new(YNODE_SEQUENCE, flow ? STYLE_FLOW : STYLE_BLOCK);
	default:
		*anchor = event->data.mapping_start.anchor;
		flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
		return ynode_new(YNODE_MAPPING, flow ? STYLE_FLOW : STYLE_BLOCK);
	}
}

static struct ynode *read_node(struct reader *reader, const yaml_event_t *event, int depth);

static bool read_items(struct reader *reader, struct ynode *collection, int depth)
{
	yaml_event_t event;

	while (depth < MAX_DEPTH && yaml_parser_parse(&reader->parser, &event)) {
		if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT) {
			/* A block's own end mark lies beyond the comments that follow it. */
			if (collection->style == STYLE_FLOW)
				collection->span.end = offset_of(reader, event.end_mark);
			return true;
		}

		struct ynode *item = read_node(reader, &event, depth + 1);

		yaml_event_delete(&event);
		if (!item)
			break;
		collection->span.end = ynode_append(collection, item)->span.end;
	}
	return false;
}

static struct ynode *read_node(struct reader *reader, const yaml_event_t *event, int depth)
{
	const yaml_char_t *anchor = NULL;
	struct ynode *node = start_node(reader, event, &anchor);

	node->span.start = offset_of(reader, event->start_mark);
	node->span.end = offset_of(reader, event->end_mark);
	node->span.exists = true;
	node->span.column = event->start_mark.column;
	if ((node->kind == YNODE_SEQUENCE || node->kind == YNODE_MAPPING) &&
	    !read_items(reader, node, depth)) {
		ynode_free(node);
		return NULL;
	}
	/* Named only once it is whole, so that no tree holds a cycle. */
	if (anchor)
		*PUSH(reader->anchors, reader->n_anchors) =
			(struct anchor){xstrdup((const char *)anchor), node};
	return node;
}

static struct ynode *read_root(struct reader *reader)
{
	yaml_event_t event;
	bool started = false;

	while (yaml_parser_parse(&reader->parser, &event)) {
		struct ynode *root = started ? read_node(reader, &event, 0) : NULL;
		yaml_event_type_t type = event.type;

		yaml_event_delete(&event);
		if (started || type == YAML_STREAM_END_EVENT)
			return root;
		started = type == YAML_DOCUMENT_START_EVENT;
	}
	return NULL;
}

static struct ynode *read_document(const char *text, const struct document *document)
{
	char *copy = must(strndup(document->text, document->size));
	struct reader reader = {.text = text,
				.bytes = (size_t)(document->text - text),
				.is_shielded = tree_shield(copy)};

	must(yaml_parser_initialize(&reader.parser) ? &reader : NULL);
	yaml_parser_set_input_string(&reader.parser, (unsigned char *)copy, document->size);

	struct ynode *root = read_root(&reader);

	yaml_parser_delete(&reader.parser);
	for (size_t i = 0; i < reader.n_anchors; i++)
		free(reader.anchors[i].name);
	free(reader.anchors);
	free(copy);
	return root;
}

void yaml_file_parse(struct yaml_file *yaml_file, const char *bytes, size_t size)
{
	*yaml_file = (struct yaml_file){.size = size, .encoding = find_encoding(bytes, size)};
	if (yaml_file->encoding)
		yaml_file->text = convert("UTF-8", yaml_file->encoding, bytes, &yaml_file->size);
	else
		yaml_file->text = memcpy(xcalloc(size + 1, 1), bytes, size);

	const char *text = yaml_file->text;
	struct document *documents = split_documents(
		text + (text_starts_with(text, BOM) ? strlen(BOM) : 0), &yaml_file->n_documents);

	yaml_file->documents = xcalloc(yaml_file->n_documents, sizeof(*yaml_file->documents));
	for (size_t i = 0; i < yaml_file->n_documents; i++)
		yaml_file->documents[i] = read_document(text, &documents[i]);
	free(documents);
}

void yaml_file_clear(struct yaml_file *yaml_file)
{
	for (size_t i = 0; i < yaml_file->n_documents; i++)
		ynode_free(yaml_file->documents[i]);
	free(yaml_file->documents);
	free(yaml_file->text);
	*yaml_file = (struct yaml_file){0};
}

char *yaml_file_render(const struct yaml_file *yaml_file, size_t *size)
{
	char *text = yaml_edit_documents(yaml_file, size);

	if (!yaml_file->encoding)
		return text;

	char *bytes = convert(yaml_file->encoding, "UTF-8", text, size);

	free(text);
	return bytes;
}

static void spell_out_aliases(struct ynode **slot, const struct ynode *target)
{
	if ((*slot)->kind == YNODE_ALIAS && (*slot)->target == target)
		ynode_replace(slot, ynode_copy(target));
	for (size_t i = 0; i < (*slot)->count; i++)
		spell_out_aliases(&(*slot)->items[i], target);
}

static void unshare(struct ynode *document, struct ynode *node)
{
	if (node->aliased)
		spell_out_aliases(&document, node);
	node->aliased = false;
}

static void unshare_all(struct ynode *document, struct ynode *node)
{
	unshare(document, node);
	for (size_t i = 0; i < node->count; i++)
		unshare_all(document, node->items[i]);
}

struct ynode *yaml_file_open(struct ynode *document, struct ynode **slot)
{
	if ((*slot)->kind == YNODE_ALIAS)
		return ynode_replace(slot, ynode_copy((*slot)->target));
	unshare(document, *slot);
	return *slot;
}

struct ynode *yaml_file_open_value(struct ynode *document, struct ynode *mapping, const char *key)
{
	if (!ynode_find(mapping, key)) /* it comes by a merge key */
		ynode_add(mapping, key, ynode_copy(ynode_get(mapping, key)));
	return yaml_file_open(document, ynode_find(mapping, key));
}

struct ynode *yaml_file_open_mapping(struct ynode *document, struct ynode *mapping, const char *key,
				     enum ynode_style style)
{
	const struct ynode *value = ynode_get(mapping, key);

	if (!value || value->kind != YNODE_MAPPING)
		yaml_file_set(document, mapping, key, ynode_new(YNODE_MAPPING, style));
	return yaml_file_open_value(document, mapping, key);
}

void yaml_file_set(struct ynode *document, struct ynode *mapping, const char *key,
		   struct ynode *value)
{
	struct ynode **slot = ynode_find(mapping, key);

	if (!slot) {
		ynode_add(mapping, key, value);
		return;
	}
	unshare_all(document, *slot);
	ynode_replace(slot, value);
}

void yaml_file_rewrite(struct ynode *scalar, const char *text)
{
	struct ynode *old = xmemdup(scalar, sizeof(*scalar));

	*scalar = (struct ynode){.style = STYLE_QUOTED, .text = xstrdup(text), .replaced = old};
}
