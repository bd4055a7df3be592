#include "config.h"

#include "testbench/finding/suppressions.h"

#include "util/file.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_SIZE (16 << 20)
#define KIND_CHARACTERS "abcdefghijklmnopqrstuvwxyz-*?"

struct suppression {
	size_t line;
	const char *kind, *place; /* globs, within the file's text */
	json_t *causes;		  /* a set, of those that it has covered */
};

struct suppressions {
	char *path, *text;
	struct suppression *rules;
	size_t n_rules;
};

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

static int parse_line(struct suppressions *suppressions, char *text, size_t line, char **error)
{
	char *place = trim(strsep(&text, "#"));

	if (!*place)
		return 0;

	const char *kind = trim(strsep(&place, ":"));

	place = place ? trim(place) : NULL;
	if (!place || !*place || !*kind || kind[strspn(kind, KIND_CHARACTERS)])
		return FAIL(error, "%s:%zu: expected KIND:PLACE, such as leak:driver.c:88",
			    suppressions->path, line);
	*PUSH(suppressions->rules, suppressions->n_rules) =
		(struct suppression){line, kind, place, must(json_object())};
	return 0;
}

struct suppressions *suppressions_load(const char *path, char **error)
{
	struct suppressions *suppressions = xcalloc(1, sizeof(*suppressions));
	size_t size = 0;
	char *rest = suppressions->text = file_read(path, MAX_FILE_SIZE, &size);
	int rc = rest ? 0 : FAIL(error, "%s: %s", path, strerror(errno));

	suppressions->path = xstrdup(path);
	if (rest && strlen(rest) != size)
		rc = FAIL(error, "%s: not a text file", path);
	for (size_t line = 1; rc == 0 && rest; line++)
		rc = parse_line(suppressions, strsep(&rest, "\n"), line, error);
	if (rc == 0)
		return suppressions;
	suppressions_free(suppressions);
	return NULL;
}

void suppressions_free(struct suppressions *suppressions)
{
	if (!suppressions)
		return;
	for (size_t i = 0; i < suppressions->n_rules; i++)
		json_decref(suppressions->rules[i].causes);
	free(suppressions->rules);
	free(suppressions->path);
	free(suppressions->text);
	free(suppressions);
}

/* A file's name alone stands for all of its lines. */
static bool matches_any(const char *pattern, const char *places)
{
	char *with_line = text_format("%s:[0-9]*", pattern);
	char *copy = xstrdup(places);
	bool found = false;

	for (char *rest = copy; rest && !found;) {
		const char *place = strsep(&rest, "\n");

		found = fnmatch(pattern, place, 0) == 0 || fnmatch(with_line, place, 0) == 0;
	}
	free(copy);
	free(with_line);
	return found;
}

static void count(struct suppression *rule, const struct finding *finding)
{
	char *cause = text_format("%s %s %s", finding->kind, finding->where ? finding->where : "",
				  finding->subject ? finding->subject : "");

	json_object_set_new_nocheck(rule->causes, cause, json_true());
	free(cause);
}

bool suppressions_cover(struct suppressions *suppressions, const struct finding *finding,
			const char *frames)
{
	for (size_t i = 0; suppressions && i < suppressions->n_rules; i++) {
		struct suppression *rule = &suppressions->rules[i];

		if (fnmatch(rule->kind, finding->kind, 0) == 0 &&
		    (matches_any(rule->place, finding->where ? finding->where : "") ||
		     matches_any(rule->place, frames))) {
			count(rule, finding);
			return true;
		}
	}
	return false;
}

void suppressions_report(const struct suppressions *suppressions, struct report *report)
{
	if (!suppressions)
		return;

	json_t *rules = must(json_array());
	char *lines = xstrdup("");
	size_t total = 0;

	for (size_t i = 0; i < suppressions->n_rules; i++) {
		const struct suppression *rule = &suppressions->rules[i];
		size_t covered = json_object_size(rule->causes);
		char *text = text_format("%s:%s", rule->kind, rule->place);

		json_array_append_new(
			rules, json_pack("{s:I, s:o, s:I}", "line", (json_int_t)rule->line, "rule",
					 json_text(text), "count", (json_int_t)covered));
		if (covered)
			text_append(&lines, "  %zu by %s\n", covered, text);
		total += covered;
		free(text);
	}

	char *summary = text_format("%zu finding%s suppressed by %s\n%s", total, text_plural(total),
				    suppressions->path, lines);

	report_set_section(report, "suppressed",
			   json_pack("{s:I, s:o}", "count", (json_int_t)total, "rules", rules),
			   summary);
	free(summary);
	free(lines);
}
