#include "config.h"

#include "testbench/layer/core/callback.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/engine.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/program-object.h"

#include <stdlib.h>
#include <string.h>

/* Callbacks that the runtime may call at any time from now on, or never. */
static struct callback *lasting;

void callback_unpin(struct callback *callback)
{
	if (!callback || --callback->pins)
		return;
	TELL_CLIENTS(callback_freed, callback);
	object_unpin(callback->object);
	free(callback);
}

static void make_lasting(struct callback *callback)
{
	callback->pins++;
	callback->next = lasting;
	lasting = callback;
}

static void begin(struct callback *callback)
{
	callback->ran = true;
	layer_thread()->callbacks++;
	TELL_CLIENTS(callback_begin, callback);
	layer_leave();
}

static void end(struct callback *callback)
{
	layer_enter();
	TELL_CLIENTS_BACKWARDS(callback_end, callback);
	layer_thread()->callbacks--;
	if (callback->kind != CALLBACK_CONTEXT_ERROR)
		callback_unpin(callback);
}

static void run_event(struct callback *callback, cl_event event)
{
	begin(callback);
	((event_fn *)callback->function)(event, callback->status, callback->user_data);
	end(callback);
}

static void run_program(struct callback *callback, cl_program program)
{
	begin(callback);
	((program_fn *)callback->function)(program, callback->user_data);
	end(callback);
}

void callback_run_due(struct callback *callback)
{
	if (callback->kind == CALLBACK_EVENT)
		run_event(callback, callback->object->handle);
	else
		run_program(callback, callback->object->handle);
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data)
{
	struct callback *callback = data;
	bool was_inside = layer_enter_nested();

	callback->status = status;
	if (callback->by_engine)
		engine_make_due(callback);
	else
		run_event(callback, event);
	layer_leave_nested(was_inside);
}

static void CL_CALLBACK on_program(cl_program program, void *data)
{
	struct callback *callback = data;
	bool was_inside = layer_enter_nested();

	if (callback->link && program)
		program_adopt_linked(callback, program);
	if (callback->by_engine) {
		callback->ran = true;
		object_keep(callback->object);
		engine_make_due(callback);
	} else {
		run_program(callback, program);
	}
	layer_leave_nested(was_inside);
}

static void CL_CALLBACK on_context_error(const char *text, const void *details, size_t size,
					 void *data)
{
	struct callback *callback = data;
	bool was_inside = layer_enter_nested();

	begin(callback);
	((context_error_fn *)callback->function)(text, details, size, callback->user_data);
	end(callback);
	layer_leave_nested(was_inside);
}

static void CL_CALLBACK on_context(cl_context context, void *data)
{
	struct callback *callback = data;
	bool was_inside = layer_enter_nested();

	begin(callback);
	((context_fn *)callback->function)(context, callback->user_data);
	end(callback);
	layer_leave_nested(was_inside);
}

static void CL_CALLBACK on_mem(cl_mem mem, void *data)
{
	struct callback *callback = data;
	bool was_inside = layer_enter_nested();

	begin(callback);
	((mem_fn *)callback->function)(mem, callback->user_data);
	end(callback);
	layer_leave_nested(was_inside);
}

static void CL_CALLBACK on_svm_free(cl_command_queue queue, cl_uint count, void **pointers,
				    void *data)
{
	struct callback *callback = data;
	bool was_inside = layer_enter_nested();

	begin(callback);
	((svm_free_fn *)callback->function)(queue, count, pointers, callback->user_data);
	end(callback);
	layer_leave_nested(was_inside);
}

#define TRAMPOLINE(kind, function)               \
	{                                        \
		kind, (void (*)(void))(function) \
	}

static const struct trampoline {
	enum callback_kind kind;
	void (*function)(void);
} trampolines[CALL_COUNT] = {
	[CALL_clSetEventCallback] = TRAMPOLINE(CALLBACK_EVENT, on_event),
	[CALL_clBuildProgram] = TRAMPOLINE(CALLBACK_BUILD, on_program),
	[CALL_clCompileProgram] = TRAMPOLINE(CALLBACK_BUILD, on_program),
	[CALL_clLinkProgram] = TRAMPOLINE(CALLBACK_BUILD, on_program),
	[CALL_clCreateContext] = TRAMPOLINE(CALLBACK_CONTEXT_ERROR, on_context_error),
	[CALL_clCreateContextFromType] = TRAMPOLINE(CALLBACK_CONTEXT_ERROR, on_context_error),
	[CALL_clSetContextDestructorCallback] = TRAMPOLINE(CALLBACK_CONTEXT_DESTRUCTOR, on_context),
	[CALL_clSetMemObjectDestructorCallback] = TRAMPOLINE(CALLBACK_MEM_DESTRUCTOR, on_mem),
	[CALL_clSetProgramReleaseCallback] = TRAMPOLINE(CALLBACK_PROGRAM_DESTRUCTOR, on_program),
	[CALL_clEnqueueSVMFree] = TRAMPOLINE(CALLBACK_SVM_FREE, on_svm_free),
};

void callback_intercept(struct call *call)
{
	const struct trampoline *trampoline = &trampolines[call->id];
	void (*function)(void);
	struct callback *callback;
	void *notify, **user_data;

	if (!trampoline->function)
		return;
	notify = call_arg(call->id, &call->args, "notify");
	user_data = call_arg(call->id, &call->args, "user_data");
	memcpy(&function, notify, sizeof(function));
	if (!function)
		return;
	callback = call->callback = layer_alloc(sizeof(*callback));
	*callback = (struct callback){
		.kind = trampoline->kind,
		.object = object_pin(call->subject),
		.function = function,
		.user_data = *user_data,
		.serial = call->serial,
		.thread = call->thread->id,
		.stack = call_site(call),
		.by_engine = call->defers_callback,
		.pins = 2, /* the call's, and the registration's */
	};
	if (callback->kind == CALLBACK_EVENT)
		callback->awaited = call->args.clSetEventCallback.status;
	if (callback->kind == CALLBACK_CONTEXT_ERROR)
		make_lasting(callback);
	memcpy(notify, &trampoline->function, sizeof(function));
	*user_data = callback;
}

void callback_cancel(struct call *call)
{
	struct callback *callback = call->callback;

	if (!callback || callback->ran)
		return;
	/* Runtimes differ on whether a build that failed still calls back. */
	if (callback->kind == CALLBACK_BUILD)
		make_lasting(callback);
	callback_unpin(callback);
}
