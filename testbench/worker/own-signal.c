#include "config.h"

#include "testbench/worker/own-signal.h"

#include "util/interrupt.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
/* The layer may define it too. */
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static struct worker_shm *shared;
static pid_t worker;
static int n_earlier_modules;

static int count_module(struct dl_phdr_info *module, size_t size, void *count)
{
	(void)module;
	(void)size;
	++*(int *)count;
	return 0;
}

void own_signal_start(struct worker_shm *worker_shm)
{
	dl_iterate_phdr(count_module, &n_earlier_modules);
	worker = getpid();
	shared = worker_shm;
}

/* Whether a handler may only be passing on a signal from outside, as the runtime's do. */
static bool may_be_passed_on(int signal, const void *caller)
{
	struct link_map *module = NULL;
	int position = 0;
	sigset_t blocked;
	Dl_info info;

	if (pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, signal))
		return true;
	dladdr1(caller, &info, (void **)&module, RTLD_DL_LINKMAP);
	for (; module && module->l_prev; module = module->l_prev)
		position++;
	/* The first is clrig, to which a driver's tail call returns. */
	return position > 0 && position < n_earlier_modules;
}

/* @p target is as for kill(). A worker leads its process group. */
static void note(pid_t target, int signal, const void *caller)
{
	if (!shared || (target != worker && target != -worker && (target || getpgrp() != worker)))
		return;
	if ((signal == SIGKILL || interrupt_is_kind(signal)) && !may_be_passed_on(signal, caller))
		shared->own_signal = signal;
}

EXPORT int kill(pid_t pid, int sig)
{
	note(pid, sig, __builtin_return_address(0));
	return NEXT(kill)(pid, sig);
}

/* Handlers of crashes call this, so it must not wait for the dynamic linker's lock. */
EXPORT int raise(int sig)
{
	note(getpid(), sig, __builtin_return_address(0));
	return (int)syscall(SYS_tgkill, getpid(), gettid(), sig);
}

EXPORT int pthread_kill(pthread_t threadid, int signo)
{
	note(getpid(), signo, __builtin_return_address(0));
	return NEXT(pthread_kill)(threadid, signo);
}
