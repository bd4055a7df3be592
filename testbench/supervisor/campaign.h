/*
 * A campaign does one task, such as judging or recording, with every vector of some files. It
 * plans a result for each vector (plan.h), sends them to a worker in batches (batch-request.h),
 * finds the vector at fault whenever the worker dies (campaign-blame.h), and last applies known
 * failures and adds rerun commands (conclude.h).
 */
#ifndef SUPERVISOR_CAMPAIGN_H
#define SUPERVISOR_CAMPAIGN_H

#include "testbench/supervisor/supervisor.h"
#include "testbench/worker/task.h"

struct campaign {
	const struct task *task;

	const void *options; /* of the task's options_type; paths in it are absolute */
	char *const *paths;
	size_t n_paths;
	const char *const *filters; /* as for filter_new() */
	struct rig_settings settings;
	unsigned int threads;
	bool threads_are_for_speed; /* so the concurrency that they reach is not reported */
	size_t repeat;		    /* 0: just enough to give every thread work */
	/* A vector runs only once if the simulator has shown that its results cannot vary. */
	bool repeats_only_doubts;
	uint64_t seed;
	bool strict;
	bool keeps_all;		   /* shards split something other than the vectors */
	const char *rerun_options; /* the task's own, quoted for the shell; or NULL */
	struct report
		*sim_report; /* for what the simulator left unchecked; NULL for the same one */
};

/* Adds a result for each vector, in the order of the files and of their entries. */
void campaign_run(const struct campaign *campaign, struct report *report);

#endif
