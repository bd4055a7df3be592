#include "config.h"

#include "testbench/protocol/exit-status.h"

#include "testbench/protocol/thread-table-format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void name_link(char path[PATH_MAX], const char *folder, int pid)
{
	snprintf(path, PATH_MAX, "%s/%d.running", folder, pid);
}

int exit_status_link_thread_table(const char *folder, const char *name)
{
	char path[PATH_MAX];

	name_link(path, folder, getpid());
	unlink(path); /* a process keeps its id across exec */
	return symlink(name, path) == 0 ? 0 : errno;
}

void exit_status_store(const char *folder, int pid, int signal)
{
	int saved = errno, cancel_state;
	int32_t value = signal;
	char path[PATH_MAX];

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	name_link(path, folder, pid);

	int fd = signal ? open(path, O_WRONLY | O_CLOEXEC) : -1;

	if (fd >= 0) {
		(void)!pwrite(fd, &value, sizeof(value),
			      offsetof(struct thread_table_header, killed_by));
		close(fd);
	}
	unlink(path); /* ids come round again */
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved;
}

static void name_mark(char path[PATH_MAX], const char *folder, int signal)
{
	snprintf(path, PATH_MAX, "%s/sent-%d", folder, signal);
}

void exit_status_note_sent(const char *folder, int signal)
{
	int saved = errno;
	char path[PATH_MAX];

	name_mark(path, folder, signal);
	mknod(path, S_IFREG | 0600, 0);
	errno = saved;
}

bool exit_status_was_sent(const char *folder, int signal)
{
	char path[PATH_MAX];

	name_mark(path, folder, signal);
	return access(path, F_OK) == 0;
}

void exit_status_note_unfollowed(const char *folder, const char *program)
{
	int saved = errno;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" UNFOLLOWED_PREFIX "%.200s", folder, basename(program));
	mknod(path, S_IFREG | 0600, 0);
	errno = saved;
}
