/* One attempt at a run: allocate, upload, take the steps, download, wait. */
#ifndef CORE_ATTEMPT_H
#define CORE_ATTEMPT_H

#include "driver/core/command-queues.h"
#include "driver/core/run.h"
#include "driver/core/storage.h"

#define STATUS_BUSY (-1)

struct sampler {
	struct clrig_sampler settings;
	cl_sampler id;
};

struct attempt {
	struct clrig_run *run;
	struct schedule schedule;
	struct storage *storages; /* by each buffer's first index */
	struct sampler *samplers; /* kept until the commands are over */
	size_t n_samplers;
	void **addresses; /* of each of the job's pointers */
	size_t n_addresses;
};

/* @p word receives the status word, if the job has one. A failure is noted in the run. */
int core_attempt(struct clrig_run *run, cl_int *word);

#endif
