#include "config.h"

#include "testbench/sim/compiler/source-lines.h"

#include "testbench/sim/compiler/front-end.h"
#include "util/plain-file.h"
#include "util/text.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BLANKS " \t"
#define MAX_LINE_BYTES 400
#define MAX_TEXT_LINES (1 << 20) /* #line can give any number */

struct file {
	char *path; /* in the debug info */
	const char *name;
};

/* Lines that are numbered one after the other: a file's, or those after a #line. */
struct section {
	const char *name;
	const char *text; /* of the whole file */
	unsigned long first;
	const char **lines;
	size_t n_lines;
	const char *whole; /* the text of a file that has no #line; else NULL */
};

struct source_lines {
	struct file *files;
	size_t n_files;
	struct section *sections;
	size_t n_sections;
};

static const char *make_name(const char *path)
{
	char *name = xstrdup(path);

	if (name[0] == '/')
		path_simplify(name);
	if (!text_starts_with(name, VIRTUAL_FOLDER))
		return name;

	const char *end = strchrnul(name + strlen(VIRTUAL_FOLDER), '/');

	return *end ? end + 1 : end;
}

static const char *name_file(struct source_lines *lines, const char *directory, const char *file)
{
	char *path = file[0] != '/' && directory[0] == '/' ? text_format("%s/%s", directory, file)
							   : xstrdup(file);
	const char *name;

	for (size_t i = 0; i < lines->n_files; i++) {
		if (strcmp(lines->files[i].path, path) == 0) {
			free(path);
			return lines->files[i].name;
		}
	}
	name = make_name(path);
	*PUSH(lines->files, lines->n_files) = (struct file){path, name};
	return name;
}

const char *source_lines_name_scope(void *lines, LLVMMetadataRef scope)
{
	LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
	unsigned int directory_length = 0, name_length = 0;
	const char *directory = file ? LLVMDIFileGetDirectory(file, &directory_length) : "";
	const char *name = file ? LLVMDIFileGetFilename(file, &name_length) : "";

	return name_file(lines, text_format("%.*s", (int)directory_length, directory ?: ""),
			 text_format("%.*s", (int)name_length, name ?: ""));
}

/* Updates @p next if @p line is `#line NUMBER "FILE"`, where "line" and the file may be left out.
 */
static bool read_line_directive(struct source_lines *lines, const char *line, struct section *next)
{
	char *end;

	line += strspn(line, BLANKS);
	if (*line++ != '#')
		return false;
	line += strspn(line, BLANKS);
	if (text_starts_with(line, "line"))
		line += strlen("line");
	line += strspn(line, BLANKS);
	if (!isdigit((unsigned char)*line))
		return false;
	next->first = strtoul(line, &end, 10);
	end += strspn(end, BLANKS);
	if (*end++ == '"') {
		char *file = must(strndup(end, strcspn(end, "\n"))), *to = file;

		for (const char *from = file; *from && *from != '"'; from++)
			*to++ = *(*from == '\\' && from[1] ? ++from : from);
		*to = '\0';
		next->name = name_file(lines, "", file);
		free(file);
	}
	return true;
}

static void add_text(struct source_lines *lines, const char *path, const char *text)
{
	struct section next = {.name = name_file(lines, "", path), .text = text, .first = 1};
	struct section *section = PUSH(lines->sections, lines->n_sections);

	*section = next;
	for (section->whole = text; *text; text += *text != '\0') {
		if (read_line_directive(lines, text, &next)) {
			section->whole = NULL;
			section = PUSH(lines->sections, lines->n_sections);
			*section = next;
		} else {
			*PUSH(section->lines, section->n_lines) = text;
		}
		text += strcspn(text, "\r\n");
		text += text[0] == '\r' && text[1] == '\n';
	}
}

struct source_lines *source_lines_new(const struct message *units)
{
	struct source_lines *lines = xcalloc(1, sizeof(*lines));
	const char *path = "";

	for (struct field field = {0}; message_next(units, &field);) {
		if (field.tag == FIELD_FILE_NAME)
			path = field.data;
		else if (field.tag == FIELD_FILE_TEXT)
			add_text(lines, path, field.data);
	}
	return lines;
}

static char *copy_line(const char *line)
{
	size_t length = strcspn(line, "\r\n");

	while (length > MAX_LINE_BYTES || (length && text_is_continuation(line[length])))
		length--;
	return must(strndup(line, length));
}

static bool is_part_of(const struct section *section, const char *name)
{
	return *name ? strcmp(section->name, name) == 0 : section->name == name;
}

/* Where #line gives several lines one number, the last is taken: what comes first is a preamble. */
const char *source_lines_find(const struct source_lines *lines, const char *name, unsigned int line,
			      const char **text)
{
	for (size_t i = lines->n_sections; i-- > 0;) {
		const struct section *section = &lines->sections[i];

		if (line >= section->first && line - section->first < section->n_lines &&
		    is_part_of(section, name)) {
			if (text)
				*text = section->text;
			return section->lines[line - section->first];
		}
	}
	return "";
}

const char *source_lines_get_line(void *lines, const char *name, unsigned int line)
{
	return copy_line(source_lines_find(lines, name, line, NULL));
}

void source_lines_write_text(const struct source_lines *lines, const char *name, FILE *out)
{
	size_t end = 0;

	for (size_t i = 0; i < lines->n_sections; i++) {
		const struct section *section = &lines->sections[i];

		if (!is_part_of(section, name))
			continue;
		if (section->whole) {
			fputs(section->whole, out);
			return;
		}
		end = MAX(end, section->first + section->n_lines);
	}
	for (unsigned int number = 1; number < MIN(end, MAX_TEXT_LINES); number++) {
		const char *line = source_lines_find(lines, name, number, NULL);

		fprintf(out, "%.*s\n", (int)strcspn(line, "\r\n"), line);
	}
}
