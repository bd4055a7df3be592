/* A report's timelines in the Trace Event format, which Perfetto opens. */
#include "config.h"

#include "testbench/report/internal.h"

#include "util/json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The slices of a track must nest, so a lane whose spans overlap otherwise gets more tracks. */
#define MAX_DEPTH 16
/* Times are fractions of microseconds. Rounding must not make a slice outlast its parent. */
#define NESTING_MARGIN_NS 2

struct track {
	json_int_t tid;
	uint64_t ends[MAX_DEPTH]; /* of the slices that are open, outermost first */
	size_t depth;
};

struct lane {
	json_int_t pid;
	struct track *tracks;
	size_t count;
};

struct trace {
	FILE *out;
	size_t n_events;
	json_int_t last_id; /* processes and tracks are numbered together */
};

static void emit(struct trace *trace, json_t *event)
{
	if (!event)
		return;
	fputs(trace->n_events++ ? ",\n" : "\n", trace->out);
	json_dumpf(event, trace->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
	json_decref(event);
}

static void emit_metadata(struct trace *trace, const char *name, json_int_t pid, json_int_t tid,
			  const char *key, json_t *value)
{
	emit(trace, json_pack("{s:s, s:s, s:i, s:I, s:I, s:{s:o}}", "name", name, "ph", "M", "ts",
			      0, "pid", pid, "tid", tid, "args", key, value));
}

static json_int_t add_process(struct trace *trace, json_t *name)
{
	json_int_t pid = ++trace->last_id;

	emit_metadata(trace, "process_name", pid, pid, "name", name);
	emit_metadata(trace, "process_sort_index", pid, pid, "sort_index", json_integer(pid));
	return pid;
}

static json_int_t add_track(struct trace *trace, json_int_t pid, json_t *name, size_t rank)
{
	json_int_t tid = ++trace->last_id;

	emit_metadata(trace, "thread_name", pid, tid, "name", name);
	emit_metadata(trace, "thread_sort_index", pid, tid, "sort_index",
		      json_integer((json_int_t)rank));
	return tid;
}

/* Takes @p args. Without @p end it is an instant. */
static void emit_slice(struct trace *trace, json_int_t pid, json_int_t tid, const char *category,
		       const char *name, uint64_t start, const uint64_t *end, json_t *args)
{
	emit(trace, json_pack("{s:s, s:s, s:s, s:s*, s:f, s:o*, s:I, s:I, s:o}", "name", name,
			      "cat", category, "ph", end ? "X" : "i", "s", end ? NULL : "t", "ts",
			      (double)start / 1e3, "dur",
			      end ? json_real((double)(*end - start) / 1e3) : NULL, "pid", pid,
			      "tid", tid, "args", args));
}

/* Spans come in the order of their starts. */
static bool track_take(struct track *track, uint64_t start, uint64_t *end)
{
	while (track->depth && track->ends[track->depth - 1] + NESTING_MARGIN_NS <= start)
		track->depth--;

	uint64_t limit = track->depth ? track->ends[track->depth - 1] : UINT64_MAX;

	if (track->depth == MAX_DEPTH || limit < start + NESTING_MARGIN_NS ||
	    (*end > limit && *end - limit > track->depth * NESTING_MARGIN_NS))
		return false;
	*end = track->ends[track->depth++] = MIN(*end, limit - NESTING_MARGIN_NS);
	return true;
}

static const char *text_or_empty(const json_t *object, const char *key)
{
	const char *text = json_get_text(object, key);

	return text ? text : "";
}

static void add_span(struct trace *trace, struct lane *lanes, const json_t *described, json_t *span)
{
	static const char *const details[] = {"where", "status", "mark", "unfinished"};
	size_t index = json_get_count(span, "lane"), row = 0;
	uint64_t start = json_get_count(span, "start"), end = json_get_count(span, "end");
	bool is_instant = end <= start;

	if (index >= json_array_size(described))
		return;

	struct lane *lane = &lanes[index];

	while (!is_instant && row < lane->count && !track_take(&lane->tracks[row], start, &end))
		row++;
	if (row == lane->count) {
		const char *name = text_or_empty(json_array_get(described, index), "name");

		PUSH(lane->tracks, lane->count)->tid =
			add_track(trace, lane->pid, json_sprintf("%s (more)", name), index + 1);
		track_take(&lane->tracks[row], start, &end);
	}

	bool failed = text_equal(json_get_text(span, "mark"), "failed");
	char *name = text_format("%s%s", failed ? "FAILED: " : "", text_or_empty(span, "name"));
	json_t *args = must(json_object());

	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		json_object_set(args, details[i], json_object_get(span, details[i]));
	emit_slice(trace, lane->pid, lane->tracks[row].tid, text_or_empty(span, "kind"), name,
		   start, is_instant ? NULL : &end, args);
	free(name);
}

static void add_remark(struct trace *trace, json_int_t pid, const char *name, const json_t *range,
		       json_t *args)
{
	uint64_t start = json_get_count(range, "start"), end = json_get_count(range, "end");

	emit_slice(trace, pid, add_track(trace, pid, json_string(name), 0), "clrig", name, start,
		   end > start ? &end : NULL, args);
}

/* @p finding may be NULL. */
static void add_timeline(struct trace *trace, const char *title, const json_t *timeline,
			 const json_t *finding)
{
	const json_t *described = json_object_get(timeline, "lanes");
	const json_t *failure = json_object_get(timeline, "failure");
	json_t *cut = json_object_get(timeline, "cut"), *item;
	struct lane *lanes = xcalloc(json_array_size(described) + 1, sizeof(*lanes));
	uint64_t process = 0;
	json_int_t pid = 0;
	size_t i;

	json_array_foreach(described, i, item) {
		if (!pid || json_get_count(item, "process") != process) {
			process = json_get_count(item, "process");
			pid = add_process(
				trace, json_sprintf("%s (process %ju)", title, (uintmax_t)process));
		}
		lanes[i].pid = pid;
		PUSH(lanes[i].tracks, lanes[i].count)->tid =
			add_track(trace, pid, json_string(text_or_empty(item, "name")), i + 1);
	}
	if (pid && failure)
		add_remark(trace, lanes[0].pid, "failing interleaving", failure,
			   json_pack("{s:s*, s:s*, s:s*}", "message",
				     json_get_text(finding, "message"), "where",
				     json_get_text(finding, "where"), "rerun",
				     json_get_text(finding, "rerun")));
	if (pid && cut)
		add_remark(trace, lanes[0].pid, "the part that was kept", cut,
			   json_pack("{s:O*, s:O*}", "spans left out before",
				     json_object_get(cut, "earlier"), "spans left out after",
				     json_object_get(cut, "later")));
	json_array_foreach(json_object_get(timeline, "spans"), i, item)
		add_span(trace, lanes, described, item);
	for (i = 0; i < json_array_size(described); i++)
		free(lanes[i].tracks);
	free(lanes);
}

static void add_result(struct trace *trace, const json_t *result)
{
	const char *name = text_or_empty(result, "name");
	json_t *finding;
	size_t i;

	json_array_foreach(json_object_get(result, "findings"), i, finding) {
		const json_t *timeline = json_object_get(finding, "timeline");

		if (!timeline)
			continue;

		char *title = text_format("%s: %s", name, text_or_empty(finding, "kind"));

		add_timeline(trace, title, timeline, finding);
		free(title);
	}
	if (json_object_get(result, "timeline"))
		add_timeline(trace, name, json_object_get(result, "timeline"), NULL);
}

void report_write_trace(const struct report *report, FILE *out)
{
	json_t *document = report_to_json(report), *item;
	char *title = text_format("clrig %s", text_or_empty(document, "verb"));
	struct trace trace = {.out = out};
	size_t i;

	fputs("{\"traceEvents\":[", out);
	json_array_foreach(json_object_get(document, "timelines"), i, item)
		add_timeline(&trace, title, item, NULL);
	json_array_foreach(json_object_get(document, "results"), i, item)
		add_result(&trace, item);
	if (!trace.n_events)
		add_remark(&trace, add_process(&trace, json_string(title)),
			   "no timeline was recorded", NULL, json_object());

	json_t *about = json_pack("{s:s, s:O, s:O}", "command", title, "verdict",
				  json_object_get(document, "verdict"), "seed",
				  json_object_get(document, "seed"));

	fputs("\n],\"displayTimeUnit\":\"ns\",\"otherData\":", out);
	json_dumpf(about, out, JSON_COMPACT);
	fputs("}\n", out);
	json_decref(about);
	free(title);
	json_decref(document);
}
