#include "config.h"

#include "testbench/layer/core/journal-write.h"

#include "testbench/layer/core/process-lifetime.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
	enum {
		UNOPENED,
		OPEN,
		CLOSED
	} state;
	char folder[PATH_MAX], path[PATH_MAX + 64];
	int fd;
	struct stat identity;
	off_t size;
} journal = {.fd = -1};

/* Read once, since the application may clear its environment. */
static bool find_folder(void)
{
	const char *folder = journal.folder[0] ? NULL : getenv(JOURNAL_FOLDER_VARIABLE);

	if (folder)
		snprintf(journal.folder, sizeof(journal.folder), "%s", folder);
	return journal.folder[0];
}

/* The application may have closed our descriptor, and given its number to a file of its own. */
static bool descriptor_is_ours(void)
{
	struct stat now;

	return journal.fd >= 0 && fstat(journal.fd, &now) == 0 &&
	       now.st_dev == journal.identity.st_dev && now.st_ino == journal.identity.st_ino;
}

/* Keeps clear of the standard streams, which the application may have closed. */
static int open_file(int flags)
{
	int fd = open(journal.path, O_WRONLY | O_CLOEXEC | flags, 0600);

	journal.fd = fd;
	if (fd >= 0 && fd <= STDERR_FILENO) {
		journal.fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		close(fd);
	}
	return journal.fd >= 0 && fstat(journal.fd, &journal.identity) == 0 ? 0 : errno;
}

void journal_fail(int error)
{
	char intact[sizeof(journal.path)];
	int32_t stored = error;

	if (journal.state == CLOSED || !find_folder())
		return;
	journal.state = CLOSED;
	snprintf(intact, sizeof(intact), "%s/" JOURNAL_INTACT_FILE, journal.folder);
	unlink(intact);
	/* The missing file tells of the failure; this only adds its cause. */
	if (journal.size && descriptor_is_ours())
		(void)!pwrite(journal.fd, &stored, sizeof(stored),
			      offsetof(struct journal_header, error));
}

/* Going past the limit would raise SIGXFSZ in the application. */
static bool exceeds_file_limit(size_t more)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
	       (rlim_t)journal.size + more > limit.rlim_cur;
}

/* Returns 0 or an errno. It uses up @p parts. */
static int append(struct iovec *parts, size_t count, size_t total)
{
	if (exceeds_file_limit(total))
		return EFBIG;
	while (total) {
		ssize_t written = pwritev(journal.fd, parts, (int)count, journal.size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			return written ? errno : ENOSPC;
		journal.size += written;
		total -= (size_t)written;
		for (size_t i = 0, left = (size_t)written; left && i < count; i++) {
			size_t used = left < parts[i].iov_len ? left : parts[i].iov_len;

			if (used)
				parts[i].iov_base = (char *)parts[i].iov_base + used;
			parts[i].iov_len -= used;
			left -= used;
		}
	}
	return 0;
}

static int create(void)
{
	struct journal_header header = {
		.version = JOURNAL_VERSION,
		.pid = getpid(),
		.parent_pid = getppid(),
		.started = clock_now(),
	};
	struct iovec part = {&header, sizeof(header)};
	int error = EEXIST;

	memcpy(header.magic, JOURNAL_MAGIC, sizeof(header.magic));
	/* A process keeps its id across exec, and ids come round again. */
	for (unsigned n = 1; error == EEXIST; n++) {
		snprintf(journal.path, sizeof(journal.path), "%s/%d-%u" JOURNAL_SUFFIX,
			 journal.folder, header.pid, n);
		error = open_file(O_CREAT | O_EXCL);
	}
	return error ? error : append(&part, 1, sizeof(header));
}

bool journal_begin(void)
{
	if (journal.state == UNOPENED && find_folder()) {
		int error = create();

		if (error) {
			journal_fail(error);
		} else {
			journal.state = OPEN;
			process_write_preamble();
		}
	}
	return journal.state == OPEN;
}

void journal_forked(void)
{
	if (descriptor_is_ours())
		close(journal.fd);
	journal.fd = -1;
	journal.size = 0;
	journal.state = UNOPENED;
}

static int write_record(uint32_t type, const struct iovec *parts, size_t count)
{
	static char zeros[JOURNAL_ALIGNMENT];
	struct journal_record_header header = {.type = type, .thread = layer_thread()->id};
	struct iovec all[JOURNAL_MAX_PARTS + 2] = {{&header, sizeof(header)}};
	size_t padding;
	int error;

	if (count > JOURNAL_MAX_PARTS)
		return EINVAL;
	for (size_t i = 0; i < count; i++) {
		all[i + 1] = parts[i];
		header.size += parts[i].iov_len;
	}
	padding = -header.size % JOURNAL_ALIGNMENT;
	all[count + 1] = (struct iovec){zeros, padding};
	error = descriptor_is_ours() ? 0 : open_file(0);
	return error ? error : append(all, count + 2, sizeof(header) + header.size + padding);
}

bool journal_write_parts(uint32_t type, const struct iovec *parts, size_t count)
{
	int saved = errno, cancel_state, error;

	/* A thread that was cancelled in the write would take the lock with it. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	error = journal_begin() ? write_record(type, parts, count) : 0;
	if (error)
		journal_fail(error);
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved;
	return journal.state == OPEN;
}

bool journal_write(uint32_t type, const void *head, size_t head_size, const void *tail,
		   size_t tail_size)
{
	struct iovec parts[] = {{(void *)head, head_size}, {(void *)tail, tail_size}};

	return journal_write_parts(type, parts, COUNT_OF(parts));
}
