#include "config.h"

#include "testbench/finding/fingerprint.h"

#include "util/digest.h"
#include "util/file.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_BYTES (16 << 20)

/* Moves @p text on to the next line. White space does not count. */
static uint64_t digest_line(const char **text)
{
	uint64_t digest = 0;

	for (; **text && **text != '\n'; ++*text)
		if (!isspace((unsigned char)**text))
			digest = (digest ^ (unsigned char)**text) * 0x100000001b3U + 1;
	*text += **text != '\0';
	return digest;
}

/* Of a line, counted from 0, and of how many before it read the same; 0 if there is no such line.
 */
static uint64_t digest_line_in(const char *text, long index)
{
	const char *rest = text;
	uint64_t line, same = 0;

	for (long i = 0; i < index && *rest; i++)
		digest_line(&rest);
	if (!*rest)
		return 0;
	line = digest_line(&rest);
	for (long i = 0; i < index; i++)
		same += digest_line(&text) == line;
	return line + same;
}

static uint64_t digest_source(const char *where, const struct site *site)
{
	struct source_line place;
	struct stat status;

	if (!site_get_source_line(where, site, &place))
		return 0;
	if (site && site->excerpt) {
		free(place.file);
		return digest_line_in(site->excerpt, place.line - site->excerpt_line);
	}

	const char *path = place.path ?: place.file;
	char *text = stat(path, &status) == 0 && S_ISREG(status.st_mode)
			     ? file_read(path, MAX_FILE_BYTES, NULL)
			     : NULL;
	uint64_t digest = text ? digest_line_in(text, place.line - 1) : 0;

	free(text);
	free(place.file);
	return digest;
}

static char *format(const char *name, const struct finding *finding, enum severity severity,
		    uint64_t digest)
{
	char *safe = path_safe_name(name);

	digest = digest_text(digest_text(digest, finding->kind), severity_name(severity));
	text_append(&safe, "@%08" PRIx32, (uint32_t)digest);
	return safe;
}

/* A kernel that is in no file has a name that changes with any edit, and so do offsets in code. */
static char *make_at(const struct finding *finding, enum severity severity, const char *where,
		     const struct site *site)
{
	bool has_line = !site || site->line || !site->module;
	const char *base = basename(where), *function = site ? site->function : NULL;
	char *name = site && site->excerpt ? xstrdup("source")
		     : has_line		   ? text_format("%.*s", (int)strcspn(base, ":"), base)
					   : xstrdup(site->module);
	/* A kernel's line may have several variables or mutants. */
	const char *subject =
		finding->kernel || finding->blame == BLAME_FIRMWARE ? finding->subject : NULL;
	uint64_t line = digest_source(where, site);
	char *text = text_format("%s %s %s %" PRIx64 " %s", name, function ?: "", subject ?: "",
				 line, line || (!has_line && function) ? "" : base);
	char *fingerprint = format(name, finding, severity, digest_text(0, text));

	free(text);
	free(name);
	return fingerprint;
}

/* Which of its lines such a race is first seen at is a matter of chance. */
static bool is_named_by_subject(const struct finding *finding)
{
	return finding->is_global && finding->subject && finding->sides.count > 1;
}

static char *make(const struct finding *finding, enum severity severity)
{
	const struct rule_info *rule = rule_get(finding->rule);
	bool is_failure = rule->harm == HARM_RESULT || finding->rule == RULE_EXIT;

	/* The first stage is the plain run. Its failure is placed only by a guess. */
	if (!finding->where || rule->class == CLASS_TROUBLE ||
	    (rule->class == CLASS_SYMPTOM && is_failure && !finding->stage))
		return NULL;
	if (is_named_by_subject(finding))
		return format(finding->subject, finding, severity,
			      digest_text(0, finding->subject));
	return make_at(finding, severity, finding->where, finding_get_site(finding));
}

char *fingerprint_make(const struct finding *finding)
{
	return make(finding, finding->severity);
}

static void add(json_t *set, char *fingerprint)
{
	if (fingerprint)
		json_object_set_new_nocheck(set, fingerprint, json_true());
	free(fingerprint);
}

static bool is_race(const struct finding *finding)
{
	return finding->rule == RULE_DATA_RACE || finding->rule == RULE_ARG_RACE ||
	       finding->rule == RULE_UNORDERED_ACCESS || finding->rule == RULE_DEADLOCK;
}

static void add_all(json_t *set, const struct finding *finding, enum severity severity)
{
	add(set, make(finding, severity));
	/* Either side of a race may come first. */
	for (size_t i = 0; is_race(finding) && i < finding->sides.count; i++) {
		const struct event_site *side = &finding->sides.items[i];
		const struct site *site = backtrace_find(&side->backtrace, side->where);

		if (side->where)
			add(set, make_at(finding, severity, side->where,
					 site ?: site_find(side->where)));
	}
}

json_t *fingerprint_list_matching(const struct finding *finding)
{
	json_t *set = must(json_object());

	add_all(set, finding, SEVERITY_ERROR);
	if (finding->severity != SEVERITY_ERROR)
		add_all(set, finding, finding->severity);
	return set;
}
