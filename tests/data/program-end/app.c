/* app STEP...: a correct OpenCL program that takes these steps, and ends in the way that they say.
 */
/* NOLINTBEGIN(clang-analyzer-unix.Malloc,bugprone-signal-handler,bugprone-branch-clone): on purpose
 */
#define CL_TARGET_OPENCL_VERSION 120
#include "testbench/protocol/worker-api.h"
#include <CL/cl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_device_id device;
static sigjmp_buf safety;
static volatile int *volatile nowhere;
static volatile char *page;

static void check(cl_int status)
{
	if (status != CL_SUCCESS)
		exit(2);
}

static int is_hostile(void)
{
	cl_platform_id platform;

	check(clGetPlatformIDs(1, &platform, NULL));

	struct worker_api *layer =
		clGetExtensionFunctionAddressForPlatform(platform, WORKER_API_NAME);

	return layer->hostile != NULL;
}

static void query(void)
{
	cl_platform_id platform;

	check(clGetPlatformIDs(1, &platform, NULL));
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
}

static cl_context make_context(void)
{
	cl_int status;

	query();

	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);

	check(status);
	return context;
}

static void launch(cl_long index)
{
	const char *source = "kernel void put(global int *out, long at) { out[at] = 7; }";
	cl_context context = make_context();
	cl_int status, value = 0;
	cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);

	check(status);

	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);

	check(status);
	check(clBuildProgram(program, 0, NULL, "", NULL, NULL));

	cl_kernel kernel = clCreateKernel(program, "put", &status);

	check(status);

	cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(value), &value, &status);

	check(status);
	check(clSetKernelArg(kernel, 0, sizeof(out), &out));
	check(clSetKernelArg(kernel, 1, sizeof(index), &index));
	check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
	check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL));
	clReleaseMemObject(out);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
}

static void store_to_null(void)
{
	*nowhere = 1; /* the fault */
}

static int descend(volatile int depth)
{
	return depth < 0 ? 0 : descend(depth + 1) + 1;
}

static void *overflow(void *unused)
{
	descend(0);
	return unused;
}

static void *free_twice(void *unused)
{
	char *volatile block = malloc(5000), *volatile fence = malloc(5000);

	free(block);
	free(block); /* the second free */
	free(fence);
	return unused;
}

static void *lock_twice(void *unused)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	pthread_mutex_lock(&lock);
	return unused;
}

static void on_thread(void *(*routine)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, routine, NULL);
	pthread_join(thread, NULL);
}

static void raise_again(int number)
{
	signal(number, SIG_DFL);
	raise(number);
}

static void exit_at_once(int number)
{
	_exit(number == SIGSEGV ? 0 : 9);
}

static void exit_in_full(int number)
{
	exit(number);
}

static void jump_out(int number)
{
	siglongjmp(safety, number);
}

static void open_page(int number)
{
	(void)number;
	mprotect((void *)page, 1, PROT_READ | PROT_WRITE);
}

/* Exits with 8 unless the handler is seen as it was set. */
static void survive(void)
{
	page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	signal(SIGSEGV, open_page);
	*page = 1;
	if (signal(SIGSEGV, jump_out) != open_page)
		exit(8);
	if (!sigsetjmp(safety, 1))
		store_to_null();
	signal(SIGABRT, open_page);
	raise(SIGABRT);
}

/* The later steps are the child's. */
static void fork_and_wait(void)
{
	pid_t child = fork();

	if (child && waitpid(child, NULL, 0) == child)
		exit(0);
}

static void await_orphanhood(void)
{
	pid_t parent = getpid();

	if (fork())
		exit(0);
	while (getppid() == parent)
		usleep(1000);
}

static void stand_by(void)
{
	printf("%d\n", getpid());
	fflush(stdout);
	for (;;)
		pause();
}

/* clang-format off */
static void take(const char *step)
{
	if (!strcmp(step, "query")) query();
	else if (!strcmp(step, "leak")) make_context();
	else if (!strcmp(step, "launch")) launch(0);
	else if (!strcmp(step, "wild-kernel")) launch(1L << 44);
	else if (!strcmp(step, "fault")) store_to_null();
	else if (!strcmp(step, "fault-if-poisoned") && is_hostile()) store_to_null();
	else if (!strcmp(step, "abort")) abort(); /* the abort */
	else if (!strcmp(step, "overflow")) overflow(NULL);
	else if (!strcmp(step, "thread-overflow")) on_thread(overflow);
	else if (!strcmp(step, "free-twice")) on_thread(free_twice);
	else if (!strcmp(step, "deadlock")) lock_twice(NULL);
	else if (!strcmp(step, "raising-handler")) signal(SIGSEGV, raise_again);
	else if (!strcmp(step, "quitting-handler")) signal(SIGSEGV, exit_at_once);
	else if (!strcmp(step, "exiting-handler")) signal(SIGSEGV, exit_in_full);
	else if (!strcmp(step, "survive")) survive();
	else if (!strcmp(step, "fork")) fork_and_wait();
	else if (!strcmp(step, "detach")) await_orphanhood();
	else if (!strcmp(step, "stand-by")) stand_by();
	else if (!strcmp(step, "quit")) _exit(0);
	else if (step[0] == '-') raise_again(atoi(step + 1));
	else if (step[0] == '=') exit(atoi(step + 1));
}
/* clang-format on */

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		take(argv[i]);
	return 0;
}
/* NOLINTEND(clang-analyzer-unix.Malloc,bugprone-signal-handler,bugprone-branch-clone) */
