/* The client that records how far a process got and how it crashed, from its first OpenCL call. */
#include "config.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/record/crash-signals.h"
#include "testbench/layer/sync/shim.h"
#include "testbench/layer/sync/thread-table.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The program's handlers that ask for an alternate stack, and have made none, run on it too. */
#define SIGNAL_STACK_BYTES (256 << 10)

static void **spare_stacks;
static size_t n_spare_stacks;
/* In the slot of a thread that needs no stack from the layer. */
static char no_stack;

/* A stack that has overflowed has no room for a handler. */
static void give_signal_stack(struct thread *thread)
{
	stack_t stack;

	thread->slot[CLIENT_CRASH] = &no_stack;
	if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
		return;
	stack = (stack_t){.ss_size = SIGNAL_STACK_BYTES};
	stack.ss_sp = n_spare_stacks ? spare_stacks[--n_spare_stacks]
				     : mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (stack.ss_sp != MAP_FAILED && sigaltstack(&stack, NULL) == 0)
		thread->slot[CLIENT_CRASH] = stack.ss_sp;
}

static void thread_ended(struct thread *thread)
{
	void *ours = thread->slot[CLIENT_CRASH];
	stack_t stack;

	thread->slot[CLIENT_CRASH] = &no_stack;
	if (!ours || ours == &no_stack || sigaltstack(NULL, &stack) != 0)
		return;
	if (stack.ss_sp != ours || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
		*LAYER_PUSH(spare_stacks, n_spare_stacks) = ours;
}

static void enter(struct call *call)
{
	if (call->thread->slot[CLIENT_CRASH] == NULL)
		give_signal_stack(call->thread);
	thread_table_open();
	crash_signals_take_over();
	if (worker_api.clients.monitor && !shim_is_present())
		violation_unchecked(
			"the locks and threads of a process that was started without clrig's LD_PRELOAD");
}

static void note_command(struct command *command)
{
	struct thread_table_header *header = thread_table_header();

	header->commands++;
	if (command->kind == COMMAND_LAUNCH && command->launch.kernel &&
	    command->launch.kernel->name)
		strncpy(header->kernel, command->launch.kernel->name, sizeof(header->kernel) - 1);
}

/* For the threads that make no OpenCL call. */
static void before_sync(struct sync *sync)
{
	if ((sync->op == SYNC_START || sync->op == SYNC_CREATE) &&
	    !sync->thread->slot[CLIENT_CRASH])
		give_signal_stack(sync->thread);
}

/* A child that makes no OpenCL call of its own may crash on purpose, as in a death test. */
static void forked(void)
{
	thread_table_abandon();
	crash_signals_forked();
}

static bool start(void)
{
	static const struct shim_listener listener = {.before = before_sync};

	/* A listener slows every lock, which only the monitor does anyway. */
	if (worker_api.clients.monitor)
		shim_listen(CLIENT_CRASH, &listener);
	return worker_api.clients.monitor || worker_api.clients.capture;
}

static struct client client = {
	.id = CLIENT_CRASH,
	.name = "crash",
	.start = start,
	.forked = forked,
	.thread_ended = thread_ended,
	.enter = enter,
	.command = note_command,
};
LAYER_CLIENT(client);
