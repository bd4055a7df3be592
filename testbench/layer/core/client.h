/* How a client joins the layer. docs/internals/layer.md has a worked example. */
#ifndef CORE_CLIENT_H
#define CORE_CLIENT_H

#include "testbench/layer/core/control.h"
#include "testbench/layer/core/engine.h"

/* Every hook is optional but `start`, and is called with the lock held. */
struct client {
	enum client_id id;

	/*
	 * Looks at worker_api.clients; false leaves it out of this process.
	 * The runtime cannot be called yet.
	 */
	bool (*start)(void);

	/* These are read after `start`, which may set them. */
	const char *name;  /* listed in the check-in */
	bool wants_engine; /* see engine.h */
	bool wants_sites;  /* take a stack for each object, command and callback */

	/* Around a run of the target. A program is armed as it starts, and never disarmed. */
	void (*arm)(struct run_control *run);
	void (*disarm)(struct run_control *run);

	/* The process is ending, and its exit handlers and destructors have run. */
	void (*finish)(void);
	/* In the child of a fork, which has one thread and will have a journal of its own. */
	void (*forked)(void);
	void (*thread_ended)(struct thread *thread);

	/* Around every call. Both are called even when a client has answered it. */
	void (*enter)(struct call *call);
	void (*leave)(struct call *call);

	/* A new object, fully described, before the `leave` of the call that made it. */
	void (*created)(struct object *object);
	/* The application gave up its last reference. A retain can still bring it back. */
	void (*released)(struct object *object);
	/* The struct is about to be freed: free the slot. It must not unlock. */
	void (*object_freed)(struct object *object);

	/* An enqueue that no client answered, before the runtime or the engine has it. */
	void (*command)(struct command *command);
	/* It must not unlock. */
	void (*command_freed)(struct command *command);

	/*
	 * One of @p ready, which is oldest first, or NULL. It must not unlock. The first client
	 * with this hook decides; with none, each command runs as soon as it is ready.
	 */
	struct command *(*choose)(struct command *const *ready, size_t count,
				  enum engine_occasion occasion);
	/*
	 * A held command is about to run, and all that it depends on has ended. Until its `after`
	 * no other held command runs, except native kernels and SVM frees.
	 */
	void (*before)(struct command *command);
	/*
	 * After the `before` hooks of a held launch. True if the client has carried it out in the
	 * runtime's place, with @p status, which starts as CL_COMPLETE.
	 */
	bool (*run)(struct command *command, cl_int *status);
	/*
	 * A held command has ended with @p status, and nothing has learnt of that yet. One that was
	 * terminated gets here without `before`.
	 */
	void (*after)(struct command *command, cl_int status);

	/* Around the application's callback, on the thread that runs it. */
	void (*callback_begin)(struct callback *callback);
	void (*callback_end)(struct callback *callback);
	/* It must not unlock. */
	void (*callback_freed)(struct callback *callback);
};

/* At file scope: `LAYER_CLIENT(capture);` links that struct client into the layer. */
#define LAYER_CLIENT(variable)                       \
	static struct client *const variable##_entry \
		__attribute__((used, section("clrig_clients"))) = &(variable)

#endif
