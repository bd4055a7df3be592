/* A program whose build was made to fail says so when asked, though the runtime saw no build. */
#include "config.h"

#include "testbench/layer/inject/faults/fault-parts.h"

#include <stdlib.h>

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

void failed_build_enter(struct call *call)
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

void failed_build_leave(struct call *call)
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
