#include "config.h"

#include "testbench/vector/source/call-graph.h"

#include "testbench/vector/source/include-scan.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A function or a macro. In a source that is not preprocessed, a name may have several. */
struct definition {
	char *name;
	char *body;
	bool visited;
};

size_t identifier_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

/* How much at @p text is a comment, a quoted literal or a joint between two lines. */
static size_t non_code_length(const char *text)
{
	size_t length = 1;

	if (text_starts_with(text, "//"))
		return strcspn(text, "\n");
	if (text_starts_with(text, "/*")) {
		const char *end = strstr(text + 2, "*/");

		return end ? (size_t)(end + 2 - text) : strlen(text);
	}
	if (text_starts_with(text, "\\\n") || text_starts_with(text, "\\\r\n"))
		return strcspn(text, "\n") + 1;
	if (*text != '"' && *text != '\'')
		return 0;
	while (text[length] && text[length] != *text && text[length] != '\n')
		length += text[length] == '\\' && text[length + 1] ? 2 : 1;
	return length + (text[length] == *text);
}

static void blank_non_code(char *code)
{
	while (*code) {
		size_t length = non_code_length(code);

		memset(code, ' ', length);
		code += length ? length : 1;
	}
}

static void define(struct call_graph *graph, const char *name, const char *end)
{
	size_t length = identifier_length(name);

	*PUSH(graph->items, graph->count) = (struct definition){
		.name = must(strndup(name, length)),
		.body = must(strndup(name + length, (size_t)(end - name) - length)),
	};
}

/* Blanks each directive once it is read. */
static void collect_macros(struct call_graph *graph, char *code)
{
	while ((code = strchr(code, '#'))) {
		size_t length = strcspn(code, "\n");
		const char *word = code + 1 + strspn(code + 1, " \t");

		if (text_starts_with(word, "define")) {
			word += strlen("define");
			define(graph, word + strspn(word, " \t"), code + length);
		}
		memset(code, ' ', length);
	}
}

/* A function's name is the last word before a parenthesis, outside all brackets, before a brace. */
static void collect_functions(struct call_graph *graph, const char *code)
{
	const char *word = NULL, *name = NULL;
	size_t depth = 0;

	while (*code) {
		size_t length = identifier_length(code);

		if (length)
			word = code;
		if (*code == '(' && depth == 0 && word && !text_starts_with(word, "__attribute"))
			name = word;
		if (*code == '(' || *code == '{')
			depth++;
		if ((*code == ')' || *code == '}') && depth > 0)
			depth--;
		if (depth == 0 && (*code == '}' || *code == ';')) {
			if (name && *code == '}')
				define(graph, name, code);
			word = name = NULL;
		}
		code += length ? length : 1;
	}
}

void call_graph_read(struct call_graph *graph, const char *source)
{
	char *code = xstrdup(source);

	blank_non_code(code);
	collect_macros(graph, code);
	collect_functions(graph, code);
	free(code);
}

void call_graph_read_program(struct call_graph *graph, const struct vector_program *program)
{
	struct includes includes;

	includes_find(program, &includes);
	for (size_t i = 0; i < program->n_sources; i++)
		call_graph_read(graph, program->sources[i].text);
	for (size_t i = 0; i < program->n_headers; i++)
		call_graph_read(graph, program->headers[i].text);
	for (size_t i = 0; i < includes.count; i++)
		call_graph_read(graph, includes.files[i].text);
	includes_clear(&includes);
}

static const char *find_in_body(struct call_graph *graph, const char *body, word_test wanted,
				void *context)
{
	while (*body) {
		size_t length = identifier_length(body);
		const char *found = length ? call_graph_find(graph, body, wanted, context) : NULL;

		if (found)
			return found;
		body += length ? length : 1;
	}
	return NULL;
}

const char *call_graph_find(struct call_graph *graph, const char *word, word_test wanted,
			    void *context)
{
	size_t length = identifier_length(word);
	const char *found = NULL;
	bool defined = false;

	for (size_t i = 0; i < graph->count && !found; i++) {
		struct definition *definition = &graph->items[i];

		if (strncmp(definition->name, word, length) != 0 || definition->name[length])
			continue;
		defined = true;
		if (!definition->visited) {
			definition->visited = true;
			found = find_in_body(graph, definition->body, wanted, context);
		}
	}
	return !defined && wanted(word, context) ? word : found;
}

void call_graph_rewind(struct call_graph *graph)
{
	for (size_t i = 0; i < graph->count; i++)
		graph->items[i].visited = false;
}

void call_graph_clear(struct call_graph *graph)
{
	for (size_t i = 0; i < graph->count; i++) {
		free(graph->items[i].name);
		free(graph->items[i].body);
	}
	free(graph->items);
}
