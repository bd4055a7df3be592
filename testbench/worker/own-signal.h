/*
 * Telling a signal that the code under test sends to its own process from one that someone outside
 * sends. No handler sees SIGKILL, and a runtime's handlers hide the sender of SIGTERM. So clrig
 * defines kill(), raise() and their kin itself, which libraries then call in place of libc's.
 */
#ifndef WORKER_OWN_SIGNAL_H
#define WORKER_OWN_SIGNAL_H

#include "testbench/worker/worker-shm.h"

/* From now on they set `own_signal`. Call it once the runtime is loaded, and no driver is. */
void own_signal_start(struct worker_shm *worker_shm);

#endif
