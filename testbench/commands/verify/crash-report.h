/* Why a worker did not survive a scenario. */
#ifndef VERIFY_CRASH_REPORT_H
#define VERIFY_CRASH_REPORT_H

#include "testbench/commands/verify/scenario-shm.h"
#include "testbench/supervisor/hang-proof.h"

struct crash_context {
	const struct worker *worker;
	struct watch *watch;
	double spin_seconds;
	const char *scratch; /* where a sanitizer leaves its report */
	const char *library;
};

/* Adds the finding to the symptoms of @p run_result, which has its steps and its ending. */
void crash_report_add(const struct crash_context *crash, const struct scenario *scenario,
		      struct run_result *run_result);

#endif
