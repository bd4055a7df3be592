/* Uses the invented extension. Every case is correct, but for those at the end. */
#include "config.h"

#include "tests/programs/extensions/invented.h"
#include "tests/programs/extensions/setup.h"

#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>

static const char source[] =
	"kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }"
	"kernel void staged(global int *x, local int *t) { *t = *x; *x = *t; }";

static void expect_multiples(const int *values, int factor)
{
	for (int i = 0; i < COUNT; i++)
		CHECK_DATA(values[i] == factor * i);
}

static void expect_and_release(cl_mem buffer, int factor)
{
	static int values[COUNT];

	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	expect_multiples(values, factor);
	OK(clReleaseMemObject(buffer));
}

static cl_mem new_ramp(void)
{
	return new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, ramp);
}

static void double_it(cl_mem buffer, cl_event after)
{
	cl_kernel kernel = new_kernel("twice", buffer);

	launch(kernel, COUNT, after);
	OK(clReleaseKernel(kernel));
}

static cl_event new_user_event(void)
{
	cl_event event = clCreateUserEvent(context, NULL);

	CHECK(event);
	return event;
}

static void set_and_release(cl_event event)
{
	OK(clSetUserEventStatus(event, CL_COMPLETE));
	OK(clReleaseEvent(event));
}

static void pass_many_arguments(void)
{
	struct many many = {.values = {[0] = 100, [39] = 200}};

	CHECK(EXTENSION(clGetSumTEST)(1, 0.5F, 2, 0.25, 3, 4, 5, 6, 7, many, 0.125F) == 328.875);
	CHECK(EXTENSION(clGetSumTEST) == EXTENSION(clGetSumTEST));
}

static void copy_between_launches(void)
{
	cl_mem a = new_buffer(0, BYTES, NULL), b = new_buffer(0, BYTES, NULL);
	cl_event copied;

	OK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, BYTES, ramp, 0, NULL, NULL));
	double_it(a, NULL);
	OK(EXTENSION(clEnqueueCopyTEST)(queue, a, b, 0, NULL, &copied));
	double_it(b, copied);
	OK(clWaitForEvents(1, &copied));
	OK(clReleaseEvent(copied));
	expect_and_release(b, 4);
	expect_and_release(a, 2);
}

static void relay_a_write(void)
{
	cl_mem a = new_buffer(0, BYTES, NULL), b = new_buffer(0, BYTES, NULL);

	OK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, BYTES, ramp, 0, NULL, NULL));
	OK(EXTENSION(clEnqueueCopyTEST)(queue, a, b, 0, NULL, NULL));
	expect_and_release(b, 1);
	OK(clReleaseMemObject(a));
}

static void copy_behind_a_user_event(void)
{
	cl_mem a = new_ramp(), b = new_buffer(0, BYTES, NULL);
	cl_kernel first = new_kernel("twice", a), second = new_kernel("twice", b);
	cl_event gate = new_user_event();

	launch(first, COUNT, gate);
	OK(EXTENSION(clEnqueueCopyTEST)(queue, a, b, 0, NULL, NULL));
	launch(second, COUNT, NULL);
	OK(EXTENSION(clEnqueueCopyTEST)(queue, b, a, 0, NULL, NULL));
	set_and_release(gate);
	expect_and_release(a, 4);
	expect_and_release(b, 4);
	OK(clReleaseKernel(first));
	OK(clReleaseKernel(second));
}

static void launch_behind_a_pause(void)
{
	cl_mem buffer = new_ramp();

	OK(EXTENSION(clEnqueuePauseTEST)(queue));
	double_it(buffer, NULL);
	OK(EXTENSION(clSignalTEST)());
	expect_and_release(buffer, 2);
}

static void wait_through_the_extension(void)
{
	cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
	cl_mem buffer = new_ramp();
	int *values = malloc(BYTES);

	CHECK(other);
	double_it(buffer, NULL);
	OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, 0, NULL, NULL));
	OK(EXTENSION(clDrainTEST)());
	expect_multiples(values, 2);
	free(values);
	OK(clEnqueueWriteBuffer(other, buffer, CL_TRUE, 0, BYTES, ramp, 0, NULL, NULL));
	OK(clFinish(other));
	OK(clReleaseCommandQueue(other));
	expect_and_release(buffer, 1);
}

static void stage_through_the_host(void)
{
	static int staging[COUNT];
	cl_mem a = new_ramp(), b = new_buffer(0, BYTES, NULL);

	OK(EXTENSION(clEnqueuePauseTEST)(queue));
	OK(EXTENSION(clEnqueueReadTEST)(queue, a, staging));
	OK(clEnqueueWriteBuffer(queue, b, CL_FALSE, 0, BYTES, staging, 0, NULL, NULL));
	OK(EXTENSION(clSignalTEST)());
	expect_and_release(b, 1);
	expect_and_release(a, 1);
}

static void replace_an_argument(void)
{
	cl_mem a = new_ramp(), b = new_ramp(), c = new_ramp();
	cl_kernel kernel = new_kernel("twice", a);

	launch(kernel, COUNT, NULL);
	expect_and_release(a, 2);
	OK(EXTENSION(clSetKernelArgBufferTEST)(kernel, 0, b));
	launch(kernel, COUNT, NULL);
	OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &c));
	launch(kernel, COUNT, NULL);
	expect_and_release(b, 2);
	expect_and_release(c, 2);
	OK(clReleaseKernel(kernel));
}

static void bind_an_argument(void)
{
	cl_mem a = new_ramp(), b = new_ramp();
	cl_kernel kernel = new_kernel("twice", a);

	OK(EXTENSION(clBindTEST)(&(struct binding){b, kernel}));
	launch(kernel, COUNT, NULL);
	expect_and_release(a, 1);
	expect_and_release(b, 2);
	OK(clReleaseKernel(kernel));
}

static void use_its_objects(void)
{
	static int values[COUNT];
	cl_command_queue own = EXTENSION(clCreateQueueTEST)(context);
	cl_mem known = new_ramp(), made;
	cl_event gate = new_user_event(), doubled;

	/* Its handle may well come back. */
	OK(clReleaseMemObject(new_ramp()));
	made = EXTENSION(clCreateRampTEST)(context);
	OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
	OK(clEnqueueCopyBuffer(queue, known, made, 0, 0, BYTES, 0, NULL, NULL));
	set_and_release(gate);
	double_it(made, NULL);
	OK(clEnqueueCopyBuffer(queue, made, known, 0, 0, BYTES, 0, NULL, NULL));
	OK(clReleaseMemObject(made));
	double_it(known, NULL);
	OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &doubled));
	OK(clFlush(queue));
	OK(clEnqueueReadBuffer(own, known, CL_FALSE, 0, BYTES, values, 1, &doubled, NULL));
	OK(clFinish(own));
	expect_multiples(values, 4);
	OK(clReleaseEvent(doubled));
	OK(clReleaseCommandQueue(own));
	OK(clReleaseMemObject(known));
}

static void release(cl_mem buffer)
{
	OK(clReleaseMemObject(buffer));
}

static void release_through_the_extension(void)
{
	OK(EXTENSION(clCallBackTEST)(release, new_ramp()));
	OK(EXTENSION(clReleaseBufferTEST)(new_ramp()));
}

static void read_svm(void)
{
	static int values[COUNT];
	int *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);

	CHECK(svm);
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm, ramp, BYTES, 0, NULL, NULL));
	OK(EXTENSION(clEnqueueFromSvmTEST)(queue, svm, values));
	expect_multiples(values, 1);
	clSVMFree(context, svm);
}

static void import_memory(void)
{
	static _Alignas(4096) int storage[COUNT];
	const cl_mem_properties properties[] = {MEM_IMPORT_TEST, (uintptr_t)storage, 0};
	cl_mem buffer;

	for (int i = 0; i < COUNT; i++)
		storage[i] = 3 * i;
	invented_extend_context();
	CHECK((buffer = clCreateBufferWithProperties(context, properties, 0, BYTES, NULL, NULL)));
	double_it(buffer, NULL);
	expect_and_release(buffer, 6);
}

static void look_up(void)
{
	CHECK(EXTENSION(clEnqueueCopyTEST) && EXTENSION(clCreateRampTEST));
}

/* Two queues race, and the source of a write is freed. */
static void make_mistakes(void)
{
	static int values[COUNT];
	cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
	cl_mem buffer = new_ramp();
	int *zeros = calloc(1, BYTES);

	OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, ramp, 0, NULL, NULL));
	OK(clFlush(queue));
	OK(clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, zeros, 0, NULL, NULL));
	free(zeros);
	OK(clFinish(queue));
	OK(clReleaseCommandQueue(other));
	OK(clReleaseMemObject(buffer));
}

static void fill_a_mapping_before_its_unmap_may_run(void)
{
	cl_mem buffer = new_buffer(0, BYTES, NULL);
	cl_event filled = new_user_event();
	int *values = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL,
					 NULL, NULL);

	CHECK(values);
	OK(clEnqueueUnmapMemObject(queue, buffer, values, 1, &filled, NULL));
	for (int i = 0; i < COUNT; i++)
		values[i] = i;
	set_and_release(filled);
	double_it(buffer, NULL);
	expect_and_release(buffer, 2);
}

static void release_behind_a_user_event(void)
{
	cl_mem buffer = new_buffer(0, BYTES, NULL);
	cl_event gate = new_user_event();

	OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, ramp, 1, &gate, NULL));
	OK(clReleaseMemObject(buffer));
	set_and_release(gate);
}

static void write_svm_beside_a_mapping(void)
{
	int *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * BYTES, 0);

	CHECK(svm);
	OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, svm + COUNT, BYTES, 0, NULL, NULL));
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm, ramp, BYTES, 0, NULL, NULL));
	OK(clEnqueueSVMUnmap(queue, svm + COUNT, 0, NULL, NULL));
	OK(clFinish(queue));
	clSVMFree(context, svm);
}

/* Correct, but beyond what the monitor follows of flushes and the hostile device of storage. */
static void reach_limits(void)
{
	static int storage[8 * COUNT];
	cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, sizeof(storage), storage);
	cl_command_queue others[5];
	cl_event events[5];

	for (int i = 0; i < 5; i++) {
		CHECK((others[i] = clCreateCommandQueue(context, device, 0, NULL)));
		OK(clEnqueueMarkerWithWaitList(others[i], 0, NULL, &events[i]));
	}
	OK(clEnqueueMarkerWithWaitList(queue, 5, events, NULL));
	for (int i = 0; i < 5; i++) {
		OK(clReleaseEvent(events[i]));
		OK(clReleaseCommandQueue(others[i]));
	}
	double_it(buffer, NULL);
	expect_and_release(buffer, 0);
}

static void CL_CALLBACK post(cl_program built, void *semaphore)
{
	(void)built;
	sem_post(semaphore);
}

static void build_with_a_callback(bool waits)
{
	static sem_t built;
	const char *text = source;
	cl_program second = clCreateProgramWithSource(context, 1, &text, NULL, NULL);

	sem_init(&built, 0, 0);
	OK(clBuildProgram(second, 0, NULL, NULL, post, &built));
	if (waits)
		sem_wait(&built);
	OK(clReleaseKernel(clCreateKernel(second, "twice", NULL)));
	OK(clReleaseProgram(second));
}

static void launch_one_group(size_t items)
{
	cl_mem buffer = new_ramp();
	cl_kernel kernel = new_kernel("twice", buffer);

	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &items, 0, NULL, NULL));
	expect_and_release(buffer, 2);
	OK(clReleaseKernel(kernel));
}

static void map_an_image(bool heeds_pitch)
{
	const size_t origin[3] = {0}, region[3] = {8, 2, 1};
	const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
	const cl_image_desc desc = {
		.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 2};
	cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &desc, ramp, NULL);
	size_t pitch;
	int *pixels = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, region, &pitch,
					NULL, 0, NULL, NULL, NULL);

	CHECK(pixels);
	CHECK_DATA(pixels[heeds_pitch ? pitch / sizeof(int) : 8] == 8);
	OK(clEnqueueUnmapMemObject(queue, image, pixels, 0, NULL, NULL));
	OK(clReleaseMemObject(image));
}

static void use_local_memory(size_t size)
{
	cl_mem buffer = new_ramp();
	cl_kernel kernel = new_kernel("staged", buffer);

	OK(clSetKernelArg(kernel, 1, size, NULL));
	launch(kernel, 1, NULL);
	expect_and_release(buffer, 1);
	OK(clReleaseKernel(kernel));
}

static void slice_at(size_t origin)
{
	cl_mem whole = new_ramp();

	OK(clReleaseMemObject(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
						&(cl_buffer_region){origin, 4}, NULL)));
	OK(clReleaseMemObject(whole));
}

static void ask_the_device(void)
{
	cl_ulong local_size;
	cl_uint bits;
	size_t most;

	OK(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(local_size), &local_size,
			   NULL));
	OK(clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(bits), &bits, NULL));
	use_local_memory(local_size < 65536 ? local_size : 65536);
	slice_at(bits / 8);
	OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(most), &most, NULL));
	build_with_a_callback(true);
	launch_one_group(most < COUNT ? most : COUNT);
	map_an_image(true);
}

static void assume_a_cpu(void)
{
	build_with_a_callback(false);
	launch_one_group(2048);
	use_local_memory(65536);
	slice_at(384);
	map_an_image(false);
}

static void ask_and_ignore(void)
{
	size_t most;

	OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(most), &most, NULL));
	launch_one_group(512);
}

static void refuse_a_small_device(void)
{
	size_t most;

	OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(most), &most, NULL));
	CHECK(most >= 512);
	launch_one_group(512);
}

enum hand_over {
	BY_BLOCKING,
	BY_POLLING,
	BY_WAITING
};

static void hand_over(enum hand_over how)
{
	cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
	cl_mem buffer = new_buffer(0, BYTES, NULL);
	cl_int status = CL_QUEUED;
	cl_event written;

	OK(clEnqueueWriteBuffer(other, buffer, how != BY_POLLING, 0, BYTES, ramp, 0, NULL,
				&written));
	OK(clFlush(other));
	while (how != BY_BLOCKING && status > CL_COMPLETE)
		OK(clGetEventInfo(written, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status),
				  &status, NULL));
	if (how == BY_WAITING)
		OK(clWaitForEvents(1, &written));
	expect_and_release(buffer, 1);
	OK(clReleaseEvent(written));
	OK(clReleaseCommandQueue(other));
}

static void hand_over_by_blocking(void)
{
	hand_over(BY_BLOCKING);
}

static void hand_over_by_polling(void)
{
	hand_over(BY_POLLING);
}

static void hand_over_by_waiting(void)
{
	hand_over(BY_WAITING);
}

static void release_beside_a_user_event(void)
{
	cl_event gate = new_user_event();

	OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
	OK(clReleaseKernel(new_kernel("twice", NULL)));
	set_and_release(gate);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{"arguments", pass_many_arguments},
		{"copy", copy_between_launches},
		{"relay", relay_a_write},
		{"gated", copy_behind_a_user_event},
		{"pause", launch_behind_a_pause},
		{"wait", wait_through_the_extension},
		{"staging", stage_through_the_host},
		{"set-argument", replace_an_argument},
		{"bind", bind_an_argument},
		{"objects", use_its_objects},
		{"release", release_through_the_extension},
		{"svm", read_svm},
		{"import", import_memory},
		{"look-up", look_up},
		{"mistakes", make_mistakes},
		{"gated-unmap", fill_a_mapping_before_its_unmap_may_run},
		{"gated-release", release_behind_a_user_event},
		{"svm-region", write_svm_beside_a_mapping},
		{"asking", ask_the_device},
		{"assuming", assume_a_cpu},
		{"ignoring", ask_and_ignore},
		{"refusing", refuse_a_small_device},
		{"blocking-write", hand_over_by_blocking},
		{"polled-write", hand_over_by_polling},
		{"awaited-write", hand_over_by_waiting},
		{"unrelated-release", release_beside_a_user_event},
		{"limits", reach_limits},
		{NULL, NULL},
	};

	(void)argc;
	return run_cases(source, cases, argv + 1);
}
