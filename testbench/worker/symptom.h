/*
 * Inside a worker: a failure that the machine may have caused is shown to the supervisor before
 * anything is judged by it. If the machine is at fault (see machine.h), the worker ends there.
 */
#ifndef WORKER_SYMPTOM_H
#define WORKER_SYMPTOM_H

#include "testbench/worker/worker-shm.h"

/* Before any other of these. From then on, running out of memory is noted in worker_shm. */
void symptom_start(struct worker_shm *worker_shm);

/* Before the runtime compiles, and takes @p bytes besides. It costs nothing without a limit. */
void symptom_check_memory(size_t bytes);

/* From any thread. It returns once the machine has been cleared. */
void symptom_show(enum symptom symptom);

/* Before data files are mapped: from then on, a bus error is explained as below. */
void symptom_watch_files(void);

/* After a wrong result: ends the worker if a data file has been overwritten under it. */
void symptom_check_files(void);

/* Ends the worker for a fault that is the machine's beyond doubt. */
__attribute__((noreturn)) void symptom_blame_machine(const char *cause);

#endif
