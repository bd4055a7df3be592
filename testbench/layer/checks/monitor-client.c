/* The monitor as a client of the layer: it passes each hook on to its parts. */
#include "config.h"

#include "testbench/layer/checks/monitor-parts.h"

#include <stdlib.h>
#include <string.h>

/* Each may rely on those before it having had the same hook. */
static const struct part *const parts[] = {
	&thread_state_part, &locks_part, &edges_part,	&handles_part,
	&arguments_part,    &graph_part, &roles_part,	&hazards_part,
	&progress_part,	    &leaks_part, &explain_part,
};

#define N_PARTS (sizeof(parts) / sizeof(*parts))

/* Few parts have any one hook, and looking at each part for each call would cost more than they. */
#define TELL_PARTS(hook, ...)                                          \
	do {                                                           \
		static __typeof__(*parts[0]->hook) *list[N_PARTS + 1]; \
		static size_t looked, count;                           \
                                                                       \
		for (; looked < N_PARTS; looked++)                     \
			if (parts[looked]->hook)                       \
				list[count++] = parts[looked]->hook;   \
		for (size_t i = 0; list[i]; i++)                       \
			list[i](__VA_ARGS__);                          \
	} while (0)

struct monitor monitor;

static struct pool object_states, command_states, call_states, callback_states;

static void created(struct object *object)
{
	TELL_PARTS(hooks.created, object);
}

static void released(struct object *object)
{
	TELL_PARTS(hooks.released, object);
}

static void add_command(struct command *command)
{
	TELL_PARTS(hooks.command, command);
}

static void callback_begin(struct callback *callback)
{
	TELL_PARTS(hooks.callback_begin, callback);
}

static void callback_end(struct callback *callback)
{
	TELL_PARTS(hooks.callback_end, callback);
}

static void after_sync(struct sync *sync)
{
	TELL_PARTS(shim.after, sync);
}

static void *state_in(void *const *slots, struct pool *pool, size_t size)
{
	void **slot = (void **)&slots[CLIENT_MONITOR];

	if (!*slot)
		*slot = pool_take(pool, size);
	return *slot;
}

struct object_state *monitor_new_object_state(const struct object *object)
{
	return state_in(object->slot, &object_states, sizeof(struct object_state));
}

struct command_state *monitor_new_command_state(const struct command *command)
{
	return state_in(command->slot, &command_states, sizeof(struct command_state));
}

struct callback_state *callback_state(const struct callback *callback)
{
	return state_in(callback->slot, &callback_states, sizeof(struct callback_state));
}

cl_int *polled_status(const struct call *call)
{
	const struct clGetEventInfo_args *args = &call->asked.clGetEventInfo;

	if (call->id != CALL_clGetEventInfo || call->status != CL_SUCCESS || !call->subject ||
	    args->param != CL_EVENT_COMMAND_EXECUTION_STATUS)
		return NULL;
	return args->value;
}

static void enter(struct call *call)
{
	state_in(call->slot, &call_states, sizeof(struct call_state));
	TELL_PARTS(hooks.enter, call);
}

static void leave(struct call *call)
{
	TELL_PARTS(hooks.leave, call);
	pool_give(&call_states, call_state(call));
}

static void before_sync(struct sync *sync)
{
	TELL_PARTS(shim.before, sync);
}

static void before_command(struct command *command)
{
	TELL_PARTS(hooks.before, command);
}

static void after_command(struct command *command, cl_int status)
{
	TELL_PARTS(hooks.after, command, status);
}

static void object_freed(struct object *object)
{
	TELL_PARTS(hooks.object_freed, object);
	pool_give(&object_states, object->slot[CLIENT_MONITOR]);
}

static void command_freed(struct command *command)
{
	TELL_PARTS(hooks.command_freed, command);
	pool_give(&command_states, command->slot[CLIENT_MONITOR]);
}

static void callback_freed(struct callback *callback)
{
	TELL_PARTS(hooks.callback_freed, callback);
	pool_give(&callback_states, callback->slot[CLIENT_MONITOR]);
}

void monitor_end_thread(void)
{
	TELL_PARTS(request_ended);
	TELL_PARTS(hooks.thread_ended, layer_thread());
}

static void forked(void)
{
	TELL_PARTS(hooks.forked);
}

void monitor_end_request(void)
{
	TELL_PARTS(request_ended);
}

void monitor_begin_scenario(uint64_t scenario)
{
	violation_begin_scenario(scenario);
	TELL_PARTS(scenario_began);
}

size_t monitor_conclude(void)
{
	if (!shim_is_present())
		violation_unchecked("locks, threads and free(), since the layer was not preloaded");
	progress_conclude();
	return leaks_report();
}

static void finish(void)
{
	if (!monitor.steered)
		monitor_conclude();
}

static void arm(struct run_control *run)
{
	monitor.probing = worker_api.clients.probe || run->probe;
}

static struct client client;

static bool start(void)
{
	static const struct shim_listener listener = {.before = before_sync, .after = after_sync};

	if (!worker_api.clients.monitor)
		return false;
	monitor.on = true;
	monitor.probing = client.wants_engine = worker_api.clients.probe;
	worker_api.monitor = &monitor_api;
	shim_listen(CLIENT_MONITOR, &listener);
	return true;
}

static struct client client = {
	.id = CLIENT_MONITOR,
	.name = "monitor",
	.wants_sites = true,
	.start = start,
	.arm = arm,
	.finish = finish,
	.forked = forked,
	.enter = enter,
	.leave = leave,
	.created = created,
	.released = released,
	.object_freed = object_freed,
	.command = add_command,
	.command_freed = command_freed,
	.before = before_command,
	.after = after_command,
	.callback_begin = callback_begin,
	.callback_end = callback_end,
	.callback_freed = callback_freed,
};
LAYER_CLIENT(client);
