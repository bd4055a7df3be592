/* Cases that break the rules. monitor-helpers.h explains the comments that mark the lines. */
#include "config.h"

#include "tests/programs/monitor/violations-threads.h"

#include <CL/cl_icd.h>
#include <stdlib.h>

/* clang-format off */
static void between_queues(void)
{
	cl_int *staging = room(), k = 1;
	cl_mem halves[2], whole, second;

	reset_objects();
	WRITE(queue, mem, PLAIN);
	OK(clFlush(queue));
	READ(other, mem, PLAIN); /* order: error unordered-access */

	reset_objects();
	SET(step, 0, mem);
	SET(step, 1, k);
	WRITE(queue, mem, PLAIN);
	RUN(other, step, PLAIN); /* order: error unordered-access */

	/* The kernel might keep to the other half. */
	reset_objects();
	SET(step, 0, mem);
	WRITE_PART(queue, mem, 0, BYTES / 2, PLAIN);
	RUN(other, step, PLAIN); /* order: warning unordered-access */

	reset_objects();
	second = keep(clCreateBuffer(context, 0, BYTES, NULL, NULL));
	SET(step, 0, second);
	RUN(queue, step, PLAIN);
	READ(other, second, PLAIN); /* order: error unordered-access */

	reset_objects();
	second = keep(new_zeros(0));
	OK(clEnqueueReadBuffer(queue, mem, CL_FALSE, 0, BYTES, staging, PLAIN));
	OK(clEnqueueWriteBuffer(other, second, CL_FALSE, 0, 4, staging + 1, PLAIN)); /* order: error unordered-access */

	reset_objects();
	whole = new_halves(halves);
	WRITE(queue, halves[1], PLAIN);
	READ(other, whole, PLAIN); /* order: error unordered-access */

	reset_objects();
	event = clCreateUserEvent(context, NULL);
	READ(other, mem, AFTER(event)); /* order: error unordered-access */
	WRITE(queue, mem, PLAIN);
	OK(clSetUserEventStatus(event, CL_COMPLETE));
}

static void within_a_queue(void)
{
	reset_objects();
	WRITE(loose, mem, PLAIN);
	OK(clEnqueueMarkerWithWaitList(loose, PLAIN));
	READ(loose, mem, PLAIN); /* order: error unordered-access */

	reset_objects();
	WRITE(loose, mem, PLAIN);
	OK(clEnqueueReadBuffer(loose, keep(new_zeros(0)), CL_TRUE, 0, BYTES, room(), PLAIN));
	READ(loose, mem, PLAIN); /* order: error unordered-access */
}

static void around_mappings(void)
{
	void *mapped, *again;

	reset_objects();
	mapped = MAP(queue, mem, CL_TRUE, CL_MAP_WRITE, PLAIN);
	READ(queue, mem, PLAIN); /* order: error mapped-access */
	UNMAP(queue, mem, mapped, PLAIN);

	reset_objects();
	mapped = MAP(queue, mem, CL_TRUE, CL_MAP_READ, PLAIN);
	UNMAP(queue, mem, mapped, PLAIN);
	WRITE(other, mem, PLAIN); /* order: error mapped-access */

	reset_objects();
	WRITE(other, mem, PLAIN); /* order: error mapped-access */
	mapped = MAP(queue, mem, CL_TRUE, CL_MAP_READ, PLAIN);
	UNMAP(queue, mem, mapped, PLAIN);

	reset_objects();
	mapped = MAP(queue, mem, CL_FALSE, CL_MAP_READ, PLAIN);
	/* PoCL may crash if the two really overlap, so this waits where no layer sees it. */
	OK((*(const cl_icd_dispatch **)queue)->clFinish(queue));
	UNMAP(other, mem, mapped, PLAIN); /* order: error bad-mapping */

	reset_objects();
	mapped = MAP(queue, mem, CL_TRUE, CL_MAP_WRITE, PLAIN);
	again = MAP(queue, mem, CL_TRUE, CL_MAP_WRITE, PLAIN); /* order: warning bad-mapping */
	UNMAP(queue, mem, again, PLAIN);
	UNMAP(queue, mem, mapped, PLAIN);
}

/* A migration reads, or writes if it may lose the contents. */
static void around_migrations(void)
{
	reset_objects();
	READ(queue, mem, PLAIN);
	OK(clEnqueueMigrateMemObjects(other, 1, &mem, 0, PLAIN));

	reset_objects();
	WRITE(queue, mem, PLAIN);
	OK(clEnqueueMigrateMemObjects(other, 1, &mem, 0, PLAIN)); /* order: error unordered-access */

	reset_objects();
	READ(queue, mem, PLAIN);
	OK(clEnqueueMigrateMemObjects(other, 1, &mem, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, PLAIN)); /* order: error unordered-access */
}

/* One byte is shared with the first, the middle and the last of many sources that are in flight. */
static void among_many_transfers(void)
{
	static char sources[300][2];
	cl_mem second;

	reset_objects();
	second = keep(new_zeros(0));
	for (size_t i = 0; i < 300; i++)
		OK(clEnqueueWriteBuffer(queue, mem, CL_FALSE, 0, 2, sources[(i + 150) % 300], PLAIN));
	OK(clEnqueueReadBuffer(other, second, CL_FALSE, 0, 1, &sources[0][0], PLAIN)); /* order: error unordered-access */
	OK(clEnqueueReadBuffer(other, second, CL_FALSE, 0, 1, &sources[150][1], PLAIN)); /* order: error unordered-access */
	OK(clEnqueueReadBuffer(other, second, CL_FALSE, 0, 1, &sources[299][1], PLAIN)); /* order: error unordered-access */
}

static void order(void)
{
	between_queues();
	within_a_queue();
	around_mappings();
	around_migrations();
	among_many_transfers();
	release_objects();
}

/* Only the contents can tell that this kernel writes. */
static void contents(void)
{
	cl_int k = 1;

	for (int round = 0; round < 3; round++) {
		reset_objects();
		SET(step, 0, mem);
		SET(step, 1, k);
		RUN(queue, step, PLAIN);
		READ(other, mem, PLAIN); /* contents: error unordered-access */
	}
	release_objects();
}

static void flushes(void)
{
	cl_int status = CL_QUEUED;

	reset_objects();
	WRITE(loose, mem, GIVING(event));
	READ(other, mem, AFTER(event)); /* flushes: error missing-flush */
	OK(clFinish(other));

	reset_objects();
	WRITE(other, mem, GIVING(event));
	while (status > CL_COMPLETE)
		OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL)); /* flushes: warning missing-flush */

	reset_objects();
	WRITE(other, mem, GIVING(event)); /* flushes: warning missing-flush */
	OK(notice_await(notice_on(event)));
	release_objects();
}

static void CL_CALLBACK block(cl_event ended, cl_int status, void *unused)
{
	(void)ended, (void)status, (void)unused;
	OK(clFinish(other)); /* events: error blocking-callback */
	pass_turn();
}

static void events(void)
{
	cl_event unset;
	cl_int status;

	reset_objects();
	WRITE(queue, mem, GIVING(event));
	/* PoCL crashes on such a list, so NULL has the call refused first. */
	clEnqueueReadBuffer(queue, mem, CL_FALSE, 0, BYTES, NULL, 1, &event, &event); /* events: warning wait-list */
	OK(clFinish(queue));
	SET(step, 0, mem);
	SET(step, 1, zeros[1]);
	RUN(queue, step, 0, &event, NULL); /* events: error wait-list */
	OK(clSetEventCallback(event, CL_COMPLETE, block, NULL));
	await_turn(1);

	reset_objects();
	event = clCreateUserEvent(context, NULL);
	OK(clSetUserEventStatus(event, CL_OUT_OF_RESOURCES));
	for (int polls = 0; polls < 2000; polls++)
		OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL)); /* events: error endless-poll */
	release_objects();

	other = new_queue(0);
	unset = clCreateUserEvent(context, NULL);
	OK(clEnqueueMarkerWithWaitList(other, AFTER(unset)));
	OK(clReleaseEvent(unset)); /* events: error abandoned-event */
	_Exit(0);
}

static void CL_CALLBACK ask_size(cl_mem deleted, void *unused)
{
	size_t size;

	(void)unused;
	clGetMemObjectInfo(deleted, CL_MEM_SIZE, sizeof(size), &size, NULL); /* destructor: error use-after-release */
	pass_turn();
}

static void destructor(void)
{
	cl_mem doomed = new_zeros(0);

	OK(clSetMemObjectDestructorCallback(doomed, ask_size, NULL));
	OK(clReleaseMemObject(doomed));
	await_turn(1);
}

/* A command that waits keeps these alive in the runtime, so that the program survives. */
static void dead_handles(void)
{
	cl_mem dead = new_zeros(0);
	cl_event unwritten = (cl_event)room();
	cl_int k = 1;
	size_t size;

	reset_objects();
	event = clCreateUserEvent(context, NULL);
	for (int i = 0; i < 3; i++)
		WRITE(queue, dead, AFTER(event));
	SET(step, 0, dead);
	SET(step, 1, k);
	OK(clReleaseMemObject(dead)); /* handles: warning early-release */
	clGetMemObjectInfo(dead, CL_MEM_SIZE, sizeof(size), &size, NULL); /* handles: error use-after-release */
	RUN(queue, step, PLAIN); /* handles: error use-after-release */
	clReleaseMemObject(dead); /* handles: error double-release */

	SET(step, 0, mem);
	clSetKernelArg(step, 1, 1, &k); /* handles: warning unset-argument */
	RUN(queue, step, PLAIN);

	clEnqueueWriteBuffer(queue, mem, CL_FALSE, 4, BYTES, zeros, GIVING(unwritten)); /* handles: error failed-call-output */
	clEnqueueMarkerWithWaitList(NULL, AFTER(unwritten));
	_Exit(0);
}

static void leaks(void)
{
	cl_mem retained = clCreateBuffer(context, 0, BYTES, NULL, NULL); /* leaks: warning leak */

	OK(clRetainMemObject(retained) | clReleaseMemObject(retained));
	reset_objects();
	for (int i = 0; i < 5; i++)
		WRITE(queue, mem, GIVING(event)); /* leaks: error leak */
	MAP(queue, mem, CL_TRUE, CL_MAP_READ, PLAIN); /* leaks: warning leak */
	release_objects();
}

static void refusals(void)
{
	cl_kernel copier, idle = new_kernel("idle");

	reset_objects();
	copier = new_copier(mem, mem);
	clSetKernelArg(copier, 0, sizeof(int), &mem); /* the first refusal */
	clEnqueueNDRangeKernel(queue, idle, 1, NULL, &(size_t){N}, NULL, PLAIN);
	clEnqueueNDRangeKernel(queue, copier, 1, NULL, &(size_t){N}, &(size_t){3}, PLAIN);
	clEnqueueReadBuffer(queue, mem, CL_TRUE, 4, BYTES, room(), PLAIN);
	clEnqueueUnmapMemObject(queue, mem, room(), PLAIN);
	clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, BYTES, room(), 1, NULL, NULL);
	event = clCreateUserEvent(context, NULL);
	OK(clSetUserEventStatus(event, CL_COMPLETE));
	clSetUserEventStatus(event, CL_COMPLETE);
	OK(clReleaseKernel(copier) | clReleaseKernel(idle));
	release_objects();
}
/* clang-format on */

static void leak_one(void)
{
	new_zeros(0);
}

static void leak_two(void)
{
	for (int i = 0; i < 10; i++)
		new_zeros(0);
}

/* The one reader that the write does not follow is the oldest of more than are remembered. */
static void many_readers(void)
{
	enum {
		READERS = 300
	};
	static cl_int words[READERS];

	reset_objects();
	for (size_t i = 0; i < READERS; i++)
		OK(clEnqueueReadBuffer(i ? loose : other, mem, CL_FALSE, 0, sizeof(*words),
				       &words[i], PLAIN));
	OK(clEnqueueBarrierWithWaitList(loose, PLAIN));
	if (getenv("THEN_WRITE"))
		WRITE(loose, mem, PLAIN);
	release_objects();
}

static void fail(void)
{
	exit(5);
}

const struct test_case special_cases[] = {
	{"order", order},
	{"contents", contents},
	{"flushes", flushes},
	{"events", events},
	{"handles", dead_handles},
	{"leaks", leaks},
	{"refusals", refusals},
	{"leak-one", leak_one},
	{"leak-two", leak_two},
	{"many-readers", many_readers},
	{"fail", fail},
	{"races", races},
	{"unlocked", unlocked},
	{"atomics", atomics},
	{"cycle", cycle},
	{"gate", gate},
	{"crash", crash},
	{"libc-crash", libc_crash},
	{"in-worker", in_worker},
	{"no-signal", no_signal},
	{"destructor", destructor},
	{NULL, NULL},
};
