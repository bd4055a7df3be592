#include "config.h"

#include "testbench/layer/sync/shim.h"

#include "testbench/layer/core/unwind.h"
#include "testbench/layer/sync/interpose.h"
#include "util/rng.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <threads.h>
#include <unistd.h>

/* Decides which interposed calls are the application's, and passes them to the listeners. */

#define MAX_KEPT 64
#define MAX_EXEMPT 8

/* In glibc's mutex. */
#define OWNED_KINDS 0x13
#define ADAPTIVE_KIND 3

/* Found among the process's global symbols only if the layer was preloaded. */
INTERPOSED extern const char clrig_shim_marker;
const char clrig_shim_marker = 0;

static const struct shim_listener *listeners[CLIENT_COUNT];
static unsigned free_watchers; /* a bit for each client */
static bool present;

static enum {
	NOT_STARTED,
	SOME_LISTENERS,
	NO_LISTENERS
} listening;

/* The code that the layer itself runs on. Hooks would re-enter it while it holds its locks. */
static struct range {
	uintptr_t start, end;
} exempt[MAX_EXEMPT];
static size_t n_exempt;

/*
 * Python's own state. Its global lock changes hands around every call, so it would order
 * everything, and watching it would cost more than all the rest. A scheduler must know of the waits
 * for it, so that is told of its condition variables.
 */
static struct range interpreter;

static bool is_within(const struct range *range, const void *address)
{
	return (uintptr_t)address >= range->start && (uintptr_t)address < range->end;
}

/*
 * Set within interpose_next(), when nothing may be freed: free() may be what is looked up, and
 * dlsym() frees the last error, which a dlerror() further up the stack may still be writing to. It
 * is volatile because libc declares that dlsym() never calls back into this file.
 */
static _Thread_local volatile bool is_looking_up __attribute__((tls_model("initial-exec")));

void *interpose_next(void **cache, const char *name)
{
	void *next = __atomic_load_n(cache, __ATOMIC_RELAXED);

	if (next)
		return next;
	is_looking_up = true;
	/* Where glibc has two kinds of condition variable, a plain look-up may give the old one. */
	if (strncmp(name, "pthread_cond_", strlen("pthread_cond_")) == 0)
		next = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
	if (!next)
		next = dlsym(RTLD_NEXT, name);
	is_looking_up = false;
	__atomic_store_n(cache, next, __ATOMIC_RELAXED);
	return next;
}

static int exempt_module(struct dl_phdr_info *info, size_t size, void *allocator)
{
	bool whole = info->dlpi_addr == getauxval(AT_BASE) || strstr(info->dlpi_name, "/libgcc_s.");

	(void)size;
	/* An allocator that is linked into the program cannot be told from the program. */
	if (!info->dlpi_name[0])
		return 0;
	for (unsigned i = 0; i < info->dlpi_phnum && n_exempt < MAX_EXEMPT; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		if (whole || (uintptr_t)allocator - start < segment->p_memsz) {
			exempt[n_exempt].start = start;
			exempt[n_exempt++].end = start + segment->p_memsz;
		}
	}
	return 0;
}

/* A replacement for malloc(), if it may use pthread locks. Those of the sanitizers do not. */
static void *foreign_allocator(void *process)
{
	void *allocator = dlsym(process, "malloc");

	if (dlsym(process, "__sanitizer_get_allocated_size"))
		return NULL;
	Dl_info ours, libc;

	if (dladdr(allocator, &ours) && dladdr(dlsym(process, "gnu_get_libc_version"), &libc) &&
	    ours.dli_fbase == libc.dli_fbase)
		return NULL;
	return allocator;
}

static struct range find_interpreter(void *process)
{
	void *state = dlsym(process, "_PyRuntime");
	const ElfW(Sym) *symbol = NULL;
	Dl_info module;

	if (!state || !dladdr1(state, &module, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return (struct range){0};
	return (struct range){(uintptr_t)state, (uintptr_t)state + symbol->st_size};
}

__attribute__((constructor)) static void find_exempt_code(void)
{
	void *process = dlopen(NULL, RTLD_LAZY);

	if (process && dlsym(process, "clrig_shim_marker")) {
		unwind_prepare();
		dl_iterate_phdr(exempt_module, foreign_allocator(process));
		interpreter = find_interpreter(process);
		__atomic_store_n(&present, true, __ATOMIC_RELEASE);
	}
	dlerror();
}

bool shim_is_present(void)
{
	return __atomic_load_n(&present, __ATOMIC_ACQUIRE);
}

bool mutex_knows_owner(const void *mutex)
{
	int kind = ((const pthread_mutex_t *)mutex)->__data.__kind & OWNED_KINDS;

	return kind != 0 && kind != ADAPTIVE_KIND;
}

static bool is_exempt(const void *caller)
{
	for (size_t i = 0; i < n_exempt; i++)
		if (is_within(&exempt[i], caller))
			return true;
	return false;
}

void shim_listen(enum client_id client, const struct shim_listener *listener)
{
	listeners[client] = listener;
}

static void count_listeners(void)
{
	bool listened = false;

	for (unsigned id = 0; id < CLIENT_COUNT; id++)
		listened |= listeners[id] != NULL;
	__atomic_store_n(&listening, listened ? SOME_LISTENERS : NO_LISTENERS, __ATOMIC_RELAXED);
}

/* Whether any client listens. It starts the clients if need be. */
static bool has_listeners(void)
{
	if (!shim_is_present())
		return false;
	if (__atomic_load_n(&listening, __ATOMIC_RELAXED) == NOT_STARTED && layer_enter()) {
		count_listeners();
		layer_leave();
	}
	return __atomic_load_n(&listening, __ATOMIC_RELAXED) == SOME_LISTENERS;
}

/* False for most calls that shim_before() would turn down, and cheaper than describing them. */
static bool shim_concerns(enum sync_type type, const void *object, const void *caller)
{
	if (is_within(&interpreter, object) &&
	    (type != SYNC_CONDITION || !listeners[CLIENT_SCHEDULER]))
		return false;
	return !layer_thread()->inside && shim_is_present() && !is_exempt(caller);
}

bool shim_is_listening(const void *caller)
{
	return __atomic_load_n(&listening, __ATOMIC_RELAXED) == SOME_LISTENERS &&
	       shim_concerns(SYNC_NO_OBJECT, NULL, caller);
}

static bool is_told(unsigned id, const struct sync *sync)
{
	return listeners[id] && (!sync->is_interpreters || id == CLIENT_SCHEDULER);
}

/*
 * Hooks use the heap, which the code that a signal interrupted may be in the middle of using.
 * Unwinding is slow, so a caller, a depth and a signal mask that proved harmless are remembered.
 */
static bool is_in_signal_handler(const struct sync *sync)
{
	static uint64_t harmless[256];
	sigset_t blocked = {0};

	if (pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || sigisemptyset(&blocked))
		return false;

	uint64_t key =
		rng_derive(rng_derive((uintptr_t)sync->caller, (uintptr_t)sync), blocked.__val[0]);
	uint64_t *known = &harmless[key % (sizeof(harmless) / sizeof(*harmless))];

	if (__atomic_load_n(known, __ATOMIC_RELAXED) == key)
		return false;
	if (unwind_finds_signal_frame())
		return true;
	__atomic_store_n(known, key, __ATOMIC_RELAXED);
	return false;
}

bool shim_before(struct sync *sync)
{
	bool signal_safe = sync->op == SYNC_POST || sync->op == SYNC_SLEEP ||
			   sync->type == SYNC_FUTEX || sync->type == SYNC_DESCRIPTOR;

	/* LeakSanitizer yields with the heap locked, and a thread's first entry takes memory. */
	if (sync->op == SYNC_YIELD && !layer_thread()->id)
		return false;
	if (!shim_concerns(sync->type, sync->object, sync->caller) ||
	    (signal_safe && is_in_signal_handler(sync)))
		return false;

	int saved = errno;

	sync->is_interpreters = is_within(&interpreter, sync->object);
	sync->thread = has_listeners() ? layer_enter() : NULL;
	if (sync->thread) {
		for (unsigned id = 0; id < CLIENT_COUNT; id++)
			if (is_told(id, sync) && listeners[id]->before)
				listeners[id]->before(sync);
		for (unsigned id = 0; id < CLIENT_COUNT; id++)
			if (is_told(id, sync) && listeners[id]->during)
				listeners[id]->during(sync);
		layer_leave();
	}
	errno = saved;
	return sync->thread;
}

void shim_after(struct sync *sync)
{
	int saved = errno;

	layer_enter();
	for (unsigned id = CLIENT_COUNT; id--;)
		if (is_told(id, sync) && listeners[id]->after)
			listeners[id]->after(sync);
	layer_leave();
	errno = saved;
	if (sync->cancels)
		pthread_exit(PTHREAD_CANCELED);
}

/* Both at once, for what is only announced. */
static void shim_tell(struct sync *sync)
{
	if (shim_before(sync))
		shim_after(sync);
}

void shim_watch_frees(enum client_id client, bool on)
{
	unsigned others = free_watchers & ~(1U << client);

	__atomic_store_n(&free_watchers, others | (unsigned)on << client, __ATOMIC_RELAXED);
}

/* The dynamic linker frees while it finds thread-local storage, so that is consulted last. */
static bool shim_wants_frees(const void *caller)
{
	return __atomic_load_n(&free_watchers, __ATOMIC_RELAXED) && shim_is_present() &&
	       !is_exempt(caller) && !layer_thread()->inside;
}

static void shim_tell_freeing(const char *name, void *start, size_t size)
{
	int saved = errno;
	struct freeing freeing = {name, start, size, layer_enter()};

	for (unsigned id = 0; id < CLIENT_COUNT; id++)
		if (free_watchers & 1U << id && listeners[id] && listeners[id]->freeing)
			listeners[id]->freeing(&freeing);
	layer_leave();
	errno = saved;
}

/* The calls that give memory back. */

HIDES(free)
HIDES(realloc)
HIDES(munmap)

/* So that LeakSanitizer does not blame the program for a block that a look-up has left. */
static void keep_reachable(void *block)
{
	static void *volatile kept[MAX_KEPT];
	static unsigned count;

	kept[__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED) % MAX_KEPT] = block;
	(void)kept[0];
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED void free(void *memory)
{
	if (!memory)
		return;
	if (is_looking_up) {
		keep_reachable(memory);
		return;
	}
	if (shim_wants_frees(__builtin_return_address(0)))
		shim_tell_freeing("free", memory, malloc_usable_size(memory));
	NEXT(free)(memory);
}

INTERPOSED void *realloc(void *memory, size_t size)
{
	if (memory && shim_wants_frees(__builtin_return_address(0)))
		shim_tell_freeing("realloc", memory, malloc_usable_size(memory));
	return NEXT(realloc)(memory, size);
}

INTERPOSED int munmap(void *start, size_t size)
{
	if (shim_wants_frees(__builtin_return_address(0)))
		shim_tell_freeing("munmap", start, size);
	return NEXT(munmap)(start, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The synchronisation calls that only need to be announced and passed on. */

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
		    !shim_concerns((struct sync){__VA_ARGS__}.type,                \
				   (struct sync){__VA_ARGS__}.object,              \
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
	bool listened = shim_before(&sync);                     \
                                                             \
	if (!sync.answered)                                  \
		call;                                        \
	if (listened)                                           \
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
WRAP(pthread, pthread_clockjoin_np, (pthread_t o, void **r, clockid_t c, const struct timespec *t),
     (o, r, c, t), ON(THREAD, JOIN), .deadline = t)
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

/* The calls that run a routine of the application's: starting a thread, and running once. */

#define LOADER_DEPTH 64

HIDES(pthread_create)
HIDES(thrd_create)
HIDES(pthread_once)
HIDES(call_once)

struct thread_start {
	void *(*routine)(void *);
	thrd_start_t c11_routine;
	void *argument;
	bool inside, of_runtime;
};

struct once {
	void (*routine)(void);
	struct sync sync;
};

static _Thread_local struct once *current_once;

/* A loader starts the runtimes, and so their threads, before any call has reached the layer. */
static bool is_in_loader(void)
{
	void *frames[LOADER_DEPTH];
	int count = layer_thread()->callbacks ? 0 : backtrace(frames, LOADER_DEPTH);
	Dl_info module;

	for (int i = 0; i < count; i++)
		if (dladdr(frames[i], &module) && strstr(module.dli_fname, "/libOpenCL.so"))
			return true;
	return false;
}

/* NULL if the thread need not start through the shim. */
static struct thread_start *prepare_start(struct thread_start thread_start)
{
	struct thread_start *copy;

	thread_start.inside = layer_thread()->inside;
	if (!thread_start.inside && !has_listeners())
		return NULL;
	thread_start.of_runtime = thread_start.inside
					  ? layer_thread()->call || layer_thread()->of_runtime
					  : is_in_loader();
	thread_start.inside |= thread_start.of_runtime;
	copy = malloc(sizeof(*copy));
	if (copy)
		*copy = thread_start;
	return copy;
}

static struct thread_start announce_start(struct thread_start *given)
{
	struct thread_start thread_start = *given;
	struct sync sync = {
		.op = SYNC_START, .type = SYNC_THREAD, .object = given, .name = "start"};

	layer_thread()->inside = thread_start.inside;
	layer_thread()->of_runtime = thread_start.of_runtime;
	shim_tell(&sync);
	free(given);
	return thread_start;
}

static void *start_posix(void *given)
{
	struct thread_start thread_start = announce_start(given);

	return thread_start.routine(thread_start.argument);
}

static int start_c11(void *given)
{
	struct thread_start thread_start = announce_start(given);

	return thread_start.c11_routine(thread_start.argument);
}

static void end_creation(struct sync *sync)
{
	if (sync->thread)
		shim_after(sync);
	if (sync->result)
		free(sync->object);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			      void *(*routine)(void *), void *argument)
{
	struct thread_start *thread_start =
		prepare_start((struct thread_start){.routine = routine, .argument = argument});
	struct sync sync = SYNC_CALL(pthread_create, .op = SYNC_CREATE, .type = SYNC_THREAD,
				     .object = thread_start);

	if (!thread_start)
		return NEXT(pthread_create)(thread, attributes, routine, argument);
	if (!thread_start->inside)
		shim_before(&sync);
	sync.result = NEXT(pthread_create)(thread, attributes, start_posix, thread_start);
	end_creation(&sync);
	return sync.result;
}

INTERPOSED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	struct thread_start *thread_start =
		prepare_start((struct thread_start){.c11_routine = routine, .argument = argument});
	struct sync sync = SYNC_CALL(thrd_create, .op = SYNC_CREATE, .type = SYNC_THREAD,
				     .object = thread_start);
	int returned;

	if (!thread_start)
		return NEXT(thrd_create)(thread, routine, argument);
	if (!thread_start->inside)
		shim_before(&sync);
	returned = NEXT(thrd_create)(thread, start_c11, thread_start);
	sync.result = returned == thrd_success ? 0 : EAGAIN;
	end_creation(&sync);
	return returned;
}

/* Nothing runs between the setting of current_once and this, so it cannot have changed. */
static void run_once(void)
{
	struct once once = *current_once;

	once.routine();
	once.sync.op = SYNC_ONCE_RAN;
	shim_tell(&once.sync);
}

INTERPOSED int pthread_once(pthread_once_t *flag, void (*routine)(void))
{
	struct once once = {routine, SYNC_CALL(pthread_once, .op = SYNC_ONCE,
					       .type = SYNC_ONCE_FLAG, .object = flag)};

	if (!shim_before(&once.sync))
		return NEXT(pthread_once)(flag, routine);
	current_once = &once;
	once.sync.result = NEXT(pthread_once)(flag, run_once);
	current_once = NULL;
	shim_after(&once.sync);
	return once.sync.result;
}

INTERPOSED void call_once(once_flag *flag, void (*routine)(void))
{
	struct once once = {routine, SYNC_CALL(call_once, .op = SYNC_ONCE, .type = SYNC_ONCE_FLAG,
					       .object = flag)};

	if (!shim_before(&once.sync)) {
		NEXT(call_once)(flag, routine);
		return;
	}
	current_once = &once;
	NEXT(call_once)(flag, run_once);
	current_once = NULL;
	shim_after(&once.sync);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
