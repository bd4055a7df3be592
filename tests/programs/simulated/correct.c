/* Programs that use every way to a kernel's memory, and check what it computes. */
#include "config.h"

#include "tests/programs/simulated/setup.h"

#include <stdlib.h>
#include <string.h>

#define SIDE 8

/* clang-format off */
static const char source[] =
	"kernel void add(global const int *from, global int *to, int more)\n"
	"{\n"
	"	size_t i = get_global_id(0);\n"
	"	to[i] = (from ? from[i] : 0) + more;\n"
	"}\n"
	"kernel void shift(read_only image2d_t from, write_only image2d_t to, sampler_t sampler)\n"
	"{\n"
	"	int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
	"	write_imagei(to, at, read_imagei(from, sampler, at + (int2)(1, 0)));\n"
	"}\n"
	"kernel void greet(int number)\n"
	"{\n"
	"	printf(\"hello %d\\n\", number);\n"
	"}\n";
/* clang-format on */

static void set_up_add(cl_mem from, cl_mem to)
{
	static cl_program program;
	cl_int more = 100;

	program = program ?: build(source, NULL);
	use_kernel(program, "add");
	SET(0, from);
	SET(1, to);
	SET(2, more);
}

static void expect_sums_of(cl_mem from)
{
	cl_mem to = BUFFER(CL_MEM_WRITE_ONLY, BYTES, NULL);

	set_up_add(from, to);
	RUN(N);
	READ(to);
	for (int i = 0; i < N; i++)
		EXPECT(result[i], i + 100);
}

static cl_mem new_image(cl_mem_flags flags, const void *pixels)
{
	cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
				     .image_width = SIDE / 2,
				     .image_height = SIDE / 2};

	return keep(clCreateImage(context, flags, &(cl_image_format){CL_RGBA, CL_SIGNED_INT32},
				  &description, (void *)pixels, NULL));
}

static const size_t origin[3], whole_image[3] = {SIDE / 2, SIDE / 2, 1};

static void transfers(void)
{
	const size_t row = SIDE * sizeof(cl_int), half[3] = {row / 2, SIDE, 1};
	const size_t middle[3] = {row / 2};
	cl_mem written = BUFFER(0, BYTES, NULL),
	       copied = BUFFER(CL_MEM_HOST_NO_ACCESS, BYTES, NULL);
	cl_mem mapped = BUFFER(0, BYTES, NULL), from_image = BUFFER(0, BYTES, NULL);

	OK(clEnqueueWriteBufferRect(queue, written, CL_FALSE, origin, origin, half, row, 0, row, 0,
				    counting, PLAIN));
	OK(clEnqueueWriteBufferRect(queue, written, CL_FALSE, middle, middle, half, row, 0, row, 0,
				    counting, PLAIN));
	expect_sums_of(written);

	OK(clEnqueueCopyBuffer(queue, written, copied, 0, 0, BYTES, PLAIN));
	expect_sums_of(copied);

	void *pointer = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
					   0, BYTES, PLAIN, NULL);

	OK(clEnqueueUnmapMemObject(queue, mapped, memcpy(pointer, counting, BYTES), PLAIN));
	expect_sums_of(mapped);

	OK(clEnqueueCopyImageToBuffer(queue, new_image(CL_MEM_COPY_HOST_PTR, counting), from_image,
				      origin, whole_image, 0, PLAIN));
	expect_sums_of(from_image);
	expect_sums_of(BUFFER(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, BYTES, (void *)counting));
}

static void null_buffer(void)
{
	cl_mem to = BUFFER(0, BYTES, NULL);

	set_up_add(NULL, to);
	RUN(N);
	READ(to);
	EXPECT(result[N - 1], 100);
}

static void sub_buffers(void)
{
	const cl_buffer_region regions[] = {{0, BYTES}, {4096, BYTES}};
	cl_mem whole = BUFFER(0, 4096 + BYTES, NULL), parts[2];

	for (int i = 0; i < 2; i++)
		parts[i] = keep(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
						  &regions[i], NULL));
	OK(clEnqueueFillBuffer(queue, whole, &counting[7], sizeof(cl_int), 0, BYTES, PLAIN));
	set_up_add(parts[0], parts[1]);
	RUN(N);
	OK(clEnqueueReadBuffer(queue, whole, CL_TRUE, 4096, BYTES, result, PLAIN));
	EXPECT(result[N - 1], 107);
}

static void images(void)
{
	cl_mem from = new_image(CL_MEM_READ_ONLY, NULL),
	       to = new_image(CL_MEM_HOST_READ_ONLY, NULL);
	cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
					     CL_FILTER_NEAREST, NULL);

	OK(clEnqueueWriteImage(queue, from, CL_FALSE, origin, whole_image, 0, 0, counting, PLAIN));
	use_kernel(build(source, NULL), "shift");
	SET(0, from);
	SET(1, to);
	SET(2, sampler);
	OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, whole_image, NULL, PLAIN));
	OK(clEnqueueReadImage(queue, to, CL_TRUE, origin, whole_image, 0, 0, result, PLAIN));
	OK(clReleaseSampler(sampler));
	for (int i = 0; i < N; i++)
		EXPECT(result[i], i % 16 < 12 ? i + 4 : i);
}

static void svm(void)
{
	cl_int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * BYTES, 0);

	OK(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, counting, BYTES, PLAIN));
	set_up_add(NULL, NULL);
	OK(clSetKernelArgSVMPointer(kernel, 0, shared));
	OK(clSetKernelArgSVMPointer(kernel, 1, shared + N));
	RUN(N);
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, result, shared + N, BYTES, PLAIN));
	clSVMFree(context, shared);
	EXPECT(result[N - 1], N - 1 + 100);
}

static cl_ulong time_of(cl_event event, cl_profiling_info which)
{
	cl_ulong time = 0;

	OK(clGetEventProfilingInfo(event, which, sizeof(time), &time, NULL));
	return time;
}

static void events(void)
{
	cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
	cl_event gate = clCreateUserEvent(context, NULL), done;
	cl_mem to = FILLED(0);
	cl_int status = CL_COMPLETE;

	set_up_add(to, to);
	EXPECT(clEnqueueNDRangeKernel(timed, kernel, 1, NULL, &(size_t){N}, &(size_t){N - 1},
				      PLAIN),
	       CL_INVALID_WORK_GROUP_SIZE);
	RUN_ON(timed, N, 1, &gate, &done);
	OK(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	EXPECT(status > CL_RUNNING, true);
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clWaitForEvents(1, &done));
	EXPECT(time_of(done, CL_PROFILING_COMMAND_QUEUED) <=
		       time_of(done, CL_PROFILING_COMMAND_START),
	       true);
	EXPECT(time_of(done, CL_PROFILING_COMMAND_START) < time_of(done, CL_PROFILING_COMMAND_END),
	       true);
	OK(clReleaseEvent(done));
	OK(clReleaseEvent(gate));
	READ(to);
	EXPECT(result[1], 101);
}

static void print(void)
{
	use_kernel(build(source, NULL), "greet");
	SET(0, counting[42]);
	OK(clEnqueueTask(queue, kernel, PLAIN));
	OK(clFinish(queue));
}

static void print_formats(void)
{
	use_kernel(build("#include \"printf.cl\"\n", "-I."), "print");
	OK(clEnqueueTask(queue, kernel, PLAIN));
	OK(clFinish(queue));
}

static cl_program create(const char *text)
{
	return keep_program(clCreateProgramWithSource(context, 1, &text, NULL, NULL));
}

static void linked(void)
{
	cl_program header = create("int twice(int x);\n");
	cl_program parts[] = {
		create("int twice(int x) { return 2 * x; }\n"),
		create("#include \"twice.h\"\n"
		       "kernel void k(global int *x) { x[get_global_id(0)] = twice(FACTOR); }\n")};
	cl_mem x = BUFFER(0, BYTES, NULL);

	OK(clCompileProgram(parts[0], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
	OK(clCompileProgram(parts[1], 0, NULL, "-DFACTOR=21", 1, &header,
			    &(const char *){"twice.h"}, NULL, NULL));
	use_kernel(keep_program(clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL)),
		   "k");
	SET(0, x);
	RUN(N);
	READ(x);
	EXPECT(result[N - 1], 42);
}

static void sub_groups(void)
{
	static const char text[] =
		"#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"
		"kernel void k(global int *x) { x[get_global_id(0)] = sub_group_reduce_add(1); }\n";
	cl_program program = build(text, "-cl-std=CL3.0 -Werror");
	size_t width = strtoul(getenv("WIDTH") ?: "", NULL, 10), answer = 0;
	char told[4096] = "";
	cl_mem x = BUFFER(0, BYTES, NULL);

	OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof(told), told, NULL));
	EXPECT(strstr(told, "cl_khr_subgroups") != NULL, true);
	OK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof(told), told, NULL));
	EXPECT(strcmp(told, text), 0);
	use_kernel(program, "k");
	OK(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
				   sizeof(size_t), &(size_t){N}, sizeof(answer), &answer, NULL));
	EXPECT(answer * width, N);
	SET(0, x);
	RUN(N);
	READ(x);
	EXPECT(result[N - 1], width);
}

const struct test_case correct_cases[] = {
	{"transfers", transfers},
	{"null-buffer", null_buffer},
	{"sub-buffers", sub_buffers},
	{"images", images},
	{"svm", svm},
	{"events", events},
	{"print", print},
	{"print-formats", print_formats},
	{"linked", linked},
	{"sub-groups", sub_groups},
	{0},
};
