/* Calls that are wrong in themselves: dead handles, failed outputs, wait lists, callbacks. */
#include "config.h"

#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/unknown-calls.h"

#include <string.h>

/* A callback is given its object, which the application need not hold. */
static bool is_callback_argument(const struct thread_state *state, const struct object *object)
{
	for (const struct callback *in = state->callback; in; in = in->outer)
		if (in->object == object && in->kind != CALLBACK_MEM_DESTRUCTOR &&
		    in->kind != CALLBACK_CONTEXT_DESTRUCTOR &&
		    in->kind != CALLBACK_PROGRAM_DESTRUCTOR)
			return true;
	return false;
}

static bool is_by_creator(struct side side, const struct object *object)
{
	return stack_module_of_caller(side.stack) == stack_module_of_caller(object->stack);
}

static void count_reference(struct call *call, struct object *object, bool retains)
{
	struct object_state *state = state_of(object);
	struct side side = side_of_call(call);

	if (retains)
		state->retained = side;
	if (is_by_creator(side, object))
		state->creators_balance += retains ? 1 : -1;
	else if (!retains && !state->stray_release.label &&
		 (int)object->refs <= state->creators_balance + 1)
		state->stray_release = side;
}

static void report_dead(struct call *call, const struct object *object)
{
	bool again = call_shape(call->id) == SHAPE_RELEASE || call_frees_svm(call->id);
	struct violation violation = {
		.rule = again ? RULE_DOUBLE_RELEASE : RULE_USE_AFTER_RELEASE,
		.subject = object_noun(object),
		.sides = {side_of_call(call), side_labelled(side_of_creation(object), "created"),
			  side_labelled(state_of(object)->released, "last reference released")},
		.object = object,
	};
	const struct object_state *state = state_of(object);

	/* The caller has a reference by its own count, so its line is not the one to change. */
	if (state->stray_release.label && state->creators_balance >= 0 &&
	    is_by_creator(violation.sides[0], object)) {
		violation.sides[2] = violation.sides[0];
		violation.sides[0] = state->stray_release;
		violation.hint = "retain what you keep of another's, and release only that";
		violation_report(
			&violation,
			"this releases a reference that the %s's creator still counts on, so %s is given a released one",
			object_noun(object), call_name(call->id));
		return;
	}
	violation_report(&violation, "%s is given a released %s", call_name(call->id),
			 object_noun(object));
}

static void check_failed_output(struct call *call, const struct call_handle *handle)
{
	const struct monitor_thread *own = monitor_thread();
	bool stale = handle->handle && handle->handle == own->unwritten_event;
	struct violation violation = {
		.rule = RULE_FAILED_CALL_OUTPUT,
		.level = stale ? LEVEL_ERROR : LEVEL_WARNING,
		.sides = {side_labelled(own->failure, "failed"), side_of_call(call)},
	};

	if (stale)
		violation_report(&violation,
				 "%s is given an event that %s, which failed, never made",
				 call_name(call->id), own->failure.label);
	else if (!handle->handle && handle->kind == own->failed_kind &&
		 call_shape(call->id) != SHAPE_RELEASE)
		violation_report(&violation, "%s is given NULL after %s failed with %s",
				 call_name(call->id), own->failure.label,
				 status_name(own->failure_status));
}

static void note_unlisted(void)
{
	if (unknown.calls)
		violation_unchecked(
			"leaks and uses after release of handles that an extension may have made");
	else if (object_has_forgotten_any())
		violation_unchecked(
			"whether an unknown handle had been released, since only the last 1,024 releases are remembered");
}

static bool check_handle(const struct call_handle *handle, void *data)
{
	const struct monitor_thread *own = monitor_thread();
	struct call *call = data;
	const struct object *object = handle->object;
	const struct thread_state *state = thread_state_self();

	if (!object && handle->handle && handle->kind != OBJECT_DEVICE)
		note_unlisted();
	if (!object && own->failure.label)
		check_failed_output(call, handle);
	if (!object || object->refs || object->permanent)
		return true;
	if (call_shape(call->id) == SHAPE_RELEASE ||
	    !(state_of(object)->borrowed || is_callback_argument(state, object)))
		report_dead(call, object);
	return true;
}

static const char *why_it_blocks(struct call *call)
{
	const cl_bool *blocking;

	switch (call->id) {
	case CALL_clFinish:
	case CALL_clWaitForEvents:
		return "waits for commands";
	case CALL_clBuildProgram:
		return call->asked.clBuildProgram.notify ? NULL : "waits for a build";
	case CALL_clCompileProgram:
		return call->asked.clCompileProgram.notify ? NULL : "waits for a build";
	case CALL_clLinkProgram:
		return call->asked.clLinkProgram.notify ? NULL : "waits for a build";
	case CALL_clCreateContext:
	case CALL_clCreateContextFromType:
	case CALL_clCreateCommandQueue:
	case CALL_clCreateCommandQueueWithProperties:
		return "may block";
	default:
		blocking = call_arg(call->id, &call->asked, "blocking");
		return blocking && *blocking ? "waits for its command" : NULL;
	}
}

static void check_in_callback(struct call *call, const struct callback *callback)
{
	const char *reason = why_it_blocks(call);

	/* The specification says this only of the callbacks of events and memory objects. */
	if (!reason ||
	    (callback->kind != CALLBACK_EVENT && callback->kind != CALLBACK_MEM_DESTRUCTOR))
		return;

	struct violation violation = {
		.rule = RULE_BLOCKING_CALLBACK,
		.sides = {side_of_call(call),
			  {"callback registered", callback->thread, callback->stack}},
	};

	violation_report(&violation, "%s %s within a callback, which can hang the runtime",
			 call_name(call->id), reason);
}

static void enter(struct call *call)
{
	const struct callback *callback = thread_state_self()->callback;
	enum call_shape shape = call_shape(call->id);

	call_visit_handles(call, check_handle, call);
	if (call_frees_svm(call->id)) {
		const struct object *svm = object_find(OBJECT_SVM, call->asked.clSVMFree.pointer);

		if (svm && !svm->refs)
			report_dead(call, svm);
	}
	if (callback)
		check_in_callback(call, callback);
	if ((shape == SHAPE_RETAIN || shape == SHAPE_RELEASE) && call->subject &&
	    call->subject->refs)
		count_reference(call, call->subject, shape == SHAPE_RETAIN);
}

static void released(struct object *object)
{
	if (layer_thread()->call)
		state_of(object)->released = side_of_call(layer_thread()->call);
}

static cl_event *event_output(struct call *call)
{
	cl_event **output = call_arg(call->id, &call->asked, "event");

	return output ? *output : NULL;
}

static void check_wait_list(struct command *command)
{
	struct call *call = layer_thread()->call;
	const cl_event *output = command->n_wait ? event_output(call) : NULL;

	if (!output)
		return;

	uintptr_t list = *(uintptr_t *)call_arg(call->id, &call->asked, "wait");
	struct violation violation = {
		.rule = RULE_WAIT_LIST,
		.level = LEVEL_WARNING,
		.hint = "take the new event in a variable of its own, and then release the old one",
		.sides = {side_of_call(call)},
	};

	if ((uintptr_t)output - list < command->n_wait * sizeof(*output))
		violation_report(&violation, "%s returns its event into its own wait list",
				 call_name(call->id));
}

/* The runtime took a wait list that the layer could not follow. */
static void check_accepted_list(struct call *call)
{
	cl_uint count = *(cl_uint *)call_arg(call->id, &call->asked, "n_wait");
	const cl_event *list = *(const cl_event **)call_arg(call->id, &call->asked, "wait");
	struct violation violation = {
		.rule = RULE_WAIT_LIST,
		.hint = "pass the number of events with the list, or 0 and NULL; other runtimes refuse this",
		.sides = {side_of_call(call)},
	};

	if (!count != !list)
		violation_report(&violation, "%s has a count of %u for a wait list that is %s",
				 call_name(call->id), count, list ? "not NULL" : "NULL");
}

/* Such an object may be kept alive by another, whatever the application has released. */
static void note_borrowed(struct call *call)
{
	static const struct {
		cl_uint param;
		enum object_kind kind;
	} queries[] = {
		{CL_QUEUE_CONTEXT, OBJECT_CONTEXT},	   {CL_MEM_CONTEXT, OBJECT_CONTEXT},
		{CL_SAMPLER_CONTEXT, OBJECT_CONTEXT},	   {CL_PROGRAM_CONTEXT, OBJECT_CONTEXT},
		{CL_KERNEL_CONTEXT, OBJECT_CONTEXT},	   {CL_EVENT_CONTEXT, OBJECT_CONTEXT},
		{CL_EVENT_COMMAND_QUEUE, OBJECT_QUEUE},	   {CL_QUEUE_DEVICE_DEFAULT, OBJECT_QUEUE},
		{CL_KERNEL_PROGRAM, OBJECT_PROGRAM},	   {CL_IMAGE_BUFFER, OBJECT_MEM},
		{CL_MEM_ASSOCIATED_MEMOBJECT, OBJECT_MEM}, {CL_QUEUE_DEVICE, OBJECT_DEVICE},
		{CL_DEVICE_PARENT_DEVICE, OBJECT_DEVICE},  {CL_CONTEXT_DEVICES, OBJECT_DEVICE},
		{CL_PROGRAM_DEVICES, OBJECT_DEVICE},
	};
	/* Every query that has one of those parameters has arguments of this layout. */
	const struct clGetEventInfo_args *query = &call->asked.clGetEventInfo;
	const cl_uint *param = &query->param;

	for (size_t i = 0; i < sizeof(queries) / sizeof(*queries); i++) {
		if (queries[i].param != *param ||
		    call_arg(call->id, &call->asked, "param") != param || !query->value)
			continue;

		bool is_list = *param == CL_CONTEXT_DEVICES || *param == CL_PROGRAM_DEVICES;
		size_t count = is_list ? query->size / sizeof(void *) : 1;

		for (void **handle = query->value; count; count--, handle++) {
			struct object *object = object_find(queries[i].kind, *handle);

			if (!object)
				break;
			state_of(object)->borrowed = true;
		}
	}
}

static enum object_kind kind_created_by(enum call_id id)
{
	static const struct {
		const char *prefix;
		enum object_kind kind;
	} makers[] = {
		{"clCreateContext", OBJECT_CONTEXT}, {"clCreateCommandQueue", OBJECT_QUEUE},
		{"clCreateBuffer", OBJECT_MEM},	     {"clCreateSubBuffer", OBJECT_MEM},
		{"clCreateImage", OBJECT_MEM},	     {"clCreateProgram", OBJECT_PROGRAM},
		{"clCreateKernel", OBJECT_KERNEL},   {"clCloneKernel", OBJECT_KERNEL},
		{"clCreateUserEvent", OBJECT_EVENT}, {"clEnqueue", OBJECT_EVENT},
	};

	for (size_t i = 0; i < sizeof(makers) / sizeof(*makers); i++)
		if (strncmp(call_name(id), makers[i].prefix, strlen(makers[i].prefix)) == 0)
			return makers[i].kind;
	return OBJECT_NONE;
}

static void note_failure(struct call *call)
{
	struct monitor_thread *own = monitor_thread();
	enum object_kind kind = kind_created_by(call->id);
	const cl_event *output = kind == OBJECT_EVENT ? event_output(call) : NULL;
	/* A program that passes bad arguments may be probing, and NULL may be its next probe. */
	bool unforeseeable = call->status == CL_OUT_OF_RESOURCES ||
			     call->status == CL_OUT_OF_HOST_MEMORY ||
			     call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE;

	if (!kind || (!unforeseeable && !(output && *output)))
		return;
	own->failure = side_of_call(call);
	own->failure_status = call->status;
	own->failed_kind = unforeseeable ? kind : OBJECT_NONE;
	own->unwritten_event =
		output && !object_find(OBJECT_EVENT, *output) && !unknown.calls ? *output : NULL;
}

static void leave(struct call *call)
{
	/* It may have made an event with the handle that a failed call left. */
	if (call->id == CALL_unknown)
		monitor_thread()->unwritten_event = NULL;
	if (call->status == CL_SUCCESS && call->command && call->command->opaque)
		violation_unchecked(
			"the memory that some commands use, since they involve an extension or a mipmapped image");
	if (call->status != CL_SUCCESS)
		note_failure(call);
	else if (call->command && call->command->flaw == CL_INVALID_EVENT_WAIT_LIST)
		check_accepted_list(call);
	else if (call_shape(call->id) == SHAPE_QUERY)
		note_borrowed(call);
}

static void request_ended(void)
{
	monitor_thread()->failure = (struct side){0};
}

const struct check handles_check = {
	.hooks = {.enter = enter, .leave = leave, .released = released, .command = check_wait_list},
	.request_ended = request_ended,
};
