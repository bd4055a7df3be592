/* One call of the application's, on its way through the layer. */
#ifndef CORE_API_CALL_H
#define CORE_API_CALL_H

#include "testbench/layer/core/each.h"
#include "testbench/layer/core/layer.h"
#include "testbench/layer/core/object.h"

typedef void CL_CALLBACK context_error_fn(const char *, const void *, size_t, void *);
typedef void CL_CALLBACK context_fn(cl_context, void *);
typedef void CL_CALLBACK mem_fn(cl_mem, void *);
typedef void CL_CALLBACK program_fn(cl_program, void *);
typedef void CL_CALLBACK event_fn(cl_event, cl_int, void *);
typedef void CL_CALLBACK svm_free_fn(cl_command_queue, cl_uint, void **, void *);
typedef void CL_CALLBACK native_fn(void *);

enum call_id {
#define CALL(shape, type, name, ...) CALL_##name,
#include "testbench/protocol/opencl-calls.def"
	CALL_unknown, /* an extension function that opencl-calls.def lacks: see unknown-calls.h */
	CALL_COUNT
};

enum call_shape {
	SHAPE_QUERY,   /* returns a status and changes nothing */
	SHAPE_ACTION,  /* returns a status */
	SHAPE_BARE,    /* an action with no parameters */
	SHAPE_RETAIN,  /* of its only argument */
	SHAPE_RELEASE, /* likewise */
	SHAPE_ENQUEUE, /* returns a status, and makes a command */
	SHAPE_MAP,     /* makes a command; returns a pointer, and a status through errcode_ret */
	SHAPE_CREATE,  /* returns a handle, and a status through errcode_ret */
	SHAPE_POINTER, /* returns a pointer, or NULL with no status */
	SHAPE_VOID,
};

#define CALL_MEMBER(unused, pair) PAIR_TYPE pair PAIR_NAME pair;
#define CALL(shape, type, name, ...)             \
	struct name##_args {                     \
		EACH(CALL_MEMBER, , __VA_ARGS__) \
	};
#include "testbench/protocol/opencl-calls.def"

struct unknown_args {
	struct thunk_frame *frame;
	size_t index; /* of its thunk */
};

/* Named as in opencl-calls.def: `call->args.clCreateBuffer.flags`. */
union call_args {
#define CALL(shape, type, name, ...) struct name##_args name;
#include "testbench/protocol/opencl-calls.def"
	struct unknown_args unknown;
};

struct call {
	enum call_id id;
	uint64_t serial; /* from 1, as calls enter; hooks that unlock let later ones overtake */
	struct thread *thread;
	const void *caller;    /* the return address; in the loader, unless that jumps to layers */
	union call_args asked; /* as the application gave them */
	union call_args args;  /* as the runtime gets them: `enter` hooks may change these */
	const cl_int
		*errcode; /* where the status goes, for a call that returns a handle; or NULL */

	bool defers_callback; /* set in `enter`: a build calls back on the engine's thread */
	unsigned effects;     /* of enum effect: what it may do that the layer cannot follow */

	/* The answer, which `leave` hooks may change. */
	cl_int status;
	void *result;  /* the handle or pointer returned */
	bool answered; /* by a client, so the runtime never saw the call */

	/* The first argument's object, dead or alive, if it is a known handle. */
	struct object *subject;
	struct command *command;   /* what an enqueue asks for; set after the `enter` hooks */
	struct callback *callback; /* what the call registers; likewise */
	void *slot[CLIENT_COUNT];  /* to carry something from `enter` to `leave` */

	/* The core's own. */
	uint32_t stack;
	uint64_t enqueues_before; /* unknown.enqueues as it began */
	void (*extension)(void);  /* where to forward it, if not to the dispatch table */
};

const char *call_name(enum call_id id);
enum call_shape call_shape(enum call_id id);

/* The arguments of these are those of clSetKernelArgSVMPointer. */
static inline bool call_sets_pointer(enum call_id id)
{
	return id == CALL_clSetKernelArgSVMPointer || id == CALL_clSetKernelArgMemPointerINTEL ||
	       id == CALL_clSetKernelArgDevicePointerEXT;
}

/* All have the kernel and the index where clSetKernelArg does. */
static inline bool call_sets_arg(enum call_id id)
{
	return id == CALL_clSetKernelArg || call_sets_pointer(id);
}

/* The arguments of these are those of clSVMFree. */
static inline bool call_frees_svm(enum call_id id)
{
	return id == CALL_clSVMFree || id == CALL_clMemFreeINTEL ||
	       id == CALL_clMemBlockingFreeINTEL;
}

/* Such as "CL_INVALID_VALUE". Never NULL. */
const char *status_name(cl_int status);

/* CALL_unknown if there is no such call. */
enum call_id call_named(const char *name);

/*
 * From an `enter` hook: the call returns @p status and call->result, and has no effect. The first
 * answer stands. To fail a call that must still count as done, change its status in `leave`.
 */
void call_answer(struct call *call, cl_int status);

/* The id of the caller's stack: see call-stack.h. The first use in a call takes microseconds. */
uint32_t call_stack(struct call *call);

/* Answers a clGet*Info query with @p data, by OpenCL's rules for the last three arguments. */
cl_int call_reply(const void *data, size_t data_size, size_t size, void *value, size_t *size_ret);

/* The status that a successful query of an event's execution status gives; otherwise NULL. */
cl_int *call_polled_status(const struct call *call);

struct call_handle {
	const char *parameter; /* its name in opencl-calls.def */
	enum object_kind kind;
	void *handle;
	struct object *object; /* NULL if the layer knows of no such handle */
};

/* Visits each handle that the application passed, those in lists too, until @p visit says false. */
void call_visit_handles(const struct call *call,
			bool (*visit)(const struct call_handle *handle, void *data), void *data);

/* Where @p args keeps the parameter of that name, or NULL: `call_arg(id, args, "flags")`. */
void *call_arg(enum call_id id, union call_args *args, const char *parameter);

/* Passes id and args to the runtime, and sets status and result. Unlocks. */
void call_forward(struct call *call);

/* For the rest of the core. */

/* The runtime's function for each EXTENSION row; NULL until the application has looked one up. */
extern void (*call_extensions[CALL_COUNT])(void);

void call_forward_unlocked(struct call *call);
/* Forwards a call that fills @p list, which may be NULL, and gives how many items it stored. */
cl_uint call_forward_counting(struct call *call, const void *list);
struct object *call_find_subject(const struct call *call);
/* The stack to note as the place where something was made. */
uint32_t call_site(struct call *call);

#endif
