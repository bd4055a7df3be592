/*
 * The client that runs launches on the simulator, while the runtime serves the rest of the API.
 *
 * Within a scope it holds every command that touches memory, so the engine gives it launches one at
 * a time, and transfers in the order in which they run. A launch that the simulator cannot take, or
 * only samples, goes on to the runtime, and is counted as such.
 */
#include "config.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/command-buffer.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/simulate/code-coverage.h"
#include "testbench/layer/simulate/kernel-findings.h"
#include "testbench/layer/simulate/run-launch.h"
#include "testbench/layer/simulate/sub-groups.h"
#include "testbench/layer/simulate/written-bytes.h"
#include "testbench/sim/runtime/build.h"

#include <stdlib.h>

/* After this long, a launch that shares memory with the host lets the host go on. */
#define SHARING_LAUNCH_NS UINT64_C(20000000)

/* In the slot of each command that is enqueued within a scope. */
struct simulated_command {
	struct scope *scope;
	struct launch_outcome outcome;
};

/* A worker that is not under verify may begin a session at any time. */
static bool are_builds_wanted(void)
{
	return scope_current() || worker_api.clients.armed_by == ARMED_BY_NOBODY;
}

static unsigned int variant_for(const struct scope *scope)
{
	return (scope->settings.for_debugger ? SIM_FOR_DEBUGGER : 0) |
	       (scope->settings.has_mutants ? SIM_HAS_MUTANTS : 0) |
	       (scope->session && scope->session->feedback.compare ? SIM_TRACES_COMPARISONS : 0);
}

static void enter(struct call *call)
{
	const struct scope *scope = scope_current();

	sub_groups_enter(call);
	simulated_programs_enter(call, are_builds_wanted());
	/* Here, other threads may compile and launch meanwhile. */
	if (scope && (call->id == CALL_clEnqueueNDRangeKernel || call->id == CALL_clEnqueueTask)) {
		struct kernel *kernel = object_pin(
			object_find_usable(OBJECT_KERNEL, call->asked.clEnqueueTask.kernel));

		if (kernel)
			simulated_kernel_prepare(kernel, variant_for(scope));
		object_unpin(kernel);
	}
}

static void leave(struct call *call)
{
	const struct command *command = call->command;
	const struct simulated_command *state = command ? command->slot[CLIENT_SIMULATOR] : NULL;

	if (state && command->kind == COMMAND_LAUNCH && !command->held &&
	    call->status == CL_SUCCESS) {
		scope_count(state->scope, &(struct sim_counts){.launches = 1, .unchecked = 1});
		kernel_findings_note_unchecked(command->launch.kernel ? command->launch.kernel->name
								      : "",
					       "it involves an extension that clrig does not know");
	}
	if (call->id == CALL_unknown && call->effects & EFFECT_ENQUEUES && scope_current())
		kernel_findings_note_unchecked("",
					       "any that an unknown extension function launches");
	simulated_programs_leave(call);
	sub_groups_leave(call);
}

static void created(struct object *object)
{
	struct mem *mem = (struct mem *)object;

	simulated_programs_created(object,
				   are_builds_wanted() && !worker_api.clients.sim.has_mutants);
	if (object->kind != OBJECT_MEM && object->kind != OBJECT_SVM)
		return;
	written_bytes_created(mem);
	if (mem->flags & CL_MEM_SVM_ATOMICS && scope_current() && !engine_settings.launch_ns)
		engine_settings.launch_ns = SHARING_LAUNCH_NS;
}

static void object_freed(struct object *object)
{
	if (object->kind == OBJECT_MEM || object->kind == OBJECT_SVM)
		written_bytes_object_freed((struct mem *)object);
	else
		simulated_programs_object_freed(object);
}

static void add_command(struct command *command)
{
	struct scope *scope = scope_current();

	if (!scope || command->flaw || command->opaque)
		written_bytes_assume(command);
	if (!scope || (!command->n_accesses && command->kind != COMMAND_LAUNCH))
		return;
	command->slot[CLIENT_SIMULATOR] =
		layer_copy(&(struct simulated_command){.scope = scope_pin(scope)},
			   sizeof(struct simulated_command));
	if (command->flaw || command->opaque)
		return;
	command->hold = true;
	command->may_get_footprint = command->kind == COMMAND_LAUNCH;
}

static void command_freed(struct command *command)
{
	struct simulated_command *state = command->slot[CLIENT_SIMULATOR];

	if (state)
		scope_unpin(state->scope);
	free(state);
}

static bool run(struct command *command, cl_int *status)
{
	struct simulated_command *state = command->slot[CLIENT_SIMULATOR];

	return state && run_launch(command, state->scope, &state->outcome, status);
}

static void report_read(void *context, const struct sim_finding *finding)
{
	const struct command *command = context;
	const struct simulated_command *state = command->slot[CLIENT_SIMULATOR];

	kernel_findings_report(command, state->scope, finding);
}

static void after(struct command *command, cl_int status)
{
	struct simulated_command *state = command->slot[CLIENT_SIMULATOR];

	if (!state || command->refused)
		return;
	if (status != CL_COMPLETE || command->skip)
		written_bytes_assume(command);
	else if (command->kind != COMMAND_LAUNCH)
		written_bytes_follow(command, state->scope, report_read, command);
	scope_count(state->scope, &state->outcome.counts);
	if (state->outcome.cause)
		kernel_findings_note_unchecked(command->launch.kernel->name, state->outcome.cause);
}

static const struct sim_settings *usual_settings(void)
{
	return worker_api.clients.sim_mode == SIM_MODE_ALWAYS ? &worker_api.clients.sim : NULL;
}

static void arm(struct run_control *run_control)
{
	scope_set_for_process(run_control->has_simulator ? &run_control->sim : usual_settings());
}

static void disarm(struct run_control *run_control)
{
	if (run_control->has_simulator)
		scope_set_for_process(usual_settings());
}

/* Not layer_enter(), which would give the worker's own threads numbers. */
static void begin_session(struct sim_session *session)
{
	layer_lock();
	scope_begin_session(session);
	layer_unlock();
}

static void end_session(struct sim_session *session)
{
	layer_lock();
	scope_end_session(session);
	layer_unlock();
}

static void forked(void)
{
	kernel_findings_forked();
	code_coverage_forked();
}

static struct client client;

/* Outside a scope it only notes the sources of binaries, for a later run. */
static bool start(void)
{
	static const struct sim_api api = {begin_session, end_session, simulated_programs_describe};
	const struct layer_clients *clients = &worker_api.clients;

	if (clients->sim_mode == SIM_MODE_OFF)
		return false;

	bool is_on = clients->sim_mode == SIM_MODE_ALWAYS ||
		     (clients->armed_by == ARMED_BY_PROGRAM && worker_api.block->run.has_simulator);

	client.wants_engine = is_on || clients->armed_by != ARMED_BY_PROGRAM;
	command_buffers_are_expanded |= is_on;
	scope_set_for_process(usual_settings());
	worker_api.simulator = &api;
	return true;
}

static struct client client = {
	.id = CLIENT_SIMULATOR,
	.name = "simulator",
	.wants_sites = true,
	.start = start,
	.arm = arm,
	.disarm = disarm,
	.forked = forked,
	.enter = enter,
	.leave = leave,
	.created = created,
	.object_freed = object_freed,
	.command = add_command,
	.command_freed = command_freed,
	.run = run,
	.after = after,
};
LAYER_CLIENT(client);
