/* The newcomer's driver, with the one defect that $DEFECT names. Markers show the guilty lines. */
#define init_driver plain_init
#define run_driver plain_run
#include "../replay/driver.c" /* NOLINT(bugprone-suspicious-include) */
#undef init_driver
#undef run_driver

#include <malloc.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>

static bool has(const char *defect)
{
	const char *chosen = getenv("DEFECT");

	return chosen && strcmp(chosen, defect) == 0;
}

/* It works once for each load, as do drivers that start through pthread_once(). */
CLObject *init_driver(void)
{
	static int starts;

	return starts++ ? NULL : plain_init();
}

static int compute_on_host(unsigned int count, const int *a, const int *b, int w1, int w2,
			   int *output)
{
	for (unsigned int i = 0; i < count; i++)
		output[i] = (int)((unsigned)w1 * a[i] * a[i] + (unsigned)w2 * b[i] * b[i]);
	return 0;
}

static void wait_for_ever(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&lock);
	pthread_cond_wait(&never, &lock); /* lost-wake-up */
}

/* The semaphore is marked as shared, but lies where no other process could post it. */
static void wait_for_another_process(void)
{
	sem_t never;

	sem_init(&never, 1, 0);
	sem_wait(&never); /* unshared */
}

static void overflow_heap(unsigned int count)
{
	volatile char *copy = malloc(count);

	copy[count] = 0; /* heap */
	free((void *)copy);
}

/* With the thread's cache empty, the next malloc() needs the lock that free() dies holding. */
static void damage_heap(void)
{
	static void *volatile drained[512];
	char *volatile block = malloc(4096);

	for (size_t i = 0; i < sizeof(drained) / sizeof(*drained); i++)
		drained[i] = malloc(i / 8 * 16 + 24);
	memset(block + malloc_usable_size(block), 0, sizeof(size_t));
	free(block);
}

static void set_bad_argument(CLObject *cl)
{
	int number = 0;

	if (clSetKernelArg(cl->kernel, 0, sizeof(number), &number) != CL_SUCCESS) /* exit */
		exit(1);
}

static void launch_on_read_only_buffer(CLObject *cl)
{
	cl_mem mem = clCreateBuffer(cl->context, CL_MEM_READ_ONLY, 4, NULL, NULL); /* flags */
	cl_mem other = clCreateBuffer(cl->context, 0, 4, NULL, NULL);
	cl_kernel kernel = clCreateKernel(cl->program, "firmware", NULL);
	size_t one = 1;
	int zero = 0;

	for (cl_uint i = 0; i < 4; i++)
		clSetKernelArg(kernel, i, sizeof(mem), i == 2 ? &other : &mem);
	for (cl_uint i = 4; i < 7; i++)
		clSetKernelArg(kernel, i, sizeof(zero), &zero);
	clEnqueueNDRangeKernel(cl->command_queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
	clFinish(cl->command_queue);
	clReleaseKernel(kernel);
	clReleaseMemObject(other);
	clReleaseMemObject(mem);
}

static void *renew(void *lock)
{
	pthread_mutex_init(lock, NULL); /* renews */
	return NULL;
}

static void renew_a_held_lock(void)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_t thread;

	pthread_mutex_lock(&lock);
	pthread_create(&thread, NULL, renew, &lock);
	pthread_join(thread, NULL);
}

static void unlock(void *lock)
{
	pthread_mutex_unlock(lock);
}

static void *wait_to_be_cancelled(void *lock)
{
	pthread_cond_t never = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(lock);
	pthread_cleanup_push(unlock, lock);
	for (;;)
		pthread_cond_wait(&never, lock);
	pthread_cleanup_pop(1);
	return NULL;
}

static void unlock_oddly_but_legally(void)
{
	pthread_mutex_t lock;
	pthread_mutexattr_t checking;
	pthread_t thread;

	pthread_mutex_init(&lock, NULL);
	pthread_create(&thread, NULL, wait_to_be_cancelled, &lock);
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	pthread_mutex_destroy(&lock);
	pthread_mutexattr_init(&checking);
	pthread_mutexattr_settype(&checking, PTHREAD_MUTEX_ERRORCHECK);
	pthread_mutex_init(&lock, &checking);
	pthread_mutex_unlock(&lock);
}

static int recall_w2(int w1, int w2)
{
	static _Thread_local int known[2];

	if (w1 != known[0] || w1 == 0) {
		known[0] = w1;
		known[1] = w2;
	}
	return known[1];
}

static void misbehave(CLObject *cl, unsigned int count, volatile int *input, volatile int *output)
{
	static volatile int *last_output;

	if (has("guard"))
		output[0] += 0 * input[count]; /* guard */
	if (has("late") && last_output && last_output != output)
		*last_output = 0; /* late */
	last_output = has("late") ? output : NULL;
	if (has("heap") && count == ODD_SIZE)
		overflow_heap(count);
	if (has("damages-heap"))
		damage_heap();
	if (has("lost-wake-up"))
		wait_for_ever();
	if (has("unshared"))
		wait_for_another_process();
	if (has("exit"))
		set_bad_argument(cl);
	if (has("flags"))
		launch_on_read_only_buffer(cl);
	if (has("thread-exit"))
		pthread_exit(NULL);
	if (has("leak"))
		clCreateUserEvent(cl->context, NULL); /* leak */
	if (has("lock") && count == ODD_SIZE)
		pthread_mutex_lock(&cl->device_lock); /* lock */
	if (has("unlock"))
		pthread_mutex_unlock(&cl->device_lock); /* unlock */
	if (has("odd-unlocks"))
		unlock_oddly_but_legally();
	if (has("renews"))
		renew_a_held_lock();
	while (has("retry"))
		clCreateBuffer(cl->context, 0, 0, NULL, NULL); /* retry */
	while (has("spin"))
		;
}

int run_driver(CLObject *cl, unsigned int count, int *a, int *b, int w1, int w2, int *output)
{
	static unsigned int served;

	if (has("host"))
		return compute_on_host(count, a, b, w1, w2, output);
	if (has("refuses") && count > 1000)
		return -1;
	if (has("wears-out") && __atomic_fetch_add(&served, 1, __ATOMIC_RELAXED) >= 1024)
		return -1;
	if (has("stale-weight"))
		w2 = recall_w2(w1, w2);

	int status = plain_run(cl, count, a, has("one-input") ? a : b, w1, w2, output);

	misbehave(cl, count, a, output);
	return status;
}
