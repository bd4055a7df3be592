/* The synchronisation calls that only need to be announced and passed on. */
#include "config.h"

#include "testbench/layer/sync/interpose.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

#define US_PER_SECOND 1000000

/* The three ways of reporting failure, each to and from an errno. */
static int from_pthread(int returned)
{
	return returned;
}

static int to_pthread(int result)
{
	return result;
}

static int from_system(int returned)
{
	return returned ? errno : 0;
}

static int to_system(int result)
{
	if (result)
		errno = result;
	return result ? -1 : 0;
}

static int from_c11(int returned)
{
	static const int results[] = {
		[thrd_busy] = EBUSY,
		[thrd_error] = EINVAL,
		[thrd_nomem] = ENOMEM,
		[thrd_timedout] = ETIMEDOUT,
	};

	return results[returned];
}

static int to_c11(int result)
{
	for (int returned = thrd_success; returned <= thrd_timedout; returned++)
		if (from_c11(returned) == result)
			return returned;
	return thrd_error;
}

/* clang-format off */
#define WRAP(convention, function, parameters, arguments, ...)                     \
	HIDES(function)                                                            \
	INTERPOSED int function parameters                                         \
	{                                                                          \
		if (layer_thread()->inside ||                                      \
		    !shim_concerns((struct sync){__VA_ARGS__}.object,              \
				   __builtin_return_address(0)))                   \
			return NEXT(function) arguments;                           \
                                                                                   \
		struct sync sync = SYNC_CALL(function, __VA_ARGS__);               \
                                                                                   \
		if (!shim_before(&sync))                                           \
			return NEXT(function) arguments;                           \
		if (!sync.answered)                                                \
			sync.result = from_##convention(NEXT(function) arguments); \
		shim_after(&sync);                                                 \
		return to_##convention(sync.result);                               \
	}

/* For functions whose result, if they have one, is 0 whenever a client has answered. */
#define WRAP_BODY(function, call, ...)                       \
	struct sync sync = SYNC_CALL(function, __VA_ARGS__); \
	bool heard = shim_before(&sync);                     \
                                                             \
	if (!sync.answered)                                  \
		call;                                        \
	if (heard)                                           \
		shim_after(&sync)

#define ON(kind, what) .op = SYNC_##what, .type = SYNC_##kind, .object = (void *)o
#define PLAIN(convention, function, c_type, ...) \
	WRAP(convention, function, (c_type *o), (o), __VA_ARGS__)
#define TIMED(convention, function, c_type, ...) \
	WRAP(convention, function, (c_type *o, const struct timespec *t), (o, t), __VA_ARGS__, .deadline = t)
#define CLOCKED(convention, function, c_type, ...) \
	WRAP(convention, function, (c_type *o, clockid_t c, const struct timespec *t), (o, c, t), __VA_ARGS__, .deadline = t)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses): libc's names are reserved */
WRAP(pthread, pthread_mutex_init, (pthread_mutex_t *o, const pthread_mutexattr_t *a), (o, a), ON(MUTEX, INIT))
PLAIN(pthread, pthread_mutex_destroy, pthread_mutex_t, ON(MUTEX, DESTROY))
PLAIN(pthread, pthread_mutex_lock, pthread_mutex_t, ON(MUTEX, LOCK))
PLAIN(pthread, pthread_mutex_trylock, pthread_mutex_t, ON(MUTEX, LOCK), .attempt = true)
TIMED(pthread, pthread_mutex_timedlock, pthread_mutex_t, ON(MUTEX, LOCK))
CLOCKED(pthread, pthread_mutex_clocklock, pthread_mutex_t, ON(MUTEX, LOCK))
PLAIN(pthread, pthread_mutex_unlock, pthread_mutex_t, ON(MUTEX, UNLOCK))

WRAP(pthread, pthread_spin_init, (pthread_spinlock_t *o, int shared), (o, shared), ON(SPIN_LOCK, INIT))
PLAIN(pthread, pthread_spin_destroy, pthread_spinlock_t, ON(SPIN_LOCK, DESTROY))
PLAIN(pthread, pthread_spin_lock, pthread_spinlock_t, ON(SPIN_LOCK, LOCK))
PLAIN(pthread, pthread_spin_trylock, pthread_spinlock_t, ON(SPIN_LOCK, LOCK), .attempt = true)
PLAIN(pthread, pthread_spin_unlock, pthread_spinlock_t, ON(SPIN_LOCK, UNLOCK))

WRAP(pthread, pthread_rwlock_init, (pthread_rwlock_t *o, const pthread_rwlockattr_t *a), (o, a), ON(RWLOCK, INIT))
PLAIN(pthread, pthread_rwlock_destroy, pthread_rwlock_t, ON(RWLOCK, DESTROY))
PLAIN(pthread, pthread_rwlock_rdlock, pthread_rwlock_t, ON(RWLOCK, READ_LOCK))
PLAIN(pthread, pthread_rwlock_tryrdlock, pthread_rwlock_t, ON(RWLOCK, READ_LOCK), .attempt = true)
TIMED(pthread, pthread_rwlock_timedrdlock, pthread_rwlock_t, ON(RWLOCK, READ_LOCK))
CLOCKED(pthread, pthread_rwlock_clockrdlock, pthread_rwlock_t, ON(RWLOCK, READ_LOCK))
PLAIN(pthread, pthread_rwlock_wrlock, pthread_rwlock_t, ON(RWLOCK, LOCK))
PLAIN(pthread, pthread_rwlock_trywrlock, pthread_rwlock_t, ON(RWLOCK, LOCK), .attempt = true)
TIMED(pthread, pthread_rwlock_timedwrlock, pthread_rwlock_t, ON(RWLOCK, LOCK))
CLOCKED(pthread, pthread_rwlock_clockwrlock, pthread_rwlock_t, ON(RWLOCK, LOCK))
PLAIN(pthread, pthread_rwlock_unlock, pthread_rwlock_t, ON(RWLOCK, UNLOCK))

WRAP(pthread, pthread_cond_init, (pthread_cond_t *o, const pthread_condattr_t *a), (o, a), ON(CONDITION, INIT))
PLAIN(pthread, pthread_cond_destroy, pthread_cond_t, ON(CONDITION, DESTROY))
PLAIN(pthread, pthread_cond_signal, pthread_cond_t, ON(CONDITION, SIGNAL))
PLAIN(pthread, pthread_cond_broadcast, pthread_cond_t, ON(CONDITION, BROADCAST))
WRAP(pthread, pthread_cond_wait, (pthread_cond_t *o, pthread_mutex_t *m), (o, m), ON(CONDITION, WAIT), .mutex = m)
WRAP(pthread, pthread_cond_timedwait, (pthread_cond_t *o, pthread_mutex_t *m, const struct timespec *t),
     (o, m, t), ON(CONDITION, WAIT), .mutex = m, .deadline = t)
WRAP(pthread, pthread_cond_clockwait, (pthread_cond_t *o, pthread_mutex_t *m, clockid_t c, const struct timespec *t),
     (o, m, c, t), ON(CONDITION, WAIT), .mutex = m, .deadline = t)

WRAP(system, sem_init, (sem_t *o, int shared, unsigned n), (o, shared, n), ON(SEMAPHORE, INIT), .count = n)
PLAIN(system, sem_destroy, sem_t, ON(SEMAPHORE, DESTROY))
PLAIN(system, sem_wait, sem_t, ON(SEMAPHORE, TAKE))
PLAIN(system, sem_trywait, sem_t, ON(SEMAPHORE, TAKE), .attempt = true)
TIMED(system, sem_timedwait, sem_t, ON(SEMAPHORE, TAKE))
CLOCKED(system, sem_clockwait, sem_t, ON(SEMAPHORE, TAKE))
PLAIN(system, sem_post, sem_t, ON(SEMAPHORE, POST))

WRAP(pthread, pthread_barrier_init, (pthread_barrier_t *o, const pthread_barrierattr_t *a, unsigned n),
     (o, a, n), ON(BARRIER, INIT), .count = n)
PLAIN(pthread, pthread_barrier_destroy, pthread_barrier_t, ON(BARRIER, DESTROY))
PLAIN(pthread, pthread_barrier_wait, pthread_barrier_t, ON(BARRIER, ARRIVE))

WRAP(pthread, pthread_join, (pthread_t o, void **r), (o, r), ON(THREAD, JOIN))
WRAP(pthread, pthread_tryjoin_np, (pthread_t o, void **r), (o, r), ON(THREAD, JOIN), .attempt = true)
WRAP(pthread, pthread_timedjoin_np, (pthread_t o, void **r, const struct timespec *t), (o, r, t), ON(THREAD, JOIN), .deadline = t)
WRAP(c11, thrd_join, (thrd_t o, int *r), (o, r), ON(THREAD, JOIN))

WRAP(c11, mtx_init, (mtx_t *o, int type), (o, type), ON(MUTEX, INIT))
PLAIN(c11, mtx_lock, mtx_t, ON(MUTEX, LOCK))
PLAIN(c11, mtx_trylock, mtx_t, ON(MUTEX, LOCK), .attempt = true)
TIMED(c11, mtx_timedlock, mtx_t, ON(MUTEX, LOCK))
PLAIN(c11, mtx_unlock, mtx_t, ON(MUTEX, UNLOCK))
PLAIN(c11, cnd_init, cnd_t, ON(CONDITION, INIT))
PLAIN(c11, cnd_signal, cnd_t, ON(CONDITION, SIGNAL))
PLAIN(c11, cnd_broadcast, cnd_t, ON(CONDITION, BROADCAST))
WRAP(c11, cnd_wait, (cnd_t *o, mtx_t *m), (o, m), ON(CONDITION, WAIT), .mutex = m)
WRAP(c11, cnd_timedwait, (cnd_t *o, mtx_t *m, const struct timespec *t), (o, m, t), ON(CONDITION, WAIT), .mutex = m, .deadline = t)

#define SLEEP(t) .op = SYNC_SLEEP, .deadline = (t), .relative = true
WRAP(system, sched_yield, (void), (), .op = SYNC_YIELD)
WRAP(system, nanosleep, (const struct timespec *t, struct timespec *left), (t, left), SLEEP(t))
WRAP(system, usleep, (useconds_t us), (us), SLEEP((&(struct timespec){us / US_PER_SECOND, us % US_PER_SECOND * 1000L})))
WRAP(pthread, clock_nanosleep, (clockid_t c, int flags, const struct timespec *t, struct timespec *left),
     (c, flags, t, left), .op = SYNC_SLEEP, .deadline = t, .relative = !(flags & TIMER_ABSTIME))

HIDES(mtx_destroy)
HIDES(cnd_destroy)
HIDES(thrd_yield)
HIDES(thrd_sleep)
HIDES(sleep)
/* clang-format on */

INTERPOSED void mtx_destroy(mtx_t *o)
{
	WRAP_BODY(mtx_destroy, NEXT(mtx_destroy)(o), ON(MUTEX, DESTROY));
}

INTERPOSED void cnd_destroy(cnd_t *o)
{
	WRAP_BODY(cnd_destroy, NEXT(cnd_destroy)(o), ON(CONDITION, DESTROY));
}

INTERPOSED void thrd_yield(void)
{
	WRAP_BODY(thrd_yield, NEXT(thrd_yield)(), .op = SYNC_YIELD);
}

INTERPOSED int thrd_sleep(const struct timespec *time, struct timespec *left)
{
	int returned = 0;
	WRAP_BODY(thrd_sleep, returned = NEXT(thrd_sleep)(time, left), SLEEP(time));

	return returned;
}

INTERPOSED unsigned sleep(unsigned seconds)
{
	struct timespec time = {seconds, 0};
	unsigned left = 0;
	WRAP_BODY(sleep, left = NEXT(sleep)(seconds), SLEEP(&time));

	return left;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
