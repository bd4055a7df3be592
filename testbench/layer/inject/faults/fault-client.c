/* The client that injects faults: arming it, and handing each hook to the part that needs it. */
#include "config.h"

#include "testbench/layer/inject/faults/fault-parts.h"

#include <stdlib.h>

/* Long enough for a thread that flushes after each enqueue to enqueue the rest of its request. */
#define DELAY_NS UINT64_C(20000000)

struct fault_block *sheet;
uint64_t arming;

static struct client faults;

static struct command *choose_late(struct command *const *ready, size_t count,
				   enum engine_occasion occasion)
{
	return count && occasion == ENGINE_POLL ? ready[0] : NULL;
}

/* The hook comes and goes, so that it does not take the choice from other clients for good. */
void faults_delay_commands(bool on)
{
	static uint64_t usual_idle_ns;

	if (on == (faults.choose != NULL))
		return;
	if (on)
		usual_idle_ns = engine_settings.idle_ns;
	engine_settings.idle_ns = on ? DELAY_NS : usual_idle_ns;
	faults.choose = on ? choose_late : NULL;
}

static void use_block(struct fault_block *next)
{
	sheet = next;
	arming++;
	termination_reset();
}

static void arm(struct run_control *run)
{
	if (run->has_faults)
		use_block(&run->faults);
}

static void disarm(struct run_control *run)
{
	if (run->has_faults)
		use_block(NULL);
}

static bool start(void)
{
	static const struct shim_listener listener = {.during = status_word_shorten_sleep};

	if (!worker_api.clients.faults)
		return false;
	shim_listen(CLIENT_FAULTS, &listener);
	return true;
}

static void enter(struct call *call)
{
	if (!sheet || call->answered)
		return;
	if (call->effects)
		termination_spare();
	failed_call_enter(call);
	failed_build_enter(call);
}

static void leave(struct call *call)
{
	if (!sheet)
		return;
	failed_call_leave(call);
	failed_build_leave(call);
	termination_leave(call);
}

static void command(struct command *command)
{
	if (sheet && command->opaque)
		termination_spare();
	if (!sheet || command->flaw || command->opaque)
		return;

	struct fault_point *point = aim_find_point(layer_thread()->call);

	if (point) {
		point->makes_command = true;
		point->has_status_word |= status_word_is_in(command);
	}
	failed_call_command(command);
	termination_command(command);
	status_word_command(command);
}

static void before(struct command *command)
{
	if (sheet)
		termination_before(command);
}

static void after(struct command *command, cl_int status)
{
	if (!sheet)
		return;
	termination_after(command, status);
	status_word_after(command, status);
}

static void command_freed(struct command *command)
{
	termination_forget(command);
	free(command->slot[CLIENT_FAULTS]);
}

static void callback_begin(struct callback *callback)
{
	if (sheet)
		termination_callback(callback);
}

static void object_freed(struct object *object)
{
	free(object->slot[CLIENT_FAULTS]);
}

static struct client faults = {
	.id = CLIENT_FAULTS,
	.name = "faults",
	.wants_engine = true,
	.start = start,
	.arm = arm,
	.disarm = disarm,
	.enter = enter,
	.leave = leave,
	.command = command,
	.before = before,
	.after = after,
	.command_freed = command_freed,
	.callback_begin = callback_begin,
	.object_freed = object_freed,
};
LAYER_CLIENT(faults);
