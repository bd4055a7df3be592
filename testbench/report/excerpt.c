/* Quoting the lines that findings point at, so that a report can be read away from the sources. */
#include "config.h"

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

/* Kernels' files often have one name, so the finding's own frame says more than site_find(). */
static const struct site *find_own_site(const struct finding *finding, const char *where)
{
	for (size_t i = 0; finding->kernel && i < finding->sides.count; i++) {
		const struct site *top = backtrace_top(&finding->sides.items[i].backtrace);

		if (top && text_equal(top->where, where))
			return top;
	}
	return NULL;
}

static json_t *quote_place(struct source *source, const struct source_line *place,
			   const struct site *site)
{
	const char *excerpt = site ? site->excerpt : NULL;
	char *path = place->path ? path_shorten(place->path) : xstrdup(place->file);
	long wanted = place->line;
	const char *line = excerpt ?: read_source(source, path);
	long number = excerpt ? site->excerpt_line : 1;
	long first = wanted - CONTEXT_LINES > number ? wanted - CONTEXT_LINES : number;
	json_t *lines = must(json_array()), *quote = NULL;

	for (; line && *line && number - CONTEXT_LINES <= wanted; number++) {
		const char *stop = strchrnul(line, '\n');

		if (number >= first)
			json_array_append_new(lines, quote_line(line, (size_t)(stop - line)));
		line = stop + (*stop != '\0');
	}
	if (number > wanted)
		quote = json_pack("{s:o, s:o, s:I, s:I, s:O}", "file", json_text(place->file),
				  "path", json_text(path), "line", (json_int_t)wanted, "first",
				  (json_int_t)first, "lines", lines);
	json_decref(lines);
	free(path);
	return quote;
}

static void quote_finding(struct source *source, struct finding *finding)
{
	json_t *sites = finding_list_sites(finding), *quotes = must(json_array()), *unused;
	const char *where;

	json_object_foreach(sites, where, unused) {
		const struct site *site = find_own_site(finding, where);
		struct source_line place;

		if (json_array_size(quotes) == MAX_PLACES ||
		    !site_get_source_line(where, site, &place))
			continue;
		json_array_append_new(quotes, quote_place(source, &place, site));
		free(place.file);
	}
	if (json_array_size(quotes))
		finding_attach(finding, "source", json_incref(quotes));
	json_decref(quotes);
	json_decref(sites);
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
