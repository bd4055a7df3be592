#include "config.h"

#include "testbench/layer/memory/page-trap.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/memory/checksum.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* The table never moves, because a thread of the runtime's reads it without the lock. */
#define MAX_TRAPS 4096

static struct trap traps[MAX_TRAPS];
static size_t n_slots; /* those that have ever been used */
static struct sigaction former;

const struct trap *trap_find(const void *address, trap_fn *on_access)
{
	const struct trap *found = NULL;

	for (const struct trap *trap = traps; trap < traps + n_slots; trap++)
		if ((uintptr_t)address - (uintptr_t)trap->start < trap->size &&
		    (!on_access || trap->on_access == on_access) &&
		    (!found || trap->size < found->size))
			found = trap;
	return found;
}

static void pass_on(int number, siginfo_t *info, void *context)
{
	if (former.sa_handler == SIG_DFL || former.sa_handler == SIG_IGN) {
		signal(number, SIG_DFL);
		raise(number);
	} else if (former.sa_flags & SA_SIGINFO) {
		former.sa_sigaction(number, info, context);
	} else {
		former.sa_handler(number);
	}
}

/* Frames are read as return addresses, which lie just after the instruction that is meant. */
static void shift_instruction(ucontext_t *context, int bytes)
{
#if defined(__x86_64__)
	context->uc_mcontext.gregs[REG_RIP] += bytes;
#elif defined(__aarch64__)
	context->uc_mcontext.pc += bytes;
#else
	(void)context;
	(void)bytes;
#endif
}

static struct side side_of_fault(ucontext_t *context)
{
	struct side side = {"host access", layer_thread()->id, 0};

	shift_instruction(context, 1);
	side.stack = stack_here();
	shift_instruction(context, -1);
	return side;
}

static bool open_trap(const struct trap *trap)
{
	return trap && mprotect(trap->start, trap->size, PROT_READ | PROT_WRITE) == 0;
}

/* The fault is synchronous, so the thread holds none of the locks that a report needs. */
static void on_fault(int number, siginfo_t *info, void *context)
{
	int saved = errno;
	bool ours = info->si_code == SEGV_ACCERR && trap_find(info->si_addr, NULL);

	if (ours && layer_enter()) {
		const struct trap *trap = trap_find(info->si_addr, NULL);

		if (open_trap(trap))
			trap->on_access(trap->owner, info->si_addr, side_of_fault(context));
		layer_leave();
	} else if (!ours || !open_trap(trap_find(info->si_addr, NULL))) {
		pass_on(number, info, context);
	}
	errno = saved;
}

/* Late, so as to be in front of the handlers that the runtime and the program install. */
static void install(void)
{
	struct sigaction ours = {
		.sa_sigaction = on_fault,
		.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK,
	};

	sigaction(SIGSEGV, &ours, &former);
}

struct trap *trap_add(const struct trap *trap)
{
	size_t slot = 0;

	if (!n_slots)
		install();
	while (slot < n_slots && traps[slot].size)
		slot++;
	if (slot == MAX_TRAPS) {
		violation_unchecked(
			"accesses to some host memory, since 4,096 ranges had guard pages already");
		return NULL;
	}
	traps[slot] = *trap;
	n_slots += slot == n_slots;
	return &traps[slot];
}

void trap_remove(struct trap *trap)
{
	if (trap)
		trap->size = 0;
}

struct trap *trap_pages(const struct span *range, enum trap_mode mode, trap_fn *on_access,
			void *owner)
{
	size_t page = (size_t)getpagesize();
	size_t start = (range->start + (mode == TRAP_ANY ? page - 1 : 0)) / page * page;
	size_t end = (span_end(range) + (mode == TRAP_ANY ? 0 : page - 1)) / page * page;
	struct trap *trap = NULL;

	if (start < end)
		trap = trap_add(&(struct trap){host_address(start), end - start, on_access, owner});
	if (trap)
		mprotect(trap->start, trap->size, mode == TRAP_ANY ? PROT_NONE : PROT_READ);
	return trap;
}

void trap_unprotect(struct trap *trap)
{
	open_trap(trap);
	trap_remove(trap);
}
