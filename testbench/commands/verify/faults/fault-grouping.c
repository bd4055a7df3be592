#include "config.h"

#include "testbench/commands/verify/faults/fault-grouping.h"

#include <stdlib.h>
#include <string.h>

static const struct finding *find_filed(const struct findings *filed, const char *kind,
					const char *call)
{
	for (size_t i = 0; i < filed->count; i++) {
		const struct finding *known = &filed->items[i];

		if (strcmp(known->kind, kind) == 0 && strcmp(known->message, call) == 0)
			return known;
	}
	return NULL;
}

/* Gives @p finding the line of the first of its kind for @p call, if @p same_cause. */
static void join_filed(struct findings *filed, struct finding *finding, const char *call,
		       bool same_cause)
{
	const struct finding *known = find_filed(filed, finding->kind, call);

	if (!finding->where)
		return;
	if (!known) {
		struct finding *first =
			findings_add(filed, finding->kind, finding->blame, "%s", call);

		first->where = xstrdup(finding->where);
		first->subject = xstrdup(finding->subject);
	} else if (same_cause) {
		text_replace(&finding->where, "%s", known->where);
	}
}

/* A loop that never gives up does so whichever of its calls fails. */
static void join_retries(struct findings *filed, struct finding *finding)
{
	const struct finding *known = find_filed(filed, finding->kind, "any");

	join_filed(filed, finding, "any", true);
	if (known && finding->where) {
		free(finding->subject);
		finding->subject = xstrdup(known->subject);
	}
}

static bool is_early_return(const struct finding *finding)
{
	return finding_is(finding, "in-use-after-return") && finding->severity == SEVERITY_ERROR &&
	       finding->where;
}

static bool follows_early_return(const struct finding *finding)
{
	return finding_is(finding, "in-use-after-return") || finding_is(finding, "dead-frame") ||
	       finding_is(finding, "unordered-access");
}

/* One that has been filed before is best. NULL if there is none. */
static struct finding *find_early_return(const struct findings *filed, struct findings *violations)
{
	struct finding *first = NULL;

	for (size_t i = 0; i < violations->count; i++) {
		struct finding *finding = &violations->items[i];

		if (is_early_return(finding) && find_filed(filed, finding->kind, finding->where))
			return finding;
		if (is_early_return(finding) && !first)
			first = finding;
	}
	return first;
}

/* An error path that lacks its wait leaves all commands pending, and the next request meets them.
 */
void join_early_return(struct findings *filed, struct findings *violations)
{
	struct finding *cause = find_early_return(filed, violations);
	char *interleaving = NULL;
	size_t kept = 0;

	if (!cause)
		return;
	join_filed(filed, cause, cause->where, false);
	for (size_t i = 0; i < violations->count; i++) {
		struct finding *finding = &violations->items[i];

		if (finding == cause || !follows_early_return(finding))
			continue;
		text_append(&interleaving, FINDING_EFFECT "%s at %s: %s\n", finding->kind,
			    finding->where ? finding->where : "an unknown line", finding->message);
		finding_clear(finding);
		finding->kind = NULL;
	}
	if (interleaving)
		text_replace(&cause->detail, "%s%s", interleaving,
			     cause->detail ? cause->detail : "");
	for (size_t i = 0; i < violations->count; i++)
		if (violations->items[i].kind)
			violations->items[kept++] = violations->items[i];
	violations->count = kept;
	free(interleaving);
}

/*
 * A driver that exits on errors does so at every call. And a function that fails from then on
 * gets to the line that ignores it, wherever it began to fail.
 */
void join_causes(struct findings *filed, const struct fault *fault, struct run_result *run_result)
{
	for (size_t i = 0; i < run_result->symptoms.count; i++) {
		struct finding *finding = &run_result->symptoms.items[i];

		if (strcmp(finding->kind, "exit") == 0)
			join_filed(filed, finding, severity_name(finding->severity), true);
	}
	for (size_t i = 0; i < run_result->violations.count; i++) {
		struct finding *finding = &run_result->violations.items[i];

		if (fault->kind == FAULT_ERROR && finding_is(finding, "false-success"))
			join_filed(filed, finding, fault->call, fault->times > 1);
		else if (fault->kind != FAULT_BUSY && finding_is(finding, "unbounded-retry"))
			join_retries(filed, finding);
	}
}
