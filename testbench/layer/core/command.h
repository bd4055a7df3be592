/* What an enqueue asks for, in one form for all of them. */
#ifndef CORE_COMMAND_H
#define CORE_COMMAND_H

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"

enum command_kind {
	COMMAND_READ, /* reads, writes, copies and fills: of buffers, rectangles, images or SVM */
	COMMAND_WRITE,
	COMMAND_COPY,
	COMMAND_FILL,
	COMMAND_MAP,
	COMMAND_UNMAP,
	COMMAND_MIGRATE,
	COMMAND_LAUNCH,
	COMMAND_NATIVE,
	COMMAND_MARKER,
	COMMAND_BARRIER,
	COMMAND_SVM_FREE,
	COMMAND_SHARE, /* acquires or releases objects of OpenGL or EGL */
};

struct byte_range {
	size_t start, end;
};

/* Sorted and apart. */
struct byte_ranges {
	struct byte_range *items;
	size_t count;
};

/* Part of a command's footprint. */
struct access {
	struct mem *mem;  /* as the application named it; NULL for plain host memory */
	struct span span; /* offsets in mem->root, or host addresses */
	bool reads, writes;
	bool exact; /* false for kernels, which may do this much as far as the flags tell */
	/* The kernel may use any allocation of this kind, so no hazard is inferred from it. */
	bool is_incidental;
	int arg;			  /* the kernel argument behind it, or -1 */
	struct byte_ranges read, written; /* in mem->root, once the command `has_footprint` */
};

struct launch {
	struct kernel *kernel;
	struct arg **args; /* kernel->n_args of them, as at the enqueue; NULL where never set */
	struct arg **exec_info;
	size_t n_exec_info;
	cl_uint dimensions;
	size_t offset[3], global[3], local[3]; /* zeros where the application gave NULL */
	bool has_local;
};

struct command {
	enum command_kind kind;
	cl_command_type type;
	uint64_t serial;	/* of its call */
	uint32_t thread, stack; /* the stack is 0 unless a client has wants_sites */
	struct queue *queue;
	struct event **wait;
	size_t n_wait;
	bool blocking;
	bool after_all; /* a marker or barrier with no list, which follows all earlier commands */

	/*
	 * The call's arguments. Origins, sizes, patterns and lists point to the command's copies.
	 */
	enum call_id id;
	union call_args args;

	struct access *accesses; /* a transfer's source comes first, then its destination */
	size_t n_accesses;
	struct launch launch;	 /* COMMAND_LAUNCH */
	struct mapping *mapping; /* COMMAND_MAP and COMMAND_UNMAP; NULL if there is no match */

	/*
	 * The error that its handles and pointers call for, or 0. If it is set, the description is
	 * incomplete (even the queue may be NULL) and the command is never held.
	 */
	cl_int flaw;
	/*
	 * It involves something that the layer does not know, so it may use any memory and its flaw
	 * may be none. It is never held.
	 */
	bool opaque;
	bool has_foreign_waits; /* it also waits for events that unknown functions made */

	/* For clients to set. */
	bool hold; /* in `command`: pass it through the engine */
	bool skip; /* up to `before`: it completes without doing anything; not for maps or unmaps */
	/* A client that runs a launch may be able to say which bytes it really used. */
	bool may_get_footprint, wants_footprint; /* in `command` */
	bool has_footprint;			 /* in `run` */
	void *slot[CLIENT_COUNT];

	/* The rest is about commands in the engine. */
	bool held;
	bool flushed;	  /* the application has flushed its queue since */
	bool needed;	  /* a thread is blocked until it ends */
	bool stalled;	  /* it ran unflushed, only because it had been left for so long */
	bool is_doubtful; /* the runtime may refuse it */
	bool refused;	  /* the runtime would not enqueue it; status is the error */
	cl_int status;	  /* CL_QUEUED to CL_COMPLETE, or negative */

	/* The core's own. */
	unsigned pins;
	struct copy *copies;
	uint64_t ticket;  /* the order in which the engine took commands */
	uint64_t since;	  /* when it was enqueued or, later, flushed */
	uint64_t visited; /* by which search */
	bool enqueuing;	  /* its call has not returned */
	bool on_device;	  /* it is between its `before` and `after` hooks */
	bool failure_inherited;
	cl_int failure; /* the status that it is to end with, instead of running */
	struct command *earlier, *later, *next_to_visit;
	struct event *event;
	cl_event token; /* the runtime's user event that serves as its handle */
	cl_event gate;	/* to set when it ends: see engine.c */
	struct profile *profile;
};

/*
 * Pinning keeps the struct and the structs that it points to, except that `wait` is emptied once
 * a command has been forwarded or has ended, so that chains of events do not pile up.
 */
struct command *command_pin(struct command *command);
void command_unpin(struct command *command);

/* Whether both touch a byte, on the device or the host, that one of them writes. */
bool access_conflicts(const struct access *a, const struct access *b);

/* For the rest of the core. */

/* Where an enqueue's arguments keep what most enqueues have; NULL for what it lacks. */
struct common_args {
	cl_uint *n_wait;
	const cl_event **wait;
	cl_event **event;
	cl_bool *blocking;
};

struct common_args command_common_args(enum call_id id, union call_args *args);
void track_enqueue(struct call *call);
/* Notes the first flaw found. */
void command_set_flaw(struct command *command, cl_int flaw);
/* The same, for what only the layer takes for one: the command is opaque too. */
void command_set_opaque(struct command *command, cl_int flaw);
/* For a handle that is not usable, which an unknown function may have made. */
void command_note_bad_handle(struct command *command, enum object_kind kind, const void *handle,
			     cl_int flaw);
/* A copy that lasts as long as the command. NULL gives NULL. */
void *command_copy(struct command *command, const void *data, size_t size);
void command_forget_waits(struct command *command);

#endif
