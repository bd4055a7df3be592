#include "config.h"

#include "testbench/vector/edit/yaml-edit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 88
#define INDENT 2
#define BREAKS "\r\n"

/* The old text is copied from front to back, so the trees are walked in the text's order. */
struct splicer {
	const char *text;
	size_t done; /* how much of it has been copied or dropped */
	const char *line_break;
	FILE *out;
};

/* The node that stood in the text where this one stands, or NULL. */
static const struct node *original(const struct node *node)
{
	while (node && !node->edit->span.exists)
		node = node->edit->replaced;
	return node;
}

static bool is_block_collection(const struct node *node)
{
	return node->style == STYLE_BLOCK && node->kind != NODE_SCALAR;
}

static bool starts_line(const char *text, size_t at)
{
	return at == 0 || text[at - 1] == '\n' || text[at - 1] == '\r';
}

static size_t line_start(const char *text, size_t at)
{
	while (!starts_line(text, at))
		at--;
	return at;
}

static size_t line_end(const char *text, size_t at)
{
	return at + strcspn(text + at, BREAKS);
}

static void copy_to(struct splicer *splicer, size_t at)
{
	if (at > splicer->done) {
		fwrite(splicer->text + splicer->done, 1, at - splicer->done, splicer->out);
		splicer->done = at;
	}
}

static void put_break(const struct splicer *splicer, size_t indent)
{
	fprintf(splicer->out, "%s%*s", splicer->line_break, (int)indent, "");
}

/* Writes a node, indenting its later lines, and leaves out @p trim characters at both ends. */
static void put_node(const struct splicer *splicer, const struct node *node, size_t indent,
		     size_t trim)
{
	char *text = must(node_emit(node, WIDTH));
	size_t length = strlen(text);

	for (size_t i = trim; i + trim < length; i++) {
		if (text[i] == '\n')
			put_break(splicer, indent);
		else
			fputc(text[i], splicer->out);
	}
	free(text);
}

static bool has_block(const struct node *node)
{
	bool found = node->count > 0 && is_block_collection(node);

	for (size_t i = 0; i < node->count && !found; i++)
		found = has_block(node->items[i]);
	return found;
}

/* Writes a node in flow style, which any surroundings accept. A block keeps its item a line. */
static void put_inline(const struct splicer *splicer, const struct node *node, size_t indent)
{
	struct node *item = (struct node *)node;
	struct node brackets = {.kind = NODE_LIST, .items = &item, .count = 1};
	bool is_mapping = node->kind == NODE_MAP, is_block = node->style == STYLE_BLOCK;

	if (!has_block(node)) {
		put_node(splicer, &brackets, indent, 1); /* in there, the emitter quotes for flow */
		return;
	}
	indent += is_block ? INDENT : 0;
	fputc(is_mapping ? '{' : '[', splicer->out);
	for (size_t i = 0; i < node->count; i++) {
		bool is_value = is_mapping && i % 2;

		if (i > 0)
			fputc(is_value ? ':' : ',', splicer->out);
		if (is_block && !is_value)
			put_break(splicer, indent);
		else if (i > 0)
			fputc(' ', splicer->out);
		put_inline(splicer, node->items[i], indent);
	}
	fputc(is_mapping ? '}' : ']', splicer->out);
}

static size_t indent_at(const struct splicer *splicer, size_t at)
{
	return strspn(splicer->text + line_start(splicer->text, at), " -");
}

/* The end of a block's last line, counting the comments below it that are indented as its parts. */
static size_t block_end(const char *text, size_t at, size_t column)
{
	if (starts_line(text, at))
		return at; /* a block scalar, which takes its line breaks along */
	for (at = line_end(text, at);;) {
		size_t next = at + strspn(text + at, BREAKS);
		size_t indent = strspn(text + next, " ");

		if (text[next + indent] != '#' || indent <= column)
			return at;
		at = line_end(text, next);
	}
}

static void put_block(struct splicer *splicer, size_t at, const struct node *node, size_t column)
{
	bool on_new_line = starts_line(splicer->text, at);

	copy_to(splicer, at);
	fprintf(splicer->out, "%s%*s", on_new_line ? "" : splicer->line_break, (int)column, "");
	put_node(splicer, node, column, 0);
	fputs(on_new_line ? splicer->line_break : "", splicer->out);
}

/* Writes the comments between *at and @p end, where there is no scalar, each on its own line. */
static void save_comments(const struct splicer *splicer, size_t *at, size_t end, size_t indent)
{
	for (; *at < end; ++*at) {
		if (splicer->text[*at] != '#')
			continue;

		size_t length = strcspn(splicer->text + *at, BREAKS);

		fputc(' ', splicer->out);
		fwrite(splicer->text + *at, 1, length, splicer->out);
		put_break(splicer, indent);
		*at += length - 1;
	}
}

static void save_comments_in(const struct splicer *splicer, size_t *at, const struct node *node,
			     size_t indent)
{
	if (node->kind == NODE_SCALAR) {
		save_comments(splicer, at, node->edit->span.start, indent);
		*at = node->edit->span.end;
	}
	for (size_t i = 0; i < node->count; i++) {
		if (original(node->items[i]))
			save_comments_in(splicer, at, original(node->items[i]), indent);
	}
	save_comments(splicer, at, node->edit->span.end, indent);
}

/* Drops the text up to the end of @p old, all but its comments and its last line breaks. */
static void drop(struct splicer *splicer, const struct node *old, size_t indent)
{
	size_t start = splicer->done;

	save_comments_in(splicer, &splicer->done, old, indent);
	while (splicer->done > start && strchr(BREAKS, splicer->text[splicer->done - 1]))
		splicer->done--;
}

/* @p key is NULL unless the node is a mapping's value. */
static void replace(struct splicer *splicer, const struct node *parent, const struct node *key,
		    const struct node *node)
{
	const struct node *old = original(node);
	bool was_absent = old->edit->span.start == old->edit->span.end;
	bool as_block =
		parent->style == STYLE_BLOCK && is_block_collection(node) && node->count > 0;
	size_t indent = indent_at(splicer, (key ? key : old)->edit->span.start);

	if (!key || !(was_absent || as_block || is_block_collection(old))) {
		copy_to(splicer, old->edit->span.start);
		drop(splicer, old, indent + INDENT);
		put_inline(splicer, node, indent);
		return;
	}
	copy_to(splicer, key->edit->span.end);
	fputc(':', splicer->out);
	drop(splicer, old, indent + 1);
	if (as_block) {
		put_block(splicer, block_end(splicer->text, splicer->done, key->edit->span.column),
			  node, key->edit->span.column + INDENT);
	} else {
		fputc(' ', splicer->out);
		put_inline(splicer, node, indent);
	}
}

/* Writes a mapping's pairs from item @p first on, which are new. */
static void append(struct splicer *splicer, const struct node *mapping, size_t first)
{
	if (mapping->style == STYLE_BLOCK) {
		size_t column = original(mapping->items[first - 2])->edit->span.column;
		struct node pairs = *mapping;

		pairs.items += first;
		pairs.count -= first;
		put_block(splicer, block_end(splicer->text, mapping->edit->span.end, column),
			  &pairs, column);
		return;
	}

	size_t at = first ? original(mapping->items[first - 1])->edit->span.end
			  : mapping->edit->span.end - 1;

	copy_to(splicer, at);
	for (size_t i = first; i < mapping->count; i++) {
		if (i > 0)
			fputs(i % 2 ? ": " : ", ", splicer->out);
		put_inline(splicer, mapping->items[i], indent_at(splicer, at));
	}
}

/* Writes a mapping's new pairs from item @p first on, ahead of its old key at @p next. */
static void insert(struct splicer *splicer, const struct node *mapping, size_t first, size_t next)
{
	const struct node_span *span = &original(mapping->items[next])->edit->span;

	copy_to(splicer, span->start);
	for (size_t i = first; i < next; i++) {
		put_inline(splicer, mapping->items[i], span->column);
		if (i % 2 && mapping->style == STYLE_BLOCK)
			put_break(splicer, span->column);
		else
			fputs(i % 2 ? ", " : ": ", splicer->out);
	}
}

static void yaml_edit(struct splicer *splicer, const struct node *node)
{
	for (size_t i = 0; i < node->count; i++) {
		size_t first = i;

		while (i < node->count && !original(node->items[i]))
			i++;
		if (i == node->count) {
			append(splicer, node, first);
			return;
		}
		if (i > first)
			insert(splicer, node, first, i);

		const struct node *item = node->items[i];
		bool is_value = node->kind == NODE_MAP && i % 2;

		if (original(item) == item)
			yaml_edit(splicer, item);
		else
			replace(splicer, node, is_value ? original(node->items[i - 1]) : NULL,
				item);
	}
}

static const char *find_line_break(const char *text)
{
	const char *first = text + line_end(text, 0);

	if (first[0] != '\r')
		return "\n";
	return first[1] == '\n' ? "\r\n" : "\r";
}

char *yaml_edit_documents(const struct yaml_file *yaml_file, size_t *size)
{
	char *text = NULL;
	struct splicer splicer = {
		.text = yaml_file->text,
		.line_break = find_line_break(yaml_file->text),
		.out = must(open_memstream(&text, size)),
	};

	for (size_t i = 0; i < yaml_file->n_documents; i++) {
		if (yaml_file->documents[i])
			yaml_edit(&splicer, yaml_file->documents[i]);
	}
	copy_to(&splicer, yaml_file->size);
	return must(fclose(splicer.out) == 0 ? text : NULL);
}
