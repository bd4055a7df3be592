/*
 * Preloaded, it counts the calls that change files, in all processes. Number $DISK_ERROR_AT is cut
 * short: by a kill if $DISK_ERROR is "kill", else by a disk that stays full. The count is the size
 * of the file $DISK_ERROR_COUNTER.
 */
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

static bool is_due(void)
{
	int fd = open(setting("DISK_ERROR_COUNTER"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
		      0600);
	off_t count = syscall(SYS_write, fd, ".", 1) == 1 ? lseek(fd, 0, SEEK_CUR) : 0;
	long at = strtol(setting("DISK_ERROR_AT"), NULL, 10);

	close(fd);
	return strcmp(setting("DISK_ERROR"), "kill") == 0 ? count == at : count >= at;
}

static int strike(void)
{
	if (strcmp(setting("DISK_ERROR"), "kill") == 0)
		raise(SIGKILL);
	errno = ENOSPC;
	return -1;
}

ssize_t write(int fd, const void *data, size_t size)
{
	struct stat status;

	if (fd <= STDERR_FILENO || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || !is_due())
		return syscall(SYS_write, fd, data, size);
	syscall(SYS_write, fd, data, size / 2);
	return strike();
}

int fsync(int fd)
{
	(void)fd;
	return is_due() ? strike() : 0;
}

int renameat2(int from_dir, const char *from, int to_dir, const char *to, unsigned int flags)
{
	return is_due() ? strike() : (int)syscall(SYS_renameat2, from_dir, from, to_dir, to, flags);
}

int rename(const char *from, const char *to)
{
	return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}
