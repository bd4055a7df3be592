/* The client that injects faults: arming it, and handing each hook to the part that needs it. */
#include "config.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/inject/faults/failed-call.h"
#include "testbench/layer/inject/faults/libc-faults.h"
#include "testbench/layer/inject/faults/status-word.h"
#include "testbench/layer/inject/faults/termination.h"
#include "testbench/layer/inject/faults/trigger.h"

#include <stdlib.h>

static struct client faults;

static void use_block(struct fault_block *next)
{
	armed = next;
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
	static const struct shim_listener listener = {.during = status_word_shorten_sleep,
						      .freeing = libc_faults_note_free};

	if (!worker_api.clients.faults)
		return false;
	termination_start(&faults);
	worker_api.libc = &libc_faults_api;
	shim_listen(CLIENT_FAULTS, &listener);
	return true;
}

static void enter(struct call *call)
{
	if (!armed || call->answered)
		return;
	if (call->effects)
		termination_cancel_pending();
	failed_call_enter(call);
}

static void leave(struct call *call)
{
	if (!armed)
		return;
	failed_call_leave(call);
	termination_leave(call);
}

static void command(struct command *command)
{
	if (armed && command->opaque)
		termination_cancel_pending();
	if (!armed || command->flaw || command->opaque)
		return;

	struct fault_point *point = trigger_find_point(target_call_of(layer_thread()->call));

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
	if (armed)
		termination_before(command);
}

static void after(struct command *command, cl_int status)
{
	if (!armed)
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
	if (armed)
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
