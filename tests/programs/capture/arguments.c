/* Scenarios about what a kernel is given. */
#include "config.h"

#include "tests/programs/capture/app.h"

#include <string.h>

#define SUB_BUFFER_INTS 256 /* an origin that any device takes */

static void expect_own_flags(cl_mem buffer, cl_mem_flags flags)
{
	cl_mem_flags told;
	int value;

	OK(clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof(told), &told, NULL));
	EXPECT(told == flags);
	EXPECT(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(value), &value, 0, NULL,
				   NULL) == CL_INVALID_OPERATION);
}

static void hidden(void)
{
	cl_mem in = new_ramp(CL_MEM_HOST_WRITE_ONLY, N, 10);
	cl_mem out = clCreateBufferWithProperties(
		context, NULL, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, BYTES, NULL, NULL);

	launch(new_add(in, out, 5));
	expect_own_flags(in, CL_MEM_HOST_WRITE_ONLY | CL_MEM_COPY_HOST_PTR);
	expect_own_flags(out, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS);
}

static void host_memory(void)
{
	static _Alignas(128) int array[N] = {7, 6, 5, 4, 3, 2, 1, 0};
	cl_mem in = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, array, NULL);
	cl_mem out = new_blank(N);
	int *mapped =
		clEnqueueMapBuffer(queue, in, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);

	EXPECT(mapped);
	mapped[0] = 70;
	OK(clEnqueueUnmapMemObject(queue, in, mapped, 0, NULL, NULL));
	launch(new_add(in, out, 1));
	EXPECT(read_first(out) == 71);
}

static cl_mem new_image(cl_mem_flags flags, cl_image_desc description)
{
	static const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
	int pixels[4 * N];

	for (int i = 0; i < 4 * N; i++)
		pixels[i] = i;

	cl_mem image = clCreateImage(context, flags, &format, &description,
				     flags & CL_MEM_COPY_HOST_PTR ? pixels : NULL, NULL);

	EXPECT(image);
	return image;
}

static void images(void)
{
	const cl_mem_flags input = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS;
	cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
					     CL_FILTER_NEAREST, NULL);
	cl_kernel kernel = new_kernel("sample");

	set_buffer(kernel, 0,
		   new_image(input, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D, .image_width = 6}));
	set_buffer(kernel, 1,
		   new_image(input, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 4,
						    .image_array_size = 2}));
	OK(clSetKernelArg(kernel, 2, sizeof(sampler), &sampler));
	set_buffer(
		kernel, 3,
		new_image(CL_MEM_WRITE_ONLY, (cl_image_desc){CL_MEM_OBJECT_IMAGE2D,
							     .image_width = 4, .image_height = 2}));
	launch(kernel);
}

static int *new_svm(size_t count, const void *contents)
{
	int *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, count * sizeof(int), 0);

	EXPECT(svm);
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm, contents, count * sizeof(int), 0, NULL, NULL));
	return svm;
}

static void add_in_svm(int *in, int *out)
{
	cl_kernel kernel = new_add(NULL, NULL, 100);

	OK(clSetKernelArgSVMPointer(kernel, 0, in));
	OK(clSetKernelArgSVMPointer(kernel, 1, out));
	launch(kernel);
}

static cl_mem new_part(cl_mem whole, size_t first)
{
	cl_buffer_region region = {first * sizeof(int), BYTES};

	return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

static void aliases(void)
{
	const int values[3 * N] = {1, 2, 3, 4, 5, 6, 7, 8};
	int *svm = new_svm(3 * N, values);
	cl_mem whole = new_ramp(0, 2 * SUB_BUFFER_INTS, 0), twice = new_ramp(0, N, 0);

	add_in_svm(svm, svm + 64 / sizeof(int));
	launch(new_add(whole, new_part(whole, SUB_BUFFER_INTS), 1));
	launch(new_add(twice, twice, 1));
	launch(new_add(new_part(whole, SUB_BUFFER_INTS), new_part(whole, 0), 1));
}

/* The parent's handle is dead, though the sub-buffer keeps it valid for the runtime. */
static void orphan(void)
{
	cl_mem whole = new_ramp(0, 2 * SUB_BUFFER_INTS, 0), out = new_blank(N);
	cl_kernel kernel = new_add(new_part(whole, SUB_BUFFER_INTS), out, 1);

	OK(clReleaseMemObject(whole));
	launch(kernel);
	EXPECT(read_first(out) == SUB_BUFFER_INTS + 1);
	set_buffer(kernel, 0, whole);
	launch(kernel);
	EXPECT(read_first(out) == 1);
}

static void stored_pointers(void)
{
	const int values[2 * N] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
	int *targets[] = {new_svm(2 * N, values), new_svm(N, values)};
	cl_ulong table[] = {(uintptr_t)(targets[0] + 1), 100, (uintptr_t)targets[1]};
	cl_kernel kernel = new_kernel("follow");

	set_buffer(kernel, 0,
		   clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(table), table, NULL));
	set_int(kernel, 1, 0);
	launch(kernel);
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, targets[1], values, BYTES, 0, NULL, NULL));
	OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(targets), targets));
	launch(kernel);
	set_int(kernel, 1, 1);
	launch(kernel);
}

static void read_only(void)
{
	launch(new_add(new_ramp(0, N, 0), new_ramp(CL_MEM_READ_ONLY, N, 0), 1));
}

static void kinds(void)
{
	float values[N] = {0.5F, 1.5F, 2.5F, 3.5F, 4.5F, 5.5F, 6.5F, 7.5F};
	static const struct {
		cl_char tag;
		cl_float weights[2];
	} params = {3, {0, 0.25F}};
	cl_kernel kernel = new_kernel("mix_in");

	set_buffer(kernel, 0,
		   clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(values), values, NULL));
	OK(clSetKernelArg(kernel, 1, sizeof(params), &params));
	OK(clSetKernelArg(kernel, 2, sizeof(values), NULL));
	set_buffer(kernel, 3, NULL);
	launch(kernel);
}

static void half_written(void)
{
	launch(new_add(new_ramp(0, N, 0), new_blank(2 * N), 1));
}

/* The buffer under the output is long enough, so the program itself comes to no harm. */
static void overrun(void)
{
	cl_buffer_region region = {0, BYTES - sizeof(int)};
	cl_mem out = clCreateSubBuffer(new_ramp(0, N, 0), 0, CL_BUFFER_CREATE_TYPE_REGION, &region,
				       NULL);

	launch(new_add(new_ramp(0, N, 0), out, 1));
}

static void large(void)
{
	const size_t count = (size_t)3 << 19; /* more than the layer reads at once */
	cl_mem in = new_ramp(0, count, 0);

	for (int i = 0; i < 3; i++)
		launch(new_add(in, new_blank(N), i));
}

static void mistakes(void)
{
	const size_t global = N, local = 3;
	cl_kernel kernel = new_add(new_ramp(0, N, 0), new_blank(N), 1);

	EXPECT(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL) ==
	       CL_INVALID_WORK_GROUP_SIZE);
	EXPECT(launch_on(queue, new_kernel("add"), NULL, NULL) == CL_INVALID_KERNEL_ARGS);
	EXPECT(launch_on(NULL, kernel, NULL, NULL) == CL_INVALID_COMMAND_QUEUE);
	EXPECT(clEnqueueNDRangeKernel(queue, kernel, 0, NULL, NULL, NULL, 0, NULL, NULL) ==
	       CL_INVALID_WORK_DIMENSION);
	EXPECT(clSetKernelArg(NULL, 0, 0, NULL) == CL_INVALID_KERNEL);
	EXPECT(clReleaseMemObject(NULL) == CL_INVALID_MEM_OBJECT);
	launch(kernel);
}

const struct scenario argument_scenarios[] = {
	{"hidden", hidden},
	{"host-memory", host_memory},
	{"images", images},
	{"aliases", aliases},
	{"orphan", orphan},
	{"stored-pointers", stored_pointers},
	{"kinds", kinds},
	{"half-written", half_written},
	{"overrun", overrun},
	{"large", large},
	{"mistakes", mistakes},
	{"read-only", read_only},
	{0},
};
