/*
 * The one rule by which findings are grouped:
 *  - Findings are the same when their rule and sites are.
 *  - Those of one rule in one function, or of one injected fault, are shown as one, with all their
 *    sites. So are the symptoms of one rule that take several threads.
 *  - A finding goes under another only if it followed it in every run that showed it, and concerns
 *    the same object or request.
 * In doubt both are shown, since a wrong fold hides a bug.
 *
 * These are the tests on two findings. finding-set.c applies them over all runs.
 */
#ifndef FINDING_GROUPING_H
#define FINDING_GROUPING_H

#include "testbench/finding/finding.h"

/* A closer diagnosis counts as the rule that it refines. */
bool findings_have_one_rule(const struct finding *a, const struct finding *b);

bool findings_are_same(const struct finding *a, const struct finding *b);

/* Whether they are of one rule in one function: they point into one, or share a site. */
bool findings_are_alike(const struct finding *a, const struct finding *b);

/* Whether @p finding's rule says more than that of @p other, which it is otherwise the same as. */
bool finding_is_closer_diagnosis(const struct finding *finding, const struct finding *other);

/*
 * For two findings of one run: whether @p effect came after @p cause, is a harm that it can do, and
 * concerns the same object or request. Requests that overlap, among threads, count as one.
 */
bool finding_follows(const struct finding *effect, const struct finding *cause,
		     bool requests_overlap);

#endif
