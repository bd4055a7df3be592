/* The application's callbacks, which all run through the layer. */
#ifndef CORE_CALLBACK_H
#define CORE_CALLBACK_H

#include "testbench/layer/core/object.h"

enum callback_kind {
	CALLBACK_EVENT,
	CALLBACK_BUILD, /* a build, compile or link has ended */
	CALLBACK_CONTEXT_ERROR,
	CALLBACK_CONTEXT_DESTRUCTOR,
	CALLBACK_MEM_DESTRUCTOR,
	CALLBACK_PROGRAM_DESTRUCTOR,
	CALLBACK_SVM_FREE,
};

struct callback {
	enum callback_kind kind;
	struct object *object; /* what it is about, if known; the queue for CALLBACK_SVM_FREE */
	void (*function)(void);
	void *user_data;
	cl_int awaited;		/* CALLBACK_EVENT: the status that it was registered for */
	cl_int status;		/* CALLBACK_EVENT: the status that it is told */
	uint64_t serial;	/* of the call that registered it */
	uint32_t thread, stack; /* likewise; the stack is 0 unless a client has wants_sites */
	void *slot[CLIENT_COUNT];
	struct callback *outer; /* while it runs, the one that it runs within; kept by sync/ */
	bool by_engine;		/* it runs on the engine's thread */

	/* The core's own. */
	unsigned pins;
	bool ran;
	struct callback *next;
	struct build *link;
};

/* For the rest of the core. */

/* Puts a trampoline in place of the call's callback, if it has one. */
void callback_intercept(struct call *call);
/* The call failed, so the runtime will not call back. */
void callback_cancel(struct call *call);
void callback_unpin(struct callback *callback);
/* Runs a callback that the engine has made due, and ends its registration. Unlocks. */
void callback_run_due(struct callback *callback);

#endif
