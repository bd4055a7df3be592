/* One request to the batch service, as the supervisor sees it. */
#ifndef SUPERVISOR_BATCH_REQUEST_H
#define SUPERVISOR_BATCH_REQUEST_H

#include "testbench/supervisor/plan.h"

struct attempt {
	const struct campaign *campaign;
	struct supervisor *supervisor;
	struct item *const *items;
	size_t count;
	unsigned int threads;
	double timeout;
	/*
	 * If not 0, each item is run this often only to see whether it fails. Its findings then go
	 * to the list below, and nothing is added to its result.
	 */
	size_t probe_runs;
	bool only_loads_programs; /* likewise, but nothing runs: see struct batch_request */
	bool is_sent;
	uint64_t runs_done, runs_planned; /* in the whole campaign, for the progress line */

	/* Out. Release them with attempt_clear(). */
	struct ending ending;
	struct findings findings;
	struct findings crash;	 /* one finding, if the worker crashed, exited or hung */
	unsigned int *in_flight; /* for each item, when the worker ended */
	bool *was_running;	 /* likewise: whether the device was at it, in a hang */
	double seconds;		 /* that the finished runs took, added up */
};

/* Lets the worker begin, ahead of attempt_run(). */
void attempt_send(struct attempt *attempt);

/* Credits the items' results with what was run and found. @return false if the campaign must end */
bool attempt_run(struct attempt *attempt);
void attempt_clear(struct attempt *attempt);

#endif
