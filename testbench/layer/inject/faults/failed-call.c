#include "config.h"

#include "testbench/layer/inject/faults/failed-call.h"

#include "testbench/layer/core/engine.h"
#include "testbench/layer/inject/faults/legal-codes.h"
#include "testbench/layer/inject/faults/trigger.h"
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

/* In a kernel's slot: the arguments that a failed setting has left without a value. */
struct dropped {
	uint64_t arming, args;
};

static bool sets_arg(const struct call *call)
{
	return call->id == CALL_clSetKernelArg || call->id == CALL_clSetKernelArgSVMPointer;
}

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
	call_answer(call, code);
}

static const struct fault *find_due(struct call *call, uint32_t codes)
{
	const struct fault *due = NULL;

	for (size_t i = 0; i < armed->plan.count; i++) {
		const struct fault *fault = &armed->plan.faults[i];

		if (fault->kind == FAULT_ERROR && codes & fault_code_bit(fault->code) &&
		    trigger_is_due(fault, call) && !due)
			due = fault;
	}
	return due;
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
	struct fault_point *point = codes && !is_spared(call) ? trigger_find_point(call) : NULL;
	const struct fault *fault = find_due(call, codes);

	if (has_fired && (shape == SHAPE_ENQUEUE || shape == SHAPE_MAP))
		armed->went_on = true;
	if (point) {
		point->codes |= codes;
		point->calls++;
	}
	if (fault) {
		trigger_fire(fault, side_of_call(call));
		fail(call, fault->code);
		if (fault->drops_arg && sets_arg(call) && call->subject)
			drop_arg(call);
	} else if (lacks_dropped_arg(call)) {
		call_answer(call, CL_INVALID_KERNEL_ARGS);
	} else if (codes && armed->plan.rate > 0) {
		fail_by_chance(call, codes);
	}
	failed_build_enter(call);
}

/* A failed unmap gives no event to wait for, so it is done by the time that it returns. */
void failed_call_command(struct command *command)
{
	if (layer_thread()->call->slot[CLIENT_FAULTS] && !held_is_gated(command))
		command->hold = command->blocking = true;
}

void failed_call_leave(struct call *call)
{
	const struct fault_code *code_to_give = call->slot[CLIENT_FAULTS];

	if (code_to_give && call->status == CL_SUCCESS)
		call->status = code_to_give->value;
	if (sets_arg(call) && call->status == CL_SUCCESS && call->subject)
		dropped_of(call->subject)->args &= ~bit_of_arg(call);
	failed_build_leave(call);
}
