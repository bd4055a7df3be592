#include "config.h"

#include "testbench/layer/core/api-call.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/thunk.h"

#include <string.h>

struct parameter {
	const char *name;
	size_t offset;
	enum object_kind kind;	    /* if it is a handle */
	enum object_kind list_kind; /* if it is a list of handles */
};

struct signature {
	const char *name;
	enum call_shape shape;
	const struct parameter *parameters;
	size_t n_parameters;
};

/* clang-format off */
#define KIND_OF(value) _Generic((value),                                               \
	cl_device_id: OBJECT_DEVICE, cl_context: OBJECT_CONTEXT,                       \
	cl_command_queue: OBJECT_QUEUE, cl_mem: OBJECT_MEM, cl_sampler: OBJECT_SAMPLER, \
	cl_program: OBJECT_PROGRAM, cl_kernel: OBJECT_KERNEL, cl_event: OBJECT_EVENT,  \
	default: OBJECT_NONE)
#define LIST_KIND_OF(value) _Generic((value),                                          \
	const cl_device_id *: OBJECT_DEVICE, const cl_mem *: OBJECT_MEM,               \
	const cl_program *: OBJECT_PROGRAM, const cl_event *: OBJECT_EVENT,            \
	default: OBJECT_NONE)
#define QUOTE(word) #word
#define DESCRIBE(call, member) {                                                       \
	QUOTE(member), offsetof(struct call##_args, member),                           \
	KIND_OF(((struct call##_args *)0)->member),                                    \
	LIST_KIND_OF(((struct call##_args *)0)->member)},
#define PARAMETER(call, pair) DESCRIBE(call, PAIR_NAME pair)

#define CALL(shape, type, name, ...) \
	static const struct parameter name##_parameters[] = {EACH(PARAMETER, name, __VA_ARGS__)};
#include "testbench/protocol/opencl-calls.def"

static const struct signature signatures[] = {
#define CALL(shape, type, name, ...) \
	{#name, SHAPE_##shape, name##_parameters, COUNT_OF(name##_parameters)},
#include "testbench/protocol/opencl-calls.def"
	{"an extension function", SHAPE_ACTION, &(const struct parameter){.name = ""}, 1},
};

/* Each argument follows a comma; the first comma goes with a dummy that INVOKE drops. */
#define ARGUMENT(name, pair) , call->args.name.PAIR_NAME pair
#define INVOKE(function, ...) INVOKE_WITH(function, __VA_ARGS__)
#define INVOKE_WITH(function, dummy, ...) (function)(__VA_ARGS__)
#define FORWARD_QUERY(function, ...) call->status = INVOKE(function, __VA_ARGS__)
#define FORWARD_ACTION FORWARD_QUERY
#define FORWARD_RETAIN FORWARD_QUERY
#define FORWARD_RELEASE FORWARD_QUERY
#define FORWARD_ENQUEUE FORWARD_QUERY
#define FORWARD_BARE(function, ...) call->status = (function)()
#define FORWARD_CREATE(function, ...) call->result = INVOKE(function, __VA_ARGS__, &call->status)
#define FORWARD_MAP FORWARD_CREATE
#define FORWARD_POINTER(function, ...) call->result = INVOKE(function, __VA_ARGS__)
#define FORWARD_VOID(function, ...) INVOKE(function, __VA_ARGS__)
#define TYPE(unused, pair) , PAIR_TYPE pair
#define WITHOUT_DUMMY(...) DROP_FIRST(__VA_ARGS__)
#define DROP_FIRST(dummy, ...) __VA_ARGS__
#define LAST_QUERY
#define LAST_ACTION
#define LAST_ENQUEUE
#define LAST_CREATE , cl_int *
#define PROTOTYPE(shape, ...) WITHOUT_DUMMY(0 EACH(TYPE, , __VA_ARGS__) LAST_##shape)

void (*call_extensions[CALL_COUNT])(void);

#define TARGET(name) call->extension ? (__typeof__(layer_next.name))call->extension : layer_next.name

void call_forward_unlocked(struct call *call)
{
	switch (call->id) {
#define EXTENSION(shape, type, name, ...)                                           \
	case CALL_##name:                                                           \
		FORWARD_##shape((type (*)(PROTOTYPE(shape, __VA_ARGS__)))call_extensions[CALL_##name], \
				0 EACH(ARGUMENT, name, __VA_ARGS__));               \
		break;
#define CALL(shape, type, name, ...)                                                \
	case CALL_##name:                                                           \
		FORWARD_##shape(TARGET(name), 0 EACH(ARGUMENT, name, __VA_ARGS__)); \
		break;
#include "testbench/protocol/opencl-calls.def"
	case CALL_unknown:
		thunk_forward(call->args.unknown.frame, call->extension);
		break;
	case CALL_COUNT:
		break;
	}
}
/* clang-format on */

void call_forward(struct call *call)
{
	runtime_begin();
	call_forward_unlocked(call);
	runtime_end();
}

cl_uint call_forward_counting(struct call *call, const void *list)
{
	cl_uint room = *(cl_uint *)call_arg(call->id, &call->args, "n_entries");
	cl_uint **place = call_arg(call->id, &call->args, "n_ret");
	cl_uint *given = *place;
	cl_uint count = 0;

	if (list && !given)
		*place = &count;
	call_forward(call);
	*place = given;
	if (!list || call->status != CL_SUCCESS)
		return 0;
	if (given)
		count = *given;
	return count < room ? count : room;
}

const char *call_name(enum call_id id)
{
	return signatures[id].name;
}

enum call_shape call_shape(enum call_id id)
{
	return signatures[id].shape;
}

const char *status_name(cl_int status)
{
	switch (status) {
#define STATUS(code) \
	case code:   \
		return #code;
#include "util/opencl-statuses.def"
	default:
		return "an unknown error";
	}
}

enum call_id call_named(const char *name)
{
	enum call_id id = 0;

	while (id < CALL_unknown && strcmp(signatures[id].name, name) != 0)
		id++;
	return id;
}

void call_answer(struct call *call, cl_int status)
{
	if (call->answered)
		return;
	call->answered = true;
	call->status = status;
}

uint32_t call_stack(struct call *call)
{
	if (!call->stack)
		call->stack = stack_here();
	return call->stack;
}

uint32_t call_site(struct call *call)
{
	return process.wants_sites ? call_stack(call) : 0;
}

cl_int call_reply(const void *data, size_t data_size, size_t size, void *value, size_t *size_ret)
{
	if (value && size < data_size)
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, data, data_size);
	if (size_ret)
		*size_ret = data_size;
	return CL_SUCCESS;
}

cl_int *call_polled_status(const struct call *call)
{
	const struct clGetEventInfo_args *args = &call->asked.clGetEventInfo;

	if (call->id != CALL_clGetEventInfo || call->status != CL_SUCCESS ||
	    args->param != CL_EVENT_COMMAND_EXECUTION_STATUS)
		return NULL;
	return args->value;
}

void *call_arg(enum call_id id, union call_args *args, const char *parameter)
{
	const struct signature *signature = &signatures[id];

	for (size_t i = 0; i < signature->n_parameters; i++)
		if (strcmp(signature->parameters[i].name, parameter) == 0)
			return (char *)args + signature->parameters[i].offset;
	return NULL;
}

/* Pointers of every type are read through this, so by memcpy(). */
static void *pointer_at(const void *base, size_t offset)
{
	void *pointer;

	memcpy(&pointer, (const char *)base + offset, sizeof(pointer));
	return pointer;
}

struct object *call_find_subject(const struct call *call)
{
	enum object_kind kind = signatures[call->id].parameters[0].kind;

	return kind ? object_find(kind, pointer_at(&call->asked, 0)) : NULL;
}

/* A bit for each that is a handle or a list of them. */
static uint32_t handle_parameters(enum call_id id)
{
	static struct {
		uint16_t bits;
		bool known;
	} of[CALL_COUNT];
	const struct parameter *parameters = signatures[id].parameters;

	for (size_t i = 0; !of[id].known && i < signatures[id].n_parameters; i++)
		if (parameters[i].kind || parameters[i].list_kind)
			of[id].bits |= 1U << i;
	of[id].known = true;
	return of[id].bits;
}

void call_visit_handles(const struct call *call,
			bool (*visit)(const struct call_handle *handle, void *data), void *data)
{
	const struct signature *signature = &signatures[call->id];
	const char *args = (const char *)&call->asked;

	for (uint32_t left = handle_parameters(call->id); left; left &= left - 1) {
		const struct parameter *parameter = &signature->parameters[__builtin_ctz(left)];
		struct call_handle handle = {parameter->name, parameter->kind, NULL, NULL};
		const void *list = args + parameter->offset;
		cl_uint count = 1;

		if (parameter->list_kind) {
			handle.kind = parameter->list_kind;
			list = pointer_at(args, parameter->offset);
			memcpy(&count, args + parameter[-1].offset, sizeof(count));
		}
		for (cl_uint n = 0; list && n < count; n++) {
			handle.handle = pointer_at(list, n * sizeof(void *));
			handle.object = object_find(handle.kind, handle.handle);
			if (!visit(&handle, data))
				return;
		}
	}
}
