#include "config.h"

#include "testbench/layer/core/command.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/engine.h"
#include "testbench/layer/core/footprint.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/unknown-calls.h"

#include <stdlib.h>
#include <string.h>

struct copy {
	struct copy *next;
	_Alignas(16) char data[];
};

static struct pool commands;

void *command_copy(struct command *command, const void *data, size_t size)
{
	struct copy *copy;

	if (!data)
		return NULL;
	copy = layer_resize(NULL, sizeof(*copy) + size);
	copy->next = command->copies;
	command->copies = copy;
	return memcpy(copy->data, data, size);
}

void command_set_flaw(struct command *command, cl_int flaw)
{
	if (!command->flaw)
		command->flaw = flaw;
}

void command_set_opaque(struct command *command, cl_int flaw)
{
	command_set_flaw(command, flaw);
	command->opaque = true;
}

static bool may_be_foreign(enum object_kind kind, const void *handle)
{
	return unknown.calls && handle && !object_find(kind, handle);
}

void command_note_bad_handle(struct command *command, enum object_kind kind, const void *handle,
			     cl_int flaw)
{
	command_set_flaw(command, flaw);
	command->opaque |= may_be_foreign(kind, handle);
}

struct command *command_pin(struct command *command)
{
	if (command)
		command->pins++;
	return command;
}

void command_forget_waits(struct command *command)
{
	while (command->n_wait)
		object_unpin(command->wait[--command->n_wait]);
}

void command_unpin(struct command *command)
{
	struct launch *launch;

	if (!command || --command->pins)
		return;
	TELL_CLIENTS(command_freed, command);
	command_forget_waits(command);
	while (command->copies) {
		struct copy *copy = command->copies;

		command->copies = copy->next;
		free(copy);
	}
	for (size_t i = 0; i < command->n_accesses; i++)
		object_unpin(command->accesses[i].mem);
	launch = &command->launch;
	if (launch->kernel) {
		args_free(launch->args, launch->kernel->n_args);
		args_free(launch->exec_info, launch->n_exec_info);
		object_unpin(launch->kernel);
	}
	object_unpin(command->mapping);
	object_unpin(command->queue);
	free(command->profile);
	for (size_t i = 0; i < command->n_accesses; i++) {
		free(command->accesses[i].read.items);
		free(command->accesses[i].written.items);
	}
	free(command->accesses);
	free(command->wait);
	pool_give(&commands, command);
}

/* Gives false for an access to memory that has no host address. */
static bool host_span(const struct access *access, struct span *span)
{
	const char *base = access->mem ? access->mem->root->host_ptr : NULL;

	*span = access->span;
	span->start += (uintptr_t)base;
	return !access->mem || base;
}

bool access_conflicts(const struct access *a, const struct access *b)
{
	struct span in_a, in_b;

	if (!(a->writes && (b->reads || b->writes)) && !(b->writes && a->reads))
		return false;
	if (a->mem && b->mem && a->mem->root == b->mem->root)
		return span_overlaps(&a->span, &b->span);
	return host_span(a, &in_a) && host_span(b, &in_b) && span_overlaps(&in_a, &in_b);
}

struct common_args command_common_args(enum call_id id, union call_args *args)
{
	static const char *const names[] = {"n_wait", "wait", "event", "blocking"};
	/* Offsets, looked up once. 0 stands for none, since that is where the queue is. */
	static struct {
		bool known;
		size_t of[COUNT_OF(names)];
	} offsets[CALL_COUNT];
	void *places[COUNT_OF(names)];

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (!offsets[id].known) {
			char *place = call_arg(id, args, names[i]);

			offsets[id].of[i] = place ? (size_t)(place - (char *)args) : 0;
		}
		places[i] = offsets[id].of[i] ? (char *)args + offsets[id].of[i] : NULL;
	}
	offsets[id].known = true;
	return (struct common_args){places[0], places[1], places[2], places[3]};
}

static void describe_waits(struct command *command, cl_uint count, const cl_event **list)
{
	bool is_old_call = command->id == CALL_clEnqueueWaitForEvents;

	if (!count != !*list || (is_old_call && !count)) {
		command_set_flaw(command,
				 is_old_call ? CL_INVALID_VALUE : CL_INVALID_EVENT_WAIT_LIST);
		return;
	}
	for (cl_uint i = 0; i < count; i++) {
		struct event *event = object_find_usable(OBJECT_EVENT, (*list)[i]);

		if (may_be_foreign(OBJECT_EVENT, (*list)[i])) {
			command->has_foreign_waits = true;
			continue;
		}
		if (!event) {
			command_set_flaw(command, is_old_call ? CL_INVALID_EVENT
							      : CL_INVALID_EVENT_WAIT_LIST);
			return;
		}
		*LAYER_PUSH(command->wait, command->n_wait) = object_pin(event);
	}
	*list = command_copy(command, *list, count * sizeof(**list));
}

static struct command *new_command(struct call *call)
{
	struct command *command = pool_take(&commands, sizeof(*command));
	struct common_args common = command_common_args(call->id, &command->args);

	command->pins = 1;
	command->id = call->id;
	command->args = call->args;
	command->serial = call->serial;
	command->thread = call->thread->id;
	command->stack = call_site(call);
	command->status = CL_QUEUED;
	command->queue = object_pin(call->subject);
	command->blocking = common.blocking && *common.blocking;
	if (!object_is_usable(command->queue))
		command_set_flaw(command, CL_INVALID_COMMAND_QUEUE);
	command->opaque = call->effects;
	command_describe(command);
	if (common.wait)
		describe_waits(command, *common.n_wait, common.wait);
	command->after_all = !command->n_wait && !command->has_foreign_waits &&
			     (command->kind == COMMAND_MARKER || command->kind == COMMAND_BARRIER);
	return command;
}

static void list_mapping(struct mapping *mapping)
{
	mapping->next = mapping->mem->mappings;
	mapping->mem->mappings = mapping;
}

/* The pitches that a map of an image gives back describe what the application sees. */
static void exchange_pitches(struct call *call, struct mapping *mapping)
{
	const struct clEnqueueMapImage_args *args = &call->args.clEnqueueMapImage;
	const struct mem *image = mapping->mem;
	bool is_1d_array = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;

	if (!mapping->held) {
		mapping->host = mem_image_layout(image, args->region, *args->row_pitch,
						 args->slice_pitch ? *args->slice_pitch : 0);
		return;
	}
	*args->row_pitch = mapping->host.row_pitch;
	if (!args->slice_pitch)
		return;
	if (image->type == CL_MEM_OBJECT_IMAGE3D || image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
		*args->slice_pitch = mapping->host.slice_pitch;
	else
		*args->slice_pitch = is_1d_array ? mapping->host.row_pitch : 0;
}

static void accept_map(struct call *call, struct mapping *mapping)
{
	if (call->id == CALL_clEnqueueSVMMap)
		mapping->pointer = call->args.clEnqueueSVMMap.pointer;
	else if (mapping->held)
		call->result = mapping->pointer;
	else
		mapping->pointer = call->result;
	if (call->id == CALL_clEnqueueMapImage)
		exchange_pitches(call, mapping);
	list_mapping(mapping);
	object_add(mapping, OBJECT_MAPPING, NULL, mapping->mem->object.context, call);
}

static void add_event(struct call *call, cl_event handle)
{
	struct command *command = call->command;
	struct event *event = layer_alloc(sizeof(*event));

	event->command = command_pin(command);
	if (command->held)
		engine_adopt_event(event);
	object_add(event, OBJECT_EVENT, handle,
		   command->queue ? command->queue->object.context : NULL, call);
}

static void accept(struct call *call)
{
	struct command *command = call->command;
	cl_event **event = command_common_args(call->id, &call->args).event;

	if (event && *event)
		add_event(call, **event);
	if (command->kind == COMMAND_MAP && command->mapping)
		accept_map(call, command->mapping);
	if (command->kind == COMMAND_UNMAP && command->mapping)
		object_drop(&command->mapping->object);
	/* With a callback, the freeing is left to the application. */
	if (command->kind == COMMAND_SVM_FREE && !call->callback)
		for (size_t i = 0; i < command->n_accesses; i++)
			object_drop(&command->accesses[i].mem->object);
}

static bool note_unlisted(const struct call_handle *handle, void *found)
{
	*(bool *)found = handle->handle && !handle->object;
	return !*(bool *)found;
}

static bool has_unlisted_handle(const struct call *call)
{
	bool found = false;

	call_visit_handles(call, note_unlisted, &found);
	return found;
}

void track_enqueue(struct call *call)
{
	struct command *command = call->command = new_command(call);

	TELL_CLIENTS(command, command);
	if (process.wants_engine)
		engine_enqueue(call);
	else
		call_forward(call);
	/* The runtime knows a handle that came from where the layer could not see. */
	if (call->status == CL_SUCCESS && command->flaw && !command->opaque &&
	    has_unlisted_handle(call)) {
		command->opaque = true;
		unknown.calls++;
	}
	if (call->status == CL_SUCCESS && command->opaque)
		unknown_count_command();
	if (call->status == CL_SUCCESS)
		accept(call);
	else if (command->kind == COMMAND_UNMAP && command->mapping)
		list_mapping(command->mapping);
	if (!command->held)
		command_forget_waits(command);
}
