/* Inside a worker: serving the supervisor's requests, one at a time. The other end is
 * worker-process.h. */
#ifndef WORKER_SERVICE_H
#define WORKER_SERVICE_H

#include "testbench/worker/rig.h"

struct service {
	const char *name;
	void (*serve)(struct rig *rig, struct worker_shm *worker_shm, const json_t *request);
	void (*finish)(void); /* releases what it keeps between requests; or NULL */
};

/*
 * Serves requests until the supervisor says "close" or is gone. The first, "open", sets up the rig.
 * @p services ends with NULL. @return the worker's exit status.
 */
int service_main(const struct service *const *services);

/* Sends an object to the supervisor, from any thread, and drops the reference. */
void service_send(json_t *message);

/*
 * Follows each call to a driver or harness. A thread that the call has cancelled ends here, and so
 * does a forked child that has returned from it, which would count runs a second time.
 */
void service_after_call(void);

/*
 * For host_run_watched(). It ends the worker, since the lost thread may hold anything, and the
 * supervisor goes on as after exit().
 */
void service_on_lost_thread(void *unused);

#endif
