#include "config.h"

#include "testbench/vector/yaml/yaml-split.h"

#include "util/text.h"

#include <string.h>

#define MARKER_LENGTH 3

struct splitter {
	struct document *documents;
	size_t count;
	struct document current;
	bool started; /* current has more than the comments and directives that lead up to it */
};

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
