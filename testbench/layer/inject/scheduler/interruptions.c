/* Cancellations and signals, which would not end a wait that the scheduler stands in for. */
#include "config.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/inject/scheduler/scheduler.h"
#include "testbench/layer/inject/scheduler/sync-points.h"
#include "testbench/layer/inject/scheduler/turn.h"
#include "testbench/layer/sync/interpose.h"

#include <signal.h>

HIDES(pthread_cancel)
HIDES(pthread_testcancel)
HIDES(pthread_kill)
HIDES(pthread_sigqueue)

/* If so, it has entered the layer. */
static bool interrupts_another(pthread_t target)
{
	return schedule_runs_this_thread() && !pthread_equal(target, pthread_self()) &&
	       layer_enter();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

/* libc is not told, or the thread would also end within the layer's and the runtime's own calls. */
INTERPOSED int pthread_cancel(pthread_t thread)
{
	if (!interrupts_another(thread))
		return NEXT(pthread_cancel)(thread);

	struct task *target = task_find(thread);

	if (!target)
		turn_abandon("a thread cancels one that did not start under the scheduler");
	turn_take(task_self(), &(struct op){.name = "pthread_cancel",
					    .stack = stack_of_address(__builtin_return_address(0)),
					    .is_sync = true,
					    .objects = {target}});
	if (target->is_blocked)
		turn_abandon("a thread is cancelled in a call that the rig cannot see");
	target->cancelled = true;
	layer_leave();
	return 0;
}

INTERPOSED void pthread_testcancel(void)
{
	if (schedule_runs_this_thread() && task_self()->cancelled && !layer_thread()->inside &&
	    sync_may_cancel()) {
		task_self()->cancelled = false;
		pthread_exit(PTHREAD_CANCELED);
	}
	NEXT(pthread_testcancel)();
}

INTERPOSED int pthread_sigqueue(pthread_t thread, int signal, const union sigval value)
{
	if (signal && interrupts_another(thread))
		turn_abandon("a thread signals another");
	return NEXT(pthread_sigqueue)(thread, signal, value);
}

INTERPOSED int pthread_kill(pthread_t thread, int signal)
{
	if (signal && interrupts_another(thread))
		turn_abandon("a thread signals another");
	return NEXT(pthread_kill)(thread, signal);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
