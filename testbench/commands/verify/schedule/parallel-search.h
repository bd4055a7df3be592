/*
 * A schedule keeps one core busy, so a long search has a searcher on each: a copy of this process
 * with a worker of its own. Searchers play the coming trials, and vouch for those that show nothing
 * new. The search plays any other itself, in order, so its outcome does not depend on the cores.
 */
#ifndef SCHEDULE_PARALLEL_SEARCH_H
#define SCHEDULE_PARALLEL_SEARCH_H

#include "testbench/commands/verify/schedule/generate.h"

enum word {
	WORD_NONE,   /* the caller must play it */
	WORD_PASSED, /* the table has it, as if it had been played there */
	WORD_FAILED, /* as WORD_LAST, and it failed for a searcher */
	WORD_LAST,   /* as WORD_NONE, and the searchers are of no more use */
};

struct searchers;

/* For the trials that @p dealer has yet to deal. NULL if there is only one core. */
struct searchers *searchers_hire(const struct dealer *dealer);
void searchers_dismiss(struct searchers *searchers);

/* For each of those trials in turn. It waits if a searcher is still playing it. */
enum word searchers_ask(struct searchers *searchers, const struct trial *trial,
			struct table *table);

/* After WORD_FAILED: how. */
void searchers_add_failure(const struct searchers *searchers, struct findings *findings);

/* Whether all have got through their start. */
bool searchers_are_warm(const struct searchers *searchers);

#endif
