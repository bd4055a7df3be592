#include "config.h"

#include "testbench/commands/verify/locate.h"

#include <stdlib.h>

/* The hostile device's evidence, such as a read of memory that nothing wrote, is never harmless. */
static const struct finding *find_explanation(const struct findings *evidence)
{
	for (size_t i = 0; i < evidence->count; i++)
		if (evidence->items[i].where && evidence->items[i].rule != RULE_OPENCL_ERROR)
			return &evidence->items[i];
	return NULL;
}

/* The first at that site, and of that rule unless it is RULE_UNKNOWN; or NULL. */
static const struct finding *find_at(const struct findings *evidence, const char *where,
				     enum rule rule)
{
	for (size_t i = 0; where && i < evidence->count; i++)
		if (text_equal(evidence->items[i].where, where) &&
		    (!rule || evidence->items[i].rule == rule))
			return &evidence->items[i];
	return NULL;
}

/* What the activity client said of the first call into the driver that went wrong. */
struct activity {
	const struct finding *error, *launch, *call; /* each may be NULL */
};

/* Moves the evidence of one rule to @p taken, which is empty. @return the first, if it has a site
 */
static const struct finding *take_site(struct findings *evidence, enum rule rule,
				       struct findings *taken)
{
	findings_take(evidence, rule, taken);
	return taken->count && taken->items->where ? taken->items : NULL;
}

static void locate(struct finding *finding, const struct findings *evidence,
		   const struct activity *activity, const struct finding *fallback)
{
	const struct finding *error =
		activity->error ? find_at(evidence, activity->error->where, RULE_UNKNOWN) : NULL;
	const struct site *site = finding_get_site(finding);
	bool is_exit = finding->rule == RULE_EXIT;
	/* The call of exit() is not the cause, and a wild jump leaves a stack with no line. */
	bool has_line = site && site->line && !is_exit;

	if (finding->blame == BLAME_FIRMWARE)
		return;
	if (!error)
		error = find_explanation(evidence);
	/* OpenCL crashes only on what it is given, and here a failure that was ignored made that.
	 */
	if (finding->is_in_opencl && error && error->rule == RULE_INJECTED_FAULT)
		has_line = false;
	if (error && !has_line) {
		/* The finding's circumstance tells of an injected fault. */
		if (error->rule != RULE_INJECTED_FAULT)
			text_append(&finding->message, "; before that, %s", error->message);
		finding_place_with(finding, error);
		if (error->hint)
			text_replace(&finding->hint, "%s", error->hint);
	}
	/* Any other error may have been a harmless probe, so it gives no line and no hint. */
	if (!finding->where && activity->call)
		finding_place_with(finding, fallback);
	if (!finding->hint && (activity->call || is_exit || !evidence->count))
		finding->hint = xstrdup(rule_get(finding->rule)->hint);
	if (has_line || !error)
		watch_attach_evidence(finding, evidence);
	if (!finding->where)
		finding_place_with(finding, fallback);

	const struct finding *refused = find_at(evidence, finding->where, RULE_OPENCL_ERROR);

	finding->status = refused ? refused->status : 0;
	finding->first_request = finding->last_request =
		activity->launch ? activity->launch->first_request : 0;
}

bool locate_findings(struct watch *watch, struct run_result *run_result)
{
	struct findings *evidence = &run_result->evidence, launches = {0}, errors = {0},
			calls = {0};
	struct activity activity;

	watch_take(watch, run_result->id, &run_result->violations, evidence);
	findings_take(evidence, RULE_CLEARED_HAZARD, &run_result->cleared);
	activity.launch = take_site(evidence, RULE_LAST_LAUNCH, &launches);
	activity.error = take_site(evidence, RULE_FIRST_ERROR, &errors);
	activity.call = take_site(evidence, RULE_LAST_CALL, &calls);
	for (size_t i = 0; i < run_result->symptoms.count; i++)
		locate(&run_result->symptoms.items[i], evidence, &activity, activity.launch);
	for (size_t i = 0; i < run_result->failures.count; i++)
		locate(&run_result->failures.items[i], evidence, &activity,
		       activity.call ? activity.call : activity.launch);

	bool launched = activity.launch != NULL;

	findings_clear(&launches);
	findings_clear(&errors);
	findings_clear(&calls);
	return launched;
}
