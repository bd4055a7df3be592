/*
 * A lock that neither the shim nor a race detector takes for an edge between the program's threads.
 * It holds its owner's process id, so a forked child finds it free.
 */
#ifndef SIM_RUNTIME_FUTEX_LOCK_H
#define SIM_RUNTIME_FUTEX_LOCK_H

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline void futex_lock(int *word)
{
	for (int pid = getpid(); __atomic_exchange_n(word, pid, __ATOMIC_ACQUIRE) == pid;)
		syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, pid, NULL);
}

static inline void futex_unlock(int *word)
{
	__atomic_store_n(word, 0, __ATOMIC_RELEASE);
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

#endif
