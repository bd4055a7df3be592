/* Cases that must come out the same whatever the layer holds back. */
#include "config.h"

#include "tests/programs/layer/test-case.h"

#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <string.h>

static void arguments_are_those_of_the_enqueue(void)
{
	cl_mem a = new_zeros(0), b = new_zeros(0);
	cl_int pattern = 7;

	OK(clEnqueueFillBuffer(queue, b, &pattern, sizeof(pattern), 0, BYTES, 0, NULL, NULL));
	pattern = 0;
	launch(queue, step, a, 1, NULL, NULL);
	launch(queue, step, b, 2, NULL, NULL);
	launch(queue, step, a, 3, NULL, NULL);
	EXPECT(last_of(a), 13);
	EXPECT(last_of(b), 72);
	OK(clReleaseMemObject(a));
	OK(clReleaseMemObject(b));
}

static void a_user_event_gates_a_launch(void)
{
	cl_command_queue other = new_queue(0);
	cl_event gate = clCreateUserEvent(context, NULL), done;
	cl_mem mem = new_zeros(0);
	cl_int late[N];

	launch(other, step, mem, 2, gate, &done);
	OK(clFlush(other));
	for (int i = 0; i < N; i++)
		late[i] = 41;
	OK(clEnqueueWriteBuffer(queue, mem, CL_TRUE, 0, BYTES, late, 0, NULL, NULL));
	OK(clFinish(queue));
	EXPECT(status_of(done) > CL_RUNNING, true);
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clWaitForEvents(1, &done));
	EXPECT(last_of(mem), 412);
	OK(clReleaseEvent(gate));
	OK(clReleaseEvent(done));
	OK(clReleaseMemObject(mem));
	OK(clReleaseCommandQueue(other));
}

static void polling_and_callbacks_make_progress(void)
{
	cl_mem mem = new_zeros(0);
	struct notice *notice;
	cl_event event;

	launch(queue, step, mem, 1, NULL, &event);
	OK(clFlush(queue));
	while (status_of(event) != CL_COMPLETE)
		sched_yield();
	EXPECT(notice_await(notice_on(event)), CL_COMPLETE);
	OK(clReleaseEvent(event));

	launch(queue, step, mem, 2, NULL, &event);
	notice = notice_on(event);
	OK(clReleaseEvent(event));
	OK(clFlush(queue));
	EXPECT(notice_await(notice), CL_COMPLETE);
	EXPECT(last_of(mem), 12);
	OK(clReleaseMemObject(mem));
}

static void map_without_blocking(cl_mem mem, const cl_int *array)
{
	cl_int status, *mapped;
	cl_event event;

	launch(queue, step, mem, 4, NULL, NULL);
	mapped =
		clEnqueueMapBuffer(queue, mem, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, sizeof(cl_int),
				   BYTES - sizeof(cl_int), 0, NULL, &event, &status);
	OK(status);
	if (array)
		EXPECT(mapped - array, 1);
	OK(clWaitForEvents(1, &event));
	EXPECT(mapped[N - 2], 4);
	mapped[N - 2] = 5;
	OK(clEnqueueUnmapMemObject(queue, mem, mapped, 0, NULL, NULL));
	launch(queue, step, mem, 6, NULL, NULL);
	mapped =
		clEnqueueMapBuffer(queue, mem, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
	EXPECT(mapped[0], 46);
	EXPECT(mapped[N - 1], 56);
	OK(clEnqueueUnmapMemObject(queue, mem, mapped, 0, NULL, NULL));
	OK(clFinish(queue));
	OK(clReleaseEvent(event));
	OK(clReleaseMemObject(mem));
}

static void maps_show_the_buffer(void)
{
	static _Alignas(4096) cl_int array[N];
	cl_mem mem = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, array, NULL);
	cl_mem_flags flags;
	void *host_ptr;

	OK(clGetMemObjectInfo(mem, CL_MEM_FLAGS, sizeof(flags), &flags, NULL));
	OK(clGetMemObjectInfo(mem, CL_MEM_HOST_PTR, sizeof(host_ptr), &host_ptr, NULL));
	EXPECT(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR), CL_MEM_USE_HOST_PTR);
	EXPECT(host_ptr == array, true);
	map_without_blocking(mem, array);
	map_without_blocking(new_zeros(0), NULL);
}

static void objects_outlive_their_release(void)
{
	cl_command_queue other = new_queue(CL_QUEUE_PROFILING_ENABLE), asked;
	cl_kernel kernel = new_kernel("step_on");
	cl_mem mem = new_zeros(CL_MEM_HOST_NO_ACCESS), copy = new_zeros(0);
	cl_ulong start, end;
	cl_command_type type;
	cl_event event;

	launch(other, kernel, mem, 8, NULL, NULL);
	OK(clEnqueueCopyBuffer(other, mem, copy, 0, 0, BYTES, 0, NULL, &event));
	OK(clReleaseKernel(kernel));
	OK(clReleaseMemObject(mem));
	OK(clReleaseCommandQueue(other));
	OK(clWaitForEvents(1, &event));
	EXPECT(last_of(copy), 8);
	OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(type), &type, NULL));
	OK(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(asked), &asked, NULL));
	OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start, NULL));
	OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL));
	EXPECT(type, CL_COMMAND_COPY_BUFFER);
	EXPECT(asked == other, true);
	EXPECT(start && start <= end, true);
	EXPECT(clSetUserEventStatus(event, CL_COMPLETE), CL_INVALID_EVENT);
	OK(clReleaseEvent(event));
	OK(clReleaseMemObject(copy));
}

static void events_and_barriers_order_commands(void)
{
	cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_mem mem = new_zeros(0);
	cl_event first, marker;

	launch(loose, step, mem, 1, NULL, &first);
	launch(loose, step, mem, 2, first, NULL);
	OK(clEnqueueBarrierWithWaitList(loose, 0, NULL, NULL));
	launch(loose, step, mem, 3, NULL, NULL);
	OK(clEnqueueMarkerWithWaitList(loose, 0, NULL, &marker));
	OK(clFlush(loose));
	launch(queue, step, mem, 4, marker, NULL);
	EXPECT(last_of(mem), 1234);
	OK(clReleaseEvent(first));
	OK(clReleaseEvent(marker));
	OK(clReleaseMemObject(mem));
	OK(clReleaseCommandQueue(loose));
}

static void rectangles_leave_their_gaps(void)
{
	size_t origin[3] = {4, 1, 0}, corner[3] = {0}, region[3] = {8, 3, 1};
	cl_int from[6] = {1, 2, 3, 4, 5, 6}, all[N];
	cl_mem mem = new_zeros(0);

	OK(clEnqueueWriteBufferRect(queue, mem, CL_FALSE, origin, corner, region, 16, 0, 0, 0, from,
				    0, NULL, NULL));
	origin[0] = region[1] = 0;
	OK(clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, BYTES, all, 0, NULL, NULL));
	EXPECT(memcmp(all, (cl_int[N]){[5] = 1, 2, [9] = 3, 4, [13] = 5, 6}, BYTES), 0);
	OK(clReleaseMemObject(mem));
}

static void images_are_filled_and_mapped(void)
{
	cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
	cl_image_desc desc = {
		.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
	cl_mem image = clCreateImage(context, 0, &format, &desc, NULL, NULL);
	size_t corner[3] = {0}, whole[3] = {4, 4, 1}, origin[3] = {1, 1, 0}, part[3] = {2, 2, 1};
	cl_uint color[4] = {9, 9, 9, 9};
	unsigned char pixels[4][4][4], *mapped;
	size_t pitch;

	OK(clEnqueueFillImage(queue, image, color, corner, whole, 0, NULL, NULL));
	mapped = clEnqueueMapImage(queue, image, CL_FALSE, CL_MAP_WRITE, origin, part, &pitch, NULL,
				   0, NULL, NULL, NULL);
	OK(clFinish(queue));
	EXPECT(mapped[pitch + 4], 9);
	mapped[pitch + 4] = 3;
	OK(clEnqueueUnmapMemObject(queue, image, mapped, 0, NULL, NULL));
	OK(clEnqueueReadImage(queue, image, CL_TRUE, corner, whole, 0, 0, pixels, 0, NULL, NULL));
	EXPECT(pixels[2][2][0], 3);
	EXPECT(pixels[2][1][0], 9);
	OK(clReleaseMemObject(image));
}

static void svm_pointers_reach_kernels(void)
{
	cl_int *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * BYTES, 0);
	cl_int pattern = 3, values[2 * N];

	OK(clEnqueueSVMMemFill(queue, svm, &pattern, sizeof(pattern), 2 * BYTES, 0, NULL, NULL));
	OK(clSetKernelArgSVMPointer(step, 0, svm + N));
	launch(queue, step, NULL, 5, NULL, NULL);
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, values, svm, 2 * BYTES, 0, NULL, NULL));
	EXPECT(values[N - 1], 3);
	EXPECT(values[N], 35);
	clSVMFree(context, svm);
}

static void errors_come_from_the_call(void)
{
	cl_mem mem = new_zeros(0), closed = new_zeros(CL_MEM_HOST_NO_ACCESS);
	cl_kernel unset = new_kernel("step_on");
	cl_event none = NULL, event = NULL;
	size_t global = N, local = 3;
	cl_int all[2 * N];

	launch(queue, step, mem, 1, NULL, NULL);
	EXPECT(clEnqueueReadBuffer(queue, mem, CL_FALSE, 4, BYTES, all, 0, NULL, &event),
	       CL_INVALID_VALUE);
	EXPECT(clEnqueueReadBuffer(queue, closed, CL_FALSE, 0, BYTES, all, 0, NULL, &event),
	       CL_INVALID_OPERATION);
	EXPECT(clEnqueueCopyBuffer(queue, mem, mem, 0, 4, 8, 0, NULL, &event), CL_MEM_COPY_OVERLAP);
	EXPECT(clEnqueueNDRangeKernel(queue, step, 1, NULL, &global, &local, 0, NULL, &event),
	       CL_INVALID_WORK_GROUP_SIZE);
	EXPECT(clEnqueueNDRangeKernel(queue, unset, 1, NULL, &global, NULL, 0, NULL, &event),
	       CL_INVALID_KERNEL_ARGS);
	EXPECT(clEnqueueUnmapMemObject(queue, mem, all, 0, NULL, &event), CL_INVALID_VALUE);
	EXPECT(clEnqueueReadBuffer(queue, NULL, CL_FALSE, 0, 4, all, 0, NULL, &event),
	       CL_INVALID_MEM_OBJECT);
	EXPECT(clEnqueueReadBuffer(NULL, mem, CL_FALSE, 0, 4, all, 0, NULL, &event),
	       CL_INVALID_COMMAND_QUEUE);
	EXPECT(clEnqueueReadBuffer(queue, mem, CL_FALSE, 0, 4, all, 1, &none, &event),
	       CL_INVALID_EVENT_WAIT_LIST);
	EXPECT(clSetKernelArg(NULL, 0, 0, NULL), CL_INVALID_KERNEL);
	EXPECT(clReleaseMemObject(NULL), CL_INVALID_MEM_OBJECT);
	EXPECT(clWaitForEvents(1, &none), CL_INVALID_EVENT);
	EXPECT(clFinish(NULL), CL_INVALID_COMMAND_QUEUE);
	EXPECT(event == NULL, true);
	EXPECT(last_of(mem), 1);
	OK(clReleaseKernel(unset));
	OK(clReleaseMemObject(closed));
	OK(clReleaseMemObject(mem));
}

static void *make_requests(void *unused)
{
	cl_kernel kernel = new_kernel("step_on");

	for (int i = 0; i < 50; i++) {
		cl_mem mem = new_zeros(0);

		launch(queue, kernel, mem, i, NULL, NULL);
		launch(queue, kernel, mem, 1, NULL, NULL);
		EXPECT(last_of(mem), i * 10 + 1);
		OK(clReleaseMemObject(mem));
	}
	OK(clReleaseKernel(kernel));
	return unused;
}

static void threads_share_a_queue(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		OK(pthread_create(&threads[i], NULL, make_requests, NULL));
	for (int i = 0; i < 4; i++)
		OK(pthread_join(threads[i], NULL));
}

const struct test_case legal_cases[] = {
	{"arguments", arguments_are_those_of_the_enqueue},
	{"gate", a_user_event_gates_a_launch},
	{"progress", polling_and_callbacks_make_progress},
	{"maps", maps_show_the_buffer},
	{"releases", objects_outlive_their_release},
	{"order", events_and_barriers_order_commands},
	{"rectangles", rectangles_leave_their_gaps},
	{"images", images_are_filled_and_mapped},
	{"svm", svm_pointers_reach_kernels},
	{"errors", errors_come_from_the_call},
	{"threads", threads_share_a_queue},
	{0},
};
