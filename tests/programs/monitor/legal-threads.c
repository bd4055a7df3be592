/* Threads that share a kernel and a buffer, ordered by each kind of synchronisation in turn. */
#include "config.h"

#include "tests/programs/monitor/monitor-helpers.h"

#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <threads.h>

#define MANY_THREADS 1000

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t semaphore;
static mtx_t mtx;
static atomic_bool busy;

/* Two of these that are not ordered get a warning, for the kernel and for the buffer. */
static void work(cl_int number)
{
	cl_command_queue own = new_queue(0);

	SET(step, 0, mem);
	SET(step, 1, number);
	RUN(own, step, PLAIN);
	OK(clFinish(own));
	OK(clReleaseCommandQueue(own));
}

#define LOCKED(name, take, give)        \
	static void name(cl_int number) \
	{                               \
		OK(take);               \
		work(number);           \
		OK(give);               \
	}

LOCKED(by_mutex, pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex))
LOCKED(by_rwlock, pthread_rwlock_wrlock(&rwlock), pthread_rwlock_unlock(&rwlock))
LOCKED(by_spin_lock, pthread_spin_lock(&spin), pthread_spin_unlock(&spin))
LOCKED(by_semaphore, sem_wait(&semaphore), sem_post(&semaphore))
LOCKED(by_c11_mutex, mtx_lock(&mtx), mtx_unlock(&mtx))

static void by_condition(cl_int number)
{
	pthread_mutex_lock(&mutex);
	while (busy)
		pthread_cond_wait(&changed, &mutex);
	busy = true;
	pthread_mutex_unlock(&mutex);
	work(number);
	pthread_mutex_lock(&mutex);
	busy = false;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&mutex);
}

static void by_barrier(cl_int number)
{
	if (number == 0)
		work(number);
	pthread_barrier_wait(&barrier);
	if (number == 1)
		work(number);
}

static void work_once(void)
{
	work(0);
}

static void by_once(cl_int number)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	await_turn(number);
	pthread_once(&once, work_once);
	if (number == 1)
		work(number);
	pass_turn();
}

static int in_c11_thread(void *unused)
{
	(void)unused;
	work(1);
	return 7;
}

static void by_c11_thread(void)
{
	thrd_t thread;
	int result;

	OK(thrd_create(&thread, in_c11_thread, NULL));
	OK(thrd_join(thread, &result));
	EXPECT(result, 7);
	work(2);
}

/* The second thread overrides a default, and hands the kernel back. */
static void by_hand_over(cl_int number)
{
	if (number == 0) {
		SET(step, 0, mem);
		SET(step, 1, number);
	}
	pthread_barrier_wait(&barrier);
	if (number == 1)
		SET(step, 1, number);
	pthread_barrier_wait(&barrier);
	if (number == 0)
		RUN(queue, step, PLAIN);
}

static void with_constant_arguments(cl_int number)
{
	(void)number;
	RUN(queue, step, PLAIN);
}

static void with_own_kernel(cl_int number)
{
	cl_kernel own = new_kernel("step_on");

	launch(queue, own, mem, number, NULL, NULL);
	OK(clReleaseKernel(own));
}

static void flushed_by_another(cl_int number)
{
	if (number == 0) {
		WRITE(queue, mem, GIVING(event));
		READ(other, mem, AFTER(event));
	}
	pthread_barrier_wait(&barrier);
	OK(number == 0 ? clFinish(other) : clFlush(queue));
}

/* Locking is no cancellation point, whatever the layer does meanwhile. */
static void while_being_cancelled(cl_int number)
{
	static atomic_int survivors;

	await_turn(number);
	EXPECT(survivors, number);
	OK(pthread_cancel(pthread_self()));
	OK(pthread_mutex_lock(&mutex) | pthread_mutex_unlock(&mutex));
	survivors++;
	pass_turn();
	pthread_testcancel();
}

static void post(int number)
{
	(void)number;
	sem_post(&semaphore);
}

/* POSIX allows this, even when the signal interrupts malloc(). */
static void post_from_a_signal_handler(void)
{
	const struct itimerval often = {{0, 200}, {0, 200}}, never = {0};
	int posts = 0;

	signal(SIGALRM, post);
	OK(setitimer(ITIMER_REAL, &often, NULL));
	while (sem_getvalue(&semaphore, &posts) == 0 && posts < 50) {
		void *volatile block = malloc(4096);

		free(block);
	}
	OK(setitimer(ITIMER_REAL, &never, NULL));
}

void legal_threads(void)
{
	static void (*const routines[])(cl_int) = {
		by_mutex,	 by_rwlock,  by_spin_lock, by_semaphore, by_c11_mutex,
		by_condition,	 by_barrier, by_once,	   by_hand_over, with_constant_arguments,
		with_own_kernel,
	};

	OK(pthread_spin_init(&spin, 0));
	OK(pthread_barrier_init(&barrier, NULL, 2));
	OK(sem_init(&semaphore, 0, 1));
	OK(mtx_init(&mtx, mtx_plain));
	reset_objects();
	by_c11_thread();
	for (size_t i = 0; i < sizeof(routines) / sizeof(*routines); i++)
		in_threads(2, routines[i]);
	in_threads(2, flushed_by_another);
	in_threads(2, while_being_cancelled);
	post_from_a_signal_handler();
	release_objects();
}

static void in_many_threads(cl_int number)
{
	pthread_barrier_wait(&barrier);
	by_mutex(number);
}

void legal_many_threads(void)
{
	reset_objects();
	OK(pthread_barrier_init(&barrier, NULL, MANY_THREADS));
	in_threads(MANY_THREADS, in_many_threads);
	release_objects();
}
