/* The calls by which a process waits for its children, or kills them. See exit-status.h. */
#include "config.h"

#include "testbench/layer/sync/interpose.h"
#include "testbench/layer/sync/thread-table.h"
#include "testbench/protocol/exit-status.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

HIDES(wait4)
HIDES(waitid)
HIDES(kill)
HIDES(killpg)

static pid_t wait_for(pid_t wanted, int *status, int options, struct rusage *usage)
{
	int own = 0, *given = status ? status : &own;
	pid_t pid = NEXT(wait4)(wanted, given, options, usage);

	if (pid > 0 && thread_table_folder() && (WIFEXITED(*given) || WIFSIGNALED(*given)))
		exit_status_store(thread_table_folder(), pid,
				  WIFSIGNALED(*given) ? WTERMSIG(*given) : 0);
	return pid;
}

static void note_signal(int number)
{
	if (number && thread_table_folder())
		exit_status_note_sent(thread_table_folder(), number);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED pid_t wait(int *status)
{
	return wait_for(-1, status, 0, NULL);
}

INTERPOSED pid_t waitpid(pid_t pid, int *status, int options)
{
	return wait_for(pid, status, options, NULL);
}

INTERPOSED pid_t wait3(int *status, int options, struct rusage *usage)
{
	return wait_for(-1, status, options, usage);
}

INTERPOSED pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
	return wait_for(pid, status, options, usage);
}

INTERPOSED int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
	siginfo_t own, *given = info ? info : &own;
	int result = NEXT(waitid)(type, id, given, options);

	if (result != 0 || !given->si_pid || !thread_table_folder())
		return result;
	if (given->si_code == CLD_KILLED || given->si_code == CLD_DUMPED)
		exit_status_store(thread_table_folder(), given->si_pid, given->si_status);
	else if (given->si_code == CLD_EXITED)
		exit_status_store(thread_table_folder(), given->si_pid, 0);
	return result;
}

INTERPOSED int kill(pid_t pid, int number)
{
	if (pid != getpid())
		note_signal(number);
	return NEXT(kill)(pid, number);
}

INTERPOSED int killpg(pid_t group, int number)
{
	note_signal(number);
	return NEXT(killpg)(group, number);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
