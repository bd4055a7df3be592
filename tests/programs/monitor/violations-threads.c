/* Cases in which threads race, hang or die. monitor-helpers.h explains the comments that mark the
 * lines. */
#include "config.h"

#include "tests/programs/monitor/violations-threads.h"

#include "testbench/protocol/worker-api.h"

#include <sched.h>
#include <stdlib.h>

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static cl_kernel shared;
static const struct monitor_api *control;

/* clang-format off */
static void set_outside_the_lock(cl_int number)
{
	await_turn(number);
	SET(shared, 1, number); /* races: error arg-race */
	pass_turn();
	await_turn(2 + number);
	pthread_mutex_lock(locks);
	RUN(queue, shared, PLAIN);
	pthread_mutex_unlock(locks);
	pass_turn();
}

static void lock_each_call(cl_int number)
{
	await_turn(number);
	pthread_mutex_lock(locks);
	SET(shared, 1, number); /* races: error arg-race */
	pthread_mutex_unlock(locks);
	pass_turn();
	await_turn(2);
	pthread_mutex_lock(locks);
	RUN(queue, shared, PLAIN);
	pthread_mutex_unlock(locks);
}

/* It goes on until the monitor has its proof. */
static void set_with_no_lock(cl_int number)
{
	while (!control->count_errors())
		SET(shared, 1, number); /* unlocked: error arg-race */
}

static void under_an_atomic_lock(cl_int number)
{
	static atomic_flag taken = ATOMIC_FLAG_INIT;

	for (int round = 0; round < 10; round++) {
		cl_command_queue own = number ? queue : other;

		while (atomic_flag_test_and_set(&taken))
			sched_yield();
		SET(shared, 1, number);
		RUN(own, shared, PLAIN);
		WRITE(own, mem, PLAIN);
		OK(clFinish(own));
		atomic_flag_clear(&taken);
	}
}

static void lock_both(cl_int number)
{
	await_turn(number);
	pthread_mutex_lock(&locks[number]); /* the first lock */
	pass_turn();
	await_turn(2);
	pthread_mutex_lock(&locks[!number]); /* cycle: error deadlock */
}

static void await_a_signal(cl_int number)
{
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

	(void)number;
	pthread_mutex_lock(locks);
	for (;;)
		pthread_cond_wait(&never, locks); /* no-signal: error deadlock */
}

void gate(void)
{
	reset_objects();
	event = clCreateUserEvent(context, NULL); /* the gate */
	WRITE(queue, mem, AFTER(event));
	clFinish(queue); /* gate: error deadlock */
}

void crash(void)
{
	pthread_mutex_lock(locks);
	abort(); /* crash: error crash */
}

/* As when a thread's end finds its heap damaged. */
void libc_crash(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, (void *(*)(void *))(void (*)(void))abort, NULL);
	pthread_join(thread, NULL);
}

/* The rig's own lock must not pass for the driver's. */
static void request(cl_int number)
{
	pthread_mutex_lock(&locks[0]);
	control->begin_driver(DRIVER_REQUEST);
	SET(shared, 1, number); /* in-worker: warning arg-race */
	EXPECT(control->end_driver(), 0);
	pthread_mutex_unlock(&locks[0]);
}

static void init_and_shut_down_badly(void)
{
	control->begin_driver(DRIVER_EXCLUSIVE);
	shared = clCreateKernel(program, "idle", NULL); /* in-worker: error leak */
	SET(shared, 1, zeros[1]);
	EXPECT(control->end_driver(), 0);
	in_threads(2, request);
	control->begin_driver(DRIVER_EXCLUSIVE);
	pthread_mutex_lock(&locks[1]); /* in-worker: error held-lock */
	EXPECT(control->end_driver(), 1);
}
/* clang-format on */

static void share(const char *name, void (*routine)(cl_int number))
{
	reset_objects();
	shared = new_kernel(name);
	SET(shared, 0, mem);
	in_threads(2, routine);
	OK(clReleaseKernel(shared));
	release_objects();
}

static void find_control(void)
{
	cl_platform_id platform;

	OK(clGetPlatformIDs(1, &platform, NULL));
	control = ((struct worker_api *)clGetExtensionFunctionAddressForPlatform(platform,
										 WORKER_API_NAME))
			  ->monitor;
	EXPECT(control != NULL, true);
}

void races(void)
{
	share("step_on", set_outside_the_lock);
	share("idle", lock_each_call);
}

void unlocked(void)
{
	find_control();
	share("step_on", set_with_no_lock);
}

void atomics(void)
{
	share("step_on", under_an_atomic_lock);
}

void cycle(void)
{
	in_threads(2, lock_both);
}

void no_signal(void)
{
	in_threads(2, await_a_signal);
}

void in_worker(void)
{
	find_control();
	control->begin_worker();
	EXPECT(control->check_leaks(), 4); /* set_up()'s own objects */
	control->begin_scenario(1);
	EXPECT(control->count_errors(), 0);

	uint64_t calls = control->count_calls();

	OK(clFinish(queue));
	EXPECT(control->count_calls(), calls);
	init_and_shut_down_badly();
	EXPECT(control->check_leaks(), 1);
	EXPECT(control->check_leaks(), 0);
	EXPECT(control->count_errors(), 2);
}
