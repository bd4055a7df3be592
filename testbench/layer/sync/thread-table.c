#include "config.h"

#include "testbench/layer/sync/thread-table.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/violation.h"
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
#include <sys/resource.h>
#include <unistd.h>

#define MAX_SLOTS 32768
#define SLOTS_A_STEP 32

struct board {
	struct board_header header;
	struct board_thread slots[MAX_SLOTS];
};

static struct board *board;
static bool tried;
static char folder[PATH_MAX], path[PATH_MAX + NAME_MAX];
static uint32_t *vacancies;
static size_t n_vacancies;

/* The application may clear its environment later. */
__attribute__((constructor)) static void find_folder(void)
{
	const char *given = getenv(JOURNAL_FOLDER_VARIABLE);

	snprintf(folder, sizeof(folder), "%s", given ? given : "");
}

/* Space is claimed beforehand, since a store to a full disk would raise SIGBUS. */
static int reserve(int fd, uint32_t n_slots)
{
	size_t size = sizeof(struct board_header) + n_slots * sizeof(struct board_thread);
	struct rlimit limit;

	if (fd < 0)
		return errno;
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
		return EFBIG;
	return posix_fallocate(fd, 0, (off_t)size);
}

static int map(int fd)
{
	void *mapped = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (mapped == MAP_FAILED)
		return errno;
	board = mapped;
	return 0;
}

/* No descriptor is kept, since the application might close it. */
static bool grow(uint32_t n_slots)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	int error = reserve(fd, n_slots);

	if (!error && !board)
		error = map(fd);
	if (fd >= 0)
		close(fd);
	if (error)
		journal_fail(error);
	pthread_setcancelstate(cancel_state, NULL);
	return !error;
}

bool board_open(void)
{
	if (tried || !folder[0])
		return false;
	tried = true;
	snprintf(path, sizeof(path), "%s/%d-%" PRIu64 ".board", folder, getpid(), clock_now());

	const char *name = basename(path);

	if (!grow(SLOTS_A_STEP))
		return false;
	journal_write(JOURNAL_BOARD, name, strlen(name) + 1, NULL, 0);

	int error = exit_status_link_board(folder, name);

	if (error)
		journal_fail(error);
	return true;
}

const char *board_folder(void)
{
	return folder[0] ? folder : NULL;
}

bool board_is_open(void)
{
	return board;
}

void board_abandon(void)
{
	if (board)
		munmap(board, sizeof(*board));
	board = NULL;
	tried = false;
	n_vacancies = 0;
}

struct board_header *board_header(void)
{
	static struct board_header unseen;

	return board ? &board->header : &unseen;
}

/* Counts from 1; 0 if there is no room. */
static uint32_t take_slot(void)
{
	uint32_t used = board->header.n_slots;

	if (n_vacancies)
		return vacancies[--n_vacancies];
	if (used == MAX_SLOTS)
		breach_unchecked("deadlocks among the threads beyond the first 32,768");
	if (used == MAX_SLOTS || (used && used % SLOTS_A_STEP == 0 && !grow(used + SLOTS_A_STEP)))
		return 0;
	return ++board->header.n_slots;
}

static void count_change(void)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	__atomic_store_n(&board->header.changes, board->header.changes + 1, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

void board_show(uint32_t *slot, const struct board_thread *thread)
{
	if (board && !*slot && thread->life != BOARD_VACANT)
		*slot = take_slot();
	if (!board || !*slot)
		return;
	count_change();
	memcpy(&board->slots[*slot - 1], thread,
	       offsetof(struct board_thread, held) + thread->n_held * sizeof(*thread->held));
	count_change();
	if (thread->life == BOARD_VACANT) {
		*LAYER_PUSH(vacancies, n_vacancies) = *slot;
		*slot = 0;
	}
}
