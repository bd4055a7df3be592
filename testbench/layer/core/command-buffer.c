#include "config.h"

#include "testbench/layer/core/command-buffer.h"

#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/core/wrappers.h"

#include <stdlib.h>
#include <string.h>

#define EXTENSION "cl_khr_command_buffer"
/* From this version on, every recording function takes a list of properties after its queue. */
#define VERSION_WITH_PROPERTIES CL_MAKE_VERSION(0, 9, 5)
#define COMMAND_TYPE 0x12A8 /* CL_COMMAND_COMMAND_BUFFER_KHR, which headers may hide */
#define COLOR_SIZE (4 * sizeof(cl_uint))
#define N_WORDS 16

/*
 * The extension's signatures vary with its version, so recording functions are taken as words, and
 * the enqueues are made from the same.
 */
#define WORDS                                                                               \
	uintptr_t w0, uintptr_t w1, uintptr_t w2, uintptr_t w3, uintptr_t w4, uintptr_t w5, \
		uintptr_t w6, uintptr_t w7, uintptr_t w8, uintptr_t w9, uintptr_t w10,      \
		uintptr_t w11, uintptr_t w12, uintptr_t w13, uintptr_t w14, uintptr_t w15
#define WORD_VALUES w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13, w14, w15

/*
 * RECORDING(name after clCommand, name after clEnqueue, parameters). These are the enqueue's,
 * between its queue and its wait list: a Kernel, the Dimensions, a Range, a Memory object, a
 * Triple, a Pattern before its size, a Colour, any Number or pointer, and Blocking, which is not
 * recorded.
 */
#define RECORDINGS(RECORDING)                                    \
	RECORDING(NDRangeKernel, NDRangeKernel, "KDRRR")         \
	RECORDING(CopyBuffer, CopyBuffer, "MMNNN")               \
	RECORDING(CopyBufferRect, CopyBufferRect, "MMTTTNNNN")   \
	RECORDING(CopyBufferToImage, CopyBufferToImage, "MMNTT") \
	RECORDING(CopyImage, CopyImage, "MMTTT")                 \
	RECORDING(CopyImageToBuffer, CopyImageToBuffer, "MMTTN") \
	RECORDING(FillBuffer, FillBuffer, "MPNNN")               \
	RECORDING(FillImage, FillImage, "MCTT")                  \
	RECORDING(SVMMemcpy, SVMMemcpy, "BNNN")                  \
	RECORDING(SVMMemFill, SVMMemFill, "NPNN")                \
	RECORDING(BarrierWithWaitList, MarkerWithWaitList, "")

enum function {
#define ENUMERATOR(name, enqueue, parameters) RECORD_##name,
	RECORDINGS(ENUMERATOR) CREATE,
	FINALIZE,
	RETAIN,
	RELEASE,
	ENQUEUE,
	N_FUNCTIONS
};

static const struct recording {
	const char *parameters;
	size_t enqueue; /* its offset in a dispatch table */
} recordings[] = {
#define ROW(name, enqueue, parameters) {parameters, offsetof(cl_icd_dispatch, clEnqueue##enqueue)},
	RECORDINGS(ROW)};

union word {
	uintptr_t number;
	void *pointer;
};

/* It owns its lists and patterns, and holds a reference to each object, as the runtime's does. */
struct recorded {
	enum function kind;
	union word args[N_WORDS]; /* the kernel is a clone, with the arguments of the recording */
	cl_mem *mems;		  /* its own, and the kernel's */
	size_t n_mems;
	cl_uint sync_point;
	bool has_sync_point;
	size_t *awaited; /* the earlier commands that its sync points stand for */
	size_t n_awaited;
};

struct command_buffer {
	struct command_buffer *next;
	void *handle;
	unsigned refs;
	cl_command_queue queue;
	bool has_properties, is_final, is_given_up;
	struct recorded *commands;
	size_t count;
};

typedef cl_int CL_API_CALL handle_fn(void *handle);
typedef cl_int CL_API_CALL record_fn(WORDS);
typedef void *CL_API_CALL create_fn(cl_uint n_queues, const cl_command_queue *queues,
				    const void *properties, cl_int *status);
typedef cl_int CL_API_CALL enqueue_fn(cl_uint n_queues, cl_command_queue *queues, void *handle,
				      cl_uint n_wait, const cl_event *wait, cl_event *event);

bool command_buffers_are_expanded;

static _Thread_local bool is_at_work __attribute__((tls_model("initial-exec")));
static struct command_buffer *buffers;
static void *targets[N_FUNCTIONS];
static enqueue_fn *enqueue_unknown;
static cl_icd_dispatch layered; /* as the application calls it, without the lock */

static struct command_buffer **find_link(const void *handle)
{
	struct command_buffer **link = &buffers;

	while (*link && (*link)->handle != handle)
		link = &(*link)->next;
	return link;
}

void command_buffer_give_up(const void *handle)
{
	struct command_buffer *buffer = *find_link(handle);

	if (buffer)
		buffer->is_given_up = true;
}

/* Without the lock. The application's reference keeps the result alive. */
static struct command_buffer *find(const void *handle)
{
	bool inside = layer_enter_nested();
	struct command_buffer *buffer = *find_link(handle);

	layer_leave_nested(inside);
	return buffer;
}

/* 0 if the queue's device does not tell. Unlocks. */
static cl_version ask_version(cl_command_queue queue)
{
	cl_device_id device = NULL;
	cl_version version = 0;
	size_t size = 0;

	ASK(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, device);
	RUNTIME(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &size));

	cl_name_version *list = layer_alloc(size + 1);

	RUNTIME(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, size, list, NULL));
	for (size_t i = 0; i < size / sizeof(*list); i++) {
		if (strcmp(list[i].name, EXTENSION) == 0)
			version = list[i].version;
	}
	free(list);
	return version;
}

static void *CL_API_CALL create(cl_uint n_queues, const cl_command_queue *queues,
				const void *properties, cl_int *status)
{
	void *handle = ((create_fn *)targets[CREATE])(n_queues, queues, properties, status);

	if (!handle || n_queues != 1)
		return handle;
	is_at_work = true;
	layered.clRetainCommandQueue(queues[0]);
	is_at_work = false;

	bool inside = layer_enter_nested();
	cl_version version = ask_version(queues[0]);
	struct command_buffer *buffer = layer_alloc(sizeof(*buffer));

	*buffer = (struct command_buffer){buffers,
					  handle,
					  1,
					  queues[0],
					  .has_properties = version >= VERSION_WITH_PROPERTIES,
					  .is_given_up = !version || !layered.clCloneKernel};
	buffers = buffer;
	layer_leave_nested(inside);
	return handle;
}

static cl_int CL_API_CALL finalize(void *handle)
{
	cl_int status = ((handle_fn *)targets[FINALIZE])(handle);
	struct command_buffer *buffer = find(handle);

	if (buffer && status == CL_SUCCESS)
		buffer->is_final = true;
	return status;
}

/* @return the buffer if that was its last reference; it is then off the list */
static struct command_buffer *count_reference(const void *handle, int change)
{
	bool inside = layer_enter_nested();
	struct command_buffer **link = find_link(handle), *buffer = *link;

	if (buffer && (buffer->refs += (unsigned)change) == 0)
		*link = buffer->next;
	else
		buffer = NULL;
	layer_leave_nested(inside);
	return buffer;
}

static cl_int CL_API_CALL retain(void *handle)
{
	count_reference(handle, 1);
	return ((handle_fn *)targets[RETAIN])(handle);
}

static void clear_command(struct recorded *command)
{
	const char *parameters = recordings[command->kind].parameters;

	for (size_t i = 0; parameters[i]; i++) {
		if (parameters[i] == 'K' && command->args[i].pointer)
			layered.clReleaseKernel(command->args[i].pointer);
		if (strchr("RTPC", parameters[i]))
			free(command->args[i].pointer);
	}
	for (size_t i = 0; i < command->n_mems; i++)
		layered.clReleaseMemObject(command->mems[i]);
	free(command->mems);
	free(command->awaited);
}

static cl_int CL_API_CALL release(void *handle)
{
	struct command_buffer *buffer = count_reference(handle, -1);
	cl_int status = ((handle_fn *)targets[RELEASE])(handle);

	if (!buffer)
		return status;
	is_at_work = true;
	for (size_t i = 0; i < buffer->count; i++)
		clear_command(&buffer->commands[i]);
	layered.clReleaseCommandQueue(buffer->queue);
	is_at_work = false;
	free(buffer->commands);
	free(buffer);
	return status;
}

/* A leak of the buffer then shows as one of this kernel. */
static void adopt_clone(struct recorded *command, cl_kernel handle)
{
	bool inside = layer_enter_nested();
	struct kernel *kernel = object_find_usable(OBJECT_KERNEL, handle);

	for (cl_uint i = 0; kernel && i < kernel->n_args; i++) {
		const struct object *object = kernel->args[i] ? kernel->args[i]->object : NULL;

		if (object && object->kind == OBJECT_MEM && object->refs)
			*LAYER_PUSH(command->mems, command->n_mems) = object->handle;
	}
	if (kernel)
		kernel->object.creator = "clCommandNDRangeKernelKHR";
	layer_leave_nested(inside);
}

/* The size of what parameter @p index points to, which the enqueues need a copy of; or 0. */
static size_t size_behind(const char *parameters, const union word *given, size_t index)
{
	switch (parameters[index]) {
	case 'R':
		return (cl_uint)given[1].number * sizeof(size_t);
	case 'T':
		return 3 * sizeof(size_t);
	case 'P':
		return given[index + 1].number;
	case 'C':
		return COLOR_SIZE;
	default:
		return 0;
	}
}

/* @p given follow the queue and the properties. */
static void take_args(struct recorded *command, const union word *given)
{
	const char *parameters = recordings[command->kind].parameters;
	size_t i = *parameters == 'B';

	for (given -= i; parameters[i]; i++) {
		size_t size = size_behind(parameters, given, i);

		command->args[i] = given[i];
		if (size)
			command->args[i].pointer = layer_copy(given[i].pointer, size);
		if (parameters[i] == 'M')
			*LAYER_PUSH(command->mems, command->n_mems) = given[i].pointer;
		if (parameters[i] == 'K') {
			command->args[i].pointer = layered.clCloneKernel(given[i].pointer, NULL);
			adopt_clone(command, command->args[i].pointer);
		}
	}
	for (size_t k = 0; k < command->n_mems; k++)
		layered.clRetainMemObject(command->mems[k]);
}

/* @p given are the count and the list of sync points, and where its own is to go. */
static void take_sync_points(struct recorded *command, const struct command_buffer *buffer,
			     const union word *given)
{
	const cl_uint *list = given[1].pointer;

	for (cl_uint i = 0; list && i < (cl_uint)given[0].number; i++)
		for (size_t k = 0; k < buffer->count; k++)
			if (buffer->commands[k].has_sync_point &&
			    buffer->commands[k].sync_point == list[i])
				*LAYER_PUSH(command->awaited, command->n_awaited) = k;
	command->has_sync_point = given[2].pointer;
}

static cl_int record(enum function kind, WORDS)
{
	const uintptr_t numbers[] = {WORD_VALUES};
	union word words[N_WORDS];

	memcpy(words, numbers, sizeof(words));

	struct command_buffer *buffer = find(words[0].pointer);
	struct recorded command = {.kind = kind};

	if (!buffer || buffer->is_given_up)
		return ((record_fn *)targets[kind])(WORD_VALUES);

	const char *parameters = recordings[kind].parameters;
	const union word *given =
		words + 2 + (kind == RECORD_NDRangeKernel || buffer->has_properties);
	const union word *sync = given + strlen(parameters) - (*parameters == 'B');
	bool inside = layer_enter_nested();

	/* Beforehand, since its own sync point may go where the awaited one is. */
	take_sync_points(&command, buffer, sync);
	layer_leave_nested(inside);

	cl_int status = ((record_fn *)targets[kind])(WORD_VALUES);

	if (status != CL_SUCCESS) {
		free(command.awaited);
		return status;
	}
	command.sync_point = command.has_sync_point ? *(const cl_uint *)sync[2].pointer : 0;
	is_at_work = true;
	take_args(&command, given);
	is_at_work = false;
	inside = layer_enter_nested();
	*LAYER_PUSH(buffer->commands, buffer->count) = command;
	buffer->is_given_up |= kind == RECORD_NDRangeKernel && !command.args[0].pointer;
	layer_leave_nested(inside);
	return status;
}

#define RECORDER(name, enqueue, parameters)                \
	static cl_int CL_API_CALL record_##name(WORDS)     \
	{                                                  \
		return record(RECORD_##name, WORD_VALUES); \
	}
RECORDINGS(RECORDER)

struct waits {
	cl_event *events;
	size_t count;
};

/* Only the first may be made to fail, since an enqueue that fails has no effect. */
static cl_int enqueue_one(cl_command_queue queue, const struct recorded *command,
			  struct waits waits, cl_event *event)
{
	size_t count = strlen(recordings[command->kind].parameters);
	uintptr_t w[N_WORDS] = {(uintptr_t)queue};
	record_fn *function;

	memcpy(&function, (const char *)&layered + recordings[command->kind].enqueue,
	       sizeof(function));
	memcpy(w + 1, command->args, count * sizeof(*w));
	w[count + 1] = waits.count;
	w[count + 2] = (uintptr_t)waits.events;
	w[count + 3] = (uintptr_t)event;

	cl_int status = function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
				 w[11], w[12], w[13], w[14], w[15]);

	is_at_work = true;
	return status;
}

static cl_int enqueue_in_order(cl_command_queue queue, const struct command_buffer *buffer,
			       struct waits waits, cl_event *event)
{
	cl_int status = CL_SUCCESS;

	for (size_t i = 0; status == CL_SUCCESS && i < buffer->count; i++)
		status = enqueue_one(queue, &buffer->commands[i], i ? (struct waits){0} : waits,
				     i + 1 == buffer->count ? event : NULL);
	return status;
}

/* What command @p index waits for, of the application's @p waits and the earlier @p events. */
static struct waits list_waits(const struct command_buffer *buffer, size_t index,
			       struct waits waits, const cl_event *events)
{
	const struct recorded *command = &buffer->commands[index];
	bool awaits_all = command->kind == RECORD_BarrierWithWaitList && !command->n_awaited;
	struct waits list = {0};

	for (size_t i = 0; i < waits.count; i++)
		*LAYER_PUSH(list.events, list.count) = waits.events[i];
	for (size_t i = 0; i < command->n_awaited; i++)
		*LAYER_PUSH(list.events, list.count) = events[command->awaited[i]];
	for (size_t i = 0; i < index; i++)
		if (awaits_all || buffer->commands[i].kind == RECORD_BarrierWithWaitList)
			*LAYER_PUSH(list.events, list.count) = events[i];
	return list;
}

static cl_int enqueue_out_of_order(cl_command_queue queue, const struct command_buffer *buffer,
				   struct waits waits, cl_event *event)
{
	cl_event *events = layer_alloc(buffer->count * sizeof(*events));
	cl_int status = CL_SUCCESS;

	for (size_t i = 0; status == CL_SUCCESS && i < buffer->count; i++) {
		struct waits list = list_waits(buffer, i, waits, events);

		status = enqueue_one(queue, &buffer->commands[i], list, &events[i]);
		free(list.events);
	}
	if (status == CL_SUCCESS && event)
		status = layered.clEnqueueMarkerWithWaitList(queue, (cl_uint)buffer->count, events,
							     event);
	for (size_t i = 0; i < buffer->count && events[i]; i++)
		layered.clReleaseEvent(events[i]);
	free(events);
	return status;
}

static bool is_in_order(cl_command_queue handle)
{
	bool inside = layer_enter_nested();
	const struct queue *queue = object_find(OBJECT_QUEUE, handle);
	bool in_order = queue && !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);

	layer_leave_nested(inside);
	return in_order;
}

static void adopt_event(cl_event handle)
{
	bool inside = layer_enter_nested();
	struct event *event = object_find_usable(OBJECT_EVENT, handle);

	if (event) {
		event->of_command_buffer = true;
		event->object.creator = "clEnqueueCommandBufferKHR";
	}
	layer_leave_nested(inside);
}

void command_buffer_mend_answer(const struct call *call)
{
	const struct clGetEventInfo_args *args = &call->asked.clGetEventInfo;
	const struct event *event = (const struct event *)call->subject;

	if (call->status == CL_SUCCESS && args->param == CL_EVENT_COMMAND_TYPE && args->value &&
	    event && event->of_command_buffer)
		*(cl_command_type *)args->value = COMMAND_TYPE;
}

static cl_int CL_API_CALL enqueue(cl_uint n_queues, cl_command_queue *queues, void *handle,
				  cl_uint n_wait, const cl_event *wait, cl_event *event)
{
	const struct command_buffer *buffer = find(handle);

	if (!buffer || !buffer->is_final || buffer->is_given_up || !buffer->count ||
	    n_queues != (queues ? 1 : 0) || !n_wait != !wait)
		return enqueue_unknown(n_queues, queues, handle, n_wait, wait, event);

	cl_command_queue queue = queues ? queues[0] : buffer->queue;
	cl_int status = (is_in_order(queue) ? enqueue_in_order : enqueue_out_of_order)(
		queue, buffer, (struct waits){(cl_event *)wait, n_wait}, event);

	is_at_work = false;
	if (status == CL_SUCCESS && event)
		adopt_event(*event);
	return status;
}

bool command_buffer_is_at_work(void)
{
	return is_at_work;
}

void *command_buffer_wrap(const char *name, void *address)
{
	static const struct {
		const char *name;
		void *wrapper;
	} functions[N_FUNCTIONS] = {[CREATE] = {"clCreateCommandBufferKHR", (void *)create},
				    [FINALIZE] = {"clFinalizeCommandBufferKHR", (void *)finalize},
				    [RETAIN] = {"clRetainCommandBufferKHR", (void *)retain},
				    [RELEASE] = {"clReleaseCommandBufferKHR", (void *)release},
				    [ENQUEUE] = {"clEnqueueCommandBufferKHR", (void *)enqueue},
#define WRAPPER(name, enqueue, parameters) \
	[RECORD_##name] = {"clCommand" #name "KHR", (void *)record_##name},
				    RECORDINGS(WRAPPER)};

	for (size_t i = 0; command_buffers_are_expanded && i < N_FUNCTIONS; i++) {
		/* One wrapper can serve only one platform's function. */
		if (strcmp(name, functions[i].name) != 0 || (targets[i] && targets[i] != address))
			continue;
		if (!layered.clFinish) {
			layered = layer_next;
			wrappers_install(&layered);
		}
		if (i == ENQUEUE)
			enqueue_unknown = (enqueue_fn *)unknown_wrap(name, address);
		targets[i] = address;
		return functions[i].wrapper;
	}
	return NULL;
}
