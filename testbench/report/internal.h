/* What the writers of each format see of a report. */
#ifndef REPORT_INTERNAL_H
#define REPORT_INTERNAL_H

#include "testbench/coverage/code-coverage.h"
#include "testbench/report/report.h"

#define JSON_FORMAT 1

/* The `reason` of a result that only other shards have a part in. It is part of the format. */
#define REASON_ELSEWHERE "left to other shards"

struct report {
	char *verb;
	char *command, *started; /* NULL if a stored report lacks them */
	char *target;		 /* the command after "--", or NULL */
	uint64_t seed;
	bool strict;
	int signal;   /* that cut the run short, or 0 */
	bool partial; /* although no signal came: shards are missing */
	uint64_t start;
	double seconds; /* of a run that is over; else negative */
	struct result **results;
	size_t count;
	json_t *notes, *unchecked; /* the sentences are the keys; a limit's value is true */
	json_t *sections;
	json_t *section_texts; /* under the same keys */

	struct code_coverage coverage;
	double min_coverage; /* which a shard leaves to the merge; or 0 */

	struct shard shard;
	json_t *identity, *demands; /* of a shard */
};

struct totals {
	size_t verdicts[VERDICT_ERROR + 1];
	size_t runs, warnings;
	bool lacks_runs;
	enum trouble trouble; /* the worst */
};

struct totals report_get_totals(const struct report *report);
enum verdict report_get_verdict(const struct report *report);

/* Whether it judges a program, a driver or a harness, and not vectors. */
bool report_is_of_target(const struct report *report);

double report_get_seconds(const struct report *report);

/* Why the results are not the whole story: the run was interrupted, or is empty. Else NULL. */
const char *report_get_shortfall(const struct report *report);

/* Whether some of its planned work is neither judged nor skipped for a reason. */
bool result_lacks_runs(const struct result *result);

const char *result_get_skip_reason(const struct result *result);

/* Whether the finding says why its result could not be judged. */
bool finding_is_trouble(const struct finding *finding);

/* As the JSON report spells it. */
const char *verdict_name(enum verdict verdict);

/* How a shard lists an unmet demand as unchecked. Release the result with free(). */
char *demand_describe_open(const char *complaint);

/* The JSON report, its `totals`, and its `shard` or NULL. */
json_t *report_to_json(const struct report *report);
json_t *report_describe_totals(const struct report *report);
json_t *report_describe_shard(const struct report *report);

void report_write_json(const struct report *report, FILE *out);
void report_write_junit(const struct report *report, FILE *out);
void report_write_sarif(const struct report *report, FILE *out);
void report_write_html(const struct report *report, FILE *out);
void report_write_trace(const struct report *report, FILE *out);
void report_write_lcov(const struct report *report, FILE *out);
void report_write_tap(const struct report *report, FILE *out);
void report_write_terminal(const struct report *report, const struct report_outputs *outputs,
			   FILE *out);

/* Adds to the suppressions in @p path, and tells of that in the report. */
void report_write_baseline(struct report *report, const char *path);

/* Makes the section on code coverage, and fails the report if that is below the minimum. */
void report_conclude_coverage(struct report *report, const struct report_outputs *outputs);

/* Takes that section of a stored report apart again. @return 0, or -1 with a message */
int report_load_coverage(struct report *report, char **error);

/* Gives findings their `source`, from the files as they are now. */
void report_quote_sources(struct report *report);

/* Bad input and the machine's faults, each cause once. */
void report_write_trouble(const struct report *report, FILE *out);

#endif
