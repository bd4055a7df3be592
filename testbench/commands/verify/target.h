/* What is under test: a three-call driver, a harness or a program. */
#ifndef VERIFY_TARGET_H
#define VERIFY_TARGET_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/commands/verify/verify-options.h"
#include "testbench/finding/suppressions.h"

enum subject_kind {
	SUBJECT_DRIVER,
	SUBJECT_HARNESS,
	SUBJECT_PROGRAM,
};

struct subject;

/* What goes wrong with the set-up goes straight into the report, and gives NULL. */
struct subject *subject_open(const struct verify_options *options,
			     struct suppressions *suppressions, struct report *report);

/* Reports the device and what went unchecked. */
void subject_close(struct subject *subject);

enum subject_kind subject_get_kind(const struct subject *subject);
struct suppressions *subject_get_suppressions(const struct subject *subject);

/* Whether its device is a simulator, on which a large request would pass for a hang. */
bool subject_is_simulated(const struct subject *subject);

/* The seconds that the next scenario may go without progress. */
double subject_get_timeout(const struct subject *subject);

/* A private folder that lasts as long as the subject. */
const char *subject_get_scratch(const struct subject *subject);

/* Builds a variant, for scenarios to name. -1, with the reason, if the subject can have none. */
int subject_build(struct subject *subject, const struct variant *variant, char **error);

/* Where subject_build() puts it. Release the result with free(). */
char *subject_get_library(const struct subject *subject, const struct variant *variant);

/*
 * Plays a scenario; a worker is reused until it is damaged. Release the run result with
 * run_result_clear().
 * @return false, with an empty run result, if the run cannot go on. The report then says why.
 */
bool subject_play(struct subject *subject, const struct scenario *scenario,
		  struct run_result *run_result);

/* Whether subject_play() has failed, or would. */
bool subject_has_failed(const struct subject *subject);

/* Why it has, for a stage that is skipped. */
const char *subject_get_stop_reason(const struct subject *subject);

/*
 * For a debugger: the next scenario runs in this very process. See worker_trade_places(). After a
 * program there is no report.
 */
void subject_play_in_this_process(struct subject *subject);

/* The kernel launches that the subject has been seen to make. */
uint64_t subject_count_launches(const struct subject *subject);

#endif
