/*
 * Says why the runtime refused a call. This is evidence, not a finding: the program may have been
 * probing, and have handled the error.
 */
#include "config.h"

#include "testbench/layer/checks/monitor.h"

#include <stdio.h>
#include <string.h>

#define REASON_SIZE 400

struct reason {
	char text[REASON_SIZE];
	const char *hint;
};

#define SAY(reason, ...) (snprintf((reason)->text, sizeof((reason)->text), __VA_ARGS__), true)

/* Asks the runtime only, since building a copy of the program is too much for a mere probe. */
static bool is_pointer_parameter(const struct kernel *kernel, cl_uint index)
{
	cl_kernel_arg_address_qualifier address = CL_KERNEL_ARG_ADDRESS_PRIVATE;

	RUNTIME(clGetKernelArgInfo(kernel->object.handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
				   sizeof(address), &address, NULL));
	return address == CL_KERNEL_ARG_ADDRESS_GLOBAL || address == CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

static bool explain_argument(const struct call *call, struct reason *reason)
{
	const struct clSetKernelArg_args *args = &call->asked.clSetKernelArg;
	const struct kernel *kernel = (const struct kernel *)call->subject;

	if (call->id != CALL_clSetKernelArg || !kernel || !kernel->object.refs)
		return false;
	if (args->index >= kernel->n_args)
		return SAY(reason, "kernel %s has %u arguments, so none has the index %u",
			   kernel->name, kernel->n_args, args->index);
	if (call->status == CL_INVALID_ARG_SIZE && is_pointer_parameter(kernel, args->index)) {
		reason->hint = "pass sizeof(cl_mem) and the address of the buffer's handle";
		return SAY(
			reason,
			"argument %u of kernel %s is a buffer, which takes sizeof(cl_mem) = %zu bytes, not %zu",
			args->index, kernel->name, sizeof(cl_mem), args->size);
	}
	if (call->status == CL_INVALID_ARG_SIZE) {
		reason->hint =
			"pass the size of the parameter's type, which for a buffer is sizeof(cl_mem)";
		return SAY(reason, "argument %u of kernel %s does not take %zu bytes", args->index,
			   kernel->name, args->size);
	}
	reason->hint =
		"pass the address of the value: for a buffer, of its cl_mem; for local memory, NULL";
	return SAY(reason, "argument %u of kernel %s does not take that value", args->index,
		   kernel->name);
}

static bool explain_local_size(const struct launch *launch, struct reason *reason)
{
	reason->hint =
		"pass NULL for the local size, or round the global size up to a multiple of it";
	for (cl_uint i = 0; i < launch->dimensions; i++)
		if (!launch->local[i] || launch->global[i] % launch->local[i])
			return SAY(reason,
				   "the global size %zu is not a multiple of the local size %zu",
				   launch->global[i], launch->local[i]);
	reason->hint = "keep within CL_KERNEL_WORK_GROUP_SIZE, or pass NULL for the local size";
	return SAY(reason, "kernel %s cannot have work-groups of %zu x %zu x %zu here",
		   launch->kernel->name, launch->local[0], launch->local[1] ? launch->local[1] : 1,
		   launch->local[2] ? launch->local[2] : 1);
}

static bool explain_launch(const struct call *call, struct reason *reason)
{
	const struct launch *launch = call->command ? &call->command->launch : NULL;

	if (!launch || !launch->kernel)
		return false;
	for (cl_uint i = 0; call->status == CL_INVALID_KERNEL_ARGS && i < launch->kernel->n_args;
	     i++)
		if (!launch->args[i]) {
			reason->hint = "set every argument, and check what clSetKernelArg returns";
			return SAY(reason, "argument %u of kernel %s is not set", i,
				   launch->kernel->name);
		}
	if (call->status == CL_INVALID_GLOBAL_WORK_SIZE && !launch->global[0])
		return SAY(reason, "the global size is 0");
	return launch->has_local &&
	       (call->status == CL_INVALID_WORK_GROUP_SIZE ||
		call->status == CL_INVALID_WORK_ITEM_SIZE) &&
	       explain_local_size(launch, reason);
}

static bool explain_transfer(const struct call *call, struct reason *reason)
{
	const struct command *command = call->command;

	if (!command || call->status != CL_INVALID_VALUE)
		return false;
	if (command->kind == COMMAND_UNMAP && !command->mapping)
		return SAY(reason, "the pointer is not that of a mapping of this object");
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];
		const struct mem *mem = access->mem;

		if (mem && span_end(&access->span) - mem->origin > mem->size) {
			reason->hint =
				"sizes and offsets are in bytes, and must lie within the buffer";
			return SAY(reason, "it reaches byte %zu, but the %s has only %zu",
				   span_end(&access->span) - mem->origin, object_noun(&mem->object),
				   mem->size);
		}
	}
	return false;
}

static bool explain_wait_list(struct call *call, struct reason *reason)
{
	const cl_uint *count = call_arg(call->id, &call->asked, "n_wait");
	const cl_event **list = call_arg(call->id, &call->asked, "wait");

	if (!count || !*count == !*list)
		return false;
	reason->hint = "an empty wait list is 0 and NULL";
	return SAY(reason, "the wait list has %u event%s but is %s", *count, *count == 1 ? "" : "s",
		   *list ? "not NULL" : "NULL");
}

static bool explain_user_event(const struct call *call, struct reason *reason)
{
	const struct event *event = (const struct event *)call->subject;

	if (call->id != CALL_clSetUserEventStatus || !event || !event->user)
		return false;
	if (call->asked.clSetUserEventStatus.status > CL_COMPLETE)
		return SAY(reason, "a user event takes only CL_COMPLETE or a negative status");
	return event->user_status <= CL_COMPLETE && SAY(reason, "the user event is already set");
}

static bool explain_creation(const struct call *call, struct reason *reason)
{
	if (call->id == CALL_clCreateBuffer && call->status == CL_INVALID_BUFFER_SIZE)
		return SAY(reason, "the device has no buffers of %zu bytes",
			   call->asked.clCreateBuffer.size);
	if (call->status == CL_INVALID_HOST_PTR)
		return SAY(
			reason,
			"a host pointer goes with CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, and only with them");
	if (call->status == CL_INVALID_KERNEL_NAME)
		return SAY(reason, "the program has no kernel named %s",
			   call->asked.clCreateKernel.name);
	if (call->status == CL_INVALID_PROGRAM_EXECUTABLE)
		return SAY(reason, "the program has not been built for the device");
	return false;
}

struct search {
	struct reason *reason;
	const struct context *context;
	bool found;
};

static bool find_bad_handle(const struct call_handle *handle, void *data)
{
	struct search *search = data;
	const struct object *object = handle->object;

	if (!object && (handle->kind != OBJECT_DEVICE || !handle->handle))
		search->found =
			SAY(search->reason, "its parameter `%s` holds %s", handle->parameter,
			    handle->handle ? "no handle of that kind" : "NULL");
	else if (object && object->context && search->context && object->context != search->context)
		search->found = SAY(search->reason, "the %s belongs to another context",
				    object_noun(object));
	else if (object && object->context)
		search->context = object->context;
	return !search->found;
}

static bool explain_handles(const struct call *call, struct reason *reason)
{
	struct search search = {.reason = reason};

	call_visit_handles(call, find_bad_handle, &search);
	return search.found;
}

/* What another client injected, a wait's report of a failed command, and a query are not. */
static bool is_provoked(const struct call *call)
{
	if (call->status == CL_SUCCESS || call->answered ||
	    call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
		return false;
	if (call_shape(call->id) == SHAPE_QUERY)
		return call->id == CALL_clGetDeviceIDs || call->id == CALL_clGetPlatformIDs;
	if (call_shape(call->id) == SHAPE_RELEASE || call->id == CALL_clEnqueueUnmapMemObject)
		return call->status != CL_OUT_OF_RESOURCES && call->status != CL_OUT_OF_HOST_MEMORY;
	return true;
}

static void leave(struct call *call)
{
	if (!is_provoked(call))
		return;

	struct reason reason = {"", NULL};
	bool explained = explain_wait_list(call, &reason) || explain_handles(call, &reason) ||
			 explain_argument(call, &reason) || explain_launch(call, &reason) ||
			 explain_transfer(call, &reason) || explain_user_event(call, &reason) ||
			 explain_creation(call, &reason);
	struct violation violation = {
		.rule = RULE_OPENCL_ERROR,
		.hint = reason.hint,
		.subject = status_name(call->status),
		.sides = {side_of_call(call)},
		.status = call->status,
	};

	violation_report(&violation, "%s failed with %s%s%s", call_name(call->id),
			 status_name(call->status), explained ? ": " : "", reason.text);
}

const struct check refused_calls_check = {.hooks.leave = leave};
