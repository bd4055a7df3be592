/* A user's harness (see driver/harness.h): built by the supervisor, and loaded in a worker. */
#ifndef WORKER_HARNESS_PLUGIN_H
#define WORKER_HARNESS_PLUGIN_H

#include "driver/harness.h"
#include "host/stimulus.h"
#include "testbench/report/report.h"
#include "testbench/supervisor/worker-process.h"
#include "testbench/worker/rig-settings.h"

/*
 * Compiles @p file into @p scratch if it is source. @p library gets the absolute path to load;
 * release it with free().
 */
enum trouble harness_stage(const char *file, struct rig_settings settings, bool gpu,
			   const char *scratch, char **library, char **error);

struct harness;

/* @return NULL with *error if @p library is no harness. It stays loaded after harness_free(). */
struct harness *harness_load(const char *library, struct worker_shm *worker_shm, char **error);
void harness_free(struct harness *harness);

/* Sets it up, in PHASE_DRIVER_INIT. @return false, with a finding, if that failed. */
bool harness_start(struct harness *harness, struct findings *findings);

/* Tears it down if it is running, in PHASE_DRIVER_SHUTDOWN. */
void harness_stop(struct harness *harness, struct findings *findings);

/*
 * Makes one request, from any thread. A clean error adds a `wrong-status` finding, which a caller
 * that has injected a fault drops; any other answer but "right" adds a `wrong-output`.
 */
enum clrig_answer harness_request(struct harness *harness, struct stimulus_key key,
				  struct findings *findings);

/* Like worker_explain(), in a harness's terms. */
struct finding *harness_explain(const struct worker *worker, struct ending ending,
				struct findings *findings);

#endif
