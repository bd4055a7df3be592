/* The client that checks what happens to host memory while OpenCL has a claim on it. */
#include "config.h"

#include "testbench/layer/core/client.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/memory/caller-arrays.h"
#include "testbench/layer/memory/host-storage.h"
#include "testbench/layer/memory/pending-uses.h"
#include "testbench/layer/sync/happens-before.h"
#include "testbench/layer/sync/shim.h"

#include <stdlib.h>

static void watch_frees_if_needed(void)
{
	shim_watch_frees(CLIENT_HOST_MEMORY, pending_uses_exist() || host_storage_exists());
}

static struct side side_here(const char *label)
{
	return (struct side){label, layer_thread()->id, stack_here()};
}

static void report_freed_use(const struct use *use, const void *function)
{
	struct violation violation = {
		.rule = RULE_FREED_IN_USE,
		.level = use_level(use),
		.sides = {side_here(function), side_of_command(use->command)},
	};

	violation_report(&violation,
			 "%s() was called on %s before anything had waited for that command",
			 (const char *)function, use_describe(use));
}

static void freeing(const struct freeing *freed)
{
	struct span span = span_range((uintptr_t)freed->start, freed->size);
	bool in_use = pending_uses_find(&span, false);
	struct mem *mem;

	if (in_use)
		pending_uses_revoke(&span, report_freed_use, freed->name);
	while ((mem = host_storage_find(&span)))
		host_storage_lose(mem, in_use ? (struct side){0} : side_here(freed->name));
	watch_frees_if_needed();
}

static void check_svm_free(const struct call *call)
{
	const struct mem *svm = object_find(OBJECT_SVM, call->asked.clSVMFree.pointer);
	struct span span;

	if (!svm || !svm->object.refs)
		return;
	span = host_storage_span(svm);
	pending_uses_revoke(&span, report_freed_use, call_name(call->id));
}

static void check_copy_at_creation(struct call *call, const struct span *span)
{
	const struct use *use = pending_uses_find(span, true);
	struct violation violation = {
		.rule = RULE_DESTINATION_TOUCHED,
		.hint = "wait for the read before using what it brings",
	};

	if (!use || use->excused || use->storage)
		return;
	violation.sides[0] = side_of_command(use->command);
	violation.sides[1] = side_of_call(call);
	violation_report(&violation,
			 "%s copies from %s before anything has waited for that command",
			 call_name(call->id), use_describe(use));
}

static void check_creation(struct call *call)
{
	cl_mem_flags flags = *(cl_mem_flags *)call_arg(call->id, &call->asked, "flags");
	void *host_ptr = *(void **)call_arg(call->id, &call->asked, "host_ptr");
	size_t size = *(size_t *)call_arg(call->id, &call->asked, "size");
	struct span span = span_range((uintptr_t)host_ptr, size);

	if (!host_ptr || !(flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) ||
	    mem_call_is_opaque(call))
		return;
	if (flags & CL_MEM_COPY_HOST_PTR)
		check_copy_at_creation(call, &span);
	call->slot[CLIENT_HOST_MEMORY] = caller_arrays_check_creation(call, size);
}

static void enter(struct call *call)
{
	pending_uses_check_frames(false);
	if (call->answered)
		return;
	if (call->effects) {
		pending_uses_share_all();
		pending_uses_excuse_all();
	}
	if (call->id == CALL_clCreateBuffer || call->id == CALL_clCreateBufferWithProperties)
		check_creation(call);
	else if (call->id == CALL_clSetUserEventStatus)
		pending_uses_check_gated();
	else if (call->id == CALL_clSVMFree || call->id == CALL_clMemFreeINTEL)
		check_svm_free(call);
}

/* The application has done what it could to learn of the end. */
static bool is_failed_wait(const struct call *call)
{
	return (call->id == CALL_clFinish || call->id == CALL_clWaitForEvents) &&
	       (call->status == CL_OUT_OF_RESOURCES || call->status == CL_OUT_OF_HOST_MEMORY);
}

static void leave(struct call *call)
{
	free(call->slot[CLIENT_HOST_MEMORY]);
	if (is_failed_wait(call))
		pending_uses_excuse_all();
	if (call->command) {
		pending_uses_begin(call->command, call->status == CL_SUCCESS);
		watch_frees_if_needed();
	}
}

static void command(struct command *command)
{
	host_storage_check_command(command);
	caller_arrays_check_command(command);
	pending_uses_check_enqueue(command);
}

static void before(struct command *command)
{
	pending_uses_check_before(command);
}

static void created(struct object *object)
{
	if (object->kind != OBJECT_MEM)
		return;
	host_storage_add((struct mem *)object);
	caller_arrays_note_storage((struct mem *)object);
	watch_frees_if_needed();
}

static void released(struct object *object)
{
	if (object->kind == OBJECT_MEM)
		host_storage_release((struct mem *)object);
}

static void object_freed(struct object *object)
{
	free(object->slot[CLIENT_HOST_MEMORY]);
}

static void learnt(void)
{
	pending_uses_sweep();
	watch_frees_if_needed();
}

static void callback_begin(struct callback *callback)
{
	if (callback->kind == CALLBACK_MEM_DESTRUCTOR && callback->object)
		pending_uses_end_for((struct mem *)callback->object);
}

static void thread_ended(struct thread *thread)
{
	(void)thread;
	pending_uses_check_frames(true);
}

static bool start(void)
{
	static const struct shim_listener listener = {.freeing = freeing};

	if (!order_is_on())
		return false;
	order_listen(CLIENT_HOST_MEMORY, learnt);
	shim_listen(CLIENT_HOST_MEMORY, &listener);
	return true;
}

static struct client client = {
	.id = CLIENT_HOST_MEMORY,
	.name = "host-memory",
	.wants_sites = true,
	.start = start,
	.forked = pending_uses_excuse_all,
	.thread_ended = thread_ended,
	.enter = enter,
	.leave = leave,
	.created = created,
	.released = released,
	.object_freed = object_freed,
	.command = command,
	.before = before,
	.callback_begin = callback_begin,
};
LAYER_CLIENT(client);
