#include "config.h"

#include "host/workload-job.h"

#include "util/alloc.h"

#include <stdlib.h>

/* A hundred times what any device allows. */
#define ILLEGAL_LOCAL_SIZE ((size_t)1 << 20)

static void insist(int rc)
{
	if (rc == CL_OUT_OF_HOST_MEMORY)
		must(NULL);
	if (rc < 0)
		abort(); /* a workload has named a port or a step that it lacks */
}

struct clrig_job *workload_job_new(const struct stimulus *stimulus)
{
	struct clrig_job *job = NULL;

	insist(clrig_job_new(&job));
	for (size_t i = 0; i < stimulus->workload->n_ports; i++)
		insist(clrig_job_add_buffer(
			job, &(struct clrig_buffer){.size = stimulus_bytes(stimulus, i)}));
	stimulus->workload->add_steps(stimulus, job);
	return job;
}

void launch_add(struct clrig_job *job, const struct stimulus *stimulus, struct clrig_step step,
		bool last)
{
	struct clrig_launch *launch = &step.launch;

	step.kind = CLRIG_STEP_LAUNCH;
	launch->kernel = stimulus->workload->name;
	if (last && stimulus->illegal)
		launch->local[0] = ILLEGAL_LOCAL_SIZE;
	for (unsigned int i = 0; i < launch->dimensions; i++)
		launch->global[i] = (launch->global[i] + launch->local[i] - 1) / launch->local[i] *
				    launch->local[i];
	insist(clrig_job_add_step(job, &step));
}
