/* The one-lock driver, with one oddity around each request: see schedule.test. */
#define run_driver serve
#include "../../corpus/correct/one-lock.c" /* NOLINT(bugprone-suspicious-include) */
#undef run_driver

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_int flag;

static int beside(void *(*routine)(void *), int (*own)(pthread_t other))
{
	pthread_t other;

	if (pthread_create(&other, NULL, routine, NULL) != 0)
		return -1;

	int rc = own(other);

	pthread_join(other, NULL);
	return rc;
}

static void nest(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	pthread_mutex_lock(second);
	pthread_mutex_unlock(second);
	pthread_mutex_unlock(first);
}

#if defined(HOURS)
/* An hour of sleep and an hour of waiting must each show on the clock. */
static int oddity(void)
{
	struct timespec start, until, end;
	int rc;

	clock_gettime(CLOCK_MONOTONIC, &start);
	sleep(3600);
	until = (struct timespec){time(NULL) + 3601, 0};
	pthread_mutex_lock(&outer);
	while ((rc = pthread_cond_timedwait(&changed, &outer, &until)) == 0)
		continue;
	pthread_mutex_unlock(&outer);
	clock_gettime(CLOCK_MONOTONIC, &end);
	if (rc != ETIMEDOUT || end.tv_sec - start.tv_sec < 7200)
		abort();
	return 0;
}
#elif defined(GIVES_UP) || defined(EXPIRES)
static int oddity(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec++;
	if (pthread_mutex_timedlock(&outer, &until) == 0) {
		sched_yield();
		return pthread_mutex_unlock(&outer);
	}
#if defined(EXPIRES)
	return clFlush(NULL);
#else
	return -1;
#endif
}
#elif defined(IDLE_TIMER)
static void *expire(void *unused)
{
	sleep(600);
	flag = 1;
	return unused;
}

static void start_timer(void)
{
	pthread_t timer;

	if (pthread_create(&timer, NULL, expire, NULL) == 0)
		pthread_detach(timer);
}

static int oddity(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_timer);
	return flag;
}
#elif defined(BARRIER)
static pthread_barrier_t barrier;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_int serials;

static void prepare(void)
{
	pthread_barrier_init(&barrier, NULL, 2);
	sched_yield();
	flag++;
}

static void *meet(void *unused)
{
	pthread_once(&once, prepare);
	if (flag != 1)
		abort();
	serials += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
	return unused;
}

static int meet_too(pthread_t other)
{
	return meet(NULL) != NULL;
}

static int oddity(void)
{
	pthread_mutex_lock(&outer);
	serials = 0;

	int rc = beside(meet, meet_too) || serials != 1;

	pthread_mutex_unlock(&outer);
	return rc;
}
#elif defined(SPURIOUS)
/* One waiter and one signal, so only a spurious wake-up can get past the `if`. */
static void *announce(void *unused)
{
	pthread_mutex_lock(&inner);
	flag = 1;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&inner);
	return unused;
}

static int await_flag(pthread_t other)
{
	pthread_mutex_lock(&inner);
	if (!flag)
		pthread_cond_wait(&changed, &inner);

	int rc = flag ? 0 : -1;

	pthread_mutex_unlock(&inner);
	return rc;
}

static int oddity(void)
{
	pthread_mutex_lock(&outer);
	flag = 0;

	int rc = beside(announce, await_flag);

	pthread_mutex_unlock(&outer);
	return rc;
}
#elif defined(INVERSION) || defined(GUARDED_INVERSION)
static sem_t guard;

__attribute__((constructor)) static void make_guard(void)
{
#if defined(GUARDED_INVERSION)
	sem_init(&guard, 0, 1);
#else
	sem_init(&guard, 0, 100);
#endif
}

static int oddity(void)
{
	sem_wait(&guard);
	if (flag++ % 2)
		nest(&outer, &inner);
	else
		nest(&inner, &outer);
	sem_post(&guard);
	return 0;
}
#elif defined(SPIN)
static int oddity(void)
{
	while (atomic_exchange(&flag, 1))
		continue;
	nest(&outer, &inner);
	flag = 0;
	return 0;
}
#elif defined(CANCEL) || defined(CANCEL_KEEPS_LOCK) || defined(CANCEL_UNSEEN)
static void clean_up(void *mutex)
{
#if !defined(CANCEL_KEEPS_LOCK)
	pthread_mutex_unlock(mutex);
#endif
}

static void *idle(void *unused)
{
#if defined(CANCEL_UNSEEN)
	pause();
#endif
	pthread_mutex_lock(&inner);
	pthread_cleanup_push(clean_up, &inner);
	while (!flag)
		pthread_cond_wait(&changed, &inner);
	pthread_cleanup_pop(1);
	return unused;
}

static int oddity(void)
{
	return beside(idle, pthread_cancel);
}
#elif defined(READS_TWICE)
/* Where writers go first, one can come between the two reads. */
static int oddity(void)
{
	static pthread_rwlock_t lock = READS_TWICE;

	pthread_rwlock_rdlock(&lock);
	pthread_rwlock_rdlock(&lock);
	pthread_rwlock_unlock(&lock);
	pthread_rwlock_unlock(&lock);
	pthread_rwlock_wrlock(&lock);
	return pthread_rwlock_unlock(&lock);
}
#elif defined(ATOMIC_STEPS)
/* Each step is atomic, so there is no data race, and no call lies between them. */
static int oddity(void)
{
	int before = flag;

	flag = before + 1;
	return flag == before + 1 ? 0 : -1;
}
#elif defined(PLAIN_STEPS)
/* No call lies between the accesses, so only the race detector can get a thread between them. */
static int oddity(void)
{
	static int steps;
	int before = steps;

	steps = before + 1;
	return steps == before + 1 ? 0 : -1;
}
#elif defined(ONE_IN_A_HUNDRED)
/* The reader must come after some writer's first step, and before the second step of any. */
static int first_steps, second_steps;

static int count_under(pthread_mutex_t *mutex, int *steps, int more)
{
	pthread_mutex_lock(mutex);

	int count = *steps += more;

	pthread_mutex_unlock(mutex);
	return count;
}

static void *write_both(void *unused)
{
	count_under(&outer, &first_steps, 1);
	pthread_mutex_lock(&inner);
	second_steps++;
	pthread_mutex_unlock(&inner);
	return unused;
}

static void *read_both(void *is_torn)
{
	int first = count_under(&outer, &first_steps, 0);

	pthread_mutex_lock(&inner);
	*(int *)is_torn = first && !second_steps;
	pthread_mutex_unlock(&inner);
	return NULL;
}

static int oddity(void)
{
	pthread_t threads[100];
	int is_torn = 0;

	for (int i = 0; i < 100; i++)
		if (pthread_create(&threads[i], NULL, i < 99 ? write_both : read_both, &is_torn) !=
		    0)
			abort();
	for (int i = 0; i < 100; i++)
		pthread_join(threads[i], NULL);
	return is_torn;
}
#elif defined(TWO_STEP_TICKET)
static int oddity(void)
{
	static atomic_int serving;
	int ticket = flag;

	flag = ticket + 1;
	while (serving != ticket)
		continue;
	serving++;
	return 0;
}
#elif defined(LONG_COUNT)
static int oddity(void)
{
	for (int i = 0; i < 100000; i++)
		flag++;
	return 0;
}
#elif defined(LONG_SPIN)
static int oddity(void)
{
	for (int i = 0; i < 100000 && !flag; i++)
		continue;
	return 0;
}
#elif defined(ONE_PROCESS)
__attribute__((constructor)) static void claim_device(void)
{
	int fd = open(getenv("DEVICE_FILE"), O_RDWR | O_CREAT, 0600);

	if (lockf(fd, F_TLOCK, 0) != 0)
		abort();
}

static int oddity(void)
{
	return 0;
}
#elif defined(ABORTS_ON_ERROR)
/* Only a call that fails by chance can strike this. */
static int oddity(void)
{
	cl_platform_id platform;

	for (int i = 0; i < 20; i++)
		if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS)
			abort();
	return 0;
}
#elif defined(LONG_WORK)
/* Many calls with no command between them are not a livelock. */
static int oddity(void)
{
	for (int i = 0; i < 1000; i++)
		nest(&outer, &inner);
	return 0;
}
#endif

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	return oddity() ? -1 : serve(ocl, count, input1, input2, w1, w2, output);
}
