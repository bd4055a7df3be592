/* What every kind of target has, and what each provides. Only the kinds include this. */
#ifndef VERIFY_TARGET_KIND_H
#define VERIFY_TARGET_KIND_H

#include "testbench/commands/verify/target.h"

/* Without --timeout, for a program's first run. */
#define FIRST_RUN_SECONDS 600

/* OpenMP's threads otherwise spin before they sleep, which would hold up every schedule. */
#define OPENMP_SETTING "OMP_WAIT_POLICY=passive"

struct target_kind {
	/* It is closed even after a failure. */
	bool (*open)(struct target *target);
	void (*close)(struct target *target);
	bool (*run)(struct target *target, const struct scenario *scenario,
		    struct run_result *run_result);
	/* On a copy: lets the scenario begin. Either `run` or `cancel` follows. */
	bool (*start)(struct target *target, const struct scenario *scenario);
	void (*cancel)(struct target *target);
	double copy_seconds; /* about what it takes to get a copy going */
};

extern const struct target_kind library_target, program_target;

struct target {
	const struct target_kind *kind;
	const struct verify_options *options;
	struct suppressions *suppressions;
	struct report *report;
	char *scratch, *journals;
	struct control_block *control; /* in the journals' folder */
	uint64_t scenarios, launches;  /* so far */
	struct sim_counts simulated;
	bool is_on_oclgrind, is_instrumented;
	bool in_this_process; /* see target_run_in_this_process() */
	bool failed;	      /* the report says why, or stop_reason does */
	char *stop_reason;
	uint64_t deadline; /* by clock_now(); or 0 */
	bool is_out_of_time;
	double slowest_pass; /* of a program, in seconds */

	struct target_copies *copies;  /* or NULL */
	const struct target *original; /* of a copy; else NULL */

	/* The state of its kind. */
	struct library *library;
	struct program *program;
};

/* Another of the same, which starts as @p original is now. NULL as from target_open(). */
struct target *target_copy(const struct target *original, struct report *report);

/* Puts the cause in the report, and ends the run. @return false */
bool target_give_up(struct target *target, const char *name, enum trouble trouble,
		    const char *cause);

/* Ends the run, and skips what is left of it for @p reason. */
void target_stop(struct target *target, const char *reason);

/* The seconds until the deadline, which are more than 0; or 0 if there is none. */
double target_get_time_left(const struct target *target);

/* For a scenario that has not ended by itself: whether it was the deadline that ended it. */
bool target_check_deadline(struct target *target);

/* Makes the journals' folder and its control block. @return false if the run cannot go on */
bool target_make_journals(struct target *target, struct layer_clients clients);

#endif
