/*
 * The host code under test, loaded into this process: a three-call driver (driver.h) or a harness
 * (harness.h). Every verb loads and calls it through here, and ours is loaded like anyone else's.
 */
#ifndef WORKER_DRIVER_PLUGIN_H
#define WORKER_DRIVER_PLUGIN_H

#include "driver/harness.h"
#include "host/stimulus.h"
#include "testbench/finding/finding.h"
#include "testbench/worker/worker-shm.h"

struct plugin {
	/* Set before it is loaded. */
	bool is_harness;
	struct worker_shm *worker_shm; /* gets the phase, and counts requests; or NULL */

	void *handle;
	/* A driver's. The CLObject is opaque here, since a driver may come with its own header. */
	void *(*init)(void);
	int (*run)(void *object, unsigned int count, int *input1, int *input2, int w1, int w2,
		   int *output);
	int (*shutdown)(void *object); /* or a harness's teardown */
	/* A harness's. */
	__typeof__(clrig_harness_setup) *setup;
	__typeof__(clrig_harness_request) *request;

	bool is_running;
	void *object; /* the CLObject, or the harness's state */
};

/* The library stays loaded, since its threads and exit handlers may outlive its shutdown. */
int plugin_load(const char *library, struct plugin *plugin, char **error);

/* Only for one that has left no thread or callback behind. The next load starts afresh. */
void plugin_unload(struct plugin *plugin);

/* Calls init_driver() or the harness's setup. @return the finding if that failed, else NULL */
struct finding *plugin_start(struct plugin *plugin, struct findings *findings);

/* Calls shutdown_driver() or the teardown. @return its status; unless 0, with a finding */
int plugin_stop(struct plugin *plugin, struct findings *findings);

/* Each makes one request, from any thread of a worker. */
int plugin_call_driver(const struct plugin *plugin, unsigned int count, int *input1, int *input2,
		       int w1, int w2, int *output);

/*
 * A clean error adds a `wrong-status` finding, which a caller that has injected a fault drops; any
 * other answer but "right" adds a `wrong-output`.
 */
enum clrig_answer plugin_call_harness(const struct plugin *plugin, struct stimulus_key key,
				      struct findings *findings);

#endif
