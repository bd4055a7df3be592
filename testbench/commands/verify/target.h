/* What is under test: a three-call driver, a harness or a program. */
#ifndef VERIFY_TARGET_H
#define VERIFY_TARGET_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/commands/verify/verify-options.h"
#include "testbench/finding/suppressions.h"

/* What a stage may need of a target. */
enum target_ability {
	/* clrig calls it, from threads of its own, and sees each request begin and end. */
	TARGET_TAKES_REQUESTS,
	/*
	 * clrig chooses the sizes and data of each request, and knows the firmware that it
	 * launches: it counts the launches, and can tell which status the request should return.
	 */
	TARGET_TAKES_TRAFFIC,
	/* It runs in a folder of its own, so that several copies may run at once. */
	TARGET_RUNS_IN_PARALLEL,
	/* clrig has compiled it, so all of its code is the user's to mend. */
	TARGET_HAS_SOURCE,
};

struct target;

/* What goes wrong with the set-up goes straight into the report, and gives NULL. */
struct target *target_open(const struct verify_options *options, struct suppressions *suppressions,
			   struct report *report);

/* Reports the device and what went unchecked. */
void target_close(struct target *target);

bool target_can(const struct target *target, enum target_ability ability);
struct suppressions *target_get_suppressions(const struct target *target);

/* Whether a finding's @p where is in the harness's own file. */
bool target_is_test_code(const struct target *target, const char *where);

/* Whether its device is Oclgrind, on which a large request would pass for a hang. */
bool target_is_on_oclgrind(const struct target *target);

/* Whether a run has shown that a program was built with `pkg-config clrig-races`. */
bool target_is_instrumented(const struct target *target);

/* The seconds that the next scenario may go without progress. */
double target_get_timeout(const struct target *target);

/*
 * A scenario that is still running @p seconds from now is ended, and not judged. The target has
 * then failed, until it gets another limit.
 */
void target_set_time_limit(struct target *target, double seconds);
bool target_is_out_of_time(const struct target *target);

/* A private folder that lasts as long as the target. */
const char *target_get_scratch(const struct target *target);

/* Builds a variant, for scenarios to name. -1, with the reason, if the target can have none. */
int target_build(struct target *target, const struct variant *variant, char **error);

/* Where target_build() puts it. Release the result with free(). */
char *target_get_library(const struct target *target, const struct variant *variant);

/*
 * Runs a scenario; a worker is reused until it is damaged. Release the run result with
 * run_result_clear().
 * @return false, with an empty run result, if the run cannot go on. The report then says why.
 */
bool target_run(struct target *target, const struct scenario *scenario,
		struct run_result *run_result);

/* Whether target_run() has failed, or would. */
bool target_has_failed(const struct target *target);

/* Why it has, for a stage that is skipped. */
const char *target_get_stop_reason(const struct target *target);

/*
 * For a debugger: the next scenario runs in this very process. See worker_start_in_place(). After a
 * program there is no report.
 */
void target_run_in_this_process(struct target *target);

/* The kernel launches that the target has been seen to make. */
uint64_t target_count_launches(const struct target *target);

/* What the simulator has done in all scenarios so far. */
struct sim_counts target_count_simulated(const struct target *target);

/* Where that is possible, target_build() of the same variant later only waits for the compiler. */
bool target_can_build_early(const struct target *target);
void target_build_early(struct target *target, const struct variant *variant);

/* For a forked process: the same target, with no compilation. NULL as from target_open(). */
struct target *target_reopen(const struct target *original, struct report *report);

#endif
