/* The verify service: runs one scenario of a driver or harness, for library-target.c. */
#ifndef WORKER_VERIFY_SERVICE_H
#define WORKER_VERIFY_SERVICE_H

#include "testbench/commands/verify/scenario-shm.h"
#include "testbench/worker/service.h"

struct verify_request {
	uint64_t id;
	struct scenario
		scenario; /* without `layer`, which is in the control block, and `variant` */
	const char *library;
};

struct verify_reply {
	struct findings symptoms, failures; /* as in struct run_result */
	/* Why the run cannot go on. */
	const char *bad_input, *skip;
	bool lacks_client;
	/* In the last one, unless the scenario could not begin. */
	bool completed, spent;
};

extern const struct message_type verify_request_type, verify_reply_type;
extern const struct service verify_service;

#endif
