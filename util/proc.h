/* What Linux says about a process or a thread. It needs only libc, so the layer can use it. */
#ifndef UTIL_PROC_H
#define UTIL_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct proc_stat {
	char state; /* such as 'R' for running, or 'S' for asleep */
	pid_t parent;
};

/* @p path names a `stat` file under /proc. Gives zeros if that cannot be read. */
struct proc_stat proc_stat_read(const char *path);

/* The numbers that begin a thread's file @p name; zeros where there are none. */
void proc_read_numbers(pid_t pid, pid_t thread, const char *name, uint64_t *numbers, size_t count);

/* Whether no other process can reach the memory at @p address. */
bool proc_memory_is_private(pid_t pid, uint64_t address);

/* Whether it waits, with no time limit, for what only another of the process's threads can do. */
bool proc_thread_awaits_sibling(pid_t pid, pid_t thread);

#endif
