#include "config.h"

#include "testbench/layer/sync/thread-table.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/violation.h"
#include "testbench/protocol/control-block.h"
#include "testbench/protocol/exit-status.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_SLOTS 32768
#define SLOTS_A_STEP 32

struct thread_table {
	struct thread_table_header header;
	struct thread_table_thread slots[MAX_SLOTS];
};

static struct thread_table *thread_table;
static bool tried;
static char folder[PATH_MAX], path[PATH_MAX + NAME_MAX];
static uint32_t *free_slots;
static size_t n_free_slots;

/* The application may clear its environment later. */
__attribute__((constructor)) static void find_folder(void)
{
	const char *given = getenv(JOURNAL_FOLDER_VARIABLE);

	snprintf(folder, sizeof(folder), "%s", given ? given : "");
}

static int reserve(int fd, uint32_t n_slots)
{
	size_t size =
		sizeof(struct thread_table_header) + n_slots * sizeof(struct thread_table_thread);

	return fd < 0 ? errno : mapped_file_reserve(fd, size);
}

static int map(int fd)
{
	void *mapped = mmap(NULL, sizeof(*thread_table), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (mapped == MAP_FAILED)
		return errno;
	thread_table = mapped;
	return 0;
}

/* No descriptor is kept, since the application might close it. */
static bool grow(uint32_t n_slots)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	int error = reserve(fd, n_slots);

	if (!error && !thread_table)
		error = map(fd);
	if (fd >= 0)
		close(fd);
	if (error)
		journal_fail(error);
	pthread_setcancelstate(cancel_state, NULL);
	return !error;
}

bool thread_table_open(void)
{
	if (tried || !folder[0])
		return false;
	tried = true;
	snprintf(path, sizeof(path), "%s/%d-%" PRIu64 ".threads", folder, getpid(), clock_now());

	const char *name = basename(path);

	if (!grow(SLOTS_A_STEP))
		return false;
	journal_write(JOURNAL_THREAD_TABLE, name, strlen(name) + 1, NULL, 0);

	int error = exit_status_link_thread_table(folder, name);

	if (error)
		journal_fail(error);
	return true;
}

const char *thread_table_folder(void)
{
	return folder[0] ? folder : NULL;
}

bool thread_table_is_open(void)
{
	return thread_table;
}

void thread_table_abandon(void)
{
	if (thread_table)
		munmap(thread_table, sizeof(*thread_table));
	thread_table = NULL;
	tried = false;
	n_free_slots = 0;
}

struct thread_table_header *thread_table_header(void)
{
	static struct thread_table_header unseen;

	return thread_table ? &thread_table->header : &unseen;
}

/* Counts from 1; 0 if there is no room. */
static uint32_t take_slot(void)
{
	uint32_t used = thread_table->header.n_slots;

	if (n_free_slots)
		return free_slots[--n_free_slots];
	if (used == MAX_SLOTS)
		violation_unchecked("deadlocks among the threads beyond the first 32,768");
	if (used == MAX_SLOTS || (used && used % SLOTS_A_STEP == 0 && !grow(used + SLOTS_A_STEP)))
		return 0;
	return ++thread_table->header.n_slots;
}

static void count_change(void)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	__atomic_store_n(&thread_table->header.changes, thread_table->header.changes + 1,
			 __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

void thread_table_show(uint32_t *slot, const struct thread_table_thread *thread)
{
	if (thread_table && !*slot && thread->state != THREAD_TABLE_FREE)
		*slot = take_slot();
	if (!thread_table || !*slot)
		return;
	count_change();
	memcpy(&thread_table->slots[*slot - 1], thread,
	       offsetof(struct thread_table_thread, held) + thread->n_held * sizeof(*thread->held));
	count_change();
	if (thread->state == THREAD_TABLE_FREE) {
		*LAYER_PUSH(free_slots, n_free_slots) = *slot;
		*slot = 0;
	}
}
