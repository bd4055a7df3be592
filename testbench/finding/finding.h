/* A finding: one thing that is wrong, and who should look where. */
#ifndef FINDING_FINDING_H
#define FINDING_FINDING_H

#include "testbench/protocol/rule.h"
#include "util/text.h"

#include <jansson.h>

/* Starts a line of a detail that tells of another finding, which this one explains. */
#define FINDING_EFFECT "it came with "

/* The subject of a wrong status that says that the kernels could not be built or launched. */
#define SUBJECT_SET_UP "set-up"

/* The strings are owned, and NULL where there is nothing to say. */
struct finding {
	enum rule rule;
	char *kind; /* the rule's name, or that which a later version wrote */
	enum severity severity;
	enum blame blame;
	char *message; /* one line */
	char *detail;  /* more lines: a table of values, a build log */
	char *hint;    /* at the fix */
	char *where;   /* "file:line" */
	char *rerun;   /* a shell command */
	size_t count;  /* how many runs showed it */
	char *subject; /* tells apart findings that share a line: a buffer's name, say */
	char *sides;   /* every "file:line" that takes part, such as both of a race; one a line */
	json_t *attachments; /* for the page: an object of `source`, `picture` and `timeline`; or
			      * NULL
			      */
};

struct findings {
	struct finding *items;
	size_t count;
};

/*
 * Adds a finding with its rule's severity and blame and, unless it is a symptom, its hint. The
 * result is for setting other fields, and lasts until the list changes.
 */
PRINTF(3, 4)
struct finding *findings_append(struct findings *findings, enum rule rule, const char *format, ...);

/* The same, where the blame depends on what ran. */
PRINTF(4, 5)
struct finding *findings_append_blamed(struct findings *findings, enum rule rule, enum blame blame,
				       const char *format, ...);

/* For a closer diagnosis. The severity, blame and hint stay. */
void finding_set_rule(struct finding *finding, enum rule rule);

PRINTF(4, 5)
struct finding *findings_add(struct findings *findings, const char *kind, enum blame blame,
			     const char *format, ...);

/*
 * Moves all of @p from into @p into. One of the same kind, severity and place only adds its count.
 * The place is `where` and `subject` together; with neither, the message stands in for it.
 * The wording is the first's, unless only a later one has attachments.
 */
void findings_merge(struct findings *into, struct findings *from);

/* Sets a member of `attachments`, taking the reference. NULL removes it. */
void finding_attach(struct finding *finding, const char *key, json_t *value);

bool finding_is(const struct finding *finding, const char *kind);
bool findings_have_error(const struct findings *findings);
void finding_clear(struct finding *finding);
void findings_clear(struct findings *findings);

/* As the reports spell them. */
const char *severity_name(enum severity severity);
const char *blame_name(enum blame blame);

/* The "findings" array of the JSON report, which also carries them between processes. */
json_t *findings_to_json(const struct findings *findings);
void findings_from_json(struct findings *findings, const json_t *array);

/* A JSON string of any bytes: what is not UTF-8 becomes U+FFFD. NULL gives NULL. */
json_t *json_text(const char *text);

#endif
