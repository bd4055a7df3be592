#include "config.h"

#include "testbench/layer/inject/faults/failed-call.h"

#include "testbench/layer/core/engine.h"
#include "testbench/layer/inject/faults/legal-codes.h"
#include "testbench/layer/inject/faults/trigger.h"
#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/inject/hostile/poison.h"
#include "testbench/protocol/fault-codes.h"
#include "util/rng.h"

#include <stdlib.h>

/* A program whose build was made to fail says so when asked, though the runtime saw no build. */

/* The program's slot holds the arming under which its latest build failed, or NULL. */
static uint64_t *mark_of(const struct object *program)
{
	return program && program->kind == OBJECT_PROGRAM ? program->slot[CLIENT_FAULTS] : NULL;
}

static void reply(struct call *call, const void *data, size_t size)
{
	const struct clGetProgramBuildInfo_args *args = &call->args.clGetProgramBuildInfo;

	call_answer(call, call_reply(data, size, args->size, args->value, args->size_ret));
}

static void failed_build_enter(struct call *call)
{
	static const cl_build_status status = CL_BUILD_ERROR;
	static const char log[] = "error: clrig made this build fail\n";

	if (call->id != CALL_clGetProgramBuildInfo || call->answered)
		return;

	const uint64_t *mark = mark_of(call->subject);

	if (!mark || *mark != arming)
		return;
	if (call->args.clGetProgramBuildInfo.param == CL_PROGRAM_BUILD_STATUS)
		reply(call, &status, sizeof(status));
	else if (call->args.clGetProgramBuildInfo.param == CL_PROGRAM_BUILD_LOG)
		reply(call, log, sizeof(log));
}

static void failed_build_leave(struct call *call)
{
	struct object *program = call->subject;
	bool has_failed = call->status == CL_BUILD_PROGRAM_FAILURE ||
			  call->status == CL_COMPILE_PROGRAM_FAILURE;

	if ((call->id != CALL_clBuildProgram && call->id != CALL_clCompileProgram) || !program ||
	    program->kind != OBJECT_PROGRAM || (call->answered && !has_failed))
		return;
	free(program->slot[CLIENT_FAULTS]);
	program->slot[CLIENT_FAULTS] = call->answered ? layer_copy(&arming, sizeof(arming)) : NULL;
}

/* Any call. */

/* After a failure by chance a thread is spared for this many calls, so that it can clean up. */
#define GRACE 48
/* In bytes. A larger size may overstate the room, which no real answer would show. */
#define LARGEST_ANSWER 256

/* In a kernel's slot: the arguments that a failed setting has left without a value. */
struct dropped {
	uint64_t arming, args;
};

static struct dropped *dropped_of(struct object *kernel)
{
	struct dropped *dropped = kernel->slot[CLIENT_FAULTS];

	if (!dropped)
		dropped = kernel->slot[CLIENT_FAULTS] = layer_alloc(sizeof(*dropped));
	if (dropped->arming != arming)
		*dropped = (struct dropped){.arming = arming};
	return dropped;
}

static uint64_t bit_of_arg(const struct call *call)
{
	cl_uint index = call->asked.clSetKernelArg.index; /* where both calls have it */

	return index < 64 ? UINT64_C(1) << index : 0;
}

static void drop_arg(const struct call *call)
{
	if (!bit_of_arg(call))
		violation_unchecked(
			"kernel arguments beyond the 64th kept their values when setting them failed");
	dropped_of(call->subject)->args |= bit_of_arg(call);
}

static bool lacks_dropped_arg(const struct call *call)
{
	struct object *kernel;

	if (call->id != CALL_clEnqueueNDRangeKernel && call->id != CALL_clEnqueueTask)
		return false;
	kernel = object_find(OBJECT_KERNEL, call->asked.clEnqueueTask.kernel);
	return kernel && dropped_of(kernel)->args;
}

/* Callers rightly take "none found" for a count of 0, and look up which binary was refused. */
static void fill_outputs(struct call *call, cl_int code)
{
	if (code == CL_PLATFORM_NOT_FOUND_KHR || code == CL_DEVICE_NOT_FOUND) {
		cl_uint **count = call_arg(call->id, &call->args, "n_ret");

		if (count && *count)
			**count = 0;
	} else if (code == CL_INVALID_BINARY) {
		const struct clCreateProgramWithBinary_args *args =
			&call->args.clCreateProgramWithBinary;

		for (cl_uint i = 0; args->binary_status && i < args->n_devices; i++)
			args->binary_status[i] = code;
	}
}

/* The last query that left poison, and under which arming. */
static struct side poisoned_query;
static uint64_t poisoned_arming;

/* Zeros show that the caller has prepared for a failure, and are one of the poisons anyway. */
static void poison_output(void *output, size_t size)
{
	struct span word =
		span_range((uintptr_t)output, size < sizeof(uint64_t) ? size : sizeof(uint64_t));
	struct span whole = span_range((uintptr_t)output, size);

	if (output && size && size <= LARGEST_ANSWER && !poison_is_intact(&word, 0))
		poison_fill(&whole, poison_draw(hostile.settings.poison));
}

/* A failure seldom leaves the stack as the last call did, so a variable may then hold anything. */
static void poison_answer(struct call *call)
{
	void **value = call_arg(call->id, &call->args, "value");
	size_t *size = call_arg(call->id, &call->args, "size");
	size_t **size_ret = call_arg(call->id, &call->args, "size_ret");

	/* That value is the caller's list of places for the binaries. */
	if (call->id == CALL_clGetProgramInfo &&
	    call->args.clGetProgramInfo.param == CL_PROGRAM_BINARIES)
		return;
	poisoned_query = side_of_call(call);
	poisoned_arming = arming;
	if (value && size)
		poison_output(*value, *size);
	if (size_ret)
		poison_output(*size_ret, sizeof(**size_ret));
}

static void fail(struct call *call, cl_int code)
{
	bool unmaps =
		call->id == CALL_clEnqueueUnmapMemObject || call->id == CALL_clEnqueueSVMUnmap;

	if (unmaps)
		*(cl_event **)call_arg(call->id, &call->args, "event") = NULL;
	if (unmaps || call_shape(call->id) == SHAPE_RELEASE) {
		call->slot[CLIENT_FAULTS] =
			(void *)&fault_codes[__builtin_ctz(fault_code_bit(code))];
		return;
	}
	fill_outputs(call, code);
	if (armed->plan.poisons_queries && hostile.settings.behaviours &&
	    call_shape(call->id) == SHAPE_QUERY)
		poison_answer(call);
	call_answer(call, code);
}

static bool is_spared(const struct call *call)
{
	enum call_shape shape = call_shape(call->id);

	return (shape == SHAPE_RETAIN || shape == SHAPE_RELEASE) && !armed->plan.fails_references;
}

/* Nothing of an earlier arming may count, or a schedule would not replay in another process. */
static void fail_by_chance(struct call *call, uint32_t codes)
{
	static uint64_t n_armings;
	static _Thread_local uint64_t grace_arming;
	static _Thread_local unsigned grace;
	uint64_t draw = armed->draws++;
	struct rng rng = {rng_derive(armed->plan.seed, draw)};

	n_armings += draw == 0;
	if (grace_arming != n_armings)
		grace = 0;
	grace_arming = n_armings;
	if (grace) {
		grace--;
	} else if (rng_unit(&rng) < armed->plan.rate && !is_spared(call)) {
		grace = GRACE;
		armed->firings++;
		trigger_note_site(side_of_call(call));
		fail(call, fault_codes_pick(codes, rng_next(&rng)));
	}
}

void failed_call_enter(struct call *call)
{
	bool has_fired = armed->firings;
	enum call_shape shape = call_shape(call->id);
	uint32_t codes = legal_codes(call);
	const struct fault *fault = trigger_find_failure(target_call_of(call), codes);

	if (has_fired && (shape == SHAPE_ENQUEUE || shape == SHAPE_MAP))
		armed->went_on = true;
	if (has_fired && shape == SHAPE_RELEASE)
		armed->cleaned_up = true;
	if (!is_spared(call))
		trigger_count_call(target_call_of(call), codes);
	if (fault) {
		trigger_fire(fault, side_of_call(call));
		fail(call, fault->code);
		if (fault->drops_arg && call_sets_arg(call->id) && call->subject)
			drop_arg(call);
	} else if (lacks_dropped_arg(call)) {
		call_answer(call, CL_INVALID_KERNEL_ARGS);
	} else if (codes && armed->plan.rate > 0) {
		fail_by_chance(call, codes);
	}
	failed_build_enter(call);
}

/* PoCL takes such a launch, and also steps over the host's division by zero that led to it. */
static void check_local_size(const struct command *command)
{
	struct violation violation = {.rule = RULE_FAILED_CALL_OUTPUT,
				      .sides = {poisoned_query, side_of_command(command)}};

	if (poisoned_arming == arming && command->kind == COMMAND_LAUNCH &&
	    command->launch.has_local && !command->launch.local[0])
		violation_report(
			&violation,
			"the answer of a failed query is used, though it may be anything: here, a local size of 0");
}

/* A failed unmap gives no event to wait for, so it is done by the time that it returns. */
void failed_call_command(struct command *command)
{
	check_local_size(command);
	if (layer_thread()->call->slot[CLIENT_FAULTS] && !held_is_gated(command))
		command->hold = command->blocking = true;
}

void failed_call_leave(struct call *call)
{
	const struct fault_code *code_to_give = call->slot[CLIENT_FAULTS];

	if (code_to_give && call->status == CL_SUCCESS)
		call->status = code_to_give->value;
	if (call_sets_arg(call->id) && call->status == CL_SUCCESS && call->subject)
		dropped_of(call->subject)->args &= ~bit_of_arg(call);
	failed_build_leave(call);
}
