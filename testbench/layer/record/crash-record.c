#include "config.h"

#include "testbench/layer/record/crash-record.h"

#include "testbench/layer/core/unwind.h"
#include "testbench/layer/sync/shim.h"
#include "testbench/layer/sync/thread-table.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How far up the stack the layer's handler is looked for. */
#define MAX_WALKED 256
#define NAP_NANOSECONDS 10000000
#define MAX_NAPS 100

/* Static, since the program's alternate signal stack may be small. */
static struct {
	struct thread_table_crash *crash;
	uintptr_t handler;
	uintptr_t addresses[THREAD_TABLE_CRASH_FRAMES];
	size_t count, walked;
	bool is_past_handler;

	const char *last_name;
	uint32_t last_path, used; /* offsets in the thread table's `paths` */
	char path[PATH_MAX];
} walk;

static bool visit(uintptr_t address, uintptr_t top, void *unused)
{
	(void)top;
	(void)unused;
	/* A handler may raise the signal again, so the outermost is the one that counts. */
	if (address == walk.handler) {
		walk.count = 0;
		walk.is_past_handler = true;
	} else if (walk.count < THREAD_TABLE_CRASH_FRAMES) {
		/*
		 * After the return to the kernel comes the instruction itself, not one behind it.
		 */
		walk.addresses[walk.count] = address + (walk.is_past_handler && walk.count == 1);
		walk.count++;
	}
	return ++walk.walked < MAX_WALKED;
}

/* 0 if there is no room for it. */
static uint32_t store_path(const char *name)
{
	if (name == walk.last_name)
		return walk.last_path;

	const char *path = realpath(name[0] ? name : "/proc/self/exe", walk.path) ?: name;
	size_t size = strlen(path) + 1;

	if (size > sizeof(walk.crash->paths) - walk.used)
		return 0;
	memcpy(walk.crash->paths + walk.used, path, size);
	walk.last_name = name;
	walk.last_path = walk.used;
	walk.used += (uint32_t)size;
	return walk.last_path;
}

static int add_frame(struct dl_phdr_info *info, size_t size, void *address)
{
	uintptr_t offset = *(uintptr_t *)address - info->dlpi_addr;

	(void)size;
	for (unsigned i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

		if (segment->p_type != PT_LOAD || offset - segment->p_vaddr > segment->p_memsz)
			continue;
		walk.crash->frames[walk.crash->n_frames] =
			(struct thread_table_frame){offset, store_path(info->dlpi_name)};
		walk.crash->n_frames++;
		return 1;
	}
	return 0;
}

/* Another thread has crashed first, and ending the process now would cost its stack. */
static void await_record(const struct thread_table_crash *crash)
{
	static const struct timespec nap = {.tv_nsec = NAP_NANOSECONDS};

	for (int i = 0; i < MAX_NAPS && !__atomic_load_n(&crash->is_whole, __ATOMIC_ACQUIRE); i++)
		syscall(SYS_nanosleep, &nap, NULL);
}

void crash_record(int signal, uintptr_t handler, bool handled, bool is_near_null)
{
	struct thread_table_crash *crash = &thread_table_header()->crash;
	const struct thread *thread = layer_thread();
	int32_t none = 0;

	if (!thread_table_is_open())
		return;
	if (!__atomic_compare_exchange_n(&crash->signal, &none, signal, false, __ATOMIC_RELAXED,
					 __ATOMIC_RELAXED)) {
		await_record(crash);
		return;
	}
	crash->thread = thread->id;
	crash->in_runtime = !thread->id && (thread->inside || !shim_is_present());
	crash->in_call = thread->call && !thread->callbacks;
	crash->handled = handled;
	crash->is_near_null = is_near_null;
	walk.crash = crash;
	walk.handler = handler;
	walk.used = 1;
	unwind_walk(visit, NULL);
	for (size_t i = 0; i < walk.count; i++)
		dl_iterate_phdr(add_frame, &walk.addresses[i]);
	__atomic_store_n(&crash->is_whole, true, __ATOMIC_RELEASE);
}
