/* What faults are injected into: the traffic, and the poison in fresh memory. */
#ifndef FAULTS_FAULT_CONFIG_H
#define FAULTS_FAULT_CONFIG_H

#include "testbench/commands/verify/scenario.h"

struct stage_run;

enum fault_config_traffic {
	FAULT_CONFIG_ONE_THREAD, /* one thread, one size; or a program */
	FAULT_CONFIG_MIXED,	 /* one thread, with sizes that make a driver grow its buffers */
	FAULT_CONFIG_THREADS,
	FAULT_CONFIG_TRAFFICS
};

enum fault_config_poison {
	FAULT_CONFIG_NO_POISON, /* the device is not hostile at all */
	FAULT_CONFIG_ZEROS,
	FAULT_CONFIG_ONES,
	FAULT_CONFIG_RANDOM,
	FAULT_CONFIG_POISONS
};

struct fault_config {
	enum fault_config_traffic traffic;
	enum fault_config_poison poison;
};

extern const char *const fault_config_traffic_names[FAULT_CONFIG_TRAFFICS];
extern const char *const fault_config_poison_names[FAULT_CONFIG_POISONS];

/* Reads names with commas between them, as in "crowd,zeros". NULL is the plainest fault config. */
int fault_config_parse(struct fault_config *fault_config, const char *text, char **error);

/* @p later requests follow on one thread. */
struct scenario fault_config_make_scenario(struct fault_config fault_config,
					   const struct stage_run *run, unsigned int later);

#endif
