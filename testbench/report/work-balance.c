/*
 * The one check that no work went missing: for each result, the planned runs must all be judged, or
 * skipped for a stated reason. A verb only has to say what it planned. Whatever way it then loses
 * work, the run does not pass.
 */
#include "config.h"

#include "testbench/report/internal.h"

void report_skip_runs(struct report *report, struct result *result, size_t count,
		      const char *reason)
{
	result->skipped_runs += count;
	if (count)
		report_unchecked(report, "%zu run%s of %s: %s", count, text_plural(count),
				 result->name, reason);
}

bool result_lacks_runs(const struct result *result)
{
	/* Each of these says why the work ended. */
	if (result->skipped || result->trouble || findings_have_error(&result->findings))
		return false;
	/* Warnings may have a result to themselves, for which nothing was to run. */
	if (!result->planned)
		return !result->runs && !result->skipped_runs && !result->findings.count;
	return result->runs + result->skipped_runs < result->planned;
}

void report_account(struct report *report)
{
	struct totals totals = report_get_totals(report);
	bool has_failed = totals.trouble || totals.verdicts[VERDICT_FAIL];

	for (size_t i = 0; i < report->count; i++) {
		struct result *result = report->results[i];

		if (!result_lacks_runs(result))
			continue;

		const char *lack =
			result->runs ? "not all of its planned runs were judged" : "it never ran";

		if (report->signal)
			result->skipped = xstrdup("interrupted");
		else if (has_failed)
			result->skipped = text_format("%s, since the run ended early", lack);
		else
			result_set_trouble(result, TROUBLE_MACHINE, "%s: %s, for no known reason",
					   result->name, lack);
	}
}
