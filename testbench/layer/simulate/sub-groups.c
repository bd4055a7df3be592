#include "config.h"

#include "testbench/layer/simulate/sub-groups.h"

#include "testbench/layer/core/control.h"
#include "testbench/layer/core/program-object.h"
#include "testbench/layer/core/wrappers.h"
#include "testbench/sim/runtime/sim.h"

#include <stdlib.h>
#include <string.h>

/* The runtime's code traps, so a binary that is kept cannot give wrong results outside clrig. */
#define STUB(head, value) "#define " head " (__builtin_trap(), " value ")\n"
#define QUERY(name) STUB("get_" name "()", "0u")
#define SCANS(group, operation)                               \
	STUB(group "_reduce_" operation "(x)", "(x)")         \
	STUB(group "_scan_inclusive_" operation "(x)", "(x)") \
	STUB(group "_scan_exclusive_" operation "(x)", "(x)")
#define COLLECTIVES(group)                                           \
	STUB(group "_all(x)", "(int)(x)")                            \
	STUB(group "_any(x)", "(int)(x)")                            \
	STUB(group "_broadcast(x, ...)", "(void)(__VA_ARGS__), (x)") \
	SCANS(group, "add") SCANS(group, "min") SCANS(group, "max")
#define SHUFFLE(kind) STUB("sub_group_shuffle" kind "(x, id)", "(void)(id), (x)")
#define UNLESS(name) "#ifndef " name "\n#define " name " 1\n"

/* clang-format off */
static const char prelude[] =
	"#ifndef " SUB_GROUP_EXTENSION "\n"
	"#pragma clang diagnostic ignored \"-Wignored-pragmas\"\n"
	"#define " SUB_GROUP_EXTENSION " 1\n"
	"#define " SUB_GROUP_FEATURE " 1\n"
	"#define memory_scope_sub_group memory_scope_work_group\n"
	QUERY("sub_group_size") QUERY("max_sub_group_size")
	QUERY("num_sub_groups") QUERY("enqueued_num_sub_groups")
	QUERY("sub_group_id") QUERY("sub_group_local_id")
	STUB("sub_group_barrier(...)", "(void)0")
	COLLECTIVES("sub_group")
	"#endif\n"
	/* PoCL has macros that rename even the built-ins that it lacks. */
	"#pragma clang diagnostic push\n"
	"#pragma clang diagnostic ignored \"-Wmacro-redefined\"\n"
	UNLESS("cl_khr_subgroup_shuffle") SHUFFLE("") SHUFFLE("_xor")
	"#endif\n"
	UNLESS("cl_khr_subgroup_shuffle_relative") SHUFFLE("_up") SHUFFLE("_down")
	"#endif\n"
	"#if __OPENCL_C_VERSION__ >= 200\n"
	UNLESS("__opencl_c_work_group_collective_functions") COLLECTIVES("work_group")
	"#endif\n"
	"#endif\n"
	"#pragma clang diagnostic pop\n"
	"#line 1\n";
/* clang-format on */

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* With a budget, a launch may end up on the real device. */
bool sub_groups_are_offered(void)
{
	const struct layer_clients *clients = &worker_api.clients;

	return clients->sim_mode == SIM_MODE_ALWAYS && !clients->sim.budget &&
	       clients->sim_has_compiler;
}

static size_t get_width(void)
{
	return worker_api.clients.sim.sub_group_size ?: SIM_DEFAULT_SUB_GROUP_SIZE;
}

/* Programs. */

static char *join_source(const struct clCreateProgramWithSource_args *args)
{
	char *text = layer_copy_text(prelude);
	size_t size = strlen(prelude);

	for (cl_uint i = 0; i < args->count; i++) {
		size_t length = args->lengths && args->lengths[i] ? args->lengths[i]
								  : strlen(args->strings[i]);

		text = layer_resize(text, size + length + 1);
		*(char *)mempcpy(text + size, args->strings[i], length) = '\0';
		size += length;
	}

	char *own = text + strlen(prelude);

	if (strncmp(own, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		memset(own, ' ', strlen(BYTE_ORDER_MARK));
	return text;
}

static bool may_need_prelude(const char *source)
{
	static const char *const signs[] = {"sub_group",	 "subgroups",
					    "include",		 "work_group_all",
					    "work_group_any",	 "work_group_broadcast",
					    "work_group_reduce", "work_group_scan"};

	for (size_t i = 0; i < sizeof(signs) / sizeof(*signs); i++)
		if (strstr(source, signs[i]))
			return true;
	return false;
}

static void add_prelude(struct call *call)
{
	struct clCreateProgramWithSource_args *args = &call->args.clCreateProgramWithSource;

	for (cl_uint i = 0; i < args->count; i++)
		if (!args->strings || !args->strings[i])
			return;

	char *text = join_source(args);

	if (!may_need_prelude(text + strlen(prelude))) {
		free(text);
		return;
	}
	call->slot[CLIENT_SIMULATOR] = text;
	args->count = 1;
	args->strings = (const char **)&call->slot[CLIENT_SIMULATOR];
	args->lengths = NULL;
}

static void answer_source(struct call *call)
{
	const struct clGetProgramInfo_args *args = &call->asked.clGetProgramInfo;
	const struct program *program = (const struct program *)call->subject;

	if (args->param == CL_PROGRAM_SOURCE && object_is_usable(program) &&
	    program->origin == PROGRAM_SOURCE)
		call_answer(call, call_reply(program->text, program->size + 1, args->size,
					     args->value, args->size_ret));
}

/* Queries of the device. */

/* The runtime's answer, with @p room more bytes of zeros; or NULL. */
static void *ask_with_room(const struct clGetDeviceInfo_args *args, size_t room, size_t *size)
{
	if (RUNTIME(clGetDeviceInfo(args->device, args->param, 0, NULL, size)) != CL_SUCCESS)
		return NULL;

	void *answer = layer_alloc(*size + room);

	RUNTIME(clGetDeviceInfo(args->device, args->param, *size, answer, NULL));
	return answer;
}

static void reply_for_device(struct call *call, const void *answer, size_t size)
{
	const struct clGetDeviceInfo_args *args = &call->asked.clGetDeviceInfo;

	call_answer(call, call_reply(answer, size, args->size, args->value, args->size_ret));
}

static void extend_text(struct call *call)
{
	static const char more[] = " " SUB_GROUP_EXTENSION;
	size_t size;
	char *text = ask_with_room(&call->asked.clGetDeviceInfo, sizeof(more), &size);

	if (text && !strstr(text, SUB_GROUP_EXTENSION)) {
		memcpy(text + strlen(text), more, sizeof(more));
		reply_for_device(call, text, strlen(text) + 1);
	}
	free(text);
}

static void extend_list(struct call *call, cl_name_version more)
{
	size_t size = 0, count = 0;
	cl_name_version *list = ask_with_room(&call->asked.clGetDeviceInfo, sizeof(more), &size);

	while (list && count < size / sizeof(more) && strcmp(list[count].name, more.name) != 0)
		count++;
	if (list && count == size / sizeof(more)) {
		list[count] = more;
		reply_for_device(call, list, size + sizeof(more));
	}
	free(list);
}

static void answer_for_device(struct call *call)
{
	cl_uint most = (cl_uint)((SIM_MAX_GROUP_SIZE + get_width() - 1) / get_width());
	cl_bool makes_progress = CL_TRUE;

	if (!object_is_usable(call->subject))
		return;
	switch (call->asked.clGetDeviceInfo.param) {
	case CL_DEVICE_EXTENSIONS:
		extend_text(call);
		break;
	case CL_DEVICE_EXTENSIONS_WITH_VERSION:
		extend_list(call, (cl_name_version){CL_MAKE_VERSION(1, 0, 0), SUB_GROUP_EXTENSION});
		break;
	case CL_DEVICE_OPENCL_C_FEATURES:
		extend_list(call, (cl_name_version){CL_MAKE_VERSION(3, 0, 0), SUB_GROUP_FEATURE});
		break;
	case CL_DEVICE_MAX_NUM_SUB_GROUPS:
		reply_for_device(call, &most, sizeof(most));
		break;
	case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
		reply_for_device(call, &makes_progress, sizeof(makes_progress));
		break;
	default:
		break;
	}
}

/* Queries of a kernel. */

/* 0 if the input is no local size. */
static size_t count_items(const struct clGetKernelSubGroupInfo_args *args)
{
	const size_t *local = args->input;
	size_t items = 1;

	if (!local || !args->input_size || args->input_size % sizeof(*local) ||
	    args->input_size > 3 * sizeof(*local))
		return 0;
	for (size_t i = 0; i < args->input_size / sizeof(*local); i++)
		items *= local[i];
	return items;
}

static cl_int answer_local_size(const struct clGetKernelSubGroupInfo_args *args)
{
	size_t local[3] = {0}, size = args->value ? args->size : sizeof(local);

	if (!args->input || args->input_size != sizeof(size_t) || !size || size > sizeof(local) ||
	    size % sizeof(*local))
		return CL_INVALID_VALUE;

	size_t count = *(const size_t *)args->input;

	if (count && count <= SIM_MAX_GROUP_SIZE / get_width()) {
		local[0] = count * get_width();
		local[1] = local[2] = 1;
	}
	return call_reply(local, size, args->size, args->value, args->size_ret);
}

static cl_int answer_for_kernel(const struct clGetKernelSubGroupInfo_args *args)
{
	size_t width = get_width(), items = SIM_MAX_GROUP_SIZE, answer = 0;

	switch (args->param) {
	case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
		items = count_items(args);
		answer = items < width ? items : width;
		break;
	case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		items = count_items(args);
		answer = (items + width - 1) / width;
		break;
	case CL_KERNEL_MAX_NUM_SUB_GROUPS:
		answer = (items + width - 1) / width;
		break;
	case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
		break;
	case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		return answer_local_size(args);
	default:
		return CL_INVALID_VALUE;
	}
	return items ? call_reply(&answer, sizeof(answer), args->size, args->value, args->size_ret)
		     : CL_INVALID_VALUE;
}

void sub_groups_enter(struct call *call)
{
	if (call->answered || !sub_groups_are_offered())
		return;
	if (call->id == CALL_clCreateProgramWithSource)
		add_prelude(call);
	else if (call->id == CALL_clGetProgramInfo)
		answer_source(call);
	else if (call->id == CALL_clGetDeviceInfo)
		answer_for_device(call);
	else if (call->id == CALL_clGetKernelSubGroupInfo ||
		 call->id == CALL_clGetKernelSubGroupInfoKHR)
		call_answer(call, object_is_usable(call->subject)
					  ? answer_for_kernel(&call->asked.clGetKernelSubGroupInfo)
					  : CL_INVALID_KERNEL);
}

void sub_groups_leave(struct call *call)
{
	bool looks_up = call->id == CALL_clGetExtensionFunctionAddress ||
			call->id == CALL_clGetExtensionFunctionAddressForPlatform;

	if (call->id == CALL_clCreateProgramWithSource)
		free(call->slot[CLIENT_SIMULATOR]);
	if (!looks_up || call->result || !sub_groups_are_offered())
		return;

	const char *name = *(const char **)call_arg(call->id, &call->asked, "name");

	/* It never gets to the runtime's, since `enter` answers every call. */
	if (name && call_named(name) == CALL_clGetKernelSubGroupInfoKHR)
		call->result = wrappers_for_extension(NULL, name,
						      (void *)layer_next.clGetKernelSubGroupInfo);
}
