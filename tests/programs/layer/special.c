/* Cases that need a certain mode of the probe, or that end oddly. */
#include "config.h"

#include "tests/programs/layer/test-case.h"
#include "util/clock.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAIT_FAILED CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

static void held_commands_run_late_and_as_chosen(void)
{
	cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_mem mem = new_zeros(0);
	cl_int value = -1;
	cl_event event;

	OK(clEnqueueReadBuffer(queue, mem, CL_FALSE, 0, sizeof(value), &value, 0, NULL, &event));
	EXPECT(status_of(event), CL_QUEUED);
	OK(clFlush(queue));
	EXPECT(status_of(event), CL_SUBMITTED);
	EXPECT(value, -1);
	OK(clFinish(queue));
	EXPECT(value, 0);
	for (int k = 1; k <= 3; k++)
		launch(loose, step, mem, k, NULL, NULL);
	OK(clFinish(loose));
	EXPECT(last_of(mem), 321);
	OK(clReleaseEvent(event));
	OK(clReleaseMemObject(mem));
	OK(clReleaseCommandQueue(loose));
}

static void an_unflushed_command_still_runs(void)
{
	cl_event event;

	OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
	EXPECT(notice_await(notice_on(event)), CL_COMPLETE);
	OK(clReleaseEvent(event));
}

static void a_termination_takes_its_dependants(void)
{
	cl_kernel doomed = new_kernel("doomed"), idle = new_kernel("idle");
	cl_command_queue other = new_queue(0);
	cl_event victim, follower, lister;
	cl_mem mem = new_zeros(0);
	struct notice *notice;
	cl_int value;

	launch(queue, step, mem, 1, NULL, NULL);
	launch(queue, doomed, mem, 2, NULL, &victim);
	launch(queue, step, mem, 3, NULL, &follower);
	launch(other, step, mem, 4, follower, &lister);
	notice = notice_on(victim);
	EXPECT(clWaitForEvents(1, &victim), WAIT_FAILED);
	EXPECT(notice_await(notice), CL_OUT_OF_RESOURCES);
	EXPECT(notice_await(notice_on(follower)), WAIT_FAILED);
	EXPECT(status_of(lister), WAIT_FAILED);
	EXPECT(clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, 4, &value, 1, &victim, NULL),
	       WAIT_FAILED);
	launch(queue, idle, mem, 5, NULL, NULL);
	launch(queue, step, mem, 6, NULL, NULL);
	EXPECT(last_of(mem), 16);
	EXPECT(clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &value) == NULL,
	       true);
	EXPECT(value, CL_OUT_OF_RESOURCES);
	OK(clReleaseEvent(victim));
	OK(clReleaseEvent(follower));
	OK(clReleaseEvent(lister));
	OK(clReleaseKernel(doomed));
	OK(clReleaseKernel(idle));
	OK(clReleaseMemObject(mem));
	OK(clReleaseCommandQueue(other));
}

static void a_failed_gate_ends_what_is_behind_it(void)
{
	cl_event gate = clCreateUserEvent(context, NULL), event;
	cl_mem mem = new_zeros(0);
	cl_int all[N];

	launch(queue, step, mem, 1, gate, &event);
	EXPECT(clEnqueueReadBuffer(queue, mem, CL_FALSE, 4, BYTES, all, 0, NULL, NULL),
	       CL_INVALID_VALUE);
	OK(clSetUserEventStatus(gate, -7));
	EXPECT(notice_await(notice_on(gate)), -7);
	EXPECT(clWaitForEvents(1, &event), WAIT_FAILED);
	EXPECT(last_of(mem), 0);
	OK(clReleaseEvent(gate));
	OK(clReleaseEvent(event));
	OK(clReleaseMemObject(mem));
}

static void CL_CALLBACK count(cl_mem mem, void *calls)
{
	(void)mem;
	++*(_Atomic int *)calls;
}

static void a_release_waits_for_held_commands(void)
{
	static _Atomic int destroyed;
	cl_event gate = clCreateUserEvent(context, NULL);
	cl_mem mem = new_zeros(0), idle = new_zeros(0);

	OK(clSetMemObjectDestructorCallback(mem, count, &destroyed));
	OK(clSetMemObjectDestructorCallback(idle, count, &destroyed));
	launch(queue, step, mem, 1, gate, NULL);
	OK(clReleaseMemObject(mem));
	OK(clReleaseMemObject(idle));
	EXPECT(clReleaseMemObject(mem), CL_INVALID_MEM_OBJECT);
	/* A runtime may call it on a thread of its own. */
	while (!destroyed)
		sched_yield();
	EXPECT(destroyed, 1);
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(queue));
	OK(clReleaseEvent(gate));
}

static void a_linked_program_launches(void)
{
	const char *header = "#define ELEMENT uint\n", *name = "element.h";
	const char *body =
		"#include \"element.h\"\nkernel void linked(global ELEMENT *u, int k) {}";
	cl_program head = clCreateProgramWithSource(context, 1, &header, NULL, NULL);
	cl_program unit = clCreateProgramWithSource(context, 1, &body, NULL, NULL), whole;
	cl_event gate = clCreateUserEvent(context, NULL);
	cl_mem mem = new_zeros(0);
	cl_kernel kernel, clone;

	OK(clCompileProgram(unit, 0, NULL, "-DHIDDEN", 1, &head, &name, NULL, NULL));
	whole = clLinkProgram(context, 0, NULL, "", 1, &unit, NULL, NULL, NULL);
	kernel = clCreateKernel(whole, "linked", NULL);
	OK(clReleaseProgram(head));
	OK(clReleaseProgram(unit));
	OK(clReleaseProgram(whole));
	OK(clSetKernelArg(kernel, 0, sizeof(mem), &mem));
	clone = clCloneKernel(kernel, NULL);
	launch(queue, clone, NULL, 1, gate, NULL);
	/* Describing it is enough, and compiling it for the device is slow. */
	OK(clSetUserEventStatus(gate, -1));
	OK(clFinish(queue));
	OK(clReleaseEvent(gate));
	OK(clReleaseKernel(clone));
	OK(clReleaseKernel(kernel));
	OK(clReleaseMemObject(mem));
}

static cl_event leaked;

static void leak(void)
{
	leaked = clCreateUserEvent(context, NULL); /* the leak's line */
	EXPECT(leaked != NULL, true);
}

static void be_killed(void)
{
	OK(clFinish(queue));
	raise(SIGKILL);
}

static void fork_a_child(void)
{
	int status;
	pid_t child = fork();

	if (!child) {
		OK(clRetainContext(context));
		_exit(0);
	}
	EXPECT(waitpid(child, &status, 0), child);
	OK(status);
}

static void take_over_every_descriptor(void)
{
	int fd = open("own", O_WRONLY | O_CREAT, 0600);
	struct stat status;

	for (int other = STDERR_FILENO + 1; other < 64; other++)
		if (other != fd)
			EXPECT(dup2(fd, other), other);
	OK(clFlush(queue));
	OK(fstat(fd, &status));
	EXPECT(status.st_size, 0);
}

static void run_out_of_space(void)
{
	OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, 1024}));
	OK(clFlush(queue));
}

static void ask_for_extensions(void)
{
	__typeof__(clGetPlatformIDs) *list_platforms;
	cl_platform_id platform;
	cl_uint count;

	OK(clGetPlatformIDs(1, &platform, NULL));
	list_platforms =
		clGetExtensionFunctionAddressForPlatform(platform, "clIcdGetPlatformIDsKHR");
	OK(list_platforms(0, NULL, &count));
	EXPECT(!clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunction"), true);
}

static void keep_the_list_of_layers(void)
{
	const char *list = getenv("OPENCL_LAYERS");

	EXPECT(list && strstr(list, ":a.so:b.so"), true);
}

/* Not a test. The launch is one that the runtime refuses at once, so the rest is the layer's. */
static void time_launches(void)
{
	enum {
		LAUNCHES = 200000
	};
	cl_kernel kernel = new_kernel("step_on");
	cl_mem mem = new_zeros(0);
	size_t global = N, local = 3;
	uint64_t start;

	launch(queue, kernel, mem, 0, NULL, NULL);
	OK(clFinish(queue));
	start = clock_now();
	for (int i = 0; i < LAUNCHES; i++)
		clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
	printf("%.0f ns a launch\n", clock_seconds_since(start) * 1e9 / LAUNCHES);
	OK(clReleaseMemObject(mem));
	OK(clReleaseKernel(kernel));
}

const struct test_case special_cases[] = {
	{"late", held_commands_run_late_and_as_chosen},
	{"unflushed", an_unflushed_command_still_runs},
	{"termination", a_termination_takes_its_dependants},
	{"failed-gate", a_failed_gate_ends_what_is_behind_it},
	{"put-off", a_release_waits_for_held_commands},
	{"linked", a_linked_program_launches},
	{"leak", leak},
	{"killed", be_killed},
	{"fork", fork_a_child},
	{"descriptors", take_over_every_descriptor},
	{"no-space", run_out_of_space},
	{"extensions", ask_for_extensions},
	{"layers", keep_the_list_of_layers},
	{"time", time_launches},
	{0},
};
