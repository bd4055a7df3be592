/*
 * A schedule keeps one core busy, so a long search has a searcher on each: a copy of this process
 * with a worker of its own. Searchers run the coming schedules, and answer for those that show
 * nothing new. The search runs any other itself, in order, so its outcome does not depend on the
 * cores.
 */
#ifndef SCHEDULE_PARALLEL_SEARCH_H
#define SCHEDULE_PARALLEL_SEARCH_H

#include "testbench/commands/verify/schedule/generate.h"

enum searcher_answer {
	SEARCHER_NO_ANSWER, /* the caller must run it */
	SEARCHER_PASSED,    /* the runner has it, as if it had been run there */
	SEARCHER_FAILED,    /* as SEARCHER_GAVE_UP, and it failed for a searcher */
	SEARCHER_GAVE_UP,   /* as SEARCHER_NO_ANSWER, and the searchers are of no more use */
};

struct searchers;

/* For the schedules that @p generator has yet to generate. NULL if there is only one core. */
struct searchers *searchers_start(const struct schedule_generator *generator);
void searchers_stop(struct searchers *searchers);

/* For each of those schedules in turn. It waits if a searcher is still running it. */
enum searcher_answer searchers_ask(struct searchers *searchers, const struct schedule *schedule,
				   struct schedule_runner *runner);

/* After SEARCHER_FAILED: how. */
void searchers_add_failure(const struct searchers *searchers, struct findings *findings);

/* Whether all have got through their start. */
bool searchers_are_warm(const struct searchers *searchers);

#endif
