/* The findings of all stages, kept so that one cause is one finding. */
#ifndef FINDING_FINDING_SET_H
#define FINDING_FINDING_SET_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/finding/suppressions.h"
#include "testbench/report/report.h"

/* Where and how a run result came about. */
struct occasion {
	struct result *result; /* the stage's */
	bool claims_violations, claims_races;
	bool alone;		  /* one thread made the requests */
	bool crowd;		  /* several did */
	bool injected;		  /* the rig made calls fail */
	const char *circumstance; /* or NULL */
	const char *rerun;
	uint64_t scenario; /* the run result's number */
	const char *journals;
};

struct finding_set;

/* @p suppressions may be NULL, and must outlast the finding set. */
struct finding_set *finding_set_new(struct suppressions *suppressions);

/* Takes the run result's violations, symptoms and failures. */
void finding_set_enter(struct finding_set *finding_set, const struct occasion *occasion,
		       struct run_result *run_result);

bool finding_set_has_error(const struct finding_set *finding_set);

/* Points the symptom that was entered at @p from, with several threads, at the line @p to. */
void finding_set_move_symptom(struct finding_set *finding_set, const char *from, const char *to);

/* Notes where the failing schedule of @p scenario holds threads up: @p lines, each with a newline.
 */
void finding_set_set_window(struct finding_set *finding_set, uint64_t scenario, const char *lines);

/* Whether it has this error already: as a broken rule, or as a symptom on one thread. */
bool finding_set_explains(const struct finding_set *finding_set, const struct finding *finding,
			  bool is_violation);

/*
 * Moves each finding to its stage's result, and frees the finding set. A stage that only met errors
 * that are listed under another is marked as skipped, since it did not pass.
 */
void finding_set_close(struct finding_set *finding_set);

#endif
