/* The race detector as a client of the layer, and the hooks by which instrumented code calls it. */
#include "config.h"

#include "testbench/layer/checks/races/atomic-edges.h"
#include "testbench/layer/checks/races/call-path.h"
#include "testbench/layer/checks/races/race-detect.h"
#include "testbench/layer/checks/races/watched-region.h"
#include "testbench/layer/core/client.h"
#include "testbench/layer/inject/scheduler/scheduler.h"
#include "testbench/layer/sync/shim.h"
#include "testbench/layer/sync/thread-state.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The main thread's may have no limit. */
#define MAX_STACK_BYTES ((size_t)64 << 20)
/* So many plain accesses make a scheduling point, or a spin on a variable would never end. */
#define PLAIN_RUN 2048
#define MAX_EARLY 256

struct extent {
	uintptr_t start;
	size_t size;
};

static struct race_counts unread_counts, *counts = &unread_counts;
static struct extent statics; /* empty until instrumented code is loaded */
static pthread_key_t end_key;
/* The other stages run an instrumented program too, with this client off. */
static enum {
	NOT_STARTED,
	OFF,
	ON
} state;
/* Code of the libraries whose constructors ran before the layer's own. */
static const void *early_code[MAX_EARLY];
static size_t n_early;
static uint64_t n_plain;
static struct vclock releases; /* of OpenCL objects */

static _Thread_local struct extent own_stack __attribute__((tls_model("initial-exec")));
static _Thread_local const volatile void *last_flag __attribute__((tls_model("initial-exec")));
static _Thread_local int saved_errno __attribute__((tls_model("initial-exec")));

static void leave_layer(void)
{
	errno = saved_errno;
	layer_leave();
}

/* The hooks run between any two of the target's statements, so they must not change errno. */
static bool enter_layer(void)
{
	int saved = errno;

	if (state == OFF || !shim_is_present() || !layer_enter())
		return false;
	saved_errno = saved;
	if (state != ON)
		leave_layer();
	return state == ON;
}

static void note(const struct data_access *access)
{
	counts->accesses += race_detect_access(access);
}

static int find_statics(struct dl_phdr_info *info, size_t size, void *code)
{
	uintptr_t start = UINTPTR_MAX, end = 0;
	bool has_code = false;

	(void)size;
	for (unsigned i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		uintptr_t first = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD)
			continue;
		has_code |= (uintptr_t)code - first < segment->p_memsz;
		if (segment->p_flags & PF_W) {
			start = first < start ? first : start;
			end = first + segment->p_memsz;
		}
	}
	if (has_code && end) {
		statics = (struct extent){start, end - start};
		race_detect_set_bias(info->dlpi_addr);
		if (!realpath(info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe",
			      counts->file))
			counts->file[0] = '\0';
	}
	return has_code;
}

/* A worker has one library at a time, and a program may have any number. */
static void watch_statics(const void *code)
{
	if (worker_api.clients.armed_by == ARMED_BY_WORKER)
		region_forget(statics.start, statics.size);
	dl_iterate_phdr(find_statics, (void *)code);
	region_add(REGION_STATICS, statics.start, statics.size);
	shim_watch_frees(CLIENT_RACES, true);
}

static void load(const void *caller)
{
	if (!shim_is_present()) {
		early_code[n_early < MAX_EARLY ? n_early++ : MAX_EARLY - 1] = caller;
		return;
	}
	if (!layer_enter())
		return;
	if (worker_api.block)
		worker_api.block->is_instrumented = true;
	if (state == ON)
		watch_statics(caller);
	layer_leave();
}

/* The layer's `thread_ended` hook is not called for the worker's threads. */
static void end_thread(void *unused)
{
	bool was_inside = layer_thread()->inside;

	(void)unused;
	layer_thread()->inside = true;
	layer_lock();
	region_forget(own_stack.start, own_stack.size);
	atomics_end_thread();
	call_path_end_thread();
	layer_unlock();
	layer_thread()->inside = was_inside;
}

static void begin_thread(void)
{
	pthread_attr_t attributes;
	void *lowest;
	size_t size;

	if (!enter_layer())
		return;
	call_path_begin_thread();
	if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
		pthread_attr_getstack(&attributes, &lowest, &size);
		pthread_attr_destroy(&attributes);
		own_stack.size = size < MAX_STACK_BYTES ? size : MAX_STACK_BYTES;
		own_stack.start = (uintptr_t)lowest + size - own_stack.size;
		region_add(REGION_STACK, own_stack.start, own_stack.size);
		pthread_setspecific(end_key, &own_stack);
	}
	leave_layer();
}

static void enter_function(const void *caller)
{
	if (!own_stack.size)
		begin_thread();
	call_path_enter(caller);
}

/*
 * A volatile variable on the thread's own stack is mostly the counter of a delay. A flag may be
 * volatile only where it is polled, and a thread must be able to get between that and the store.
 */
static bool may_be_flag(const struct data_access *access)
{
	if (access->flags & DATA_VOLATILE &&
	    (uintptr_t)access->address - own_stack.start >= own_stack.size)
		last_flag = access->address;
	return access->address == last_flag;
}

static void access_memory(const struct data_access *access)
{
	if (!enter_layer())
		return;

	bool is_flag = may_be_flag(access);

	counts->unlocked += is_flag;
	if (is_flag || ++n_plain % PLAIN_RUN == 0 || schedule_stops_at(access->caller))
		schedule_access("an access", (const void *)access->address,
				is_flag ? access->size : 0, access->caller);
	note(access);
	leave_layer();
}

static bool begin_atomic(const volatile void *address, size_t size, const void *caller)
{
	if (!enter_layer())
		return false;
	counts->unlocked++;
	schedule_access("an atomic operation", (const void *)address, size, caller);
	return true;
}

static void end_atomic(const struct data_access *access, int order)
{
	atomics_acquire(access, order);
	note(access);
	atomics_release(access, order);
	leave_layer();
}

static void fence(int order)
{
	if (!enter_layer())
		return;
	atomics_fence(order);
	leave_layer();
}

static void futex(const void *word)
{
	if (!enter_layer())
		return;
	counts->bare_futex |= !atomics_order_through(word);
	leave_layer();
}

static void allocated(void *start, size_t size)
{
	if (!enter_layer())
		return;
	region_add(REGION_HEAP, (uintptr_t)start, size);
	leave_layer();
}

static size_t freeing(const void *start, const char *name, const void *caller)
{
	if (!enter_layer())
		return 0;

	const struct region *region = region_at((uintptr_t)start);
	size_t size = region && region->kind == REGION_HEAP ? region->end - (uintptr_t)start : 0;

	race_detect_freeing(&(struct data_access){start, size, DATA_WRITE, caller, name});
	region_forget((uintptr_t)start, size);
	leave_layer();
	return size;
}

const struct races_hooks clrig_races_hooks = {
	load,	    enter_function, call_path_leave, access_memory, begin_atomic,
	end_atomic, fence,	    futex,	     allocated,	    freeing,
};

/* Such as getline(), with a block that the target allocated. */
static void freed_by_others(const struct freeing *freed)
{
	region_forget((uintptr_t)freed->start, freed->size);
}

/* To make or destroy a lock is to write it. All else that is done to one is atomic. */
static void before_sync(struct sync *sync)
{
	bool writes = sync->op == SYNC_INIT || sync->op == SYNC_DESTROY;
	unsigned flags = writes ? DATA_WRITE : DATA_READ | DATA_ATOMIC;

	if (statics.size && sync->type >= SYNC_MUTEX && sync->type <= SYNC_ONCE_FLAG)
		race_detect_access(
			&(struct data_access){sync->object, 1, flags, sync->caller, sync->name});
}

static void arm(struct run_control *run)
{
	counts = &run->race_counts;
	n_plain = 0;
	race_detect_begin_scenario();
	while (n_early)
		watch_statics(early_code[--n_early]);
}

static void exempt(const void *start, size_t size)
{
	layer_lock();
	race_detect_exempt(start, size);
	layer_unlock();
}

static void enter(struct call *call)
{
	if (statics.size && call_shape(call->id) == SHAPE_RELEASE)
		vclock_join(&releases, &thread_state_self()->clock);
}

/* An object can be kept alive by others, so its destructor follows the releases of any. */
static void callback_begin(struct callback *callback)
{
	if (callback->kind == CALLBACK_MEM_DESTRUCTOR ||
	    callback->kind == CALLBACK_PROGRAM_DESTRUCTOR ||
	    callback->kind == CALLBACK_CONTEXT_DESTRUCTOR)
		vclock_join(&thread_state_self()->clock, &releases);
}

static void leave(struct call *call)
{
	if (!statics.size)
		return;
	race_detect_output(call, call->errcode, sizeof(cl_int));
	if (call->command && call->status == CL_SUCCESS) {
		cl_event *const *event = call_arg(call->id, &call->asked, "event");

		race_detect_output(call, event ? *event : NULL, sizeof(cl_event));
	}
}

static bool start(void)
{
	static const struct shim_listener listener = {.before = before_sync,
						      .freeing = freed_by_others};
	static const struct races_api api = {exempt};

	state = OFF;
	if (n_early && worker_api.block)
		worker_api.block->is_instrumented = true;
	if (!worker_api.clients.races || pthread_key_create(&end_key, end_thread) != 0)
		return false;
	state = ON;
	worker_api.races = &api;
	shim_listen(CLIENT_RACES, &listener);
	return true;
}

static struct client races = {
	.id = CLIENT_RACES,
	.name = "races",
	.start = start,
	.arm = arm,
	.enter = enter,
	.leave = leave,
	.callback_begin = callback_begin,
};
LAYER_CLIENT(races);
