/*
 * Inside a worker: serving the supervisor's requests, one at a time. The other end is
 * supervisor/worker-process.h. Each line on the channel between them is one packed message.
 */
#ifndef WORKER_SERVICE_H
#define WORKER_SERVICE_H

#include "testbench/worker/rig.h"

struct service {
	const struct message_type *request_type;
	void (*run)(struct rig *rig, struct worker_shm *worker_shm, const void *request);
	void (*finish)(void); /* releases what it keeps between requests; or NULL */
};

/* Sent during any request. An empty one has the supervisor look at the shared memory. */
struct worker_notice {
	bool is_done;
	json_t *statistics; /* with is_done: from run_statistics_take() */
	const char *machine_trouble;
};

/* The last request, and its reply, which has the findings of the driver's shutdown. */
struct close_message {
	struct findings findings;
};

extern const struct message_type worker_notice_type, close_message_type;

/*
 * Serves a rig_request, then requests for @p services, a list that ends with NULL, until a
 * close_message comes or the supervisor is gone. @return the worker's exit status
 */
int service_main(const struct service *const *services);

/* Sends a `struct tag` with these members to the supervisor, from any thread. */
#define SERVICE_REPLY(tag, ...) service_reply(&tag##_type, &(struct tag){__VA_ARGS__})
void service_reply(const struct message_type *type, const void *reply);

/*
 * Follows each call to a driver or harness. A thread that the call has cancelled ends here, and so
 * does a forked child that has returned from it, which would count runs a second time.
 */
void service_after_call(void);

#endif
