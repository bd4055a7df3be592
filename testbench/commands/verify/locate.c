#include "config.h"

#include "testbench/commands/verify/locate.h"

#include "testbench/protocol/activity-control.h"

#include <stdlib.h>
#include <string.h>

/* The lines that the witness named. Each may be NULL. */
struct testimony {
	char *error, *launch, *call;
};

/* Takes what the witness said out of @p evidence, which leaves the provoked OpenCL errors. */
static struct testimony sift(struct findings *evidence)
{
	struct testimony testimony = {0};
	struct findings errors = {0};

	for (size_t i = 0; i < evidence->count; i++) {
		struct finding *item = &evidence->items[i];
		char **place = strcmp(item->kind, WITNESS_ERROR) == 0	 ? &testimony.error
			       : strcmp(item->kind, WITNESS_LAUNCH) == 0 ? &testimony.launch
			       : strcmp(item->kind, WITNESS_CALL) == 0	 ? &testimony.call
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
	return testimony;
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
		  const struct testimony *testimony, const char *fallback)
{
	const struct finding *error = find_at(evidence, testimony->error);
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
	if (!finding->where && testimony->call)
		finding->where = xstrdup(fallback);
	if (!finding->hint && (testimony->call || is_exit || !evidence->count))
		finding->hint = xstrdup(default_hint(finding->kind));
	if (is_placed || !error)
		watch_attach_evidence(finding, evidence);
	if (!finding->where)
		finding->where = xstrdup(fallback);
}

bool testimony_take(struct watch *watch, struct upshot *upshot)
{
	watch_take(watch, upshot->id, &upshot->breaches, &upshot->evidence);

	struct testimony testimony = sift(&upshot->evidence);
	bool launched = testimony.launch != NULL;

	for (size_t i = 0; i < upshot->symptoms.count; i++)
		place(&upshot->symptoms.items[i], &upshot->evidence, &testimony, testimony.launch);
	for (size_t i = 0; i < upshot->failures.count; i++)
		place(&upshot->failures.items[i], &upshot->evidence, &testimony,
		      testimony.call ? testimony.call : testimony.launch);
	free(testimony.error);
	free(testimony.launch);
	free(testimony.call);
	return launched;
}
