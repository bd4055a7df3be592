#include "config.h"

#include "testbench/finding/suppressions.h"

#include "testbench/finding/fingerprint.h"
#include "util/file.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_SIZE (16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FINGERPRINT_GLOB "*@[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define KIND_CHARACTERS "abcdefghijklmnopqrstuvwxyz-*?"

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
	*PUSH(suppressions->items, suppressions->count) =
		(struct suppression){line,
				     kind,
				     place,
				     text_format("%s:[0-9]*", place),
				     fnmatch(FINGERPRINT_GLOB, place, 0) == 0,
				     must(json_object())};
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
	if (rest && text_starts_with(rest, BYTE_ORDER_MARK))
		rest += strlen(BYTE_ORDER_MARK);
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
	for (size_t i = 0; i < suppressions->count; i++) {
		free(suppressions->items[i].place_with_line);
		json_decref(suppressions->items[i].matched);
	}
	free(suppressions->items);
	free(suppressions->path);
	free(suppressions->text);
	free(suppressions);
}

/* A file's name alone stands for all of its lines. */
static bool matches(const struct suppression *suppression, const char *name)
{
	return name && (fnmatch(suppression->place, name, 0) == 0 ||
			fnmatch(suppression->place_with_line, name, 0) == 0);
}

static bool matches_stack(const struct suppression *suppression, const struct backtrace *backtrace)
{
	const struct site *top = backtrace_top(backtrace);

	for (size_t i = 0; i < backtrace->count; i++) {
		const struct site *frame = backtrace->frames[i];

		if (matches(suppression, frame->module) ||
		    (site_is_shown(frame, top) && (matches(suppression, frame->where) ||
						   matches(suppression, basename(frame->where)) ||
						   matches(suppression, frame->function))))
			return true;
	}
	return false;
}

/* Making @p fingerprints reads source files, so it is left until they are needed. */
static bool covers(const struct suppression *suppression, const struct finding *finding,
		   json_t **fingerprints)
{
	if (fnmatch(suppression->kind, finding->kind, 0) != 0)
		return false;
	if (suppression->is_fingerprint) {
		*fingerprints = *fingerprints ?: fingerprint_list_matching(finding);
		return json_object_get(*fingerprints, suppression->place);
	}
	for (size_t i = 0; i < finding->sides.count; i++)
		if (matches_stack(suppression, &finding->sides.items[i].backtrace))
			return true;
	/* A wrong result is only placed at the last launch, whose callers may have no part in it.
	 */
	if (finding->rule == RULE_CRASH && matches_stack(suppression, finding_get_frames(finding)))
		return true;
	return matches(suppression, finding->where ? finding->where : "");
}

bool suppressions_match(struct suppressions *suppressions, const struct finding *finding)
{
	struct suppression *found = NULL;
	json_t *fingerprints = NULL;

	for (size_t i = 0; suppressions && !found && i < suppressions->count; i++)
		if (covers(&suppressions->items[i], finding, &fingerprints))
			found = &suppressions->items[i];
	json_decref(fingerprints);
	if (!found)
		return false;

	char *key = text_format("%s %s %s", finding->kind, finding->where ? finding->where : "",
				finding->subject ? finding->subject : "");

	json_object_set_new_nocheck(found->matched, key, json_true());
	free(key);
	return true;
}

void suppressions_apply(struct suppressions *suppressions, struct findings *findings)
{
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++) {
		if (suppressions_match(suppressions, &findings->items[i]))
			finding_clear(&findings->items[i]);
		else
			findings->items[kept++] = findings->items[i];
	}
	findings->count = kept;
}
