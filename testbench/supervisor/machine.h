/*
 * Telling the machine's faults from those of the code under test.
 *
 * A full folder or a resource limit is only a suspect, since the failure may have nothing to do
 * with it. The proof is that a known-good kernel fails too (see control-kernel.h). That takes up to
 * a second, so it is tried only where something points at the machine, and a good result is
 * remembered.
 *
 * Each function gives the cause as a sentence to release with free(), or NULL.
 */
#ifndef SUPERVISOR_MACHINE_H
#define SUPERVISOR_MACHINE_H

#include "testbench/worker/worker-shm.h"

#include <stdbool.h>

struct failure {
	enum symptom symptom;
	int signal;	    /* of a crash; or 0 */
	bool only_kernels;  /* no host code of the user's ran in the process */
	bool out_of_memory; /* as the process itself has found */
	const char *device; /* the selector; or NULL */
};

/* Whether the machine is to blame for a failure of a process that used OpenCL. */
char *machine_explain(const struct failure *failure);

/* For the signals that come only from a limit or from outside, such as SIGKILL. */
char *machine_explain_signal(int signal);

/* What looks wrong with the cache, $TMPDIR and the limits, without proof that it does harm. */
char *machine_list_suspects(void);

/* Whether code that is written to @p folder can be loaded. */
char *machine_check_exec(const char *folder);

bool machine_limits_memory(void);

#endif
