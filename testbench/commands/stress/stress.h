/* A stress run: traffic from many threads in supervised workers, with its failures cut down. */
#ifndef STRESS_STRESS_H
#define STRESS_STRESS_H

#include "host/stimulus.h"
#include "host/traffic.h"
#include "testbench/report/report.h"
#include "testbench/worker/rig-settings.h"

#define DEFAULT_SIZES ((struct size_range){1, 16384})

struct stress_settings {
	struct rig_settings rig; /* its firmware is any workload's */
	struct traffic_shape shape;
	bool has_default_duration;
	struct size_range sizes;
	uint64_t seed;
	const struct stimulus_key *only; /* the one request to make of each source; or NULL */
	double fault_rate;		 /* the chance that an OpenCL call fails */
	bool strict;

	/* The sources of requests: workloads and vectors, or else the rig's harness. */
	const struct workload *const *workloads;
	size_t n_workloads;
	char *const *paths;
	size_t n_paths;
	const char *const *filters;

	const char *save; /* the folder for failing vectors */
	const char *keep; /* that for the vectors which cover a search; or NULL */
	double shrink_seconds;
};

/* Adds a result for each source, and the sections that describe the traffic. */
void stress_run(const struct stress_settings *settings, struct report *report);

#endif
