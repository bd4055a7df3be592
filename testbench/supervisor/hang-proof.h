/*
 * Proofs that a process under the layer is deadlocked. They need no timeout, so a loaded machine
 * neither slows nor fakes them. A hang that has no proof is left to watchdog.h.
 */
#ifndef SUPERVISOR_HANG_PROOF_H
#define SUPERVISOR_HANG_PROOF_H

#include "testbench/supervisor/program/journal-watch.h"

/* How a hang was found. */
enum hang {
	HANG_NONE,
	/* The proofs. */
	HANG_LOCK_CYCLE, /* the layer has seen locks wait for each other */
	HANG_ALL_ASLEEP,
	/* The watchdog. */
	HANG_TIMEOUT,
	HANG_SPIN,
	HANG_LIVELOCK,
};

/* One thread, as /proc shows it. */
struct thread_sample {
	long id;
	bool is_asleep; /* it waits, with no time limit, for what only another of them can do */
	uint64_t nanoseconds, turns; /* that it has had on a CPU */
};

/* Release the result with free(). */
struct thread_sample *threads_sample(int pid, size_t *count);

struct hang_prover {
	struct watch *watch;
	bool ignores_locks; /* the scheduler proves a cycle of them */
	uint64_t turns;	    /* of all threads, if all were asleep in the last sample; else 0 */
};

/* Call it now and then, with a fresh sample. @return a proof, or HANG_NONE */
enum hang hang_prove(struct hang_prover *prover, const struct thread_sample *threads, size_t count);

/* Says in a `timeout` finding how the hang was found. @p seconds is the limit for HANG_SPIN. */
void hang_explain(enum hang hang, double seconds, struct finding *finding);

#endif
