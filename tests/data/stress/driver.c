/* A driver that computes on the host, and so needs no kernel built. Each macro plants a defect. */
#include <driver.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define LARGE 100 /* some of the defects show only from this size on */

static atomic_int inside;
static int starts;
static CLObject object;

CLObject *init_driver(void)
{
	if (inside)
		abort();
	starts++;
#ifdef STARTS_ONLY_TWICE
	if (starts > 2)
		return NULL;
#endif
	return &object;
}

static void misbehave(unsigned int count)
{
#if defined(CRASH_WHEN_LARGE)
	if (count >= LARGE)
		abort();
#elif defined(EXIT_WHEN_LARGE)
	if (count >= LARGE)
		exit(0);
#elif defined(HANG_WHEN_LARGE)
	while (count >= LARGE)
		pause();
#elif defined(KEEPS_LOCK_AT_LARGE)
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (count != LARGE)
		pthread_mutex_unlock(&lock);
#endif
	(void)count;
}

/* The weight that the request ends up being computed with. */
static int pass_weight(int w1)
{
#if defined(SHARED_WEIGHT)
	static atomic_int shared;

	shared = w1;
	usleep(500);
	return shared;
#elif defined(STALE_WEIGHT)
	static int first, calls;

	if (calls++ == 0)
		first = w1;
	return first;
#else
	return w1;
#endif
}

int run_driver(CLObject *cl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	int status = 0;

	inside++;
	misbehave(count);
	w1 = pass_weight(w1);
#ifdef NEEDS_ALIGNMENT
	input1 = (int *)((size_t)input1 & ~(size_t)15);
#endif
	for (unsigned int i = 0; i < count; i++) {
		long a = input1[i], b = input2[i];
		__int128 exact = (__int128)w1 * (a * a) + (__int128)w2 * (b * b);

		output[i] = (int)exact;
#ifdef REPORTS_OVERFLOW
		status |= output[i] != exact;
#endif
	}
#ifdef ALWAYS_OVERFLOWS
	status = 1;
#endif
	inside--;
	return cl == &object ? status : -1;
}

int shutdown_driver(CLObject *cl)
{
	if (inside)
		abort();
#ifdef CRASH_IN_SHUTDOWN
	abort();
#endif
	return cl != &object;
}
