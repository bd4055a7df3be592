/* Telling a process that will never go on from one that is only slow, whatever the machine's load.
 */
#ifndef SUPERVISOR_HANG_DETECT_H
#define SUPERVISOR_HANG_DETECT_H

#include "testbench/supervisor/livelock-detect.h"
#include "testbench/supervisor/program/journal-watch.h"

/* One stretch without progress. It starts zeroed, but for the first four members. */
struct hang_detector {
	struct watch *watch;
	bool ignores_locks; /* a cycle of them is left for someone else to prove */
	bool is_crowd;	    /* several threads make requests, with no scheduler */
	double spin_limit;  /* the CPU seconds that one thread may use in the stretch; or 0 */

	enum {
		HANG_DETECTOR_UNPROVEN,
		HANG_DETECTOR_ASLEEP,
		HANG_DETECTOR_SPINNING,
		HANG_DETECTOR_CROWDING, /* several spin */
		HANG_DETECTOR_CHURNING,
	} verdict;
	struct churn churn;
	struct thread_clock *threads;
	size_t n_threads;
	uint64_t turns; /* that the threads had had on a CPU, if all were asleep at the last look */
};

/* Call it now and then, while the process makes no progress. */
bool hang_detector_is_proven(struct hang_detector *hang_detector, int pid);

/* For when there has been progress, and at the end. */
void hang_detector_reset(struct hang_detector *hang_detector);

/* Says in a `timeout` finding what was proven. */
void hang_detector_explain(const struct hang_detector *hang_detector, struct finding *death);

#endif
