/* A campaign: every vector of some files, run in supervised workers on many threads. */
#ifndef SUPERVISOR_CAMPAIGN_H
#define SUPERVISOR_CAMPAIGN_H

#include "testbench/supervisor/supervisor.h"
#include "testbench/worker/task.h"

struct campaign {
	const struct task *task;
	json_t *parameters; /* for the task; paths in it are absolute, made with json_path() */
	char *const *paths;
	size_t n_paths;
	const char *const *filters; /* as for filter_new() */
	struct rig_settings settings;
	unsigned int threads;
	size_t repeat; /* 0: just enough to give every thread work */
	uint64_t seed;
	bool strict;
	bool keeps_all;		   /* shards split something other than the vectors */
	const char *rerun_options; /* the task's own, quoted for the shell; or NULL */
};

/* Adds a result for each vector, in the order of the files and of their entries. */
void campaign_run(const struct campaign *campaign, struct report *report);

#endif
