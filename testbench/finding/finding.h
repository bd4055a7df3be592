/*
 * A finding: one thing that is wrong, and who should look where.
 *
 * Its path, with more in docs/internals/findings.md:
 *  1. Whoever sees it names its rule (protocol/rules.def) and writes a one-line message. The layer
 *     calls violation_report(), which writes a record to the journal; a worker or clrig itself
 * calls findings_append().
 *  2. finding-record.c reads a record, and symbols.c turns its stacks into sites.
 *  3. suppressions.c drops what the user has listed.
 *  4. finding-set.c groups the findings of all runs, by the tests in grouping.c.
 *  5. report/describe.c turns the typed fields into text, and the report's writers print it.
 *
 * Only the typed fields decide anything. `message`, `detail` and `hint` are for people, and no code
 * reads them.
 */
#ifndef FINDING_FINDING_H
#define FINDING_FINDING_H

#include "testbench/finding/site.h"
#include "testbench/protocol/violation-format.h"
#include "util/text.h"

#include <jansson.h>

/* The subject of a wrong status that says that the kernels could not be built or launched. */
#define SUBJECT_SET_UP "set-up"

/* Something that a thread did at a site. All but `where` may be absent, and so may that. */
struct event_site {
	char *where;
	char *label;	 /* "released", "clEnqueueReadBuffer" */
	uint32_t thread; /* 0 in a kernel */
	struct backtrace backtrace;
};

struct event_sites {
	struct event_site *items;
	size_t count;
};

struct findings {
	struct finding *items;
	size_t count;
};

/* How often a command has shown a finding again. */
struct tries {
	uint64_t failed, tried;
};

/* The strings are owned, and NULL where there is nothing to say. */
struct finding {
	enum rule rule;
	char *kind; /* the rule's name, or that which a later version wrote */
	enum severity severity;
	enum blame blame;
	size_t count; /* how many runs showed it */

	char *where;		 /* the site to look at: see site_find() */
	struct backtrace frames; /* that led to it, if no side has them: see finding_get_frames() */
	char *subject;		 /* tells apart findings that share a line: a buffer's name, say */
	char *kernel;		 /* in which the simulator found it */
	bool is_global;		 /* its subject is at fault, at whichever site that shows */
	struct event_sites sides;	/* all that take part, such as both of a race */
	struct event_sites history;	/* the calls that led there */
	struct event_sites other_paths; /* other stacks that reached the first side */

	/* What the layer saw. These mean nothing outside the run, and are not in the JSON. */
	uint64_t order;			      /* in the journals, from 1; or 0 */
	uint64_t first_request, last_request; /* of the run's calls into the driver; or 0 */
	uint64_t object;		      /* an identity, or 0 */
	uint64_t amount;		      /* of objects that it counts, or 0 */
	int status;			      /* of the refused OpenCL call behind it, or 0 */
	bool is_argument;		      /* the object was used as a kernel's argument */
	bool is_in_opencl;   /* a crash in an OpenCL call, or in the runtime's thread */
	bool is_null_access; /* a crash at an address just above 0 */
	struct violation_memory memory;

	/* What the finding set adds. */
	unsigned int stage,
		stages;		 /* the one that reports it, and a bit for each that failed of it */
	struct findings related; /* those that are shown with it */
	bool takes_luck;	 /* the timing of threads may decide whether a run shows it */
	bool is_effect;		 /* of the finding that it is related to */

	char *message;		 /* one line */
	char *circumstance;	 /* ends the message: "when clFinish fails" */
	char *detail;		 /* more lines: a table of values, a build log */
	char *hint;		 /* at the fix */
	char *rerun;		 /* a shell command */
	char *fingerprint;	 /* see fingerprint.h; the report sets it */
	struct tries reproduced; /* by `rerun` */
	json_t *attachments;	 /* an object of `source`, `picture` and `timeline`; or NULL */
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

/* The stack that `where` is a frame of; empty if it is not known. */
const struct backtrace *finding_get_frames(const struct finding *finding);

/* That frame, or else what site_find() gives. */
const struct site *finding_get_site(const struct finding *finding);

/* Makes the top of @p backtrace its `where`, unless that is empty. */
void finding_place_at(struct finding *finding, const struct backtrace *backtrace);

/* Gives it the `where` of @p other, with the stack, unless @p other is NULL or has none. */
void finding_place_with(struct finding *finding, const struct finding *other);

/* Adds a side of which only the site is known, unless @p where is NULL. */
void finding_add_side(struct finding *finding, const char *where);
bool finding_has_site(const struct finding *finding, const char *where);

/* Whether its sides are on different threads of the host, so that it may take luck to see. */
bool finding_is_between_threads(const struct finding *finding);

/* Its sites and those of the findings that it is shown as one with, as the keys of an object. */
json_t *finding_list_sites(const struct finding *finding);

void event_sites_add_copy(struct event_sites *sites, const struct event_site *site);

/* Sets a member of `attachments`, taking the reference. NULL removes it. */
void finding_attach(struct finding *finding, const char *key, json_t *value);

/* Whether it is an error after which other things may go wrong, as they do not after a leak. */
bool finding_can_do_harm(const struct finding *finding);

/*
 * Moves all of @p from into @p into. One of the same kind, severity and place only adds its count.
 * The place is `where` and `subject` together; with neither, the message stands in for it.
 * The wording is the first's, unless only a later one has attachments.
 */
void findings_merge(struct findings *into, struct findings *from);

/* Moves those of one rule to the end of @p to, or with NULL drops them. */
void findings_take(struct findings *from, enum rule rule, struct findings *to);

/* NULL if there is none. */
struct finding *findings_find_last(const struct findings *findings, enum rule rule);

/* Gives all of one rule another severity. */
void findings_set_severity(struct findings *findings, enum rule rule, enum severity severity);

/* The first, or NULL. */
struct finding *findings_find_error(const struct findings *findings);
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
