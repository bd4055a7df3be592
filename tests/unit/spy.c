#include "config.h"

#include "tests/unit/spy.h"

#include "driver/clrig.h"
#include "tests/unit/suite.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define FAULT CL_OUT_OF_HOST_MEMORY
#define EXPORT __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(&(name)))dlsym(loader, #name))

struct spy spy;

static void *loader;
static atomic_int objects, events, abandoned;
static _Atomic(cl_event) terminated;

__attribute__((constructor)) static void open_loader(void)
{
	loader = dlopen("libOpenCL.so.1", RTLD_NOW);
}

/*
 * LLVM gives the thread that loads it a signal stack from the heap. AddressSanitizer takes that for
 * its own, and aborts when the thread ends.
 */
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "use_sigaltstack=0";
}

void spy_reset(void)
{
	spy = (struct spy){0};
}

int spy_count_objects(void)
{
	return objects + events;
}

void spy_expect_idle(void)
{
	ck_assert_msg(events == 0 && abandoned == 0,
		      "%d events are held and %d commands were left running", events, abandoned);
}

static bool fails(const char *function)
{
	if (++spy.calls == spy.failing_call) {
		spy.fired = function;
		return true;
	}
	return spy.keeps_failing && spy.fired == function;
}

static void *refuse(cl_int *rc)
{
	*rc = FAULT;
	return NULL;
}

static void *count_object(void *object)
{
	objects += object != NULL;
	spy.created += object != NULL;
	return object;
}

static cl_int count_event(cl_int rc, const cl_event *event)
{
	unsigned int alive = rc == 0 && event ? ++events : 0;

	if (alive > spy.most_events)
		spy.most_events = alive;
	return rc;
}

/* A command that does nothing but keep its place in the order. */
static cl_int skip(cl_command_queue queue, cl_uint n, const cl_event *waits, cl_event *event)
{
	return count_event(REAL(clEnqueueMarkerWithWaitList)(queue, n, waits, event), event);
}

/* Later commands still run, as they may when they are enqueued after the termination. */
static cl_int terminate(cl_command_queue queue, cl_uint n, const cl_event *waits, cl_event *event)
{
	cl_int rc = skip(queue, n, waits, event);

	terminated = event ? *event : NULL;
	spy.fired = "a command";
	return rc;
}

#define PLAIN(name, parameters, ...)                                      \
	EXPORT cl_int name parameters                                     \
	{                                                                 \
		return fails(__func__) ? FAULT : REAL(name)(__VA_ARGS__); \
	}

#define CREATE(type, name, parameters, ...)                                                      \
	EXPORT type name parameters                                                              \
	{                                                                                        \
		return fails(__func__) ? refuse(rc) : count_object(REAL(name)(__VA_ARGS__, rc)); \
	}

/* A failed release counts as done. */
#define RELEASE(name, type)                          \
	EXPORT cl_int name(type object)              \
	{                                            \
		cl_int rc = REAL(name)(object);      \
                                                     \
		objects--;                           \
		return fails(__func__) ? FAULT : rc; \
	}

#define ORDER cl_uint n, const cl_event *waits, cl_event *event
#define RUN_COMMAND(name, ...)                       \
	(++spy.commands == spy.terminated_command    \
		 ? terminate(queue, n, waits, event) \
		 : count_event(REAL(name)(queue, __VA_ARGS__, n, waits, event), event))

#define COMMAND(name, parameters, ...)                                           \
	EXPORT cl_int name parameters                                            \
	{                                                                        \
		return fails(__func__) ? FAULT : RUN_COMMAND(name, __VA_ARGS__); \
	}

#define ANSWER size_t size, void *value, size_t *needed
typedef void (*context_callback)(const char *, const void *, size_t, void *);
typedef void (*program_callback)(cl_program, void *);

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
PLAIN(clGetPlatformIDs, (cl_uint n, cl_platform_id *ids, cl_uint *count), n, ids, count)
PLAIN(clGetPlatformInfo, (cl_platform_id id, cl_uint what, ANSWER), id, what, size, value, needed)
PLAIN(clGetDeviceIDs, (cl_platform_id id, cl_device_type type, cl_uint n, cl_device_id *ids, cl_uint *count),
      id, type, n, ids, count)
PLAIN(clGetProgramInfo, (cl_program id, cl_uint what, ANSWER), id, what, size, value, needed)
PLAIN(clGetProgramBuildInfo, (cl_program id, cl_device_id device, cl_uint what, ANSWER),
      id, device, what, size, value, needed)
PLAIN(clGetKernelInfo, (cl_kernel id, cl_uint what, ANSWER), id, what, size, value, needed)
PLAIN(clGetKernelWorkGroupInfo, (cl_kernel id, cl_device_id device, cl_uint what, ANSWER),
      id, device, what, size, value, needed)
PLAIN(clGetEventProfilingInfo, (cl_event id, cl_uint what, ANSWER), id, what, size, value, needed)
PLAIN(clSetKernelArg, (cl_kernel id, cl_uint index, size_t size, const void *value), id, index, size, value)
PLAIN(clSetKernelArgSVMPointer, (cl_kernel id, cl_uint index, const void *value), id, index, value)
PLAIN(clFlush, (cl_command_queue queue), queue)
PLAIN(clFinish, (cl_command_queue queue), queue)

CREATE(cl_context, clCreateContext,
       (const cl_context_properties *list, cl_uint n, const cl_device_id *ids, context_callback notify,
	void *data, cl_int *rc), list, n, ids, notify, data)
CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id id, cl_command_queue_properties flags, cl_int *rc), context, id, flags)
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint n, const char **texts, const size_t *sizes, cl_int *rc),
       context, n, texts, sizes)
CREATE(cl_program, clCreateProgramWithBinary,
       (cl_context context, cl_uint n, const cl_device_id *ids, const size_t *sizes,
	const unsigned char **data, cl_int *each, cl_int *rc), context, n, ids, sizes, data, each)
CREATE(cl_program, clLinkProgram,
       (cl_context context, cl_uint n, const cl_device_id *ids, const char *options, cl_uint n_inputs,
	const cl_program *inputs, program_callback notify, void *data, cl_int *rc),
       context, n, ids, options, n_inputs, inputs, notify, data)
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *rc), program, name)
CREATE(cl_mem, clCreateSubBuffer,
       (cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region, cl_int *rc),
       parent, flags, type, region)
CREATE(cl_mem, clCreateImage,
       (cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape,
	void *host, cl_int *rc), context, flags, format, shape, host)
CREATE(cl_sampler, clCreateSampler,
       (cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
	cl_int *rc), context, normalized, addressing, filter)

RELEASE(clReleaseContext, cl_context)
RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)
RELEASE(clReleaseMemObject, cl_mem)
RELEASE(clReleaseSampler, cl_sampler)

COMMAND(clEnqueueWriteBuffer,
	(cl_command_queue queue, cl_mem id, cl_bool blocks, size_t at, size_t size, const void *data, ORDER),
	id, blocks, at, size, data)
COMMAND(clEnqueueReadBuffer,
	(cl_command_queue queue, cl_mem id, cl_bool blocks, size_t at, size_t size, void *data, ORDER),
	id, blocks, at, size, data)
COMMAND(clEnqueueFillBuffer,
	(cl_command_queue queue, cl_mem id, const void *pattern, size_t unit, size_t at, size_t size, ORDER),
	id, pattern, unit, at, size)
COMMAND(clEnqueueCopyBuffer,
	(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at, size_t to_at, size_t size, ORDER),
	from, to, from_at, to_at, size)
COMMAND(clEnqueueWriteImage,
	(cl_command_queue queue, cl_mem id, cl_bool blocks, const size_t *at, const size_t *region, size_t row,
	 size_t slice, const void *data, ORDER), id, blocks, at, region, row, slice, data)
COMMAND(clEnqueueReadImage,
	(cl_command_queue queue, cl_mem id, cl_bool blocks, const size_t *at, const size_t *region, size_t row,
	 size_t slice, void *data, ORDER), id, blocks, at, region, row, slice, data)
COMMAND(clEnqueueSVMMemcpy,
	(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size, ORDER),
	blocks, to, from, size)
COMMAND(clEnqueueSVMMemFill,
	(cl_command_queue queue, void *to, const void *pattern, size_t unit, size_t size, ORDER),
	to, pattern, unit, size)
/* clang-format on */

EXPORT cl_int clGetDeviceInfo(cl_device_id id, cl_uint what, ANSWER)
{
	cl_int rc = fails(__func__) ? FAULT : REAL(clGetDeviceInfo)(id, what, size, value, needed);

	if (rc == 0 && what == CL_DEVICE_HOST_UNIFIED_MEMORY && spy.has_own_memory)
		*(cl_bool *)value = CL_FALSE;
	return rc;
}

EXPORT cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
			     cl_int *rc)
{
	if (fails(__func__))
		return refuse(rc);
	spy.host_buffers += (flags & CL_MEM_USE_HOST_PTR) != 0;
	return count_object(REAL(clCreateBuffer)(context, flags, size, host, rc));
}

EXPORT cl_int clRetainContext(cl_context context)
{
	if (fails(__func__))
		return FAULT;
	objects++;
	return REAL(clRetainContext)(context);
}

EXPORT void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	return fails(__func__) ? NULL
			       : count_object(REAL(clSVMAlloc)(context, flags, size, alignment));
}

EXPORT void clSVMFree(cl_context context, void *pointer)
{
	objects--;
	REAL(clSVMFree)(context, pointer);
}

EXPORT cl_int clBuildProgram(cl_program program, cl_uint n, const cl_device_id *ids,
			     const char *options, program_callback notify, void *data)
{
	static atomic_flag writing = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&writing)) {
		snprintf(spy.build_options, sizeof(spy.build_options), "%s",
			 options ? options : "");
		atomic_flag_clear(&writing);
	}
	return fails(__func__) ? FAULT
			       : REAL(clBuildProgram)(program, n, ids, options, notify, data);
}

EXPORT cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_uint what, ANSWER)
{
	if (spy.hides_argument_info)
		return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
	return fails(__func__) ? FAULT
			       : REAL(clGetKernelArgInfo)(kernel, index, what, size, value, needed);
}

EXPORT cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, ORDER)
{
	return fails(__func__) ? FAULT : skip(queue, n, waits, event);
}

EXPORT void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem id, cl_bool blocks,
				cl_map_flags flags, size_t at, size_t size, ORDER, cl_int *rc)
{
	if (fails(__func__))
		return refuse(rc);

	void *mapped =
		REAL(clEnqueueMapBuffer)(queue, id, blocks, flags, at, size, n, waits, event, rc);
	count_event(*rc, event);
	return count_object(mapped);
}

/* A failed unmap counts as done. */
EXPORT cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem id, void *mapped, ORDER)
{
	bool failed = fails(__func__);
	cl_int rc =
		REAL(clEnqueueUnmapMemObject)(queue, id, mapped, n, waits, failed ? NULL : event);

	objects--;
	return failed ? FAULT : count_event(rc, event);
}

EXPORT cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
				     const size_t *offset, const size_t *global,
				     const size_t *local, ORDER)
{
	char name[32] = "";

	REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, NULL);

	bool is_batch = strcmp(name, "firmware_batch") == 0;
	unsigned int groups = is_batch ? *global / *local : 0;

	spy.batches += is_batch;
	if (groups > spy.most_groups)
		spy.most_groups = groups;
	if (fails(__func__) || (spy.largest_batch && groups > spy.largest_batch))
		return FAULT;
	spy.launches++;
	if (spy.dawdles)
		usleep(1000);
	if (spy.busy_launches > 0 && spy.busy_launches-- > 0)
		return skip(queue, n, waits, event);
	return RUN_COMMAND(clEnqueueNDRangeKernel, kernel, dimensions, offset, global, local);
}

EXPORT cl_int clWaitForEvents(cl_uint n, const cl_event *list)
{
	cl_int rc = fails(__func__) ? FAULT : REAL(clWaitForEvents)(n, list);

	spy.waits++;
	for (cl_uint i = 0; rc == 0 && i < n; i++) {
		if (list[i] == terminated)
			return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	}
	return rc;
}

/* The driver gives every command an event, so one released early is a command left running. */
EXPORT cl_int clReleaseEvent(cl_event event)
{
	cl_int status = CL_QUEUED;

	REAL(clGetEventInfo)
	(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL);
	abandoned += status > CL_COMPLETE;
	if (event == terminated)
		terminated = NULL;
	events--;

	cl_int rc = REAL(clReleaseEvent)(event);
	return fails(__func__) ? FAULT : rc;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
