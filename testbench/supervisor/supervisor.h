/*
 * Keeps a worker at hand, with the device open and the driver under test ready to load, and
 * replaces it when it dies. What goes wrong with the set-up goes straight into the report.
 */
#ifndef SUPERVISOR_SUPERVISOR_H
#define SUPERVISOR_SUPERVISOR_H

#include "testbench/report/report.h"
#include "testbench/supervisor/worker-process.h"
#include "testbench/worker/rig.h"

struct supervisor;

/* Also starts catching interrupts. @return NULL when the set-up failed. */
struct supervisor *supervisor_new(const struct rig_settings *settings, struct report *report);

/*
 * Shuts the driver down, reports the devices, the concurrency reached by @p threads threads
 * unless that is 0, and any interrupt, and releases everything. @p rerun is the command for a
 * finding in the shutdown.
 */
void supervisor_finish(struct supervisor *supervisor, unsigned int threads, const char *rerun);

/*
 * Sends a request to the worker, or to a new one if that is dead.
 * @return the worker, for its shared memory and worker_explain(), until the next call; or NULL when
 * the run cannot go on.
 */
const struct worker *supervisor_ask(struct supervisor *supervisor,
				    const struct worker_request *request, struct ending *ending);

/* Sends a request ahead of supervisor_ask(), as worker_send(). @return false as that gives NULL */
bool supervisor_send(struct supervisor *supervisor, const struct worker_request *request);

/* Makes the next request go to a process that nothing has run in. */
void supervisor_refresh(struct supervisor *supervisor);

/* Kills the worker, with no shutdown. Later ones get @p environment, which must outlast them. */
void supervisor_discard(struct supervisor *supervisor, char *const *environment);

/*
 * Only opens the device, in a worker. Release the result with message_free().
 * @return NULL on failure, with the cause in the report
 */
struct rig_description *supervisor_describe_device(const struct rig_settings *settings,
						   struct report *report);

/* Whether the device is a GPU, for which drivers are compiled with -DGPU. */
bool supervisor_has_gpu(const struct supervisor *supervisor);
bool supervisor_has_oclgrind(const struct supervisor *supervisor);

/* Makes a skip of a job's @p result if all that it shows is that Oclgrind crashed. */
void supervisor_excuse_oclgrind(const struct supervisor *supervisor, struct result *result);

/* A private folder that lasts as long as the supervisor. */
const char *supervisor_get_scratch(const struct supervisor *supervisor);

#endif
