/* Quoting the lines that findings point at, so that a report can be read away from the sources. */
#include "config.h"

#include "testbench/report/excerpt.h"

#include "testbench/report/internal.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CONTEXT_LINES 3
#define MAX_LINE_BYTES 200
#define MAX_PLACES 4 /* of a finding */
#define MAX_QUOTED 1000
#define MAX_FILE_BYTES (16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* For each "file:line" from debug information, its path, or null if that cannot be told. */
static json_t *paths;

void excerpt_locate(const char *place, const char *path)
{
	char *file = text_format("%.*s", (int)(strrchr(place, ':') - place), place);
	char *real = *path == '/' ? realpath(path, NULL) : NULL;
	const json_t *known = json_object_get(paths, place);
	bool is_certain = real && (!known || text_equal(json_string_value(known), real));

	if (!paths)
		paths = must(json_object());
	json_object_set_new_nocheck(paths, place,
				    is_certain ? json_string_nocheck(real) : json_null());
	/* Nor is another line of it, which a helper process looked up, in the working directory. */
	json_object_set_new_nocheck(paths, file, json_null());
	free(real);
	free(file);
}

/* NULL if it cannot be told. A place that is not from debug information has a path already. */
static const char *find_path(const char *place, const char *file)
{
	const json_t *known = json_object_get(paths, place);

	if (!known)
		known = json_object_get(paths, file);
	return known ? json_string_value(known) : file;
}

/* The file that was read last. */
struct source {
	char *path, *text;
};

/* NULL for what is not a file of text. Reading a pipe could take for ever. */
static const char *read_source(struct source *source, const char *path)
{
	struct stat status;
	size_t size = 0;

	if (!text_equal(source->path, path)) {
		text_replace(&source->path, "%s", path);
		free(source->text);
		source->text = stat(path, &status) == 0 && S_ISREG(status.st_mode)
				       ? file_read(path, MAX_FILE_BYTES, &size)
				       : NULL;
		if (source->text && strlen(source->text) != size)
			source->text[0] = '\0';
	}
	if (source->text && text_starts_with(source->text, BYTE_ORDER_MARK))
		return source->text + strlen(BYTE_ORDER_MARK);
	return source->text;
}

static json_t *quote_line(const char *line, size_t length)
{
	length -= length && line[length - 1] == '\r';

	size_t kept = length < MAX_LINE_BYTES ? length : MAX_LINE_BYTES;

	while (kept && kept < length && text_is_continuation(line[kept]))
		kept--;

	char *text = text_format("%.*s%s", (int)kept, line, kept < length ? " ..." : "");
	json_t *quote = json_text(text);

	free(text);
	return quote;
}

static json_t *quote_place(struct source *source, const char *place)
{
	const char *colon = strrchr(place, ':');
	char *end = NULL;
	long wanted = colon ? strtol(colon + 1, &end, 10) : 0;

	if (wanted < 1 || *end)
		return NULL;

	char *file = text_format("%.*s", (int)(colon - place), place);
	const char *path = find_path(place, file), *line = path ? read_source(source, path) : NULL;
	long first = wanted > CONTEXT_LINES ? wanted - CONTEXT_LINES : 1, number = 1;
	json_t *lines = must(json_array()), *quote = NULL;

	for (; line && *line && number - CONTEXT_LINES <= wanted; number++) {
		const char *stop = strchrnul(line, '\n');

		if (number >= first)
			json_array_append_new(lines, quote_line(line, (size_t)(stop - line)));
		line = stop + (*stop != '\0');
	}
	if (number > wanted)
		quote = json_pack("{s:o, s:I, s:I, s:O}", "file", json_text(file), "line",
				  (json_int_t)wanted, "first", (json_int_t)first, "lines", lines);
	json_decref(lines);
	free(file);
	return quote;
}

static void quote_finding(struct source *source, struct finding *finding)
{
	char *places = xstrdup(finding->sides);
	json_t *quotes = must(json_array());

	json_array_append_new(quotes, quote_place(source, finding->where));
	for (char *rest = places; rest && json_array_size(quotes) < MAX_PLACES;) {
		const char *place = strsep(&rest, "\n");

		if (strcmp(place, finding->where) != 0)
			json_array_append_new(quotes, quote_place(source, place));
	}
	if (json_array_size(quotes))
		finding_attach(finding, "source", json_incref(quotes));
	json_decref(quotes);
	free(places);
}

void report_quote_sources(struct report *report)
{
	static const enum severity order[] = {SEVERITY_ERROR, SEVERITY_WARNING};
	struct source source = {0};
	size_t quoted = 0;

	for (size_t pass = 0; pass < ARRAY_SIZE(order); pass++) {
		for (size_t i = 0; i < report->count; i++) {
			const struct findings *findings = &report->results[i]->findings;

			for (size_t k = 0; k < findings->count; k++) {
				struct finding *finding = &findings->items[k];

				if (finding->where && finding->severity == order[pass] &&
				    quoted++ < MAX_QUOTED)
					quote_finding(&source, finding);
			}
		}
	}
	free(source.text);
	free(source.path);
}
