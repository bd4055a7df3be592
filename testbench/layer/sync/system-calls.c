/*
 * The shim's part for threads that wait for each other through the kernel: with futexes, as C++'s
 * futures, TBB and GLib do, and with pipes, sockets and eventfds.
 */
#include "config.h"

/* With it, glibc's headers would define some of these functions themselves. */
#undef _FORTIFY_SOURCE

#include "testbench/layer/sync/interpose.h"
#include "testbench/layer/sync/shim.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MS_PER_SECOND 1000
#define NS_PER_MS 1000000L
#define NS_PER_US 1000L

HIDES(syscall)
HIDES(read)
HIDES(recv)
HIDES(eventfd_read)
HIDES(write)
HIDES(send)
HIDES(eventfd_write)
HIDES(poll)
HIDES(ppoll)
HIDES(select)
HIDES(epoll_wait)

/* The arguments of a futex call. Like syscall() itself, this takes as many as any call has. */
enum {
	WORD,
	OPERATION,
	VALUE,
	TIMEOUT,
	OTHER_WORD,
	BITS,
	ARGUMENTS
};

static long pass_on(long number, const long *given)
{
	return NEXT(syscall)(number, given[WORD], given[OPERATION], given[VALUE], given[TIMEOUT],
			     given[OTHER_WORD], given[BITS]);
}

static long futex_wait(struct sync *sync, const long *given)
{
	sync->op = SYNC_FUTEX_WAIT;
	sync->deadline = (const struct timespec *)given[TIMEOUT];
	if (!shim_before(sync))
		return pass_on(SYS_futex, given);
	if (!sync->answered)
		sync->result = pass_on(SYS_futex, given) < 0 ? errno : 0;
	shim_after(sync);
	if (sync->result)
		errno = sync->result;
	return sync->result ? -1 : 0;
}

static long futex_wake(struct sync *sync, const long *given)
{
	sync->op = SYNC_FUTEX_WAKE;

	bool listened = shim_before(sync);
	long woken = pass_on(SYS_futex, given);

	if (listened)
		shim_after(sync);
	return woken < 0 ? woken : woken + sync->n_woken;
}

static long futex(const long *given, const void *caller)
{
	struct sync sync = {.name = "futex",
			    .caller = caller,
			    .type = SYNC_FUTEX,
			    .object = (void *)given[WORD],
			    .count = (unsigned)given[VALUE],
			    .bits = FUTEX_BITSET_MATCH_ANY,
			    .may_be_shared = !(given[OPERATION] & FUTEX_PRIVATE_FLAG)};

	switch ((int)given[OPERATION] & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
		sync.relative = true;
		return futex_wait(&sync, given);
	case FUTEX_WAIT_BITSET:
		sync.bits = (uint32_t)given[BITS];
		return futex_wait(&sync, given);
	case FUTEX_WAKE_BITSET:
		sync.bits = (uint32_t)given[BITS];
		return futex_wake(&sync, given);
	case FUTEX_REQUEUE:
	case FUTEX_CMP_REQUEUE:
	case FUTEX_WAKE_OP:
		/* Any waiter may wake for no reason, so it is right to wake all instead. */
		sync.count = INT_MAX;
		sync.mutex = (void *)given[OTHER_WORD];
		/* fall through */
	case FUTEX_WAKE:
		return futex_wake(&sync, given);
	default:
		return pass_on(SYS_futex, given);
	}
}

/*
 * What stands for the way that data takes through @p fd, or NULL for a file or a device. Only the
 * ends of a pipe can be told to belong together, so all sockets count as one, as do all eventfds.
 */
static void *find_channel(int fd, bool *is_socket)
{
	static char sockets, eventfds;
	int saved = errno;
	struct stat status;
	bool is_open = fstat(fd, &status) == 0;

	errno = saved;
	*is_socket = is_open && S_ISSOCK(status.st_mode);
	if (!is_open || *is_socket)
		return is_open ? &sockets : NULL;
	if (S_ISFIFO(status.st_mode))
		return (void *)~(uintptr_t)status.st_ino;
	return status.st_mode & S_IFMT ? NULL : &eventfds;
}

/* A socket may have a time limit of its own, so it is left to the kernel to wait for one. */
static bool begin_transfer(struct sync *sync, size_t size)
{
	if (!size || !shim_is_listening(sync->caller))
		return false;
	sync->object = find_channel(sync->fds->fd, &sync->attempt);
	return sync->object && shim_before(sync);
}

/* clang-format off */
#define TRANSFER(result_type, function, direction, size, parameters, arguments)                     \
	INTERPOSED result_type function parameters                                           \
	{                                                                                    \
		struct pollfd wanted = {.fd = fd, .events = POLLIN};                         \
		struct sync sync = SYNC_CALL(function, .op = SYNC_##direction,               \
					     .type = SYNC_DESCRIPTOR, .fds = &wanted, .count = 1); \
		bool listened = begin_transfer(&sync, size);                                 \
		/* NOLINTNEXTLINE(bugprone-macro-parentheses): they come in parentheses */ \
		result_type result = sync.cancels ? -1 : NEXT(function) arguments;           \
                                                                                             \
		sync.result = result < 0 ? errno : 0;                                        \
		if (listened)                                                                \
			shim_after(&sync);                                                   \
		return result;                                                               \
	}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses): libc's names are reserved */
TRANSFER(ssize_t, read, READ, size, (int fd, void *data, size_t size), (fd, data, size))
TRANSFER(ssize_t, recv, READ, size, (int fd, void *data, size_t size, int flags), (fd, data, size, flags))
TRANSFER(int, eventfd_read, READ, sizeof(*value), (int fd, eventfd_t *value), (fd, value))
TRANSFER(ssize_t, write, WRITE, size, (int fd, const void *data, size_t size), (fd, data, size))
TRANSFER(ssize_t, send, WRITE, size, (int fd, const void *data, size_t size, int flags), (fd, data, size, flags))
TRANSFER(int, eventfd_write, WRITE, sizeof(value), (int fd, eventfd_t value), (fd, value))
/* clang-format on */

INTERPOSED long syscall(long number, ...)
{
	long given[ARGUMENTS];
	va_list args;

	va_start(args, number);
	for (size_t i = 0; i < ARGUMENTS; i++)
		given[i] = va_arg(args, long);
	va_end(args);
	if (number != SYS_futex || layer_thread()->inside)
		return pass_on(number, given);
	return futex(given, __builtin_return_address(0));
}

#define POLL_CALL(function, ...) \
	SYNC_CALL(function, .op = SYNC_POLL, .type = SYNC_DESCRIPTOR, .relative = true, __VA_ARGS__)
#define AFTER_MS(ms)     \
	((ms) < 0 ? NULL \
		  : &(struct timespec){(ms) / MS_PER_SECOND, (ms) % MS_PER_SECOND * NS_PER_MS})

static void begin_poll(struct sync *sync)
{
	bool waits = !sync->deadline || sync->deadline->tv_sec || sync->deadline->tv_nsec;

	if (waits && shim_is_listening(sync->caller))
		shim_before(sync);
}

static int end_poll(struct sync *sync, int n_ready)
{
	sync->result = n_ready < 0 ? errno : n_ready ? 0 : ETIMEDOUT;
	if (sync->thread)
		shim_after(sync);
	return n_ready;
}

INTERPOSED int poll(struct pollfd *fds, nfds_t count, int ms)
{
	struct sync sync =
		POLL_CALL(poll, .fds = fds, .count = (unsigned)count, .deadline = AFTER_MS(ms));

	begin_poll(&sync);
	return end_poll(&sync, NEXT(poll)(fds, count, sync.answered ? 0 : ms));
}

INTERPOSED int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *limit,
		     const sigset_t *mask)
{
	struct sync sync =
		POLL_CALL(ppoll, .fds = fds, .count = (unsigned)count, .deadline = limit);

	/* Only the kernel can wait with other signals blocked. */
	if (!mask)
		begin_poll(&sync);
	return end_poll(&sync, NEXT(ppoll)(fds, count,
					   sync.answered ? &(struct timespec){0} : limit, mask));
}

INTERPOSED int epoll_wait(int fd, struct epoll_event *events, int most, int ms)
{
	struct pollfd wanted = {.fd = fd, .events = POLLIN};
	struct sync sync =
		POLL_CALL(epoll_wait, .fds = &wanted, .count = 1, .deadline = AFTER_MS(ms));

	begin_poll(&sync);
	return end_poll(&sync, NEXT(epoll_wait)(fd, events, most, sync.answered ? 0 : ms));
}

static int event_if_in(const fd_set *set, int fd, int event)
{
	return set && FD_ISSET(fd, set) ? event : 0;
}

INTERPOSED int select(int end, fd_set *readable, fd_set *writable, fd_set *urgent,
		      struct timeval *limit)
{
	enum {
		MOST = 64
	};
	struct pollfd fds[MOST];
	struct timespec time = {limit ? limit->tv_sec : 0, limit ? limit->tv_usec * NS_PER_US : 0};
	struct sync sync = POLL_CALL(select, .fds = fds, .deadline = limit ? &time : NULL);
	bool fits = end <= FD_SETSIZE && shim_is_listening(sync.caller);

	for (int fd = 0; fits && fd < end; fd++) {
		int events = event_if_in(readable, fd, POLLIN) |
			     event_if_in(writable, fd, POLLOUT) | event_if_in(urgent, fd, POLLPRI);

		if (events)
			fds[sync.count++] = (struct pollfd){.fd = fd, .events = (short)events};
		fits = sync.count < MOST;
	}
	if (fits)
		begin_poll(&sync);

	int n_ready = NEXT(select)(end, readable, writable, urgent,
				   sync.answered ? &(struct timeval){0} : limit);

	if (!n_ready && limit)
		*limit = (struct timeval){0};
	return end_poll(&sync, n_ready);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
