#include "config.h"

#include "testbench/finding/finding.h"

#include "util/json.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_MAX 4
#define REPLACEMENT "\xef\xbf\xbd"

static const char *const blame_names[] = {
	[BLAME_UNKNOWN] = "unknown",   [BLAME_HOST] = "host",	  [BLAME_DRIVER] = "driver",
	[BLAME_FIRMWARE] = "firmware", [BLAME_DEVICE] = "device",
};

static const char *const owner_names[] = {
	[OWNER_USER] = "user",	     [OWNER_INSTALLED] = "installed", [OWNER_BINDING] = "binding",
	[OWNER_WRAPPER] = "wrapper", [OWNER_SYSTEM] = "system",
};

/* A finding's strings, under their JSON keys. */
static const struct member {
	const char *key;
	size_t offset;
} members[] = {
	{"kind", offsetof(struct finding, kind)},
	{"message", offsetof(struct finding, message)},
	{"detail", offsetof(struct finding, detail)},
	{"hint", offsetof(struct finding, hint)},
	{"where", offsetof(struct finding, where)},
	{"subject", offsetof(struct finding, subject)},
	{"kernel", offsetof(struct finding, kernel)},
	{"rerun", offsetof(struct finding, rerun)},
	{"fingerprint", offsetof(struct finding, fingerprint)},
};

static const char *const attachment_keys[] = {"source", "picture", "timeline"};

static char **member_of(struct finding *finding, const struct member *member)
{
	return (char **)((char *)finding + member->offset);
}

const char *severity_name(enum severity severity)
{
	return severity == SEVERITY_WARNING ? "warning" : "error";
}

const char *blame_name(enum blame blame)
{
	return blame_names[blame];
}

PRINTF(4, 0)
static struct finding *append(struct findings *findings, enum rule rule, enum blame blame,
			      const char *format, va_list args)
{
	const struct rule_info *info = rule_get(rule);
	struct finding *finding = PUSH(findings->items, findings->count);

	*finding =
		(struct finding){.rule = rule,
				 .kind = xstrdup(info->name),
				 .severity = info->severity,
				 .blame = blame,
				 .message = text_vformat(format, args),
				 .hint = info->class == CLASS_SYMPTOM ? NULL : xstrdup(info->hint),
				 .count = 1};
	return finding;
}

struct finding *findings_append(struct findings *findings, enum rule rule, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding = append(findings, rule, rule_get(rule)->blame, format, args);
	va_end(args);
	return finding;
}

struct finding *findings_append_blamed(struct findings *findings, enum rule rule, enum blame blame,
				       const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding = append(findings, rule, blame, format, args);
	va_end(args);
	return finding;
}

void finding_set_rule(struct finding *finding, enum rule rule)
{
	finding->rule = rule;
	text_replace(&finding->kind, "%s", rule_name(rule));
}

const struct backtrace *finding_get_frames(const struct finding *finding)
{
	static const struct backtrace none;

	for (size_t i = 0; i < finding->sides.count; i++)
		if (text_equal(finding->sides.items[i].where, finding->where) &&
		    finding->sides.items[i].backtrace.count)
			return &finding->sides.items[i].backtrace;
	return backtrace_find(&finding->frames, finding->where) ? &finding->frames : &none;
}

const struct site *finding_get_site(const struct finding *finding)
{
	return backtrace_find(finding_get_frames(finding), finding->where)
		       ?: site_find(finding->where);
}

static void place(struct finding *finding, const char *where, const struct backtrace *backtrace)
{
	text_replace(&finding->where, "%s", where);
	free(finding->frames.frames);
	finding->frames = backtrace_copy(backtrace);
}

void finding_place_at(struct finding *finding, const struct backtrace *backtrace)
{
	if (backtrace->count)
		place(finding, backtrace_top(backtrace)->where, backtrace);
}

void finding_place_with(struct finding *finding, const struct finding *other)
{
	if (other && other->where)
		place(finding, other->where, finding_get_frames(other));
}

void finding_add_side(struct finding *finding, const char *where)
{
	if (where)
		PUSH(finding->sides.items, finding->sides.count)->where = xstrdup(where);
}

bool finding_has_site(const struct finding *finding, const char *where)
{
	for (size_t i = 0; where && i < finding->sides.count; i++)
		if (text_equal(finding->sides.items[i].where, where))
			return true;
	return where && text_equal(finding->where, where);
}

bool finding_is_between_threads(const struct finding *finding)
{
	const struct event_site *sides = finding->sides.items;

	for (size_t i = 1; i < finding->sides.count; i++)
		if (sides[0].thread && sides[i].thread && sides[i].thread != sides[0].thread)
			return true;
	return false;
}

void event_sites_add_copy(struct event_sites *sites, const struct event_site *site)
{
	struct event_site *copy = PUSH(sites->items, sites->count);

	*copy = (struct event_site){xstrdup(site->where), xstrdup(site->label), site->thread,
				    backtrace_copy(&site->backtrace)};
}

static void event_sites_clear(struct event_sites *sites)
{
	for (size_t i = 0; i < sites->count; i++) {
		free(sites->items[i].where);
		free(sites->items[i].label);
		free(sites->items[i].backtrace.frames);
	}
	free(sites->items);
}

void finding_clear(struct finding *finding)
{
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		free(*member_of(finding, &members[i]));
	free(finding->circumstance);
	free(finding->frames.frames);
	event_sites_clear(&finding->sides);
	event_sites_clear(&finding->history);
	event_sites_clear(&finding->other_paths);
	findings_clear(&finding->related);
	json_decref(finding->attachments);
}

bool finding_can_do_harm(const struct finding *finding)
{
	return finding->severity == SEVERITY_ERROR && rule_get(finding->rule)->harm != HARM_NONE;
}

void finding_attach(struct finding *finding, const char *key, json_t *value)
{
	if (value && !finding->attachments)
		finding->attachments = must(json_object());
	if (value)
		json_object_set_new(finding->attachments, key, value);
	else
		json_object_del(finding->attachments, key);
}

static bool is_repeat(const struct finding *a, const struct finding *b)
{
	return a->severity == b->severity && text_equal(a->kind, b->kind) &&
	       text_equal(a->where, b->where) && text_equal(a->subject, b->subject) &&
	       (a->where || a->subject || text_equal(a->message, b->message));
}

static void absorb(struct finding *known, struct finding *again)
{
	size_t count = known->count + again->count;

	if (json_object_size(again->attachments) > json_object_size(known->attachments)) {
		finding_clear(known);
		*known = *again;
	} else {
		finding_clear(again);
	}
	known->count = count;
}

void findings_merge(struct findings *into, struct findings *from)
{
	for (size_t i = 0; i < from->count; i++) {
		struct finding *finding = &from->items[i];
		size_t known = 0;

		while (known < into->count && !is_repeat(&into->items[known], finding))
			known++;
		if (known == into->count) {
			*PUSH(into->items, into->count) = *finding;
			continue;
		}
		absorb(&into->items[known], finding);
	}
	free(from->items);
	*from = (struct findings){0};
}

void findings_take(struct findings *from, enum rule rule, struct findings *to)
{
	size_t kept = 0;

	for (size_t i = 0; i < from->count; i++) {
		if (from->items[i].rule != rule)
			from->items[kept++] = from->items[i];
		else if (to)
			*PUSH(to->items, to->count) = from->items[i];
		else
			finding_clear(&from->items[i]);
	}
	from->count = kept;
}

struct finding *findings_find_last(const struct findings *findings, enum rule rule)
{
	for (size_t i = findings->count; i--;)
		if (findings->items[i].rule == rule)
			return &findings->items[i];
	return NULL;
}

void findings_set_severity(struct findings *findings, enum rule rule, enum severity severity)
{
	for (size_t i = 0; i < findings->count; i++)
		if (findings->items[i].rule == rule)
			findings->items[i].severity = severity;
}

struct finding *findings_find_error(const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i].severity == SEVERITY_ERROR)
			return &findings->items[i];
	}
	return NULL;
}

bool findings_have_error(const struct findings *findings)
{
	return findings_find_error(findings) != NULL;
}

void findings_clear(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		finding_clear(&findings->items[i]);
	free(findings->items);
	*findings = (struct findings){0};
}

static void add_sites(json_t *set, const struct finding *finding)
{
	if (finding->where)
		json_object_set_new_nocheck(set, finding->where, json_true());
	for (size_t i = 0; i < finding->sides.count; i++)
		if (finding->sides.items[i].where)
			json_object_set_new_nocheck(set, finding->sides.items[i].where,
						    json_true());
}

json_t *finding_list_sites(const struct finding *finding)
{
	json_t *set = must(json_object());

	add_sites(set, finding);
	for (size_t i = 0; i < finding->related.count; i++)
		if (!finding->related.items[i].is_effect)
			add_sites(set, &finding->related.items[i]);
	return set;
}

/* The JSON's `sides`: one a line, if there are several. Both sides of a race may be one line. */
static json_t *sides_to_json(const struct finding *finding)
{
	json_t *sites = finding_list_sites(finding), *unused, *value = NULL;
	const char *where;
	char *lines = NULL;

	json_object_foreach(sites, where, unused)
		text_append(&lines, "%s%s", lines ? "\n" : "", where);
	if (json_object_size(sites) == 1 && finding->sides.count > 1)
		text_replace(&lines, "%s\n%s", lines, lines);
	if (json_object_size(sites) > 1 || finding->sides.count > 1)
		value = json_text(lines);
	json_decref(sites);
	free(lines);
	return value;
}

static json_t *backtrace_to_json(const struct backtrace *backtrace)
{
	json_t *frames = must(json_array());

	for (size_t i = 0; i < backtrace->count; i++) {
		const struct site *site = backtrace->frames[i];
		json_t *frame = json_pack(
			"{s:o, s:o?, s:o?, s:I, s:o?, s:s, s:o*}", "where", json_text(site->where),
			"function", json_text(site->function), "file", json_text(site->path),
			"line", (json_int_t)site->line, "module", json_text(site->module), "owner",
			owner_names[site->owner], "excerpt", json_text(site->excerpt));

		if (site->excerpt)
			json_object_set_new(frame, "excerpt_line",
					    json_integer(site->excerpt_line));
		json_array_append_new(frames, frame);
	}
	return frames;
}

static struct backtrace backtrace_from_json(const json_t *frames)
{
	struct backtrace backtrace = {0};

	for (size_t i = 0; i < json_array_size(frames); i++) {
		const json_t *frame = json_array_get(frames, i);
		struct site site = {
			.where = json_get_text(frame, "where"),
			.function = json_get_text(frame, "function"),
			.path = json_get_text(frame, "file"),
			.module = json_get_text(frame, "module"),
			.line = (unsigned int)json_integer_value(json_object_get(frame, "line")),
			.excerpt = json_get_text(frame, "excerpt"),
			.excerpt_line = (unsigned int)json_integer_value(
				json_object_get(frame, "excerpt_line")),
		};

		for (size_t k = 0; k < ARRAY_SIZE(owner_names); k++)
			if (text_equal(json_get_text(frame, "owner"), owner_names[k]))
				site.owner = (enum site_owner)k;
		if (site.where)
			*PUSH(backtrace.frames, backtrace.count) = site_intern(&site);
	}
	return backtrace;
}

static bool has_stacks(const struct event_sites *sides)
{
	for (size_t i = 0; i < sides->count; i++)
		if (sides->items[i].backtrace.count)
			return true;
	return false;
}

static json_t *stacks_to_json(const struct event_sites *sides)
{
	json_t *stacks = must(json_array());

	for (size_t i = 0; i < sides->count; i++) {
		const struct event_site *side = &sides->items[i];

		json_array_append_new(stacks, json_pack("{s:o*, s:o*, s:I, s:o}", "where",
							json_text(side->where), "label",
							json_text(side->label), "thread",
							(json_int_t)side->thread, "frames",
							backtrace_to_json(&side->backtrace)));
	}
	return stacks;
}

static void stacks_from_json(struct event_sites *sides, const json_t *stacks)
{
	for (size_t i = 0; i < json_array_size(stacks); i++) {
		const json_t *stack = json_array_get(stacks, i);
		struct backtrace backtrace = backtrace_from_json(json_object_get(stack, "frames"));

		*PUSH(sides->items, sides->count) = (struct event_site){
			xstrdup(json_get_text(stack, "where")),
			xstrdup(json_get_text(stack, "label")),
			(uint32_t)json_integer_value(json_object_get(stack, "thread")), backtrace};
	}
}

static json_t *finding_to_json(struct finding *finding)
{
	const struct site *site = finding_get_site(finding);
	json_t *object = must(json_pack("{s:o, s:s, s:s}", "kind", json_text(finding->kind),
					"severity", severity_name(finding->severity), "blame",
					blame_name(finding->blame)));

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		const char *text = *member_of(finding, &members[i]);

		if (text)
			json_object_set_new(object, members[i].key, json_text(text));
	}
	json_object_set_new(object, "count", json_integer((json_int_t)finding->count));
	json_object_set_new(object, "sides", sides_to_json(finding));
	if (site && site->function)
		json_object_set_new(object, "function", json_text(site->function));
	if (finding_get_frames(finding)->count)
		json_object_set_new(object, "frames",
				    backtrace_to_json(finding_get_frames(finding)));
	if (finding->kernel || has_stacks(&finding->sides))
		json_object_set_new(object, "stacks", stacks_to_json(&finding->sides));
	if (finding->reproduced.tried)
		json_object_set_new(object, "reproduced",
				    json_pack("{s:I, s:I}", "failed",
					      (json_int_t)finding->reproduced.failed, "tried",
					      (json_int_t)finding->reproduced.tried));
	if (finding->is_global)
		json_object_set_new(object, "any_site", json_true());
	if (finding->is_effect)
		json_object_set_new(object, "effect", json_true());
	if (finding->related.count)
		json_object_set_new(object, "related", findings_to_json(&finding->related));
	json_object_update(object, finding->attachments);
	return object;
}

json_t *findings_to_json(const struct findings *findings)
{
	json_t *array = must(json_array());

	for (size_t i = 0; i < findings->count; i++)
		json_array_append_new(array, finding_to_json(&findings->items[i]));
	return array;
}

static void finding_from_json(struct findings *findings, const json_t *object)
{
	struct finding *finding = findings_append(findings, RULE_UNKNOWN, "%s", "");
	const char *function = json_get_text(object, "function");
	char *sides = xstrdup(json_get_text(object, "sides"));
	json_int_t count = json_integer_value(json_object_get(object, "count"));

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		const char *text = json_get_text(object, members[i].key);

		if (text)
			text_replace(member_of(finding, &members[i]), "%s", text);
	}
	finding->rule = rule_find(finding->kind);
	for (size_t i = 0; i < ARRAY_SIZE(blame_names); i++) {
		if (text_equal(json_get_text(object, "blame"), blame_names[i]))
			finding->blame = (enum blame)i;
	}
	if (text_equal(json_get_text(object, "severity"), severity_name(SEVERITY_WARNING)))
		finding->severity = SEVERITY_WARNING;
	for (size_t i = 0; i < ARRAY_SIZE(attachment_keys); i++)
		finding_attach(finding, attachment_keys[i],
			       json_incref(json_object_get(object, attachment_keys[i])));
	if (count > 1)
		finding->count = (size_t)count;
	finding->frames = backtrace_from_json(json_object_get(object, "frames"));
	stacks_from_json(&finding->sides, json_object_get(object, "stacks"));
	for (char *rest = finding->sides.count ? NULL : sides; rest;)
		finding_add_side(finding, strsep(&rest, "\n"));
	if (function && finding->where && !site_find(finding->where))
		site_intern(&(struct site){.where = finding->where, .function = function});
	json_unpack(json_object_get(object, "reproduced"), "{s:I, s:I}", "failed",
		    &finding->reproduced.failed, "tried", &finding->reproduced.tried);
	finding->is_global = json_is_true(json_object_get(object, "any_site"));
	finding->is_effect = json_is_true(json_object_get(object, "effect"));
	findings_from_json(&finding->related, json_object_get(object, "related"));
	free(sides);
}

void findings_from_json(struct findings *findings, const json_t *array)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		finding_from_json(findings, json_array_get(array, i));
}

/* The bytes in the character that starts @p text, or 0 if Jansson does not take it for UTF-8. */
static size_t character_size(const char *text)
{
	if ((unsigned char)*text < 0x80)
		return 1;
	for (size_t size = 2; size <= UTF8_MAX && text[size - 1]; size++) {
		json_t *character = json_stringn(text, size);

		if (character) {
			json_decref(character);
			return size;
		}
	}
	return 0;
}

json_t *json_text(const char *text)
{
	if (!text)
		return NULL;

	char *valid = xreallocarray(NULL, strlen(text) + 1, strlen(REPLACEMENT));
	char *end = valid;

	while (*text) {
		size_t size = character_size(text);

		end = size ? mempcpy(end, text, size) : stpcpy(end, REPLACEMENT);
		text += size ? size : 1;
	}

	json_t *string = must(json_stringn(valid, (size_t)(end - valid)));

	free(valid);
	return string;
}
