/* What a verb found, and its verdict. Every verb that judges fills one report. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "testbench/finding/finding.h"
#include "testbench/finding/suppressions.h"
#include "testbench/report/shard.h"

#include <stdint.h>
#include <stdio.h>

enum exit_status {
	EXIT_PASSED = 0,
	EXIT_FINDING = 1,
	EXIT_BAD_INPUT = 2,
	EXIT_MACHINE = 3,
	EXIT_SKIPPED = 77,
};

enum verdict {
	VERDICT_PASS,
	VERDICT_FAIL,
	VERDICT_SKIP,
	VERDICT_ERROR
};

/* Why something could not be judged. */
enum trouble {
	TROUBLE_NONE,
	TROUBLE_INPUT,
	TROUBLE_MACHINE
};

/* A vector or a stage. The strings are owned. */
struct result {
	char *name;
	char *file;
	double seconds;
	size_t planned; /* runs, if their number is known beforehand; else 0, for at least one */
	size_t runs;	/* that were judged */
	size_t skipped_runs; /* by report_skip_runs() */
	struct findings findings;
	char *skipped;	      /* why it has no verdict; this covers all its runs */
	bool is_elsewhere;    /* it is skipped because only other shards have a part in it */
	enum trouble trouble; /* its cause is among the findings */
	json_t *facts;	      /* an object whose members join the result's JSON; or NULL */
	size_t position;      /* in the whole run, from 1, if one shard alone has it; else 0 */
};

struct code_coverage;
struct report;

/* The command line that later reports give as theirs. */
void report_set_command(char *const *argv);

struct report *report_new(const char *verb, uint64_t seed, bool strict);
void report_free(struct report *report);

/* @p file may be NULL. The result lasts as long as the report. */
struct result *report_add(struct report *report, const char *name, const char *file);
uint64_t report_get_seed(const struct report *report);
size_t report_count(const struct report *report);
struct result *report_get(const struct report *report, size_t index);

/* Marks a result as not judged, with a finding of kind "bad-input" or "machine". */
PRINTF(3, 4)
void result_set_trouble(struct result *result, enum trouble trouble, const char *format, ...);

/* The same, for bad input at a line of the result's file. */
void result_refuse_line(struct result *result, int line, const char *cause);

/* A sentence about how the run went, and one about what it did not check. Repeats are dropped. */
PRINTF(2, 3) void report_note(struct report *report, const char *format, ...);
PRINTF(2, 3) void report_unchecked(struct report *report, const char *format, ...);

/* What no run checks. It is listed as unchecked, but on a terminal only with --verbose. */
PRINTF(2, 3) void report_limit(struct report *report, const char *format, ...);

void report_copy_unchecked(struct report *report, const struct report *from);

/* What report_set_section() was given, or NULL. */
json_t *report_get_section(const struct report *report, const char *key);

/* What the run has reached so far, to add to. report_finish() makes the section of it. */
struct code_coverage *report_get_coverage(struct report *report);

/* Adds the "suppressed" section, unless @p suppressions is NULL. */
void suppressions_report(const struct suppressions *suppressions, struct report *report);

/*
 * Adds a top-level member to the JSON, taking the reference, and the lines that say the same on a
 * terminal (or NULL).
 */
void report_set_section(struct report *report, const char *key, json_t *value, const char *text);

/* Makes it the report of one shard. All of a run's must have the same texts in @p identity. */
void report_set_shard(struct report *report, struct shard shard, json_t *identity);

/* Skips a result that this shard has no part in. */
void result_leave_to_others(struct result *result);

/* Adds to what a shard must agree on with the others. @p what reads like "the seed". */
void report_identify(struct report *report, const char *what, uint64_t digest);

/* Something that a run must do for a pass to mean anything, such as call the driver. */
struct demand {
	const char *name, *file; /* of the result that says that it did not */
	bool met;
	bool open_to_others; /* another shard may meet it, so the last word is the merge's */
};

/* An unmet demand is bad input, with this message. */
PRINTF(3, 4)
void report_demand(struct report *report, const struct demand *demand, const char *format, ...);

/* Marks the run as cut short by @p signal. It then never passes. */
void report_set_interrupted(struct report *report, int signal);

/* Leaves @p count of a result's planned runs out, and lists them as unchecked. It may still pass.
 */
void report_skip_runs(struct report *report, struct result *result, size_t count,
		      const char *reason);

/*
 * Finds the results whose planned runs were neither judged nor skipped for a reason. They become
 * errors, unless the run has failed or was interrupted, which is then their reason. report_finish()
 * does this, so it is only for a report that is read instead.
 */
void report_account(struct report *report);

/* Trouble is an error, and findings fail. With neither, a result that lacks runs is skipped. */
enum verdict report_get_result_verdict(const struct report *report, const struct result *result);

/* One of enum exit_status, or 128 + the signal when an interrupted run has nothing worse. */
int report_get_exit_status(const struct report *report);

/* Where reports go. A file named "-" is standard output, which then carries nothing else. */
struct report_outputs {
	const char *json, *junit, *html, *trace, *sarif, *lcov;
	const char *baseline; /* of --write-suppressions */
	bool has_coverage;    /* the verb reports code coverage */
	double min_coverage;  /* in percent; or 0 */
	bool tap;
	bool quiet;	/* the terminal shows only what is wrong */
	bool verbose;	/* it also lists what passed */
	bool is_loaded; /* from other reports: its text is whole, and the sources are not read */
};

/* Whether a report goes there in place of the terminal's. */
bool report_takes_standard_output(const struct report_outputs *outputs);

/* Writes every report; one that cannot be written adds a result. @return the exit status */
int report_finish(struct report *report, const struct report_outputs *outputs);

/* Rewrites one status line on standard error if that is a terminal; report_finish() erases it. */
PRINTF(1, 2) void report_progress(const char *format, ...);

/* The same, with an estimate from the pace of the calls since another pointer @p what was given. */
void report_progress_of(const char *what, uint64_t done, uint64_t total);

/* Prints a line on standard error at once, for what should not wait for the report. */
void report_alert(const char *message);

#endif
