#include "config.h"

#include "testbench/commands/verify/locate.h"

#include "testbench/protocol/activity-control.h"

#include <stdlib.h>
#include <string.h>

/* The lines that the activity client named. Each may be NULL. */
struct activity_sites {
	char *error, *launch, *call;
};

/* Takes what the activity client said out of @p evidence, which leaves the provoked OpenCL errors.
 */
static struct activity_sites sift(struct findings *evidence)
{
	struct activity_sites activity_sites = {0};
	struct findings errors = {0};

	for (size_t i = 0; i < evidence->count; i++) {
		struct finding *item = &evidence->items[i];
		char **place = strcmp(item->kind, ACTIVITY_ERROR) == 0	  ? &activity_sites.error
			       : strcmp(item->kind, ACTIVITY_LAUNCH) == 0 ? &activity_sites.launch
			       : strcmp(item->kind, ACTIVITY_CALL) == 0	  ? &activity_sites.call
									  : NULL;

		if (!place) {
			*PUSH(errors.items, errors.count) = *item;
			*item = (struct finding){0};
		} else if (!*place) {
			*place = xstrdup(item->where);
		}
	}
	findings_clear(evidence);
	*evidence = errors;
	return activity_sites;
}

static const struct finding *find_at(const struct findings *evidence, const char *where)
{
	for (size_t i = 0; where && i < evidence->count; i++) {
		if (evidence->items[i].where && strcmp(evidence->items[i].where, where) == 0)
			return &evidence->items[i];
	}
	return NULL;
}

/* The hostile device's evidence, such as a read of memory that nothing wrote, is never harmless. */
static const struct finding *find_explanation(const struct findings *evidence)
{
	for (size_t i = 0; i < evidence->count; i++) {
		if (evidence->items[i].where &&
		    strcmp(evidence->items[i].kind, "opencl-error") != 0)
			return &evidence->items[i];
	}
	return NULL;
}

static const char *default_hint(const char *kind)
{
	static const struct {
		const char *kind, *hint;
	} hints[] = {
		{"wrong-output",
		 "check the kernel's arguments and the sizes of the transfers, and that the read has ended before the return"},
		{"unwritten-output",
		 "the global size and the read must cover every element, and the read must have ended before the return"},
		{"input-changed", "read the results into the output array only"},
		{"wrong-status", "a legal request on a sound device must return 0"},
		{"crash",
		 "a handle that is NULL or released, or memory that is too small or freed, is the usual cause"},
		{"exit", "return an error instead: the process is the caller's"},
		{"timeout",
		 "look for a loop or a wait without a bound; if it is only slow, raise --timeout"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(hints); i++) {
		if (strcmp(hints[i].kind, kind) == 0)
			return hints[i].hint;
	}
	return NULL;
}

static void place(struct finding *finding, const struct findings *evidence,
		  const struct activity_sites *activity_sites, const char *fallback)
{
	const struct finding *error = find_at(evidence, activity_sites->error);
	bool is_exit = strcmp(finding->kind, "exit") == 0;
	/* The call of exit() is only the messenger, and a wild jump leaves a stack with no line. */
	bool is_placed = finding->where && strchr(finding->where, ':') && !is_exit;

	if (finding->blame == BLAME_FIRMWARE)
		return;
	if (!error)
		error = find_explanation(evidence);
	if (error && !is_placed) {
		text_append(&finding->message, "; before that, %s", error->message);
		text_replace(&finding->where, "%s", error->where);
		if (error->hint)
			text_replace(&finding->hint, "%s", error->hint);
	}
	/* Any other error may have been a harmless probe, so it gives no line and no hint. */
	if (!finding->where && activity_sites->call)
		finding->where = xstrdup(fallback);
	if (!finding->hint && (activity_sites->call || is_exit || !evidence->count))
		finding->hint = xstrdup(default_hint(finding->kind));
	if (is_placed || !error)
		watch_attach_evidence(finding, evidence);
	if (!finding->where)
		finding->where = xstrdup(fallback);
}

bool locate_findings(struct watch *watch, struct run_result *run_result)
{
	watch_take(watch, run_result->id, &run_result->violations, &run_result->evidence);

	struct activity_sites activity_sites = sift(&run_result->evidence);
	bool launched = activity_sites.launch != NULL;

	for (size_t i = 0; i < run_result->symptoms.count; i++)
		place(&run_result->symptoms.items[i], &run_result->evidence, &activity_sites,
		      activity_sites.launch);
	for (size_t i = 0; i < run_result->failures.count; i++)
		place(&run_result->failures.items[i], &run_result->evidence, &activity_sites,
		      activity_sites.call ? activity_sites.call : activity_sites.launch);
	free(activity_sites.error);
	free(activity_sites.launch);
	free(activity_sites.call);
	return launched;
}
