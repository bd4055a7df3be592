/* What the user asked of `clrig verify`. The strings are the user's, and each may be NULL. */
#ifndef VERIFY_VERIFY_OPTIONS_H
#define VERIFY_VERIFY_OPTIONS_H

#include "testbench/commands/verify/faults/fault-config.h"
#include "testbench/commands/verify/schedule/schedule-options.h"
#include "testbench/protocol/fault-control.h"
#include "testbench/report/report.h"
#include "testbench/worker/rig-settings.h"

#define VERIFY_THREADS 8
#define VERIFY_TIMEOUT 20

struct verify_options {
	/*
	 * The target is the program, else settings.harness, else settings.driver, else our driver.
	 */
	char *const *program;	      /* with its arguments, then NULL */
	struct rig_settings settings; /* also has the sources after the first */
	int clean_failure_exit;	      /* how the program says that it failed honestly; or 0 */

	unsigned int stages; /* a bit for each row of verify_stages[]; 0 for all */
	bool quick, strict;
	bool has_timeout; /* the user gave one */
	double budget;	  /* seconds for the whole run; or 0 */
	uint64_t started; /* by clock_now() */
	unsigned int threads;
	unsigned int jobs; /* scenarios at once; 0 to choose by the cores */
	uint64_t seed;
	const char *suppressions;

	const char *const *fault_calls; /* globs, then NULL; or NULL for all */
	const char *status_arg;
	struct fault_plan faults; /* has status_arg, and those of --fault in place of a sweep */
	struct fault_config fault_config;
	struct schedule_options schedule;
};

#endif
