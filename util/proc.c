#include "config.h"

#include "util/proc.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PATH_BYTES 64
#define LINE_BYTES 256

/* @p line is left empty if the file cannot be read. */
static void read_start(const char *path, char line[LINE_BYTES])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, line, LINE_BYTES - 1);

	line[length > 0 ? length : 0] = '\0';
	if (fd >= 0)
		close(fd);
}

struct proc_stat proc_stat_read(const char *path)
{
	char line[LINE_BYTES];

	read_start(path, line);

	/* After the name, which may hold anything, come a space, the state and the parent. */
	const char *name_end = strrchr(line, ')');

	if (!name_end || strlen(name_end) < sizeof(") S "))
		return (struct proc_stat){0};
	return (struct proc_stat){name_end[2], (pid_t)strtol(name_end + 3, NULL, 10)};
}

void proc_read_numbers(pid_t pid, pid_t thread, const char *name, uint64_t *numbers, size_t count)
{
	char path[PATH_BYTES], line[LINE_BYTES], *rest = line;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, thread, name);
	read_start(path, line);
	for (size_t i = 0; i < count; i++)
		numbers[i] = strtoull(rest, &rest, 0);
}

bool proc_memory_is_private(pid_t pid, uint64_t address)
{
	char path[PATH_BYTES], *line = NULL, *rest;
	bool found = false;
	size_t room = 0;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);

	FILE *maps = fopen(path, "re");

	while (maps && !found && getline(&line, &room, maps) > 0) {
		uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

		found = address >= start && address < end &&
			strncmp(rest, " rw-p", strlen(" rw-p")) == 0;
	}
	free(line);
	if (maps)
		fclose(maps);
	return found;
}

bool proc_thread_awaits_sibling(pid_t pid, pid_t thread)
{
	enum {
		CALL,
		ADDRESS,
		OPERATION,
		VALUE,
		TIMEOUT,
		WORDS
	};
	uint64_t words[WORDS];

	proc_read_numbers(pid, thread, "syscall", words, WORDS);

	int command = (int)words[OPERATION] & FUTEX_CMD_MASK;

	if (words[CALL] != SYS_futex || words[TIMEOUT] ||
	    (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET))
		return false;
	/* pthread_join() does not say that its futex is private, and a damaged lock may not. */
	return words[OPERATION] & FUTEX_PRIVATE_FLAG || proc_memory_is_private(pid, words[ADDRESS]);
}
