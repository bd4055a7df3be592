/* Drivers that come to verify's limits. A macro chooses one. */
#include "../races/around.h"

#include <unistd.h>

static pthread_mutex_t locks[900];

static void lock_and_unlock(pthread_mutex_t *lock)
{
	pthread_mutex_lock(lock);
	pthread_mutex_unlock(lock);
}

#if defined(LONG_LOOP)
static void exercise(CLObject *cl)
{
	for (int i = 0; i < 400000; i++)
		lock_and_unlock(locks);
}
#elif defined(MANY_SWITCHES)
static void exercise(CLObject *cl)
{
	for (int i = 0; i < 6000; i++) {
		lock_and_unlock(locks);
		if (i % 40 == 0) {
			clEnqueueMarkerWithWaitList(cl->command_queue, 0, NULL, NULL);
			clFinish(cl->command_queue);
		}
	}
}
#elif defined(MANY_NESTINGS)
static void exercise(CLObject *cl)
{
	pthread_mutex_lock(locks);
	for (int i = 1; i < 900; i++)
		lock_and_unlock(&locks[i]);
	pthread_mutex_unlock(locks);
}
#elif defined(MANY_CALLS)
static void exercise(CLObject *cl)
{
	for (int i = 0; i < 20; i++)
		clFlush(cl->command_queue);
}
#elif defined(SLEEPS)
/* Among threads only, so that the later stages are tried. */
static void exercise(CLObject *cl)
{
	static atomic_int inside;

	if (inside++)
		sleep(1000);
	usleep(2000);
	inside--;
}
#elif defined(WIDE_ATOMICS)
static _Atomic unsigned __int128 wide = (unsigned __int128)1 << 100;
static int served;

static void exercise(CLObject *cl)
{
	unsigned __int128 seen = wide;

	while (!atomic_compare_exchange_weak(&wide, &seen, seen + 1))
		;
	if (atomic_fetch_add(&wide, 1) >> 100 != 1)
		abort();
	served += WIDE_ATOMICS;
}
#elif defined(SIMILAR_LINES)
static int shared;

static void *write_late(void *unused)
{
#line 34 "d.c"
	shared = 1;
	return unused;
}

static void write_twice(void *unused)
{
#line 35 "d.c"
	shared = 2;
}

static void *write_early(void *unused)
{
#line 3 "d.c"
	shared = 3;
	return unused;
}

static void exercise(CLObject *cl)
{
	side_by_side(write_late, write_twice, NULL);
	side_by_side(write_early, write_twice, NULL);
}
#endif
