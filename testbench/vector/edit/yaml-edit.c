#include "config.h"

#include "testbench/vector/edit/yaml-edit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 88
#define INDENT 2
#define BREAKS "\r\n"

/* The old text is copied from front to back, so the trees are walked in the text's order. */
struct editor {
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

static void copy_to(struct editor *editor, size_t at)
{
	if (at > editor->done) {
		fwrite(editor->text + editor->done, 1, at - editor->done, editor->out);
		editor->done = at;
	}
}

static void put_break(const struct editor *editor, size_t indent)
{
	fprintf(editor->out, "%s%*s", editor->line_break, (int)indent, "");
}

/* Writes a node, indenting its later lines, and leaves out @p trim characters at both ends. */
static void put_node(const struct editor *editor, const struct node *node, size_t indent,
		     size_t trim)
{
	char *text = must(node_emit(node, WIDTH));
	size_t length = strlen(text);

	for (size_t i = trim; i + trim < length; i++) {
		if (text[i] == '\n')
			put_break(editor, indent);
		else
			fputc(text[i], editor->out);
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
static void put_inline(const struct editor *editor, const struct node *node, size_t indent)
{
	struct node *item = (struct node *)node;
	struct node brackets = {.kind = NODE_LIST, .items = &item, .count = 1};
	bool is_mapping = node->kind == NODE_MAP, is_block = node->style == STYLE_BLOCK;

	if (!has_block(node)) {
		put_node(editor, &brackets, indent, 1); /* in there, the emitter quotes for flow */
		return;
	}
	indent += is_block ? INDENT : 0;
	fputc(is_mapping ? '{' : '[', editor->out);
	for (size_t i = 0; i < node->count; i++) {
		bool is_value = is_mapping && i % 2;

		if (i > 0)
			fputc(is_value ? ':' : ',', editor->out);
		if (is_block && !is_value)
			put_break(editor, indent);
		else if (i > 0)
			fputc(' ', editor->out);
		put_inline(editor, node->items[i], indent);
	}
	fputc(is_mapping ? '}' : ']', editor->out);
}

static size_t indent_at(const struct editor *editor, size_t at)
{
	return strspn(editor->text + line_start(editor->text, at), " -");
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

static void put_block(struct editor *editor, size_t at, const struct node *node, size_t column)
{
	bool on_new_line = starts_line(editor->text, at);

	copy_to(editor, at);
	fprintf(editor->out, "%s%*s", on_new_line ? "" : editor->line_break, (int)column, "");
	put_node(editor, node, column, 0);
	fputs(on_new_line ? editor->line_break : "", editor->out);
}

/* Writes the comments between *at and @p end, where there is no scalar, each on its own line. */
static void save_comments(const struct editor *editor, size_t *at, size_t end, size_t indent)
{
	for (; *at < end; ++*at) {
		if (editor->text[*at] != '#')
			continue;

		size_t length = strcspn(editor->text + *at, BREAKS);

		fputc(' ', editor->out);
		fwrite(editor->text + *at, 1, length, editor->out);
		put_break(editor, indent);
		*at += length - 1;
	}
}

static void save_comments_in(const struct editor *editor, size_t *at, const struct node *node,
			     size_t indent)
{
	if (node->kind == NODE_SCALAR) {
		save_comments(editor, at, node->edit->span.start, indent);
		*at = node->edit->span.end;
	}
	for (size_t i = 0; i < node->count; i++) {
		if (original(node->items[i]))
			save_comments_in(editor, at, original(node->items[i]), indent);
	}
	save_comments(editor, at, node->edit->span.end, indent);
}

/* Drops the text up to the end of @p old, all but its comments and its last line breaks. */
static void drop(struct editor *editor, const struct node *old, size_t indent)
{
	size_t start = editor->done;

	save_comments_in(editor, &editor->done, old, indent);
	while (editor->done > start && strchr(BREAKS, editor->text[editor->done - 1]))
		editor->done--;
}

/* @p key is NULL unless the node is a mapping's value. */
static void replace(struct editor *editor, const struct node *parent, const struct node *key,
		    const struct node *node)
{
	const struct node *old = original(node);
	bool was_absent = old->edit->span.start == old->edit->span.end;
	bool as_block =
		parent->style == STYLE_BLOCK && is_block_collection(node) && node->count > 0;
	size_t indent = indent_at(editor, (key ? key : old)->edit->span.start);

	if (!key || !(was_absent || as_block || is_block_collection(old))) {
		copy_to(editor, old->edit->span.start);
		drop(editor, old, indent + INDENT);
		put_inline(editor, node, indent);
		return;
	}
	copy_to(editor, key->edit->span.end);
	fputc(':', editor->out);
	drop(editor, old, indent + 1);
	if (as_block) {
		put_block(editor, block_end(editor->text, editor->done, key->edit->span.column),
			  node, key->edit->span.column + INDENT);
	} else {
		fputc(' ', editor->out);
		put_inline(editor, node, indent);
	}
}

/* Writes a mapping's pairs from item @p first on, which are new. */
static void append(struct editor *editor, const struct node *mapping, size_t first)
{
	if (mapping->style == STYLE_BLOCK) {
		size_t column = original(mapping->items[first - 2])->edit->span.column;
		struct node pairs = *mapping;

		pairs.items += first;
		pairs.count -= first;
		put_block(editor, block_end(editor->text, mapping->edit->span.end, column), &pairs,
			  column);
		return;
	}

	size_t at = first ? original(mapping->items[first - 1])->edit->span.end
			  : mapping->edit->span.end - 1;

	copy_to(editor, at);
	for (size_t i = first; i < mapping->count; i++) {
		if (i > 0)
			fputs(i % 2 ? ": " : ", ", editor->out);
		put_inline(editor, mapping->items[i], indent_at(editor, at));
	}
}

/* Writes a mapping's new pairs from item @p first on, ahead of its old key at @p next. */
static void insert(struct editor *editor, const struct node *mapping, size_t first, size_t next)
{
	const struct node_span *span = &original(mapping->items[next])->edit->span;

	copy_to(editor, span->start);
	for (size_t i = first; i < next; i++) {
		put_inline(editor, mapping->items[i], span->column);
		if (i % 2 && mapping->style == STYLE_BLOCK)
			put_break(editor, span->column);
		else
			fputs(i % 2 ? ", " : ": ", editor->out);
	}
}

static void edit_node(struct editor *editor, const struct node *node)
{
	for (size_t i = 0; i < node->count; i++) {
		size_t first = i;

		while (i < node->count && !original(node->items[i]))
			i++;
		if (i == node->count) {
			append(editor, node, first);
			return;
		}
		if (i > first)
			insert(editor, node, first, i);

		const struct node *item = node->items[i];
		bool is_value = node->kind == NODE_MAP && i % 2;

		if (original(item) == item)
			edit_node(editor, item);
		else
			replace(editor, node, is_value ? original(node->items[i - 1]) : NULL, item);
	}
}

static const char *find_line_break(const char *text)
{
	const char *first = text + line_end(text, 0);

	if (first[0] != '\r')
		return "\n";
	return first[1] == '\n' ? "\r\n" : "\r";
}

char *yaml_edit_documents(const struct yaml_file *file, size_t *size)
{
	char *text = NULL;
	struct editor editor = {
		.text = file->text,
		.line_break = find_line_break(file->text),
		.out = must(open_memstream(&text, size)),
	};

	for (size_t i = 0; i < file->n_documents; i++) {
		if (file->documents[i])
			edit_node(&editor, file->documents[i]);
	}
	copy_to(&editor, file->size);
	return must(fclose(editor.out) == 0 ? text : NULL);
}
