/* A build that has a callback goes on after its call has returned, as far as the program can tell.
 */
#include "config.h"

#include "testbench/layer/inject/hostile/hostile-device.h"
#include "util/clock.h"

#include <stdlib.h>

#define BUILD_NS UINT64_C(50000000)

static struct signal hurried;

/* Until its callback begins, a program's slot has the side of the call that builds it. */
static struct side *build_of(const struct object *program)
{
	return program && program->kind == OBJECT_PROGRAM ? program->slot[CLIENT_HOSTILE] : NULL;
}

static void end_build(struct object *program)
{
	free(program->slot[CLIENT_HOSTILE]);
	program->slot[CLIENT_HOSTILE] = NULL;
}

static void hurry(struct object *program)
{
	end_build(program);
	signal_wake_all(&hurried);
	schedule_await_callbacks();
}

static void report_early_kernel(struct call *call)
{
	struct violation violation = {
		.rule = RULE_UNFINISHED_BUILD,
		.sides = {side_of_call(call), *build_of(call->subject)},
		.object = call->subject,
	};

	violation_report(&violation, "%s is given a program whose build has not called back yet",
			 call_name(call->id));
}

void build_enter(struct call *call)
{
	/* Any other call on the program, such as a poll of its status, finds the build ended. */
	if (build_of(call->subject)) {
		if (call->id == CALL_clCreateKernel || call->id == CALL_clCreateKernelsInProgram)
			report_early_kernel(call);
		hurry(call->subject);
	}
	if (call->id == CALL_clBuildProgram && call->args.clBuildProgram.notify && call->subject &&
	    call->subject->refs && hostile_does(HOSTILE_LATE) && !engine_settings.block &&
	    !call->thread->callbacks) {
		struct side side = side_of_call(call);

		call->subject->slot[CLIENT_HOSTILE] = layer_copy(&side, sizeof(side));
		call->defers_callback = true;
	}
}

void build_leave(const struct call *call)
{
	if (call->defers_callback && call->status != CL_SUCCESS)
		hurry(call->subject);
}

void build_delay_callback(struct callback *callback)
{
	uint64_t deadline = clock_now() + BUILD_NS;

	while (build_of(callback->object) && clock_now() < deadline)
		signal_wait(&hurried, deadline);
	end_build(callback->object);
}
