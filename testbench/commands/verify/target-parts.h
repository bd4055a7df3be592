/* What target.c shares with its two halves: library-target.c and program-target.c. */
#ifndef VERIFY_TARGET_PARTS_H
#define VERIFY_TARGET_PARTS_H

#include "testbench/commands/verify/target.h"

struct target {
	const struct verify_options *options;
	struct suppressions *suppressions;
	struct report *report;
	char *scratch, *journals;
	struct control_block *control; /* in the journals' folder */
	uint64_t scenarios, launches;  /* so far */
	bool is_simulated;
	bool in_this_process; /* see target_run_in_this_process() */
	bool failed;	      /* the report says why, or stop_reason does */
	char *stop_reason;
	double timeouts_spent; /* on hangs, each as a share of its time limit */

	struct library *library;

	/* Of a program. */
	struct program_device *device;
	char *output;	     /* the file with what it prints */
	double slowest_pass; /* in seconds */
};

/* Puts the cause in the report, and ends the run. @return false */
bool target_give_up(struct target *target, const char *name, enum trouble trouble,
		     const char *cause);

/* Ends the run, and skips what is left of it for @p reason. */
void target_stop(struct target *target, const char *reason);

/* Makes the journals' folder and its control block. @return false if the run cannot go on */
bool target_make_journals(struct target *target, struct layer_clients clients);

bool library_open(struct target *target);
void library_close(struct target *target);
int library_build(struct target *target, const struct variant *variant, char **error);
bool library_run(struct target *target, const struct scenario *scenario,
		  struct run_result *run_result);

bool program_open(struct target *target);
bool program_target_run(struct target *target, const struct scenario *scenario,
		  struct run_result *run_result);

#endif
