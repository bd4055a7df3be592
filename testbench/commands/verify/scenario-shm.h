/* What a scenario leaves in the shared memory, where it outlives the worker. */
#ifndef VERIFY_SCENARIO_SHM_H
#define VERIFY_SCENARIO_SHM_H

#include "testbench/commands/verify/instrument.h"

/* An access that hit the guard pages around one of the caller's arrays. */
struct stray_access {
	bool happened;
	bool after_return;  /* the array had been taken back */
	unsigned int array; /* as enum call_buffer */
	unsigned int count; /* of its elements */
	int64_t offset;	    /* in bytes, from its start */
};

struct scenario_shm {
	atomic_bool cut_short;
	atomic_bool in_reference; /* our own driver is running the firmware, to see what is right */
	_Atomic uint64_t launches;
	struct stray_access stray;
	struct step steps[SCENARIO_MAX_STEPS];
};

_Static_assert(sizeof(struct scenario_shm) <= WORKER_SHM_SERVICE_BYTES,
	       "a scenario must fit the shared memory");

#endif
