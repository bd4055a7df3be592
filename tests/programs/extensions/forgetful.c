/*
 * A correct program that leaves parts of its memory undefined. Run with MALLOC_PERTURB_, it has a
 * known byte in all that it never wrote.
 */
#include "config.h"

#include "tests/programs/extensions/setup.h"

#include <string.h>

#define STALE_BYTE 0x5a
#define USED 16

static const char source[] =
	"struct padded { char tag; long number; };\n"
	"kernel void mark(global int *x) { x[get_global_id(0)] = 1; }\n"
	"kernel void pick(global int *x, struct padded p, float3 v) { x[0] = p.tag + p.number + v.z; }\n"
	"kernel void peek(global int *x, read_only image2d_t in) { x[0] = read_imagei(in, (int2)0).x; }\n"
	"kernel void shift(global int *x, read_only image1d_buffer_t in, write_only image1d_buffer_t out)\n"
	"{ int i = get_global_id(0); write_imagei(out, i, read_imagei(in, i) + x[0]); }\n"
	"typedef struct { char tag; int number __attribute__((aligned(8))); } aligned;\n"
	"typedef union { long all[2]; struct padded part; } overlaid;\n"
	"typedef struct { char tag[1]; short number __attribute__((aligned(4))); } small;\n"
	"kernel void sum(global int *x, aligned a, overlaid o, small s)\n"
	"{ x[0] = a.tag + a.number + o.part.tag + o.part.number + s.tag[0] + s.number; }\n"
	"kernel void store(global int *x, aligned a) { x[(a.number - 2L) << 44] = a.tag; }\n"
	"kernel void await(volatile global int *x) { while (!x[0]) continue; x[1] = 1; }\n";

static void mark_and_release(cl_mem buffer)
{
	cl_kernel kernel = new_kernel("mark", buffer);

	launch(kernel, USED, NULL);
	OK(clReleaseKernel(kernel));
	OK(clReleaseMemObject(buffer));
}

static void write_parts_of_buffers(void)
{
	const size_t origin[3] = {0}, region[3] = {8, 4, 1};
	const cl_buffer_region part = {BYTES / 2, BYTES / 4};
	cl_mem rows = new_buffer(0, BYTES, NULL),
	       copy = new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, ramp);
	cl_mem unwritten = new_buffer(CL_MEM_ALLOC_HOST_PTR, BYTES, NULL);
	cl_mem_flags flags;

	OK(clGetMemObjectInfo(unwritten, CL_MEM_FLAGS, sizeof(flags), &flags, NULL));
	CHECK(!(flags & CL_MEM_COPY_HOST_PTR));
	mark_and_release(new_buffer(CL_MEM_WRITE_ONLY, BYTES, NULL));
	OK(clEnqueueWriteBufferRect(queue, rows, CL_TRUE, origin, origin, region, 256, 0, 0, 0,
				    ramp, 0, NULL, NULL));
	mark_and_release(rows);
	OK(clEnqueueCopyBuffer(queue, unwritten, copy, 0, 0, BYTES / 2, 0, NULL, NULL));
	mark_and_release(copy);
	mark_and_release(
		clCreateSubBuffer(unwritten, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL));
	OK(clReleaseMemObject(unwritten));
}

/* Behind a user event, so that the map gives memory of the layer's. */
static void write_part_of_a_mapping(void)
{
	cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, ramp);
	cl_event gate = clCreateUserEvent(context, NULL);
	int *values = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
					 BYTES, 1, &gate, NULL, NULL);

	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(queue));
	values[0] = 7;
	OK(clEnqueueUnmapMemObject(queue, buffer, values, 0, NULL, NULL));
	mark_and_release(buffer);
}

static void write_part_of_an_image(void)
{
	const size_t origin[3] = {0}, region[3] = {2, 2, 1};
	const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
	const cl_image_desc desc = {
		.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 32};
	cl_mem image = clCreateImage(context, 0, &format, &desc, NULL, NULL);
	cl_kernel kernel = new_kernel("peek", new_buffer(0, sizeof(int), NULL));

	OK(clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, ramp + 5, 0, NULL,
			       NULL));
	OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &image));
	launch(kernel, 1, NULL);
}

static void write_part_of_svm(void)
{
	cl_kernel kernel = new_kernel("mark", NULL);

	OK(clSetKernelArgSVMPointer(kernel, 0, clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0)));
	launch(kernel, USED, NULL);
}

static void pass_padding(void)
{
	cl_kernel kernel = new_kernel("pick", new_buffer(0, sizeof(int), NULL));
	struct {
		cl_char tag;
		cl_long number;
	} padded;
	cl_float3 vector;

	memset(&padded, STALE_BYTE, sizeof(padded));
	memset(&vector, STALE_BYTE, sizeof(vector));
	padded.tag = 1;
	padded.number = 2;
	vector.s[0] = vector.s[1] = vector.s[2] = 3;
	OK(clSetKernelArg(kernel, 1, sizeof(padded), &padded));
	OK(clSetKernelArg(kernel, 2, sizeof(vector), &vector));
	launch(kernel, 1, NULL);
}

static void set_padded(cl_kernel kernel, cl_uint index, size_t size)
{
	cl_char bytes[16];

	memset(bytes, STALE_BYTE, size / 2);
	memset(bytes + size / 2, 0, size / 2);
	bytes[0] = 1;
	bytes[size / 2] = 2;
	OK(clSetKernelArg(kernel, index, size, bytes));
}

static void pass_unknown_layouts(void)
{
	cl_kernel kernel = new_kernel("sum", new_buffer(0, sizeof(int), NULL));

	set_padded(kernel, 1, 16);
	set_padded(kernel, 2, 16);
	set_padded(kernel, 3, 8);
	launch(kernel, 1, NULL);
}

/* The kernel crashes if the number is zero. */
static void pass_an_index(void)
{
	cl_kernel kernel = new_kernel("store", new_buffer(0, sizeof(int), NULL));

	set_padded(kernel, 1, 16);
	launch(kernel, 1, NULL);
}

static void set_image_of(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
	const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
	const cl_image_desc desc = {
		.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = USED, .buffer = buffer};
	cl_mem image = clCreateImage(context, 0, &format, &desc, NULL, NULL);

	OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &image));
}

/* The second launch takes the output's buffer too. The input's is hidden, and released. */
static void use_images_of_buffers(void)
{
	cl_mem in = new_buffer(CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, BYTES, ramp);
	cl_mem out = new_buffer(0, BYTES, NULL);
	cl_kernel kernel =
		new_kernel("shift", new_buffer(CL_MEM_COPY_HOST_PTR, sizeof(int), ramp + 7));
	int value;

	set_image_of(kernel, 1, in);
	set_image_of(kernel, 2, out);
	OK(clReleaseMemObject(in));
	launch(kernel, USED, NULL);
	OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 5 * sizeof(int), sizeof(int), &value, 0, NULL,
			       NULL));
	CHECK_DATA(value == 12);
	OK(clEnqueueWriteBuffer(queue, out, CL_TRUE, 0, sizeof(int), ramp, 0, NULL, NULL));
	OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
	launch(kernel, USED, NULL);
}

/* The flag is set only once the enqueue has returned. */
static void signal_a_running_kernel(void)
{
	static _Alignas(4096) volatile int flags[2];
	cl_kernel kernel =
		new_kernel("await", new_buffer(CL_MEM_USE_HOST_PTR, sizeof(flags), (void *)flags));

	launch(kernel, 1, NULL);
	OK(clFlush(queue));
	flags[0] = 1;
	OK(clFinish(queue));
	CHECK(flags[1] == 1);
}

static cl_program compile(const char *name, const char *options)
{
	const char *parts[] = {"#include \"value.h\"\nkernel void ", name,
			       "(global int *x) { x[0] = VALUE; }"};
	cl_program unit = clCreateProgramWithSource(context, 3, parts, NULL, NULL);

	OK(clCompileProgram(unit, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
	return unit;
}

static void link_and_launch(const cl_program *units, cl_uint count)
{
	program = clLinkProgram(context, 0, NULL, NULL, count, units, NULL, NULL, NULL);
	launch(new_kernel("last", new_buffer(0, sizeof(int), NULL)), 1, NULL);
}

static void include_from_two_folders(void)
{
	link_and_launch((cl_program[]){compile("last", "-I one -I two")}, 1);
}

static void link_units_with_headers_of_one_name(void)
{
	link_and_launch((cl_program[]){compile("first", "-I one"), compile("last", "-I two")}, 2);
}

static void do_nothing(void)
{
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{"buffers", write_parts_of_buffers},
		{"mapping", write_part_of_a_mapping},
		{"image", write_part_of_an_image},
		{"svm", write_part_of_svm},
		{"padding", pass_padding},
		{"layouts", pass_unknown_layouts},
		{"index", pass_an_index},
		{"buffer-images", use_images_of_buffers},
		{"resident", signal_a_running_kernel},
		{"folders", include_from_two_folders},
		{"units", link_units_with_headers_of_one_name},
		{"--password=ZZZZZZ", do_nothing},
		{NULL, NULL},
	};

	(void)argc;
	return run_cases(source, cases, argv + 1);
}
