/* The page: the files of page/, with the JSON report inside, from which its script draws it. */
#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/report/print.h"
#include "util/json.h"

#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define DATA_FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(15))
#define PLAIN_RESULTS 100

static const char page_html[] = {
#include "testbench/report/page-html.inc"
	0};
static const char page_css[] = {
#include "testbench/report/page-css.inc"
	0};
static const char page_js[] = {
#include "testbench/report/page-js.inc"
	0};

static void write_escaped(const char *text, FILE *out)
{
	for (; *text; text++) {
		if (strchr("<>&", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

static void write_title(const struct report *report, FILE *out)
{
	char *verb = printable(report->verb);

	fprintf(out, "%s: clrig ", verdict_name(report_get_verdict(report)));
	write_escaped(verb, out);
	free(verb);
}

/* Some CI servers forbid scripts in the files that they serve. */
static void write_plain(const struct report *report, FILE *out)
{
	char *text;
	size_t size;
	FILE *plain = must(open_memstream(&text, &size));

	report_write_trouble(report, plain);
	report_write_terminal(report, &(struct report_outputs){0}, plain);
	fclose(plain);
	write_escaped(must(text), out);
	free(text);
}

/* In JSON a '<' can only be within a string. With none left, nothing can end the element. */
static int write_without_markup(const char *text, size_t size, void *out)
{
	for (const char *end = text + size, *stop; text < end; text = stop + (stop < end)) {
		stop = memchr(text, '<', (size_t)(end - text));
		stop = stop ? stop : end;
		fwrite(text, 1, (size_t)(stop - text), out);
		if (stop < end)
			fputs("\\u003c", out);
	}
	return 0;
}

/*
 * What many spans have in common is all but their lane and times. Returns its index in @p labels.
 */
static json_int_t find_label(json_t *labels, json_t *indices, json_t *span)
{
	json_t *label = must(json_object());

	json_object_update(label, span);
	json_object_del(label, "lane");
	json_object_del(label, "start");
	json_object_del(label, "end");

	char *key = must(json_dumps(label, JSON_COMPACT));

	if (!json_object_get(indices, key)) {
		json_object_set_new(indices, key,
				    json_integer((json_int_t)json_array_size(labels)));
		json_array_append(labels, label);
	}

	json_int_t index = json_integer_value(json_object_get(indices, key));

	free(key);
	json_decref(label);
	return index;
}

/*
 * Spans are most of a page, so each becomes four numbers: its lane, its label, the time since the
 * start of the span before it, and its length. page/unpack.js undoes this.
 */
static json_t *pack_timeline(json_t *timeline)
{
	json_t *packed = must(json_pack("{s:[], s:[]}", "labels", "numbers")), *span;
	json_t *indices = must(json_object());
	uint64_t previous = 0;
	size_t i;

	json_array_foreach(json_object_get(timeline, "spans"), i, span) {
		uint64_t start = json_get_count(span, "start");
		const json_int_t numbers[] = {
			(json_int_t)json_get_count(span, "lane"),
			find_label(json_object_get(packed, "labels"), indices, span),
			(json_int_t)(start - previous),
			(json_int_t)(json_get_count(span, "end") - start),
		};

		for (size_t k = 0; k < ARRAY_SIZE(numbers); k++)
			json_array_append_new(json_object_get(packed, "numbers"),
					      json_integer(numbers[k]));
		previous = start;
	}
	json_object_update_missing(packed, timeline);
	json_object_del(packed, "spans");
	json_decref(indices);
	return packed;
}

static void pack_timeline_of(json_t *owner)
{
	json_t *timeline = json_object_get(owner, "timeline");

	if (timeline)
		json_object_set_new(owner, "timeline", pack_timeline(timeline));
}

/* The timelines and their list belong to the report, so they are replaced rather than changed. */
static void pack_timelines(json_t *document)
{
	json_t *list = must(json_array()), *timeline, *result, *finding;
	size_t i, k;

	json_array_foreach(json_object_get(document, "timelines"), i, timeline)
		json_array_append_new(list, pack_timeline(timeline));
	json_object_set_new(document, "timelines", list);
	json_array_foreach(json_object_get(document, "results"), i, result) {
		pack_timeline_of(result);
		json_array_foreach(json_object_get(result, "findings"), k, finding)
			pack_timeline_of(finding);
	}
}

/* Results are much alike, so those of a very large run shrink to a twentieth. */
static void compress_later_results(json_t *document)
{
	json_t *results = json_object_get(document, "results");

	if (json_array_size(results) <= PLAIN_RESULTS)
		return;

	json_t *first = must(json_array()), *later = must(json_array()), *result;
	size_t i;

	json_array_foreach(results, i, result)
		json_array_append(i < PLAIN_RESULTS ? first : later, result);

	char *text = must(json_dumps(later, DATA_FORMAT));
	uLongf size = compressBound(strlen(text));
	Bytef *bytes = xmalloc(size);

	must(compress(bytes, &size, (const Bytef *)text, strlen(text)) == Z_OK ? bytes : NULL);

	size_t room = 2 * size + sizeof("====");
	char *base64 = xmalloc(room);

	b64_ntop(bytes, size, base64, room);
	json_object_set_new(document, "later_results", json_string(base64));
	json_object_set_new(document, "results", first);
	free(base64);
	free(bytes);
	free(text);
	json_decref(later);
}

static void write_data(const struct report *report, FILE *out)
{
	json_t *document = report_to_json(report);

	pack_timelines(document);
	compress_later_results(document);
	/* A script's numbers have only 53 bits. */
	json_object_set_new(document, "seed",
			    json_sprintf("%ju", (uintmax_t)json_get_count(document, "seed")));
	json_dump_callback(document, write_without_markup, out, DATA_FORMAT);
	json_decref(document);
}

void report_write_html(const struct report *report, FILE *out)
{
	const char *rest = page_html;

	for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
		fwrite(rest, 1, (size_t)(slot - rest), out);
		if (text_starts_with(slot, "{{title}}"))
			write_title(report, out);
		else if (text_starts_with(slot, "{{style}}"))
			fputs(page_css, out);
		else if (text_starts_with(slot, "{{plain}}"))
			write_plain(report, out);
		else if (text_starts_with(slot, "{{data}}"))
			write_data(report, out);
		else
			fputs(page_js, out);
	}
	fputs(rest, out);
}
