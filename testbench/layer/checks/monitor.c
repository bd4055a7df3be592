#include "config.h"

#include "testbench/layer/checks/monitor.h"

#include "testbench/layer/core/call-history.h"
#include "testbench/layer/core/command-buffer.h"
#include "testbench/layer/sync/host-edges.h"

#include <stdlib.h>

#include <stdlib.h>
#include <string.h>

/* Each may rely on those before it having had the same hook. */
static const struct check *const checks[] = {
	&lock_misuse_check,	&handles_check,	      &kernel_arguments_check,
	&argument_access_check, &hazards_check,	      &progress_check,
	&leaks_check,		&refused_calls_check,
};

#define N_CHECKS (sizeof(checks) / sizeof(*checks))

/*
 * Few checks have any one hook, and looking at each check for each call would cost more than they.
 */
#define TELL_CHECKS(hook, ...)                                           \
	do {                                                             \
		static __typeof__(*checks[0]->hook) *list[N_CHECKS + 1]; \
		static size_t looked, count;                             \
                                                                         \
		for (; looked < N_CHECKS; looked++)                      \
			if (checks[looked]->hook)                        \
				list[count++] = checks[looked]->hook;    \
		for (size_t i = 0; list[i]; i++)                         \
			list[i](__VA_ARGS__);                            \
	} while (0)

struct monitor monitor;
static uint64_t n_calls;

static struct pool object_states, command_states, callback_states;

static void created(struct object *object)
{
	TELL_CHECKS(hooks.created, object);
}

static void released(struct object *object)
{
	TELL_CHECKS(hooks.released, object);
}

static void add_command(struct command *command)
{
	TELL_CHECKS(hooks.command, command);
}

static void callback_begin(struct callback *callback)
{
	TELL_CHECKS(hooks.callback_begin, callback);
}

static void callback_end(struct callback *callback)
{
	TELL_CHECKS(hooks.callback_end, callback);
}

static void after_sync(struct sync *sync)
{
	TELL_CHECKS(shim.after, sync);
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

static void enter(struct call *call)
{
	n_calls++;
	call_history_begin(call);
	TELL_CHECKS(hooks.enter, call);
}

static void leave(struct call *call)
{
	TELL_CHECKS(hooks.leave, call);
}

static void before_sync(struct sync *sync)
{
	TELL_CHECKS(shim.before, sync);
}

static void before_command(struct command *command)
{
	TELL_CHECKS(hooks.before, command);
}

static void after_command(struct command *command, cl_int status)
{
	TELL_CHECKS(hooks.after, command, status);
}

static void object_freed(struct object *object)
{
	TELL_CHECKS(hooks.object_freed, object);
	pool_give(&object_states, object->slot[CLIENT_MONITOR]);
}

static void command_freed(struct command *command)
{
	TELL_CHECKS(hooks.command_freed, command);
	pool_give(&command_states, command->slot[CLIENT_MONITOR]);
}

static void callback_freed(struct callback *callback)
{
	TELL_CHECKS(hooks.callback_freed, callback);
	pool_give(&callback_states, callback->slot[CLIENT_MONITOR]);
}

/* Only a thread that has a state is told of its end. */
struct monitor_thread *monitor_new_thread(void)
{
	thread_state_self();
	return layer_thread()->slot[CLIENT_MONITOR] = layer_alloc(sizeof(struct monitor_thread));
}

static void thread_ended(void)
{
	TELL_CHECKS(request_ended);
	free(layer_thread()->slot[CLIENT_MONITOR]);
	layer_thread()->slot[CLIENT_MONITOR] = NULL;
}

static void forked(void)
{
	TELL_CHECKS(hooks.forked);
}

/* Reports what only the end can tell. Returns how many objects leaked. Unlocks. */
static size_t monitor_conclude(void)
{
	if (!shim_is_present())
		violation_unchecked("locks, threads and free(), since the layer was not preloaded");
	hazards_conclude();
	progress_conclude();
	return leaks_report();
}

static void finish(void)
{
	if (!monitor.in_worker)
		monitor_conclude();
}

/* The functions of struct monitor_api. They run on the worker's threads, which are `inside`. */

/* All driver calls that have ended; and those of them that precede every new one. */
static struct vclock ended, published;
static _Thread_local enum driver_call current_call;

static void begin_worker(void)
{
	layer_enter_nested();

	struct thread_state *state = thread_state_self();

	monitor.in_worker = host_edges_unwind_all = state->is_foreign = true;
	state->row.state = THREAD_TABLE_OUTSIDE;
	thread_state_show(state);
	layer_leave_nested(true);
}

static void begin_driver(enum driver_call call)
{
	layer_enter_nested();

	struct thread_state *state = thread_state_self();

	current_call = call;
	/* What the thread did in an earlier call would only mislead. */
	state->row.call[0] = '\0';
	state->row.call_stack = 0;
	state->is_foreign = true;
	vclock_join(&state->clock, call == DRIVER_EXCLUSIVE ? &ended : &published);
	thread_state_enter_application(state);
	layer_leave_nested(false);
}

static size_t report_held_locks(struct thread_state *state)
{
	struct thread_table_thread *row = &state->row;

	for (size_t i = 0; i < row->n_held; i++) {
		struct violation violation = {
			.rule = RULE_HELD_LOCK,
			.sides = {{"locked", row->id, row->held[i].stack}},
		};

		if (row->call[0])
			violation.sides[1] =
				(struct side){"last OpenCL call", row->id, row->call_stack};
		violation_report(
			&violation,
			"the driver returned with this lock held, so its next call will hang");
	}
	return row->n_held;
}

static size_t end_driver(void)
{
	layer_enter_nested();

	struct thread_state *state = thread_state_self();
	size_t n_held = report_held_locks(state);

	TELL_CHECKS(request_ended);
	vclock_join(&ended, &state->clock);
	if (current_call == DRIVER_EXCLUSIVE)
		vclock_join(&published, &ended);
	thread_state_leave_application(state);
	layer_leave_nested(true);
	return n_held;
}

static void begin_scenario(uint64_t scenario)
{
	bool was_inside = layer_enter_nested();

	vclock_join(&published, &ended);
	violation_begin_scenario(scenario);
	TELL_CHECKS(scenario_began);
	layer_leave_nested(was_inside);
}

static size_t check_leaks(void)
{
	bool was_inside = layer_enter_nested();
	size_t count = monitor_conclude();

	layer_leave_nested(was_inside);
	return count;
}

static size_t count_errors(void)
{
	bool was_inside = layer_enter_nested();
	size_t count = violation_count(LEVEL_ERROR);

	layer_leave_nested(was_inside);
	return count;
}

static uint64_t count_calls(void)
{
	bool was_inside = layer_enter_nested();
	uint64_t count = n_calls;

	layer_leave_nested(was_inside);
	return count;
}

static const struct monitor_api monitor_api = {
	begin_worker, begin_driver, end_driver,	 begin_scenario,
	check_leaks,  count_errors, count_calls,
};

static void arm(struct run_control *run)
{
	monitor.probing = worker_api.clients.probe || run->probe;
	host_edges_unwind_all = monitor.probing || monitor.in_worker;
}

static struct client client;

static bool start(void)
{
	static const struct order_checker checker = {hazards_check_command, hazards_report,
						     thread_ended};
	static const struct shim_listener listener = {.before = before_sync, .after = after_sync};

	if (!worker_api.clients.monitor)
		return false;
	order_turn_on(&checker);
	command_buffers_are_expanded = true;
	host_edges_unwind_all = monitor.probing = client.wants_engine = worker_api.clients.probe;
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
