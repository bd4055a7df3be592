/* Why a worker did not survive a scenario. */
#ifndef VERIFY_CRASH_REPORT_H
#define VERIFY_CRASH_REPORT_H

#include "testbench/commands/verify/scenario-shm.h"
#include "testbench/supervisor/hang-proof.h"

struct death {
	const struct worker *worker;
	struct watch *watch;
	double spin_seconds;
	const char *scratch; /* where a sanitizer leaves its report */
	const char *library;
};

/* Adds the finding to the symptoms of @p run_result, which has its steps and its ending. */
void death_explain(const struct death *death, const struct scenario *scenario,
		   struct run_result *run_result);

#endif
