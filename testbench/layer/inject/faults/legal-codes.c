#include "config.h"

#include "testbench/layer/inject/faults/legal-codes.h"

#include "testbench/layer/core/command-buffer.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/program-object.h"
#include "testbench/protocol/fault-codes.h"

#define ALL_CODES UINT32_MAX

static uint32_t of_function(enum call_id id)
{
	static struct {
		bool known;
		uint32_t set;
	} listed[CALL_COUNT];

	if (!listed[id].known) {
		listed[id].set = fault_codes_of(call_name(id));
		listed[id].known = true;
	}
	return listed[id].set;
}

static bool is_in_host_memory(cl_mem handle)
{
	const struct mem *mem = object_find(OBJECT_MEM, handle);

	return !mem || mem->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
}

/* SVM counts, so that a vector's fault fires whichever kind of memory a driver uses. */
static bool has_mem_arg(cl_kernel handle)
{
	const struct kernel *kernel = object_find(OBJECT_KERNEL, handle);

	for (cl_uint i = 0; kernel && i < kernel->n_args; i++) {
		const struct object *object = kernel->args[i] ? kernel->args[i]->object : NULL;

		if (object && (object->kind == OBJECT_MEM || object->kind == OBJECT_SVM))
			return true;
	}
	return false;
}

static bool needs_compiler(const struct program *program)
{
	return program && (program->origin == PROGRAM_SOURCE || program->origin == PROGRAM_IL);
}

/* A build that has begun would have to call back. */
static uint32_t ruled_out_by_callback(struct call *call)
{
	if (!*(program_fn **)call_arg(call->id, &call->asked, "notify"))
		return 0;
	return fault_code_bit(CL_BUILD_PROGRAM_FAILURE) |
	       fault_code_bit(CL_COMPILE_PROGRAM_FAILURE) | fault_code_bit(CL_LINK_PROGRAM_FAILURE);
}

static uint32_t code_if(bool condition, cl_int code)
{
	return condition ? fault_code_bit(code) : 0;
}

/* Calls that share a case have that parameter in the same place. */
static uint32_t ruled_out(struct call *call)
{
	const union call_args *args = &call->asked;

	switch (call->id) {
	case CALL_clEnqueueMapBuffer:
	case CALL_clEnqueueMapImage:
		return code_if(is_in_host_memory(args->clEnqueueMapBuffer.mem), CL_MAP_FAILURE);
	case CALL_clEnqueueNDRangeKernel:
	case CALL_clEnqueueTask:
		return code_if(!has_mem_arg(args->clEnqueueTask.kernel),
			       CL_MEM_OBJECT_ALLOCATION_FAILURE);
	case CALL_clEnqueueNativeKernel:
		return code_if(!args->clEnqueueNativeKernel.n_mems,
			       CL_MEM_OBJECT_ALLOCATION_FAILURE);
	case CALL_clBuildProgram:
	case CALL_clCompileProgram:
		return ruled_out_by_callback(call) |
		       code_if(!needs_compiler((const struct program *)call->subject),
			       CL_COMPILER_NOT_AVAILABLE);
	case CALL_clLinkProgram:
		return ruled_out_by_callback(call);
	case CALL_clRetainDevice:
	case CALL_clReleaseDevice:
		return !call->subject || call->subject->permanent ? ALL_CODES : 0;
	case CALL_clEnqueueAcquireGLObjects:
	case CALL_clEnqueueReleaseGLObjects:
	case CALL_clEnqueueAcquireEGLObjectsKHR:
	case CALL_clEnqueueReleaseEGLObjectsKHR:
		return args->clEnqueueAcquireGLObjects.n_mems ? 0 : ALL_CODES;
	default:
		return 0;
	}
}

uint32_t legal_codes(struct call *call)
{
	if (command_buffer_is_at_work())
		return 0;
	return of_function(call->id) & ~ruled_out(call);
}
