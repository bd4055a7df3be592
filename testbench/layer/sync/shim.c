/* Decides which interposed calls are the application's, and passes them to the listeners. */
#include "config.h"

#include "testbench/layer/sync/interpose.h"

#include "testbench/layer/core/unwind.h"
#include "util/rng.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>

#define MAX_EXEMPT 8

/* Found among the process's global symbols only if the layer was preloaded. */
INTERPOSED extern const char clrig_shim_marker;
const char clrig_shim_marker = 0;

static const struct shim_listener *listeners[CLIENT_COUNT];
static unsigned free_watchers; /* a bit for each client */
static bool present;

static enum {
	NOT_STARTED,
	HEARD,
	UNHEARD
} audience;

/* The code that the layer itself runs on. Hooks would re-enter it while it holds its locks. */
static struct range {
	uintptr_t start, end;
} exempt[MAX_EXEMPT];
static size_t n_exempt;

/*
 * Python's own state. Its global lock changes hands around every call, so it would order
 * everything, and watching it would cost more than all the rest.
 */
static struct range interpreter;

static bool is_within(const struct range *range, const void *address)
{
	return (uintptr_t)address >= range->start && (uintptr_t)address < range->end;
}

_Thread_local bool shim_is_looking_up __attribute__((tls_model("initial-exec")));

void *shim_next(void **cache, const char *name)
{
	void *next = __atomic_load_n(cache, __ATOMIC_RELAXED);

	if (next)
		return next;
	shim_is_looking_up = true;
	/* Where glibc has two kinds of condition variable, a plain look-up may give the old one. */
	if (strncmp(name, "pthread_cond_", strlen("pthread_cond_")) == 0)
		next = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
	if (!next)
		next = dlsym(RTLD_NEXT, name);
	shim_is_looking_up = false;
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

__attribute__((constructor)) static void look_around(void)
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

static void count_audience(void)
{
	bool heard = false;

	for (unsigned id = 0; id < CLIENT_COUNT; id++)
		heard |= listeners[id] != NULL;
	__atomic_store_n(&audience, heard ? HEARD : UNHEARD, __ATOMIC_RELAXED);
}

bool shim_is_heard(void)
{
	if (!shim_is_present())
		return false;
	if (__atomic_load_n(&audience, __ATOMIC_RELAXED) == NOT_STARTED && layer_enter()) {
		count_audience();
		layer_leave();
	}
	return __atomic_load_n(&audience, __ATOMIC_RELAXED) == HEARD;
}

bool shim_concerns(const void *object, const void *caller)
{
	return !layer_thread()->inside && shim_is_present() && !is_within(&interpreter, object) &&
	       !is_exempt(caller);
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
	bool signal_safe = sync->op == SYNC_POST || sync->op == SYNC_SLEEP;

	if (!shim_concerns(sync->object, sync->caller) ||
	    (signal_safe && is_in_signal_handler(sync)))
		return false;

	int saved = errno;

	sync->thread = shim_is_heard() ? layer_enter() : NULL;
	if (sync->thread) {
		for (unsigned id = 0; id < CLIENT_COUNT; id++)
			if (listeners[id] && listeners[id]->before)
				listeners[id]->before(sync);
		for (unsigned id = 0; id < CLIENT_COUNT; id++)
			if (listeners[id] && listeners[id]->during)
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
		if (listeners[id] && listeners[id]->after)
			listeners[id]->after(sync);
	layer_leave();
	errno = saved;
	if (sync->cancels)
		pthread_exit(PTHREAD_CANCELED);
}

void shim_tell(struct sync *sync)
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
bool shim_wants_frees(const void *caller)
{
	return __atomic_load_n(&free_watchers, __ATOMIC_RELAXED) && shim_is_present() &&
	       !is_exempt(caller) && !layer_thread()->inside;
}

void shim_tell_freeing(const char *name, void *start, size_t size)
{
	int saved = errno;
	struct freeing freeing = {name, start, size, layer_enter()};

	for (unsigned id = 0; id < CLIENT_COUNT; id++)
		if (free_watchers & 1U << id && listeners[id] && listeners[id]->freeing)
			listeners[id]->freeing(&freeing);
	layer_leave();
	errno = saved;
}
