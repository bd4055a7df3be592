/* The control experiment: a kernel that is known to be good, built and run in a fresh worker. */
#ifndef SUPERVISOR_CONTROL_KERNEL_H
#define SUPERVISOR_CONTROL_KERNEL_H

#include "testbench/worker/service.h"

struct control {
	enum {
		CONTROL_STARTED,
		CONTROL_OPENED,
		CONTROL_BUILT,
		CONTROL_RAN
	} reached;
	int signal;   /* that ended it, or 0 */
	char *output; /* what it had to say about a failure, or NULL; release it with free() */
};

/*
 * With @p cache, the folder of PoCL's, it compiles everything anew in a folder of its own in there,
 * which it removes.
 */
struct control control_run(const char *device, const char *cache);

extern const struct service control_service;

#endif
