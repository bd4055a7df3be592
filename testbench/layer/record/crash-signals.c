#include "config.h"

#include "testbench/layer/record/crash-signals.h"

#include "testbench/layer/core/unwind.h"
#include "testbench/layer/record/crash-record.h"
#include "testbench/layer/sync/interpose.h"
#include "testbench/protocol/thread-table-format.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

HIDES(sigaction)
HIDES(signal)
HIDES(__sysv_signal)
HIDES(exit)
HIDES(quick_exit)
HIDES(_exit)

struct range {
	uintptr_t start, size;
};

/* What the program has set for each signal of a crash. */
static struct sigaction actions[NSIG];
static bool actions_locked;
/* The process whose actions they are: the child of a vfork() shares this memory. */
static pid_t owner;

/* A sanitizer's handler ends the process by a system call of its own, which cannot be seen. */
static sighandler_t sanitizers[NSIG];
static struct range abort_code;

/* A return address that is on the stack while the layer's handler runs. */
static uintptr_t in_handler;
/* The last signal that went to a handler which has not returned. It may have jumped out. */
static _Thread_local int unreturned __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void find_abort_and_sanitizers(void)
{
	void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
	void *start = libc ? dlsym(libc, "abort") : NULL;
	bool is_sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
	const ElfW(Sym) *symbol = NULL;
	struct sigaction action;
	Dl_info module;

	if (start && dladdr1(start, &module, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
		abort_code = (struct range){(uintptr_t)start, symbol->st_size + 1};
	for (int number = 1; is_sanitized && number < NSIG; number++)
		if (signal_is_crash(number) && NEXT(sigaction)(number, NULL, &action) == 0)
			sanitizers[number] = action.sa_handler;
	dlerror();
}

/* Handlers take this lock too, so none may run on the thread that holds it. */
static void lock_actions(sigset_t *former)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, former);
	while (__atomic_test_and_set(&actions_locked, __ATOMIC_ACQUIRE))
		;
}

static void unlock_actions(const sigset_t *former)
{
	__atomic_clear(&actions_locked, __ATOMIC_RELEASE);
	pthread_sigmask(SIG_SETMASK, former, NULL);
}

static bool seek(uintptr_t address, uintptr_t top, void *data)
{
	struct range *range = data;

	(void)top;
	if (address - range->start < range->size)
		range->size = 0;
	return range->size;
}

static bool is_on_stack(struct range code)
{
	return code.size && unwind_walk(seek, &code) && !code.size;
}

static void on_signal(int number, siginfo_t *info, void *context);

static void set_action(int number, const struct sigaction *action)
{
	struct sigaction ours = *action;

	actions[number] = *action;
	if (action->sa_handler == SIG_DFL)
		ours.sa_flags = SA_ONSTACK;
	/* To ignore a signal is passed on by exec, which a handler is not. */
	if (action->sa_handler != SIG_IGN) {
		ours.sa_sigaction = on_signal;
		ours.sa_flags = (int)((ours.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
	}
	NEXT(sigaction)(number, &ours, NULL);
}

static struct sigaction take_action(int number)
{
	sigset_t mask;

	lock_actions(&mask);

	struct sigaction action = actions[number];

	if (action.sa_flags & SA_RESETHAND && owner == getpid())
		set_action(number, &(struct sigaction){.sa_handler = SIG_DFL});
	unlock_actions(&mask);
	return action;
}

/* As far from NULL as an element of a large array is. */
#define NEAR_NULL ((uintptr_t)1 << 26)

static _Thread_local bool is_near_null __attribute__((tls_model("initial-exec")));

static void record(int number, bool handled)
{
	int saved = errno;

	if (owner == getpid())
		crash_record(number, in_handler, handled, is_near_null);
	errno = saved;
}

__attribute__((noinline)) static void handle(int number, siginfo_t *info, void *context)
{
	struct sigaction action = take_action(number);

	in_handler = (uintptr_t)__builtin_return_address(0);
	is_near_null = number == SIGSEGV && info->si_code == SEGV_MAPERR &&
		       (uintptr_t)info->si_addr < NEAR_NULL;
	if (action.sa_handler == SIG_IGN)
		return;
	if (action.sa_handler == SIG_DFL) {
		record(number, false);
		NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
		raise(number);
		return;
	}
	if (action.sa_handler == sanitizers[number])
		record(number, true);
	unreturned = number;
	/* Some handlers read the context without having asked for it. */
	action.sa_sigaction(number, info, context);
	if (number == SIGABRT && is_on_stack(abort_code))
		record(number, false);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int outer = unreturned;

	handle(number, info, context);
	unreturned = outer;
}

void crash_signals_take_over(void)
{
	struct sigaction action;
	sigset_t mask;

	if (owner)
		return;
	lock_actions(&mask);
	__atomic_store_n(&owner, getpid(), __ATOMIC_RELAXED);
	for (int number = 1; number < NSIG; number++)
		if (signal_is_crash(number) && NEXT(sigaction)(number, NULL, &action) == 0)
			set_action(number, &action);
	unlock_actions(&mask);
}

void crash_signals_forked(void)
{
	actions_locked = false;
	if (owner)
		owner = getpid();
}

static bool is_taken_over(int number)
{
	return signal_is_crash(number) && __atomic_load_n(&owner, __ATOMIC_RELAXED) == getpid();
}

static struct sigaction swap_action(int number, const struct sigaction *action)
{
	struct sigaction wanted = action ? *action : (struct sigaction){0};
	sigset_t mask;

	lock_actions(&mask);

	struct sigaction former = actions[number];

	/* What got round the layer to read the action has the layer's handler to put back. */
	if (action)
		set_action(number, wanted.sa_sigaction == on_signal ? &former : &wanted);
	unlock_actions(&mask);
	return former;
}

static sighandler_t swap_handler(int number, sighandler_t handler, unsigned flags)
{
	struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};

	return swap_action(number, &action).sa_handler;
}

static void note_exit(void)
{
	if (unreturned && is_on_stack((struct range){in_handler, 1}))
		record(unreturned, true);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *former)
{
	if (!is_taken_over(number))
		return NEXT(sigaction)(number, action, former);

	struct sigaction replaced = swap_action(number, action);

	if (former)
		*former = replaced;
	return 0;
}

INTERPOSED sighandler_t signal(int number, sighandler_t handler)
{
	if (!is_taken_over(number) || handler == SIG_ERR)
		return NEXT(signal)(number, handler);
	return swap_handler(number, handler, SA_RESTART);
}

/* What signal() is in strict ISO C. */
INTERPOSED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
	if (!is_taken_over(number) || handler == SIG_ERR)
		return NEXT(__sysv_signal)(number, handler);
	return swap_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

INTERPOSED void exit(int status)
{
	note_exit();
	NEXT(exit)(status);
	__builtin_unreachable();
}

INTERPOSED void quick_exit(int status)
{
	note_exit();
	NEXT(quick_exit)(status);
	__builtin_unreachable();
}

INTERPOSED void _exit(int status)
{
	note_exit();
	NEXT(_exit)(status);
	__builtin_unreachable();
}

INTERPOSED void _Exit(int status)
{
	_exit(status);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
