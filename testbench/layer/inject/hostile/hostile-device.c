#include "config.h"

#include "testbench/layer/inject/hostile/hostile-device.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/inject/hostile/host-pointer-cache.h"
#include "testbench/layer/inject/hostile/late-commands.h"
#include "testbench/layer/inject/hostile/map-shadow.h"
#include "testbench/layer/inject/hostile/modest-limits.h"
#include "testbench/layer/inject/hostile/poison.h"
#include "testbench/layer/inject/hostile/read-poison.h"
#include "testbench/layer/inject/hostile/svm-copy.h"
#include "testbench/layer/inject/hostile/undefined-poison.h"
#include "testbench/layer/memory/caller-arrays.h"
#include "testbench/layer/sync/happens-before.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The hostile device as a client of the layer, and the functions of struct hostile_api. */

struct hostile hostile;

static uint64_t usual_grace_ns;

static void apply(const struct hostile_settings *settings)
{
	hostile.settings = *settings;
	limits_forget_answers();
	hostile.order_rng.state = rng_derive(settings->seed, 0);
	hostile.poison_rng.state = rng_derive(settings->seed, 1);
	/* Nothing promises that a callback has run when a wait returns. */
	engine_settings.grace_ns = hostile_does(HOSTILE_LATE) ? 0 : usual_grace_ns;
}

static struct hostile_counts take_counts(void)
{
	struct hostile_counts counts = hostile.counts;

	counts.compared = caller_arrays_take_count();
	hostile.counts = (struct hostile_counts){0};
	return counts;
}

static void arm(struct run_control *run)
{
	if (!run->has_hostile)
		return;
	take_counts();
	apply(&run->hostile);
}

static void disarm(struct run_control *run)
{
	if (!run->has_hostile)
		return;
	run->hostile_counts = take_counts();
	apply(&(struct hostile_settings){0});
}

static void drain(void)
{
	bool was_inside = layer_enter_nested();

	late_drain();
	pending_uses_forget_all();
	layer_leave_nested(was_inside);
}

static void begin_arrays(const struct caller_array *arrays, size_t count)
{
	bool was_inside = layer_enter_nested();

	for (size_t i = 0; i < count; i++)
		caller_arrays_add(&arrays[i]);
	layer_leave_nested(was_inside);
}

static void end_arrays(int status)
{
	bool was_inside = layer_enter_nested();

	poison_origin_check(&(struct caller_array){"the returned status", &status, sizeof(status),
						   .writable = true});
	caller_arrays_visit(poison_origin_check);
	caller_arrays_end(status == 0);
	layer_leave_nested(was_inside);
}

/* A callback runs before its event is destroyed, and so before the context can be. */
static void release_context(const struct object *context)
{
	if (hostile_does(HOSTILE_LATE) && context && context->refs == 1)
		late_await_callbacks();
}

static void enter(struct call *call)
{
	if (call->answered)
		return;
	late_build_enter(call);
	if (call->effects)
		svm_share_all();
	if (call_shape(call->id) == SHAPE_CREATE) {
		void **host_ptr = call_arg(call->id, &call->args, "host_ptr");

		svm_share(host_ptr ? *host_ptr : NULL);
	}
	if (call->id == CALL_clCreateBuffer || call->id == CALL_clCreateBufferWithProperties) {
		if (mem_call_is_opaque(call))
			return;
		call->slot[CLIENT_HOSTILE] = undefined_poison_enter(call);
		cache_enter(call);
	} else if (call->id == CALL_clReleaseContext) {
		release_context(call->subject);
	}
}

static void leave(struct call *call)
{
	free(call->slot[CLIENT_HOSTILE]);
	late_build_leave(call);
	limits_leave(call);
	if (!call->command || call->status != CL_SUCCESS)
		return;
	if (call->command->kind == COMMAND_UNMAP)
		shadow_unmapped(call->command);
}

static void created(struct object *object)
{
	if (object->kind != OBJECT_MEM && object->kind != OBJECT_SVM)
		return;
	if (object->opaque) {
		if (hostile.settings.behaviours)
			violation_unchecked(
				"memory with flags or properties of an extension was not poisoned or cached");
		return;
	}
	cache_created((struct mem *)object);
	undefined_poison_created((struct mem *)object);
	svm_created((struct mem *)object);
}

static void released(struct object *object)
{
	if (object->kind == OBJECT_MEM)
		cache_released((struct mem *)object);
}

static void object_freed(struct object *object)
{
	struct hostile_mem *state = object->slot[CLIENT_HOSTILE];

	if (object->kind == OBJECT_SVM && state)
		free(state->device_copy);
	if (object->kind == OBJECT_MAPPING)
		shadow_free((struct mapping *)object);
	else
		free(object->slot[CLIENT_HOSTILE]);
}

static void command(struct command *command)
{
	if (command->opaque) {
		if (hostile.settings.behaviours)
			violation_unchecked(
				"commands that involve an extension or a mipmapped image were not delayed or reordered");
		svm_share_all();
		return;
	}
	if (hostile.settings.behaviours && !command->flaw) {
		command->hold = true;
		hostile.counts.held++;
	}
	cache_command(command);
	svm_command(command);
	shadow_command(command);
}

static void before(struct command *command)
{
	undefined_poison_before(command);
	cache_before(command);
	svm_before(command);
	shadow_before(command);
	read_poison_before(command);
}

static void after(struct command *command, cl_int status)
{
	if (status == CL_COMPLETE) {
		undefined_poison_after(command);
		cache_after(command);
	}
	svm_after(command, status);
	shadow_after(command);
	read_poison_after(command);
}

static void claimed(const struct use *use)
{
	if (use->command->kind == COMMAND_MAP)
		shadow_hide(use->command->mapping, true);
	else
		read_poison_begin(use);
}

static void yielded(const struct use *use, bool gone)
{
	if (use->command->kind == COMMAND_MAP)
		shadow_hide(use->command->mapping, false);
	else if (use->writes)
		read_poison_end(use->command, gone);
}

static bool parse(const char *text, struct hostile_settings *settings)
{
	char extra;

	/* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): any seed will do */
	return sscanf(text, "%" SCNu64 ":%u:%u%c", &settings->seed, &settings->poison,
		      &settings->behaviours, &extra) == 3 &&
	       settings->poison < HOSTILE_POISON_COUNT && settings->behaviours <= HOSTILE_ALL;
}

static bool start(void)
{
	static const struct use_listener listener = {claimed, yielded};
	static const struct hostile_api api = {drain, begin_arrays, end_arrays};
	const char *setting = worker_api.clients.hostile ? NULL : getenv(HOSTILE_VARIABLE);
	struct hostile_settings settings = {0};

	if (!(worker_api.clients.hostile || setting) || !order_is_on())
		return false;
	if (setting && !parse(setting, &settings)) {
		violation_unchecked("the hostile device was off: " HOSTILE_VARIABLE
				    " is not SEED:POISON:BEHAVIOURS");
		return false;
	}
	worker_api.hostile = &api;
	usual_grace_ns = engine_settings.grace_ns;
	pending_uses_listen(&listener);
	pending_uses_checksum_everything();
	apply(&settings);
	return true;
}

static struct client client = {
	.id = CLIENT_HOSTILE,
	.name = "hostile",
	.wants_engine = true,
	.wants_sites = true,
	.start = start,
	.arm = arm,
	.disarm = disarm,
	.enter = enter,
	.leave = leave,
	.created = created,
	.released = released,
	.object_freed = object_freed,
	.command = command,
	.choose = late_choose,
	.before = before,
	.after = after,
	.callback_begin = late_callback_begin,
	.callback_end = late_callback_end,
};
LAYER_CLIENT(client);
