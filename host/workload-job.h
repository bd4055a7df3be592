/* Turning stimulus into a job for libclrig. */
#ifndef HOST_WORKLOAD_JOB_H
#define HOST_WORKLOAD_JOB_H

#include "host/stimulus.h"

/* Its buffer i is port i, and its scalar arguments are uints. Release it with clrig_job_free(). */
struct clrig_job *workload_job_new(const struct stimulus *stimulus);

/* For a workload's add_steps(). An argument lasts until the end of the block. */
#define ARG_PORT(port)                                     \
	{                                                  \
		.kind = CLRIG_ARG_BUFFER, .buffer = (port) \
	}
#define ARG_UINT(number)                                                         \
	{                                                                        \
		.kind = CLRIG_ARG_VALUE, .value = &(cl_uint){(cl_uint)(number)}, \
		.size = sizeof(cl_uint)                                          \
	}

/*
 * Adds @p step as a launch of the workload's kernel, with its global size rounded up to whole
 * work-groups. A workload keeps to one local size, since PoCL compiles a kernel anew for each.
 * @p last marks the launch that an illegal stimulus spoils.
 */
void launch_add(struct clrig_job *job, const struct stimulus *stimulus, struct clrig_step step,
		bool last);

#endif
