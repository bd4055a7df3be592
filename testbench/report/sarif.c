/* SARIF 2.1.0, which code review reads. */
#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/report/describe.h"
#include "util/file.h"
#include "util/json.h"

#include <libxml/uri.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCHEMA \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

struct sarif {
	char *root;    /* ends with a slash */
	json_t *rules; /* by kind */
	json_t *results, *notifications;
};

/* Tests mostly run in a build folder, and reviewers see paths from the top of the repository. */
static char *find_root(void)
{
	char *here = realpath(".", NULL) ?: xstrdup(""), *root = NULL;

	for (size_t length = strlen(here); length > 1 && !root; length--) {
		char *git = text_format("%.*s/.git", (int)length, here);

		if ((here[length] == '/' || !here[length]) && access(git, F_OK) == 0)
			root = text_format("%.*s/", (int)length, here);
		free(git);
	}
	root = root ?: text_format("%s/", strcmp(here, "/") == 0 ? "" : here);
	free(here);
	return root;
}

static json_t *uri_of(const char *path)
{
	xmlChar *escaped = must(xmlURIEscapeStr((const xmlChar *)path, (const xmlChar *)"/"));
	json_t *uri = json_sprintf("%s%s", *path == '/' ? "file://" : "", escaped);

	xmlFree(escaped);
	return uri;
}

static json_t *message_of(const char *text)
{
	return text ? json_pack("{s:o}", "text", json_text(text)) : NULL;
}

/* @p line may be 0. */
static json_t *place_in(const struct sarif *sarif, const char *file, long line)
{
	char *path = realpath(file, NULL) ?: path_absolute(file);
	bool is_below = text_starts_with(path, sarif->root);
	json_t *place =
		json_pack("{s:{s:o, s:s*}, s:o*}", "artifactLocation", "uri",
			  uri_of(is_below ? path + strlen(sarif->root) : path), "uriBaseId",
			  is_below ? ROOT_ID : NULL, "region",
			  line > 0 ? json_pack("{s:I}", "startLine", (json_int_t)line) : NULL);

	free(path);
	return place;
}

static bool has_file(const struct site *site)
{
	return site->line && site->path && *site->path == '/';
}

static json_t *locate_frame(const struct sarif *sarif, const struct site *frame, const char *label)
{
	return json_pack("{s:o*, s:o*, s:o*}", "physicalLocation",
			 has_file(frame) ? place_in(sarif, frame->path, frame->line) : NULL,
			 "logicalLocations",
			 frame->function ? json_pack("[{s:o, s:s}]", "fullyQualifiedName",
						     json_text(frame->function), "kind", "function")
					 : NULL,
			 "message", message_of(label));
}

/*
 * Review shows only the project's own lines, so a call in a library stands at the line that led to
 * it. NULL if no frame from @p where outwards has a file.
 */
static const struct site *find_reviewed(const struct sarif *sarif, const struct backtrace *stack,
					const char *where)
{
	const struct site *best = NULL;
	bool is_reached = false;

	for (size_t i = 0; i < stack->count; i++) {
		const struct site *frame = stack->frames[i];
		bool is_where = text_equal(frame->where, where);

		is_reached |= is_where;
		if (!is_reached || !has_file(frame) || (!is_where && frame->owner != OWNER_USER))
			continue;
		if (text_starts_with(frame->path, sarif->root) && frame->owner == OWNER_USER)
			return frame;
		if (!best || (best->owner != OWNER_USER && frame->owner == OWNER_USER))
			best = frame;
	}
	return best;
}

static json_t *locate(const struct sarif *sarif, const struct result *result,
		      const struct finding *finding)
{
	const struct site *frame =
		find_reviewed(sarif, finding_get_frames(finding), finding->where);
	const json_t *quote = json_array_get(json_object_get(finding->attachments, "source"), 0);
	const char *quoted = json_get_text(quote, "path");
	struct source_line line;
	json_t *place;

	/* A kernel that is in no file stands at the host's line. */
	for (size_t i = 0; !frame && i < finding->sides.count; i++)
		frame = find_reviewed(sarif, &finding->sides.items[i].backtrace,
				      finding->sides.items[i].where);
	if (frame)
		return locate_frame(sarif, frame, NULL);
	if (quoted && !finding->kernel) {
		place = place_in(sarif, quoted, json_integer_value(json_object_get(quote, "line")));
	} else if (finding->where && site_get_source_line(finding->where, NULL, &line)) {
		place = place_in(sarif, line.path ?: line.file, line.line);
		free(line.file);
	} else {
		place = place_in(sarif, result->file ?: result->name, 0);
	}
	return json_pack("{s:o}", "physicalLocation", place);
}

static json_t *describe_stack(const struct sarif *sarif, const struct backtrace *stack,
			      const char *label)
{
	json_t *frames = must(json_array());

	for (size_t i = 0; i < stack->count; i++) {
		const struct site *frame = stack->frames[i];

		json_array_append_new(frames, json_pack("{s:o, s:o*}", "location",
							locate_frame(sarif, frame, frame->where),
							"module", json_text(frame->module)));
	}
	return json_pack("{s:o*, s:o}", "message", message_of(label), "frames", frames);
}

/* The schema allows no repeats. Takes the reference. */
static void add_once(json_t *array, json_t *item)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		if (json_equal(json_array_get(array, i), item)) {
			json_decref(item);
			return;
		}
	}
	json_array_append_new(array, item);
}

static void add_sides(const struct sarif *sarif, const struct finding *finding, json_t *stacks,
		      json_t *related)
{
	for (size_t i = 0; i < finding->sides.count; i++) {
		const struct event_site *side = &finding->sides.items[i];
		const struct site *frame = find_reviewed(sarif, &side->backtrace, side->where);

		if (side->backtrace.count)
			add_once(stacks, describe_stack(sarif, &side->backtrace, side->label));
		if (frame && !text_equal(side->where, finding->where))
			add_once(related, locate_frame(sarif, frame, side->label));
	}
	if (!json_array_size(stacks) && finding_get_frames(finding)->count)
		add_once(stacks, describe_stack(sarif, finding_get_frames(finding), NULL));
}

static void add_rule(struct sarif *sarif, const struct finding *finding)
{
	const struct rule_info *rule = rule_get(finding->rule);

	json_object_set_new_nocheck(sarif->rules, finding->kind,
				    json_pack("{s:o, s:o, s:o*, s:{s:s}}", "id",
					      json_text(finding->kind), "shortDescription",
					      message_of(finding->kind), "help",
					      message_of(rule->hint), "defaultConfiguration",
					      "level", severity_name(rule->severity)));
}

/* Each line of a group gets its own result, but what only followed from one does not. */
static void add_result(struct sarif *sarif, const struct result *result,
		       const struct finding *finding)
{
	json_t *stacks = must(json_array()), *related = must(json_array());
	char *text = xstrdup(finding->message);

	if (finding->where)
		text_append(&text, "\nat %s", finding->where);
	text_append(&text, "\n");
	for (size_t i = 0; i < finding->related.count; i++)
		if (finding->related.items[i].is_effect)
			describe_related(&text, &finding->related.items[i]);
	if (finding->hint)
		text_append(&text, "hint: %s\n", finding->hint);
	if (finding->rerun)
		text_append(&text, "rerun: %s\n", finding->rerun);
	text[strlen(text) - 1] = '\0';
	add_rule(sarif, finding);
	add_sides(sarif, finding, stacks, related);
	json_array_append_new(
		sarif->results,
		json_pack("{s:o, s:s, s:o, s:[o], s:o, s:o, s:o*, s:I, s:{s:o, s:s}}", "ruleId",
			  json_text(finding->kind), "level", severity_name(finding->severity),
			  "message", message_of(text), "locations", locate(sarif, result, finding),
			  "relatedLocations", related, "stacks", stacks, "partialFingerprints",
			  finding->fingerprint
				  ? json_pack("{s:o}", "clrig/v1", json_text(finding->fingerprint))
				  : NULL,
			  "occurrenceCount", (json_int_t)finding->count, "properties", "test",
			  json_text(result->name), "blame", blame_name(finding->blame)));
	free(text);
	for (size_t i = 0; i < finding->related.count; i++)
		if (!finding->related.items[i].is_effect)
			add_result(sarif, result, &finding->related.items[i]);
}

static void notify(struct sarif *sarif, const char *level, const char *lead, const char *sentence)
{
	char *text = text_format("%s%s", lead, sentence);

	json_array_append_new(sarif->notifications,
			      json_pack("{s:s, s:o}", "level", level, "message", message_of(text)));
	free(text);
}

static void add_report(struct sarif *sarif, const struct report *report)
{
	const char *sentence;
	json_t *value;

	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = report->results[i];

		for (size_t k = 0; k < result->findings.count; k++) {
			const struct finding *finding = &result->findings.items[k];

			if (finding_is_trouble(finding))
				notify(sarif, "error", "", finding->message);
			else
				add_result(sarif, result, finding);
		}
	}
	if (report_get_shortfall(report))
		notify(sarif, "error", "", report_get_shortfall(report));
	json_object_foreach(report->notes, sentence, value)
		notify(sarif, "note", "", sentence);
	json_object_foreach(report->unchecked, sentence, value)
		notify(sarif, "note", "unchecked: ", sentence);
}

void report_write_sarif(const struct report *report, FILE *out)
{
	struct sarif sarif = {find_root(), must(json_object()), must(json_array()),
			      must(json_array())};
	json_t *rules = must(json_array()), *rule;
	const char *kind;
	bool is_whole = !report_get_totals(report).trouble && !report_get_shortfall(report);

	add_report(&sarif, report);
	json_object_foreach(sarif.rules, kind, rule)
		json_array_append(rules, rule);

	json_t *invocation =
		json_pack("{s:b, s:i, s:o*, s:o}", "executionSuccessful", is_whole, "exitCode",
			  report_get_exit_status(report), "commandLine", json_text(report->command),
			  "toolExecutionNotifications", sarif.notifications);
	json_t *log = must(json_pack(
		"{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:[o], s:{s:{s:o}}, s:o}]}", "$schema",
		SCHEMA, "version", "2.1.0", "runs", "tool", "driver", "name", "clrig", "version",
		PACKAGE_VERSION, "rules", rules, "invocations", invocation, "originalUriBaseIds",
		ROOT_ID, "uri", uri_of(sarif.root), "results", sarif.results));

	json_dumpf(log, out, JSON_INDENT(2));
	fputc('\n', out);
	json_decref(log);
	json_decref(sarif.rules);
	free(sarif.root);
}
