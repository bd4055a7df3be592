#include "config.h"

#include "testbench/layer/core/wrappers.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/command-buffer.h"
#include "testbench/layer/core/route-call.h"
#include "testbench/layer/core/unknown-calls.h"

#include <string.h>

/* clang-format off */
/* Each item follows a comma; the first comma goes with a dummy that LIST drops. */
#define LIST(f, ...) LIST_OF(0 EACH(f, , __VA_ARGS__))
#define LIST_OF(...) LIST_REST(__VA_ARGS__)
#define LIST_REST(dummy, ...) __VA_ARGS__
#define DECLARATION(unused, pair) , PAIR_TYPE pair PAIR_NAME pair
#define VALUE(unused, pair) , PAIR_NAME pair

#define ROUTE(name, through, status_at, ...)              \
	struct call call = {                            \
		.id = CALL_##name,                      \
		.caller = __builtin_return_address(0),  \
		.args.name = {__VA_ARGS__},             \
		.errcode = (status_at),                 \
		.extension = (through),                 \
	};                                              \
	route_call(&call)

#define WRAP_QUERY(wrapper, through, type, name, ...)                         \
	static type CL_API_CALL wrapper(LIST(DECLARATION, __VA_ARGS__))       \
	{                                                                     \
		ROUTE(name, through, NULL, LIST(VALUE, __VA_ARGS__));         \
		return call.status;                                           \
	}
#define WRAP_ACTION WRAP_QUERY
#define WRAP_RETAIN WRAP_QUERY
#define WRAP_RELEASE WRAP_QUERY
#define WRAP_ENQUEUE WRAP_QUERY
#define WRAP_BARE(wrapper, through, type, name, ...)                          \
	static type CL_API_CALL wrapper(void)                                 \
	{                                                                     \
		ROUTE(name, through, NULL, 0);                                \
		return call.status;                                           \
	}
#define WRAP_CREATE(wrapper, through, type, name, ...)                        \
	static type CL_API_CALL wrapper(LIST(DECLARATION, __VA_ARGS__), cl_int *errcode_ret) \
	{                                                                     \
		ROUTE(name, through, errcode_ret, LIST(VALUE, __VA_ARGS__));  \
		if (errcode_ret)                                              \
			*errcode_ret = call.status;                           \
		return call.result;                                           \
	}
#define WRAP_MAP WRAP_CREATE
#define WRAP_POINTER(wrapper, through, type, name, ...)                       \
	static type CL_API_CALL wrapper(LIST(DECLARATION, __VA_ARGS__))       \
	{                                                                     \
		ROUTE(name, through, NULL, LIST(VALUE, __VA_ARGS__));         \
		return call.result;                                           \
	}
#define WRAP_VOID(wrapper, through, type, name, ...)                          \
	static type CL_API_CALL wrapper(LIST(DECLARATION, __VA_ARGS__))       \
	{                                                                     \
		ROUTE(name, through, NULL, LIST(VALUE, __VA_ARGS__));         \
	}

#define CALL(shape, type, name, ...) WRAP_##shape(wrap_##name, NULL, type, name, __VA_ARGS__)
#include "testbench/protocol/opencl-calls.def"

void wrappers_install(cl_icd_dispatch *table)
{
#define EXTENSION(...)
#define CALL(shape, type, name, ...) table->name = table->name ? wrap_##name : NULL;
#include "testbench/protocol/opencl-calls.def"
}

static void *const wrappers[] = {
#define CALL(shape, type, name, ...) (void *)wrap_##name,
#include "testbench/protocol/opencl-calls.def"
};

/* Core calls that older runtimes offer under another name, outside the dispatch table. */
static void (*queue_khr)(void), (*il_khr)(void);

WRAP_CREATE(wrap_queue_khr, queue_khr, cl_command_queue, clCreateCommandQueueWithProperties,
	    (cl_context, context), (cl_device_id, device), (const cl_queue_properties *, list))
WRAP_CREATE(wrap_il_khr, il_khr, cl_program, clCreateProgramWithIL,
	    (cl_context, context), (const void *, il), (size_t, length))

static const struct {
	const char *name;
	void *wrapper;
	void (**target)(void);
} aliases[] = {
	{"clCreateCommandQueueWithPropertiesKHR", (void *)wrap_queue_khr, &queue_khr},
	{"clCreateProgramWithILKHR", (void *)wrap_il_khr, &il_khr},
};
/* clang-format on */

static const bool is_extension[CALL_COUNT] = {
#define CALL(...)
#define EXTENSION(shape, type, name, ...) [CALL_##name] = true,
#include "testbench/protocol/opencl-calls.def"
};

/*
 * One wrapper can serve only one platform's function, so the first to have any gets them all. The
 * layer needs some for itself that the application may never look up. Unlocks.
 */
static void adopt_extensions(cl_platform_id platform)
{
	static cl_platform_id adopted;

	if (!platform || (adopted && adopted != platform))
		return;
	adopted = platform;
	for (enum call_id id = 0; id < CALL_unknown; id++)
		if (is_extension[id] && !call_extensions[id])
			call_extensions[id] = (void (*)(void))RUNTIME(
				clGetExtensionFunctionAddressForPlatform(platform, call_name(id)));
}

void *wrappers_for_extension(cl_platform_id platform, const char *name, void *address)
{
	enum call_id id = call_named(name);

	if (is_extension[id] && !call_extensions[id])
		adopt_extensions(platform);
	if (id != CALL_unknown && (!is_extension[id] || (void *)call_extensions[id] == address))
		return wrappers[id];
	for (size_t i = 0; i < COUNT_OF(aliases); i++) {
		void (**target)(void) = aliases[i].target;

		/* One wrapper can serve only one platform's function. */
		if (strcmp(name, aliases[i].name) == 0 &&
		    (!*target || (void *)*target == address)) {
			*target = (void (*)(void))address;
			return aliases[i].wrapper;
		}
	}
	return command_buffer_wrap(name, address) ?: unknown_wrap(name, address);
}
