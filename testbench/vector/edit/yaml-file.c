#include "config.h"

#include "testbench/vector/edit/yaml-file.h"

#include "testbench/vector/edit/yaml-edit.h"
#include "testbench/vector/yaml/yaml-parse.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#define BOM "\xef\xbb\xbf"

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

void yaml_file_parse(struct yaml_file *file, const char *bytes, size_t size)
{
	*file = (struct yaml_file){.size = size, .encoding = find_encoding(bytes, size)};
	if (file->encoding)
		file->text = convert("UTF-8", file->encoding, bytes, &file->size);
	else
		file->text = memcpy(xcalloc(size + 1, 1), bytes, size);

	const char *text = file->text;
	struct document *documents = split_documents(
		text + (text_starts_with(text, BOM) ? strlen(BOM) : 0), &file->n_documents);

	file->documents = xcalloc(file->n_documents, sizeof(*file->documents));
	for (size_t i = 0; i < file->n_documents; i++)
		file->documents[i] = node_parse_editable(&documents[i], text);
	free(documents);
}

void yaml_file_clear(struct yaml_file *file)
{
	for (size_t i = 0; i < file->n_documents; i++)
		node_free(file->documents[i]);
	free(file->documents);
	free(file->text);
	*file = (struct yaml_file){0};
}

char *yaml_file_render(const struct yaml_file *file, size_t *size)
{
	char *text = yaml_edit_documents(file, size);

	if (!file->encoding)
		return text;

	char *bytes = convert(file->encoding, "UTF-8", text, size);

	free(text);
	return bytes;
}

static void spell_out_aliases(struct node **slot, const struct node *target)
{
	if ((*slot)->kind == NODE_ALIAS && (*slot)->edit->target == target)
		node_replace(slot, node_copy(target));
	for (size_t i = 0; i < (*slot)->count; i++)
		spell_out_aliases(&(*slot)->items[i], target);
}

static void unshare(struct node *document, struct node *node)
{
	if (node->edit->aliased)
		spell_out_aliases(&document, node);
	node->edit->aliased = false;
}

static void unshare_all(struct node *document, struct node *node)
{
	unshare(document, node);
	for (size_t i = 0; i < node->count; i++)
		unshare_all(document, node->items[i]);
}

struct node *yaml_file_open(struct node *document, struct node **slot)
{
	if ((*slot)->kind == NODE_ALIAS)
		return node_replace(slot, node_copy((*slot)->edit->target));
	unshare(document, *slot);
	return *slot;
}

struct node *yaml_file_open_value(struct node *document, struct node *mapping, const char *key)
{
	if (!node_find(mapping, key)) /* it comes by a merge key */
		node_add(mapping, key, node_copy(node_get(mapping, key)));
	return yaml_file_open(document, node_find(mapping, key));
}

struct node *yaml_file_open_mapping(struct node *document, struct node *mapping, const char *key,
				    enum node_style style)
{
	const struct node *value = node_get(mapping, key);

	if (!value || value->kind != NODE_MAP)
		yaml_file_set(document, mapping, key, node_new(NODE_MAP, style));
	return yaml_file_open_value(document, mapping, key);
}

void yaml_file_set(struct node *document, struct node *mapping, const char *key, struct node *value)
{
	struct node **slot = node_find(mapping, key);

	if (!slot) {
		node_add(mapping, key, value);
		return;
	}
	unshare_all(document, *slot);
	node_replace(slot, value);
}

void yaml_file_rewrite(struct node *scalar, const char *text)
{
	struct node *old = node_plain("%s", text), fresh = *old;

	*old = *scalar;
	*scalar = fresh;
	scalar->style = STYLE_QUOTED;
	scalar->edit->replaced = old;
}
