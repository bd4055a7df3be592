/* Which findings have one cause, and which explains which. */
#ifndef FINDING_GROUPING_H
#define FINDING_GROUPING_H

#include "testbench/report/report.h"

#define MAX_STAGES 8

/* A finding in the finding set, with how it has shown. */
struct entry {
	struct finding finding;
	bool is_violation;
	bool seen_alone;	   /* with one thread making the requests */
	bool seen_in_crowd;	   /* with several; a program counts as neither */
	bool seen_unharmed;	   /* with no fault injected */
	bool is_accounted_for;	   /* a symptom of a failed call, provoked or injected */
	bool is_provoked;	   /* of a provoked one */
	bool replays;		   /* it is told by the stage that can show it at will */
	bool piles_up;		   /* a leak of several objects in one scenario */
	bool follows_wrong_output; /* a memory error, which the sanitizer stops at, came after some
				    */
	/* Its own bit, if there is one left, and those of the violations that it never came
	 * without.
	 */
	uint64_t bit, companions;
	uint64_t scenario;   /* the last in which it showed */
	char *window;	     /* the lines at which its schedule holds threads up; or NULL */
	struct result *home; /* NULL once it is folded under another */
	struct result *seen_in[MAX_STAGES];
	json_t *effects; /* an object: the kind and the `where` of each that it has taken in */
	char *story;	 /* a line for each of the first few */
};

bool cause_is_same(const struct entry *entry, const struct finding *finding, bool is_violation);
bool cause_is_at(const struct finding *finding, const char *where);
bool cause_is_wrong_output(const struct finding *symptom);

/* Whether @p symptom points at one of the OpenCL errors in @p evidence. */
bool cause_is_provoked(const struct finding *symptom, const struct findings *evidence);

/* Whether other things may go wrong because of it. One that cannot must not hide them. */
bool cause_can_spoil(const struct finding *violation);

/* For two findings of one scenario. */
bool cause_can_explain(const struct finding *violation, const struct finding *symptom);

/* For two entries of one array, from any scenarios. */
bool cause_explains(const struct entry *cause, const struct entry *effect);

/* Whether the faults of both do the same harm, and only among threads. So neither call is to blame.
 */
bool cause_is_lost_among_threads(const struct entry *a, const struct entry *b);

/* Whether two leaks, or two commands left pending, are down to one missed clean-up, to be told as
 * @p first. */
bool cause_shares_cleanup(const struct entry *first, const struct entry *second);

/* Whether @p race is a data race that the schedule of @p failure turns on. */
bool cause_is_behind_schedule(const struct entry *failure, const struct entry *race);

/* Whether the schedule of @p failure turns on @p violation, a rule on the order of commands. */
bool cause_is_shown_by_schedule(const struct entry *violation, const struct entry *failure);

#endif
