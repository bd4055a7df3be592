/* Uses of commands and objects that come close to a rule, and must get no finding. */
#include "config.h"

#include "tests/programs/monitor/monitor-helpers.h"

#include <sched.h>

static void queues_are_ordered_by_events_waits_and_callbacks(void)
{
	reset_objects();
	WRITE(queue, mem, GIVING(event));
	READ(other, mem, AFTER(event));
	OK(clFlush(queue)); /* late, but not too late */
	OK(clFinish(other));
	WRITE(queue, mem, PLAIN);
	last_of(mem); /* a later blocking command on an in-order queue */
	READ(other, mem, PLAIN);

	reset_objects();
	WRITE(queue, mem, GIVING(event));
	for (int tries = 0; tries < 3; tries++)
		status_of(event);
	OK(clWaitForEvents(1, &event));
	READ(other, mem, PLAIN);

	reset_objects();
	WRITE(queue, mem, GIVING(event));
	OK(clFlush(queue));
	OK(notice_await(notice_on(event)));
	READ(other, mem, PLAIN);
}

static void an_earlier_command_can_wait_for_a_later_one(void)
{
	reset_objects();
	event = clCreateUserEvent(context, NULL);
	READ(other, mem, AFTER(event));

	void *mapped = MAP(queue, mem, CL_TRUE, CL_MAP_WRITE, PLAIN);

	UNMAP(queue, mem, mapped, PLAIN);
	WRITE(queue, mem, PLAIN);
	OK(clFinish(queue));
	OK(clSetUserEventStatus(event, CL_COMPLETE));
}

static void readers_and_disjoint_writers_need_no_order(void)
{
	cl_mem halves[2];

	reset_objects();
	READ(queue, mem, PLAIN);
	READ(other, mem, PLAIN);

	cl_kernel copier = new_copier(mem, keep(new_zeros(0)));

	RUN(loose, copier, PLAIN);
	OK(clReleaseKernel(copier));

	reset_objects();
	WRITE_PART(queue, mem, 0, BYTES / 2, PLAIN);
	WRITE_PART(other, mem, BYTES / 2, BYTES / 2, PLAIN);
	new_halves(halves);
	WRITE(queue, halves[0], PLAIN);
	WRITE(other, halves[1], PLAIN);
}

static void rectangles_interleave_in_host_memory(void)
{
	const size_t origin[3] = {0}, region[3] = {4, N / 2, 1};
	cl_int *into = room();

	reset_objects();
	for (size_t i = 0; i < 2; i++)
		OK(clEnqueueReadBufferRect(i ? queue : other, mem, CL_FALSE, origin,
					   (size_t[3]){4 * i}, region, 0, 0, 8, 0, into, PLAIN));
}

static void a_staging_area_is_reused_in_order(void)
{
	cl_int *staging = room();

	reset_objects();
	OK(clEnqueueReadBuffer(queue, mem, CL_FALSE, 0, BYTES, staging, GIVING(event)));
	OK(clFlush(queue));
	OK(clEnqueueWriteBuffer(other, keep(new_zeros(0)), CL_FALSE, 0, BYTES, staging,
				AFTER(event)));
}

static void an_out_of_order_queue_has_barriers_and_markers(void)
{
	reset_objects();
	WRITE(loose, mem, PLAIN);
	OK(clEnqueueBarrierWithWaitList(loose, PLAIN));
	READ(loose, mem, PLAIN);
	OK(clEnqueueMarkerWithWaitList(loose, GIVING(event)));
	WRITE(loose, mem, AFTER(event));
	OK(clFinish(loose));
	READ(loose, mem, PLAIN);
}

static void read_mappings_overlap_and_allow_readers(void)
{
	reset_objects();

	void *first = MAP(queue, mem, CL_TRUE, CL_MAP_READ, PLAIN);
	void *second = MAP(queue, mem, CL_TRUE, CL_MAP_READ, PLAIN);

	READ(other, mem, PLAIN);
	UNMAP(queue, mem, first, PLAIN);
	UNMAP(other, mem, second, PLAIN);
}

static void arguments_are_released_replaced_and_retried(void)
{
	cl_mem brief = new_zeros(0);
	cl_int k = 1;

	reset_objects();
	SET(step, 0, brief);
	EXPECT(clSetKernelArg(step, 1, 1, &k), CL_INVALID_ARG_SIZE);
	SET(step, 1, k);
	RUN(queue, step, PLAIN);
	OK(clReleaseMemObject(brief));
	SET(step, 0, mem);
	RUN(queue, step, PLAIN);
}

static void wait_lists_have_duplicates_and_are_released(void)
{
	cl_event list[2];

	reset_objects();
	WRITE(queue, mem, GIVING(list[0]));
	list[1] = list[0];
	READ(queue, mem, 2, list, &event);
	OK(clReleaseEvent(list[0]));
	OK(clReleaseEvent(clCreateUserEvent(context, NULL))); /* unset, but nothing waits for it */
}

static void CL_CALLBACK carry_on(cl_event ended, cl_int status, void *gate)
{
	EXPECT(status_of(ended), status);
	WRITE(other, mem, PLAIN);
	OK(clFlush(other));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void a_callback_enqueues_and_uses_its_released_event(void)
{
	cl_event written;

	reset_objects();
	event = clCreateUserEvent(context, NULL);
	WRITE(queue, mem, GIVING(written));
	OK(clSetEventCallback(written, CL_COMPLETE, carry_on, event));
	OK(clReleaseEvent(written));
	OK(clFlush(queue));
	OK(clWaitForEvents(1, &event));
}

static void a_child_keeps_its_parent_alive(void)
{
	cl_mem whole = new_zeros(0), parent;
	cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
					&(cl_buffer_region){0, BYTES}, NULL);

	reset_objects();
	OK(clReleaseMemObject(whole));
	OK(clGetMemObjectInfo(keep(part), CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(parent), &parent,
			      NULL));
	OK(clRetainMemObject(parent));
	WRITE(queue, keep(parent), PLAIN);
	OK(clRetainDevice(device));
}

static void errors_are_provoked_and_handled(void)
{
	reset_objects();
	EXPECT(clEnqueueWriteBuffer(other, mem, CL_FALSE, 4, BYTES, zeros, GIVING(event)),
	       CL_INVALID_VALUE);
	READ(queue, mem, PLAIN);
	EXPECT(clReleaseMemObject(NULL), CL_INVALID_MEM_OBJECT);

	reset_objects();
	event = clCreateUserEvent(context, NULL);
	OK(clSetUserEventStatus(event, CL_OUT_OF_RESOURCES));
	while (status_of(event) > CL_COMPLETE)
		sched_yield();
}

/* Where there is no such device, PoCL gives a handle with the error. */
static void a_context_is_tried_for(void)
{
	cl_int status;
	cl_context tried =
		clCreateContextFromType(NULL, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, &status);

	if (status == CL_SUCCESS)
		OK(clReleaseContext(tried));
}

void legal_commands(void)
{
	queues_are_ordered_by_events_waits_and_callbacks();
	an_earlier_command_can_wait_for_a_later_one();
	readers_and_disjoint_writers_need_no_order();
	rectangles_interleave_in_host_memory();
	a_staging_area_is_reused_in_order();
	an_out_of_order_queue_has_barriers_and_markers();
	read_mappings_overlap_and_allow_readers();
	arguments_are_released_replaced_and_retried();
	wait_lists_have_duplicates_and_are_released();
	a_callback_enqueues_and_uses_its_released_event();
	a_child_keeps_its_parent_alive();
	errors_are_provoked_and_handled();
	a_context_is_tried_for();
	release_objects();
}

const struct test_case legal_cases[] = {
	{"commands", legal_commands},
	{"threads", legal_threads},
	{"many-threads", legal_many_threads},
	{NULL, NULL},
};
