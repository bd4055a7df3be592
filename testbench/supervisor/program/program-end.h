/*
 * How a program under the layer ended, judged from all of its processes: a wrapper's exit status
 * may hide a crash, or stand for one.
 */
#ifndef PROGRAM_PROGRAM_END_H
#define PROGRAM_PROGRAM_END_H

#include "testbench/supervisor/program/journal-watch.h"
#include "testbench/supervisor/program/program-launch.h"

/* A program that program_launch() has run. */
struct program_run {
	const char *name;
	const struct layer_setup *setup;
	struct program_outcome outcome;
	struct watch *watch; /* of the setup's folder */
	int expected_status;
	const char *device;   /* the selector of the one that it was given; or NULL */
	bool needs_no_loader; /* the preloaded layer sees all that is wanted */
};

enum program_end {
	PROGRAM_PASSED,	     /* it exited as expected */
	PROGRAM_FAILED,	     /* with another status */
	PROGRAM_SKIPPED,     /* with 77, by which a test says that it cannot run here */
	PROGRAM_CRASHED,     /* it did, or one of its processes that used OpenCL */
	PROGRAM_TIMED_OUT,   /* or was proven to hang */
	PROGRAM_STOPPED,     /* by the layer, for a client that will say why */
	PROGRAM_INTERRUPTED, /* outcome.interrupted has the signal */
	PROGRAM_UNJUDGED,    /* through the machine's fault */
};

/*
 * Reads the journals. Adds a `crash` for each place at which a process crashed and then, if the
 * program timed out, a `timeout` or `deadlock`. With PROGRAM_UNJUDGED, @p cause is set.
 */
enum program_end program_end_find(struct program_run *run, struct findings *findings, char **cause);

/* Lists what went unchecked because of the way in which its processes ended. */
void program_end_list_unchecked(const struct program_run *run, struct report *report);

/*
 * For the verbs that run a program once, and stand in for it as a test. Completes the @p findings
 * of program_end_find(), which are for @p result, and counts the run. @p suppressions may be NULL.
 */
void program_end_judge(const struct program_run *run, enum program_end end,
		       struct findings *findings, struct suppressions *suppressions,
		       struct result *result);

#endif
