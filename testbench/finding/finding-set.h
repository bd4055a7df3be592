/* The findings of all stages, kept so that one cause is one finding. */
#ifndef FINDING_FINDING_SET_H
#define FINDING_FINDING_SET_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/finding/suppressions.h"
#include "testbench/report/report.h"

/* Where and how an upshot came about. */
struct occasion {
	struct result *result; /* the stage's */
	bool claims_breaches, claims_races;
	bool alone;		  /* one thread made the requests */
	bool crowd;		  /* several did */
	bool injected;		  /* the rig made calls fail */
	const char *circumstance; /* or NULL */
	const char *rerun;
	uint64_t scenario; /* the upshot's number */
	const char *journals;
};

struct ledger;

/* @p suppressions may be NULL, and must outlast the ledger. */
struct ledger *ledger_new(struct suppressions *suppressions);

/* Takes the upshot's breaches, symptoms and failures. */
void ledger_enter(struct ledger *ledger, const struct occasion *occasion, struct upshot *upshot);

bool ledger_has_error(const struct ledger *ledger);

/* Points the symptom that was entered at @p from, with several threads, at the line @p to. */
void ledger_move_symptom(struct ledger *ledger, const char *from, const char *to);

/* Notes where the failing schedule of @p scenario holds threads up: @p lines, each with a newline.
 */
void ledger_set_window(struct ledger *ledger, uint64_t scenario, const char *lines);

/* Whether it has this error already: as a broken rule, or as a symptom on one thread. */
bool ledger_explains(const struct ledger *ledger, const struct finding *finding, bool is_breach);

/*
 * Moves each finding to its stage's result, and frees the ledger. A stage that only met errors
 * that are listed under another is marked as skipped, since it did not pass.
 */
void ledger_close(struct ledger *ledger);

#endif
