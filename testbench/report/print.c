#include "config.h"

#include "testbench/report/print.h"

#include "util/json.h"

#include <stdlib.h>
#include <string.h>

#define ESCAPE_SIZE (sizeof("\\x00") - 1)

/* How many bytes of valid UTF-8 at @p at make up a character that must not be passed on. */
static size_t harmful_size(const unsigned char *at)
{
	if ((at[0] < ' ' && at[0] != '\t') || at[0] == 0x7f)
		return 1;
	if (at[0] == 0xc2 && at[1] < 0xa0)
		return 2; /* the C1 controls, which terminals obey too */
	if (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe)
		return 3; /* U+FFFE and U+FFFF, which XML forbids */
	return 0;
}

char *printable(const char *text)
{
	json_t *valid = json_text(text);
	const unsigned char *at = (const unsigned char *)json_string_value(valid);
	char *safe = xcalloc(json_string_length(valid) + 1, ESCAPE_SIZE);

	for (char *end = safe; *at;) {
		size_t harmful = harmful_size(at);

		if (!harmful)
			*end++ = (char)*at++;
		for (; harmful > 0; harmful--)
			end += snprintf(end, ESCAPE_SIZE + 1, "\\x%02x", *at++);
	}
	json_decref(valid);
	return safe;
}

void print_text(FILE *out, const char *text)
{
	char *safe = printable(text);

	fputs(safe, out);
	free(safe);
}

static void print_first_lines(FILE *out, const char *prefix, const char *text, size_t max_lines)
{
	char *copy = xstrdup(text);
	size_t count = 0;

	for (char *rest = copy; rest && *rest;) {
		char *line = strsep(&rest, "\n");

		if (++count > max_lines && max_lines)
			continue;
		if (text_ends_with(line, "\r"))
			line[strlen(line) - 1] = '\0';
		fputs(prefix, out);
		print_text(out, line);
		fputc('\n', out);
	}
	if (count > max_lines && max_lines)
		fprintf(out, "%s... and %zu more line%s, which --verbose shows\n", prefix,
			count - max_lines, text_plural(count - max_lines));
	free(copy);
}

void print_lines(FILE *out, const char *prefix, const char *text)
{
	print_first_lines(out, prefix, text, 0);
}

/* The entry of the finding's `source` that is of its own line, or NULL. */
static const json_t *find_quote(const struct finding *finding)
{
	const json_t *quote = json_array_get(json_object_get(finding->attachments, "source"), 0);
	const char *file = json_get_text(quote, "file");
	char *where =
		text_format("%s:%zu", file ? file : "", (size_t)json_get_count(quote, "line"));
	bool is_own = file && text_equal(where, finding->where);

	free(where);
	return is_own ? quote : NULL;
}

void print_finding_headline(FILE *out, const char *prefix, const struct finding *finding)
{
	const json_t *quote = find_quote(finding);
	const char *path = json_get_text(quote, "path");

	fputs(prefix, out);
	if (path) {
		print_text(out, path);
		fprintf(out, ":%zu: ", (size_t)json_get_count(quote, "line"));
	} else if (finding->where) {
		print_text(out, finding->where);
		fputs(": ", out);
	}
	fprintf(out, "%s: ", severity_name(finding->severity));
	print_text(out, finding->kind);
	if (finding->blame != BLAME_UNKNOWN)
		fprintf(out, " (%s)", blame_name(finding->blame));
	fputs(": ", out);
	print_text(out, finding->message);
	fputc('\n', out);
}

static void print_source_line(FILE *out, const char *prefix, const struct finding *finding)
{
	const json_t *quote = find_quote(finding);
	size_t line = json_get_count(quote, "line");
	const char *text = json_string_value(json_array_get(json_object_get(quote, "lines"),
							    line - json_get_count(quote, "first")));

	if (!text)
		return;
	fprintf(out, "%s    %zu | ", prefix, line);
	print_text(out, text + strspn(text, " \t"));
	fputc('\n', out);
}

static void print_field(FILE *out, const char *indent, const char *label, const char *text)
{
	if (!text)
		return;
	fprintf(out, "%s%-6s ", indent, label);
	print_text(out, text);
	fputc('\n', out);
}

void print_finding(FILE *out, const char *prefix, const struct finding *finding, size_t max_lines)
{
	char *indent = text_format("%s    ", prefix);

	print_finding_headline(out, prefix, finding);
	print_source_line(out, prefix, finding);
	print_first_lines(out, indent, finding->detail, max_lines);
	if (finding->count > 1)
		fprintf(out, "%sseen:  %zu times\n", indent, finding->count);
	print_field(out, indent, "hint:", finding->hint);
	print_field(out, indent, "rerun:", finding->rerun);
	if (finding->reproduced.tried)
		fprintf(out, "%s       (showed it again in %ju of %ju tr%s)\n", indent,
			(uintmax_t)finding->reproduced.failed, (uintmax_t)finding->reproduced.tried,
			finding->reproduced.tried == 1 ? "y" : "ies");
	free(indent);
}
