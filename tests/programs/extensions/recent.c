/* Command buffers, USM and device addresses. The cases named "bad-" each have one mistake. */
#include "config.h"

#include "tests/programs/extensions/emulated.h"
#include "tests/programs/extensions/setup.h"

#include <stdlib.h>
#include <string.h>

#define USM(name) ((name##_fn)emulated_look_up(#name))
/* The signatures of command buffers vary with the version, and so with the headers. */
#define CALL(name, ...) ((cl_int(*)(void *, ...))emulated_look_up(#name))(__VA_ARGS__)
#define RECORD(name, list, ...)                                               \
	OK(has_properties() ? CALL(name, list, NULL, NULL, __VA_ARGS__, NULL) \
			    : CALL(name, list, NULL, __VA_ARGS__, NULL))
#define ZERO ((size_t)0)
#define COMMAND_BUFFER_TYPE 0x12A8

static const char source[] =
	"kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }\n"
	"typedef struct { global int *x; } holder;\n"
	"kernel void follow(global holder *h) { h->x[get_global_id(0)] *= 2; }";
static int values[COUNT];

static void expect_multiples(const int *found, int factor)
{
	for (int i = 0; i < COUNT; i++)
		CHECK_DATA(found[i] == factor * i);
}

static void expect_and_release(cl_mem buffer, int factor)
{
	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	expect_multiples(values, factor);
	OK(clReleaseMemObject(buffer));
}

static bool has_properties(void)
{
	cl_name_version list[256] = {0};

	OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof(list), list, NULL));
	for (const cl_name_version *entry = list; *entry->name; entry++)
		if (strcmp(entry->name, "cl_khr_command_buffer") == 0)
			return entry->version >= CL_MAKE_VERSION(0, 9, 5);
	exit(77);
}

/* It doubles @p from, and copies that to @p to. */
static void *record_commands(cl_mem from, cl_mem to, size_t items)
{
	void *(*create)(cl_uint, cl_command_queue *, void *, cl_int *) =
		emulated_look_up("clCreateCommandBufferKHR");
	void *list = create(1, &queue, NULL, NULL);
	cl_kernel kernel = new_kernel("twice", from);
	cl_uint doubled;

	CHECK(list);
	RECORD(clCommandFillBufferKHR, list, to, &(int){7}, sizeof(int), ZERO, BYTES, ZERO, NULL,
	       NULL);
	OK(CALL(clCommandNDRangeKernelKHR, list, NULL, NULL, kernel, 1, NULL, &items, NULL, ZERO,
		NULL, &doubled, NULL));
	RECORD(clCommandCopyBufferKHR, list, from, to, ZERO, ZERO, BYTES, (size_t)1, &doubled,
	       NULL);
	OK(CALL(clFinalizeCommandBufferKHR, list));
	OK(clReleaseKernel(kernel));
	return list;
}

static void play(void *list, cl_event *done)
{
	OK(CALL(clEnqueueCommandBufferKHR, NULL, NULL, list, ZERO, NULL, done));
}

static void play_twice(size_t items)
{
	cl_mem a = new_buffer(0, BYTES, NULL), b = new_buffer(0, BYTES, NULL);
	void *list = record_commands(a, b, items);
	cl_command_type type;
	cl_event done;

	OK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, BYTES, ramp, 0, NULL, NULL));
	play(list, &done);
	OK(clWaitForEvents(1, &done));
	OK(clFinish(queue));
	OK(clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, sizeof(type), &type, NULL));
	/* PoCL 7.1 itself gives the type of another command. */
	CHECK_DATA(has_properties() || type == COMMAND_BUFFER_TYPE);
	OK(clReleaseEvent(done));
	play(list, NULL);
	expect_and_release(b, 4);
	expect_and_release(a, 4);
	OK(CALL(clReleaseCommandBufferKHR, list));
}

static void use_a_command_buffer(void)
{
	play_twice(COUNT);
}

static void record_too_many_items(void)
{
	play_twice(COUNT + 1);
}

static void read_beside_a_command_buffer(void)
{
	cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
	cl_mem a = new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, ramp), b = new_buffer(0, BYTES, NULL);
	void *list = record_commands(a, b, COUNT);

	play(list, NULL);
	OK(clFlush(queue));
	OK(clEnqueueReadBuffer(other, b, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	expect_and_release(b, 2);
	OK(clReleaseMemObject(a));
	OK(CALL(clReleaseCommandBufferKHR, list));
	OK(clReleaseCommandQueue(other));
}

static void double_pointer(const char *setter, const char *name, const void *pointer, cl_uint param,
			   size_t size, const void *setting)
{
	cl_int (*set)(cl_kernel, cl_uint, const void *) = emulated_look_up(setter);
	cl_kernel kernel = new_kernel(name, NULL);

	OK(set(kernel, 0, pointer));
	if (param)
		OK(clSetKernelExecInfo(kernel, param, size, setting));
	launch(kernel, COUNT, NULL);
	OK(clReleaseKernel(kernel));
}

static void double_usm(const int *usm)
{
	double_pointer("clSetKernelArgMemPointerINTEL", "twice", usm, 0, 0, NULL);
}

static int *new_device_ramp(void)
{
	int *usm = USM(clDeviceMemAllocINTEL)(context, device, NULL, 2 * BYTES, 0, NULL);

	CHECK(usm);
	OK(USM(clEnqueueMemFillINTEL)(queue, usm, &(int){0}, sizeof(int), 2 * BYTES, 0, NULL,
				      NULL));
	OK(USM(clEnqueueMemcpyINTEL)(queue, CL_FALSE, usm + COUNT, ramp, BYTES, 0, NULL, NULL));
	return usm;
}

static void expect_and_free(int *usm, int factor)
{
	OK(USM(clEnqueueMemcpyINTEL)(queue, CL_TRUE, values, usm + COUNT, BYTES, 0, NULL, NULL));
	expect_multiples(values, factor);
	OK(USM(clMemFreeINTEL)(context, usm));
}

static void use_usm(void)
{
	int *shared = USM(clSharedMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL);
	int *usm = new_device_ramp();

	CHECK(shared);
	memcpy(shared, ramp, BYTES);
	double_usm(shared);
	double_usm(usm + COUNT);
	expect_and_free(usm, 2);
	expect_multiples(shared, 2);
	double_usm(shared);
	OK(USM(clMemBlockingFreeINTEL)(context, shared));
}

static void follow_usm(bool is_listed)
{
	int **holder = USM(clHostMemAllocINTEL)(context, NULL, sizeof(*holder), 0, NULL);
	int *usm = new_device_ramp();

	CHECK(holder);
	*holder = usm + COUNT;
	if (is_listed)
		double_pointer("clSetKernelArgMemPointerINTEL", "follow", holder,
			       CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof(usm), &usm);
	else
		double_pointer("clSetKernelArgMemPointerINTEL", "follow", holder,
			       CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof(cl_bool),
			       &(cl_bool){CL_TRUE});
	expect_and_free(usm, 2);
	OK(USM(clMemFreeINTEL)(context, holder));
}

static void follow_listed_usm(void)
{
	follow_usm(true);
}

static void follow_any_usm(void)
{
	follow_usm(false);
}

static void free_usm_in_use(void)
{
	int *usm = new_device_ramp();

	OK(clFlush(queue));
	OK(USM(clMemFreeINTEL)(context, usm));
}

static void overrun_usm(void)
{
	int *usm = new_device_ramp();

	double_usm(usm + COUNT + 1);
	expect_and_free(usm, 2);
}

static void leak_usm(void)
{
	for (int i = 0; i < 4; i++) {
		double_usm(new_device_ramp());
		OK(clFinish(queue));
	}
}

static cl_mem new_addressed(size_t size, void *contents, int **address)
{
	const cl_mem_properties properties[] = {MEM_DEVICE_PRIVATE_ADDRESS, CL_TRUE, 0};
	cl_mem buffer;

	emulated_look_up("clSetKernelArgDevicePointerEXT");
	CHECK((buffer = clCreateBufferWithProperties(context, properties, CL_MEM_COPY_HOST_PTR,
						     size, contents, NULL)));
	OK(clGetMemObjectInfo(buffer, MEM_DEVICE_ADDRESS, sizeof(*address), address, NULL));
	return buffer;
}

static void use_addresses(void)
{
	int *data, *address;
	cl_mem buffer = new_addressed(BYTES, ramp, &data);
	cl_mem holder = new_addressed(sizeof(data), &data, &address);

	double_pointer("clSetKernelArgDevicePointerEXT", "twice", data, 0, 0, NULL);
	double_pointer("clSetKernelArgDevicePointerEXT", "follow", address, EXEC_INFO_DEVICE_PTRS,
		       sizeof(data), &data);
	expect_and_release(buffer, 4);
	OK(clReleaseMemObject(holder));
}

static void overrun_an_address(void)
{
	int *data;
	cl_mem buffer = new_addressed(BYTES, ramp, &data);

	double_pointer("clSetKernelArgDevicePointerEXT", "twice", data + 1, 0, 0, NULL);
	expect_and_release(buffer, 2);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{"commands", use_a_command_buffer},
		{"usm", use_usm},
		{"listed-usm", follow_listed_usm},
		{"any-usm", follow_any_usm},
		{"addresses", use_addresses},
		{"bad-range", record_too_many_items},
		{"bad-order", read_beside_a_command_buffer},
		{"bad-free", free_usm_in_use},
		{"bad-leak", leak_usm},
		{"bad-pointer", overrun_usm},
		{"bad-address", overrun_an_address},
		{NULL, NULL},
	};

	(void)argc;
	return run_cases(source, cases, argv + 1);
}
