/* How the core's files reach each other. Clients have no need of this. */
#ifndef CORE_CORE_H
#define CORE_CORE_H

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/program-object.h"

#define EXPORTED __attribute__((visibility("default")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A query that fails leaves the answer as it was. */
#define ASK(query, handle, param, answer) \
	RUNTIME(query(handle, param, sizeof(answer), &(answer), NULL))

/* process-lifetime.c */

struct process {
	struct client *clients[CLIENT_COUNT]; /* those that started, in order */
	unsigned n_clients;
	bool wants_engine, wants_sites;
	uint64_t calls;
};

extern struct process process;

#define TELL_CLIENTS(hook, ...)                             \
	for (unsigned i_ = 0; i_ < process.n_clients; i_++) \
		if (process.clients[i_]->hook)              \
	process.clients[i_]->hook(__VA_ARGS__)

#define TELL_CLIENTS_BACKWARDS(hook, ...)                \
	for (unsigned i_ = process.n_clients; i_-- > 0;) \
		if (process.clients[i_]->hook)           \
	process.clients[i_]->hook(__VA_ARGS__)

void process_start(void);
void process_check_in(void);
/* Writes what a new journal begins with. */
void process_introduce(void);

/* journal-write.c and call-stack.c */

/* Opens the journal if need be. False if there is none to write. */
bool journal_begin(void);
void journal_forked(void);
/* Loads the unwinder, which must not happen under the lock. */
void stack_prepare(void);
void stack_write_new(void);
void stack_forked(void);

/* wrappers.c, route-call.c and api-call.c */

/* Puts the wrappers in place of the entries that @p table has. */
void wrappers_install(cl_icd_dispatch *table);
/* What to give the application for an extension function that is at @p address beneath us. */
void *wrappers_for_extension(const char *name, void *address);
/* Takes a call that has its id and arguments through the clients to the runtime. Needs no lock. */
void route_call(struct call *call);
void call_forward_unlocked(struct call *call);
/* Forwards a call that fills @p list, which may be NULL, and gives how many items it stored. */
cl_uint call_forward_counting(struct call *call, const void *list);
struct object *call_find_subject(const struct call *call);
/* The stack to note as the place where something was made. */
uint32_t call_site(struct call *call);

/* unknown-calls.c */

/* What to give the application in place of a function that calls.def lacks. */
void *unknown_wrap(const char *name, void *address);
/* Around each call, from the first unknown thing on. The first sets `effects`. */
void unknown_begin_call(struct call *call);
void unknown_end_call(struct call *call);
/* The runtime has accepted an opaque command. */
void unknown_count_command(void);
void unknown_forked(void);

/* object.c */

uint64_t object_newest_generation(void);

/*
 * Enters a described object, allocated with layer_alloc(), and tells the clients. @p call is NULL
 * only for a linked program that its callback sees first.
 */
void object_add(void *object, enum object_kind kind, void *handle, struct context *context,
		struct call *call);
/* Whether the runtime is sure to have it still. NULL is not. */
bool object_is_usable(const void *object);
void *object_find_usable(enum object_kind kind, const void *handle);
void object_retain(struct call *call, struct object *object);
void object_release(struct call *call, struct object *object);
/* Ends the application's reference to something that a command disposes of. */
void object_drop(struct object *object);

/* The track_* functions forward a call, and note what it did. */

void track_devices(struct call *call);
void track_context(struct call *call);
void track_queue(struct call *call);
void track_queue_property(struct call *call);
void track_sampler(struct call *call);
void track_event(struct call *call);
void track_user_status(struct call *call);

void track_buffer(struct call *call);
void track_sub_buffer(struct call *call);
void track_other_mem(struct call *call);
void track_svm(struct call *call);
void track_mem_info(struct call *call);
void mem_forget_svm(struct mem *mem);

void track_program(struct call *call);
void track_constant(struct call *call);
void track_build(struct call *call);
void track_link(struct call *call);
/* A link's callback may be the first to see its program. */
void program_adopt_linked(struct callback *callback, cl_program handle);
void program_retire(struct program *program);
void program_clear(struct program *program);

void track_kernel(struct call *call);
void track_kernels(struct call *call);
void track_arg(struct call *call);
/* An unknown function may have changed its arguments, or anything about it. */
void kernel_forget_state(struct kernel *kernel, bool only_args);
void kernel_retire(struct kernel *kernel);
void kernel_clear(struct kernel *kernel);
struct arg **args_share(struct arg *const *args, size_t count);
void args_free(struct arg **args, size_t count);
void params_free(struct param *params, size_t count);

/* callback.c */

/* Puts a trampoline in place of the call's callback, if it has one. */
void callback_intercept(struct call *call);
/* The call failed, so the runtime will not call back. */
void callback_cancel(struct call *call);
void callback_unpin(struct callback *callback);
/* Runs a callback that the engine has made due, and ends its registration. Unlocks. */
void callback_run_due(struct callback *callback);

/* command.c and footprint.c */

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
void command_fault(struct command *command, cl_int flaw);
/* The same, for what only the layer takes for one: the command is opaque too. */
void command_doubt(struct command *command, cl_int flaw);
/* For a handle that is not usable, which an unknown function may have made. */
void command_lack(struct command *command, enum object_kind kind, const void *handle, cl_int flaw);
/* A copy that lasts as long as the command. NULL gives NULL. */
void *command_copy(struct command *command, const void *data, size_t size);
void command_forget_waits(struct command *command);
/* Sets the kind, type and footprint, and makes the arguments the command's own. */
void command_describe(struct command *command);

#endif
