/* How the user wants each worker's rig set up. */
#ifndef WORKER_RIG_SETTINGS_H
#define WORKER_RIG_SETTINGS_H

#include "testbench/finding/suppressions.h"
#include "testbench/protocol/sim-control.h"
#include "testbench/report/shard.h"
#include "testbench/vector/vector.h"

#include <strings.h>

#define DEFAULT_TIMEOUT 60

/* The strings are the user's, and each may be NULL. */
struct rig_settings {
	const char *device, *second_device;
	const char *partition, *sweep, *tolerance;
	bool profile;
	const char *driver, *firmware, *cflags;
	const char *harness;
	char *const *more_sources;   /* of the driver or the harness, NULL-terminated */
	const char *counters_folder; /* for the coverage of their C: see driver-coverage.h */
	double timeout;
	bool show_output;
	bool injects_faults; /* so the workers need the layer */
	struct sim_settings sim;
	bool no_sim;	  /* the verb is to leave its simulated pass out */
	bool is_sim_pass; /* these are that pass's workers: see supervisor/sim-pass.h */
	struct suppressions *suppressions; /* of the simulator's findings; or NULL */
	struct shard shard;
	char *const *environment; /* NULL-terminated NAME=VALUE entries for the workers */
};

static inline bool device_is_sim(const char *selector)
{
	return selector && strcasecmp(selector, SIM_DEVICE_NAME) == 0;
}

/* The device whose runtime serves the rest of the API. */
static inline const char *device_get_real(const char *selector)
{
	return device_is_sim(selector) ? "pocl,cpu,0" : selector;
}

/* The file of the harness, else of the driver; NULL for clrig's own. */
static inline const char *rig_settings_get_host_code(const struct rig_settings *settings)
{
	return settings->harness ?: settings->driver;
}

/* Appends to a shell command the options that ask for these settings, but for the shard. */
void rig_settings_append(const struct rig_settings *settings, char **command);

/* Only the more sources, which follow a harness too. */
void rig_settings_append_sources(const struct rig_settings *settings, char **command);

#define PARTITION_MAX 1024

/* The settings that have a syntax, parsed. */
struct rig_options {
	unsigned int equally; /* compute units in each of as many sub-devices as fit; or 0 */
	unsigned int counts[PARTITION_MAX];
	size_t n_counts;
	unsigned int sweeps; /* as enum vector_pin */
	struct tolerance tolerance;
	bool profile;
};

/* @return NULL, or what is wrong with an option. */
const char *rig_options_parse(const struct rig_settings *settings, struct rig_options *rig_options);

#endif
