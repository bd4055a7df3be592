#include "config.h"

#include "testbench/layer/core/command-buffer.h"

#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/core/wrappers.h"

#include <stdlib.h>
#include <string.h>

#define EXTENSION "cl_khr_command_buffer"
/* From this version on, every recording function takes a list of properties after its queue. */
#define VERSION_WITH_PROPERTIES CL_MAKE_VERSION(0, 9, 5)
#define MAX_PATTERN 128

/* The extension's signatures vary with its version, so recording functions are taken as words. */
#define WORDS                                                                               \
	uintptr_t w0, uintptr_t w1, uintptr_t w2, uintptr_t w3, uintptr_t w4, uintptr_t w5, \
		uintptr_t w6, uintptr_t w7, uintptr_t w8, uintptr_t w9, uintptr_t w10,      \
		uintptr_t w11
#define WORD_VALUES w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11

enum function {
	CREATE,
	FINALIZE,
	RETAIN,
	RELEASE,
	ENQUEUE,
	RECORD_LAUNCH,
	RECORD_COPY,
	RECORD_FILL,
	RECORD_BARRIER,
	N_FUNCTIONS
};

union word {
	uintptr_t number;
	void *pointer;
};

struct recorded {
	enum function kind;
	cl_kernel kernel; /* a clone, which has the arguments of the recording */
	cl_uint dimensions;
	size_t offset[3], global[3], local[3];
	bool has_local;
	cl_mem from, to;
	size_t from_offset, to_offset, size, pattern_size;
	unsigned char pattern[MAX_PATTERN];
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

static cl_int CL_API_CALL release(void *handle)
{
	struct command_buffer *buffer = count_reference(handle, -1);

	for (size_t i = 0; buffer && i < buffer->count; i++) {
		if (buffer->commands[i].kernel)
			layered.clReleaseKernel(buffer->commands[i].kernel);
	}
	if (buffer)
		free(buffer->commands);
	free(buffer);
	return ((handle_fn *)targets[RELEASE])(handle);
}

static void copy_extents(size_t to[3], const size_t *from, cl_uint dimensions)
{
	if (from)
		memcpy(to, from, dimensions * sizeof(*to));
}

/* @p args follow the queue and the properties. @return whether it can be enqueued by itself */
static bool describe(struct recorded *command, const union word *args)
{
	if (command->kind == RECORD_COPY) {
		*command = (struct recorded){RECORD_COPY,
					     .from = args[0].pointer,
					     .to = args[1].pointer,
					     .from_offset = args[2].number,
					     .to_offset = args[3].number,
					     .size = args[4].number};
		return true;
	}
	if (command->kind == RECORD_FILL) {
		*command = (struct recorded){RECORD_FILL, .to = args[0].pointer,
					     .pattern_size = args[2].number,
					     .to_offset = args[3].number, .size = args[4].number};
		if (command->pattern_size <= MAX_PATTERN)
			memcpy(command->pattern, args[1].pointer, command->pattern_size);
		return command->pattern_size <= MAX_PATTERN;
	}
	command->dimensions = (cl_uint)args[1].number;
	/* A mutable command can be changed through its own handle. */
	if (command->dimensions > 3 || args[8].pointer)
		return false;
	copy_extents(command->offset, args[2].pointer, command->dimensions);
	copy_extents(command->global, args[3].pointer, command->dimensions);
	copy_extents(command->local, args[4].pointer, command->dimensions);
	command->has_local = args[4].pointer != NULL;
	command->kernel = layered.clCloneKernel(args[0].pointer, NULL);
	return command->kernel != NULL;
}

/* Commands are enqueued in the order of their recording, which honours every barrier. */
static cl_int record(enum function kind, WORDS)
{
	const uintptr_t numbers[] = {WORD_VALUES};
	union word words[COUNT_OF(numbers)];
	cl_int status = ((record_fn *)targets[kind])(WORD_VALUES);

	memcpy(words, numbers, sizeof(words));

	struct command_buffer *buffer = find(words[0].pointer);
	struct recorded command = {.kind = kind};

	if (status != CL_SUCCESS || !buffer || kind == RECORD_BARRIER)
		return status;

	bool has_properties = kind == RECORD_LAUNCH || buffer->has_properties;
	bool is_plain = describe(&command, words + 2 + has_properties);
	bool inside = layer_enter_nested();

	*LAYER_PUSH(buffer->commands, buffer->count) = command;
	buffer->is_given_up |= !is_plain;
	layer_leave_nested(inside);
	return status;
}

static cl_int CL_API_CALL record_launch(WORDS)
{
	return record(RECORD_LAUNCH, WORD_VALUES);
}

static cl_int CL_API_CALL record_copy(WORDS)
{
	return record(RECORD_COPY, WORD_VALUES);
}

static cl_int CL_API_CALL record_fill(WORDS)
{
	return record(RECORD_FILL, WORD_VALUES);
}

static cl_int CL_API_CALL record_barrier(WORDS)
{
	return record(RECORD_BARRIER, WORD_VALUES);
}

static cl_int enqueue_one(cl_command_queue queue, const struct recorded *command, cl_uint n_wait,
			  const cl_event *wait, cl_event *event)
{
	if (command->kind == RECORD_COPY)
		return layered.clEnqueueCopyBuffer(queue, command->from, command->to,
						   command->from_offset, command->to_offset,
						   command->size, n_wait, wait, event);
	if (command->kind == RECORD_FILL)
		return layered.clEnqueueFillBuffer(queue, command->to, command->pattern,
						   command->pattern_size, command->to_offset,
						   command->size, n_wait, wait, event);
	return layered.clEnqueueNDRangeKernel(
		queue, command->kernel, command->dimensions, command->offset, command->global,
		command->has_local ? command->local : NULL, n_wait, wait, event);
}

static cl_int CL_API_CALL enqueue(cl_uint n_queues, cl_command_queue *queues, void *handle,
				  cl_uint n_wait, const cl_event *wait, cl_event *event)
{
	const struct command_buffer *buffer = find(handle);
	cl_int status = CL_SUCCESS;
	cl_event previous = NULL;

	if (!buffer || !buffer->is_final || buffer->is_given_up || !buffer->count ||
	    n_queues != (queues ? 1 : 0))
		return enqueue_unknown(n_queues, queues, handle, n_wait, wait, event);
	for (size_t i = 0; status == CL_SUCCESS && i < buffer->count; i++) {
		cl_event next = NULL;

		status = enqueue_one(queues ? queues[0] : buffer->queue, &buffer->commands[i],
				     i ? 1 : n_wait, i ? &previous : wait,
				     i + 1 < buffer->count ? &next : event);
		if (previous)
			layered.clReleaseEvent(previous);
		previous = next;
	}
	return status;
}

void *command_buffer_wrap(const char *name, void *address)
{
	static const struct {
		const char *name;
		void *wrapper;
	} functions[N_FUNCTIONS] = {
		[CREATE] = {"clCreateCommandBufferKHR", (void *)create},
		[FINALIZE] = {"clFinalizeCommandBufferKHR", (void *)finalize},
		[RETAIN] = {"clRetainCommandBufferKHR", (void *)retain},
		[RELEASE] = {"clReleaseCommandBufferKHR", (void *)release},
		[ENQUEUE] = {"clEnqueueCommandBufferKHR", (void *)enqueue},
		[RECORD_LAUNCH] = {"clCommandNDRangeKernelKHR", (void *)record_launch},
		[RECORD_COPY] = {"clCommandCopyBufferKHR", (void *)record_copy},
		[RECORD_FILL] = {"clCommandFillBufferKHR", (void *)record_fill},
		[RECORD_BARRIER] = {"clCommandBarrierWithWaitListKHR", (void *)record_barrier},
	};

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
