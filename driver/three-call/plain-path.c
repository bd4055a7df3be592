#include "config.h"

#include "driver/three-call/plain-path.h"

#include "driver/three-call/call.h"

#include <sys/param.h>

#define GUARD_BYTES 1024

enum {
	ARG_INPUT1,
	ARG_INPUT2,
	ARG_OUTPUT,
	ARG_STATUS,
	ARG_W1,
	ARG_W2,
	ARG_COUNT
};

/* Assumes no more of someone else's firmware than its parameters. */
static void distrust(struct call *call, const struct firmware *firmware,
		     const struct request *request)
{
	/* It may ignore its count, so it gets no spare work-items. */
	if (!firmware->requires_group_size && request->count % firmware->group_size) {
		call->global = request->count;
		call->local = 1;
	}
	/* It may write anywhere, and leave elements out. */
	call->args[ARG_INPUT1].access = call->args[ARG_INPUT2].access = CLRIG_ACCESS_READ_WRITE;
	call->args[ARG_OUTPUT].input = request->output;
	call->guard_bytes = firmware->is_simulated ? 0 : GUARD_BYTES;
}

int plain_serve(const struct firmware *firmware, const struct request *request)
{
	size_t count = request->count, size = request_get_size(request);
	/* The work-group size is fixed because PoCL compiles a kernel anew for each one. */
	struct call call = {
		.kernel = FIRMWARE_KERNEL,
		.global = roundup(count, firmware->group_size),
		.local = firmware->group_size,
		.args[ARG_INPUT1] = {size, request->input1, .access = CLRIG_ACCESS_READ},
		.args[ARG_INPUT2] = {size, request->input2, .access = CLRIG_ACCESS_READ},
		.args[ARG_OUTPUT] = {size, .output = request->output},
		.args[ARG_STATUS] = {.size = sizeof(cl_int)},
		.args[ARG_W1] = {sizeof(cl_int), .value = &request->w1},
		.args[ARG_W2] = {sizeof(cl_int), .value = &request->w2},
		.args[ARG_COUNT] = {sizeof(cl_uint), .value = &request->count},
		.tries = MAX_ITERS - request->tries,
		.status_arg = ARG_STATUS,
	};

	if (!firmware->is_ours)
		distrust(&call, firmware, request);
	return call_execute(firmware->program, &call);
}
