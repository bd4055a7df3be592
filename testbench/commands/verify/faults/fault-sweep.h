/* Runs scenarios under faults, reports what they show, and counts them. */
#ifndef FAULTS_FAULT_SWEEP_H
#define FAULTS_FAULT_SWEEP_H

#include "testbench/commands/verify/faults/fault-sites.h"
#include "testbench/commands/verify/stage.h"

#define FAULT_KINDS (FAULT_FIRMWARE + 1)

struct sweep {
	struct stage_run *run;
	struct fault_plan base_plan; /* what all plans have in common */
	struct fault_sites fault_sites;
	size_t planned; /* runs, for the progress line */

	size_t fired[FAULT_KINDS]; /* runs in which such a fault did */
	size_t unfired, hangs;
	size_t unjudged; /* runs in which a program failed, and nobody can tell how */
	bool stopped, has_spread;
	bool is_shared;	     /* other shards have some of the points */
	double seconds;	     /* that the last run without faults took */
	uint64_t *confirmed; /* digests of the errors that have been looked for in a run alone */
	size_t n_confirmed;
};

struct fault_run {
	struct fault_config fault_config;
	struct fault faults[FAULTS_MAX];
	size_t count;
	unsigned int calls; /* of the failed function, in a run without faults */
	uint64_t ticket;    /* once it has been begun ahead */

	/* Out. */
	bool fired;   /* the last fault did */
	bool costly;  /* it ended or damaged the process */
	bool failed;  /* it showed an error */
	bool went_on; /* the target asked for a command after the first fault */
};

void sweep_open(struct sweep *sweep, struct stage_run *run);
void sweep_close(struct sweep *sweep);

/*
 * Runs @p fault_config without faults, for the fault sites. @return whether all was right, so
 * faults can tell
 */
bool sweep_survey(struct sweep *sweep, struct fault_config fault_config);

/* Lets the runs that are still planned use several cores, from the first call at which that pays.
 */
void sweep_spread(struct sweep *sweep, struct fault_config fault_config);

/* Begins a run that sweep_try() is to get later. @return false if no core is free for it */
bool sweep_begin_ahead(struct sweep *sweep, struct fault_run *fault_run);

void sweep_try(struct sweep *sweep, struct fault_run *fault_run);

#endif
