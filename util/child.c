/*
 * Children are made with vfork(), which costs the same however large clrig has grown, and unlike
 * posix_spawn() can set a parent-death signal. Until the exec they share our memory, so whatever
 * allocates is done beforehand.
 */
#include "config.h"

#include "util/child.h"

#include "util/clock.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CANNOT_EXECUTE 127

char *child_find_program(const char *name)
{
	char *refused = NULL;

	if (strchr(name, '/'))
		return xstrdup(name);
	for (const char *folder = getenv("PATH") ?: "/bin:/usr/bin", *end;; folder = end + 1) {
		end = strchrnul(folder, ':');

		char *path = text_format("%.*s%s%s", (int)(end - folder), folder,
					 end > folder ? "/" : "", name);
		struct stat status;
		bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);

		if (exists && access(path, X_OK) == 0) {
			free(refused);
			return path;
		}
		if (exists && !refused)
			refused = path;
		else
			free(path);
		if (!*end)
			return refused ?: xstrdup("");
	}
}

/* execvp() would hand a file that it cannot execute to the shell, and hide the cause. */
static char *find_program(const struct child_setup *setup)
{
	return child_find_program(!setup->argv ? "/bin/sh" : setup->program ?: setup->argv[0]);
}

/* Release the list alone with free(). */
static char **merge_environment(const struct child_setup *setup)
{
	char *const *lists[] = {setup->environment ?: environ, setup->settings};
	char **merged = NULL;
	size_t count = 0;

	for (char *const *entry = lists[0]; entry && *entry; entry++)
		*PUSH(merged, count) = *entry;
	for (char *const *entry = lists[1]; entry && *entry; entry++) {
		size_t name_length = strcspn(*entry, "=") + 1, i = 0;

		while (i < count && strncmp(merged[i], *entry, name_length) != 0)
			i++;
		if (i < count)
			merged[i] = *entry;
		else
			*PUSH(merged, count) = *entry;
	}
	*PUSH(merged, count) = NULL;
	return merged;
}

/* They go by way of higher numbers, since one may stand where another belongs. */
static int arrange_fds(const int *fds, int count)
{
	int moved[CHILD_MAX_FDS];

	for (int i = 0; i < count; i++) {
		int fd = fds[i] == CHILD_DEV_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC) : fds[i];

		moved[i] = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, count);
		if (moved[i] < 0 && errno != EBADF)
			return -1;
	}
	for (int i = 0; i < count; i++) {
		if (moved[i] < 0)
			close(i);
		else
			dup2(moved[i], i);
	}
	return 0;
}

static void die_with(pid_t parent, int signal)
{
	prctl(PR_SET_PDEATHSIG, (unsigned long)signal);
	if (getppid() != parent)
		_exit(CANNOT_EXECUTE);
}

/* Returns only on failure. */
static void execute(const struct child_setup *setup, const char *program, char **environment)
{
	const char *shell[] = {"sh", "-c", setup->shell, NULL};
	sigset_t none;

	if (arrange_fds(setup->fds, setup->n_fds) < 0 ||
	    (setup->folder && chdir(setup->folder) < 0))
		return;
	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, setup->blocked ?: &none, NULL);
	execve(program, setup->argv ?: (char *const *)shell, environment);
}

/* Our handlers must not run in the child, nor may it inherit an ignored SIGPIPE. */
static void reset_signals(void)
{
	struct sigaction action;

	for (int signal = 1; signal < NSIG; signal++) {
		if (sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
		    (action.sa_handler != SIG_IGN || signal == SIGPIPE))
			sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	}
}

/*
 * The child makes system calls only. clang-tidy 14 crashes on a vfork() in a declaration's list.
 * NOLINTBEGIN(clang-analyzer-*fork)
 */
static __attribute__((noinline)) pid_t spawn(const struct child_setup *setup, const char *program,
					     char **environment, volatile int *cause)
{
	pid_t parent = getpid();
	pid_t pid = vfork();

	if (pid != 0)
		return pid;
	reset_signals();
	if (setup->own_group) {
		setpgid(0, 0);
		die_with(parent, SIGKILL);
	}
	execute(setup, program, environment);
	*cause = errno;
	_exit(CANNOT_EXECUTE);
}
/* NOLINTEND(clang-analyzer-*fork) */

pid_t child_start(const struct child_setup *setup)
{
	char *program = find_program(setup), **environment = merge_environment(setup);
	volatile int cause = 0;
	sigset_t all, former;

	fflush(NULL);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);

	pid_t pid = spawn(setup, program, environment, &cause);

	if (pid < 0)
		cause = errno;
	else if (cause)
		child_reap(pid);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
	free(environment);
	free(program);
	errno = cause;
	return cause ? -1 : pid;
}

void child_exec(const struct child_setup *setup)
{
	char *program = find_program(setup), **environment = merge_environment(setup);

	fflush(NULL);
	execute(setup, program, environment);
	free(environment);
	free(program);
}

pid_t child_fork(int death_signal)
{
	pid_t parent = getpid();

	fflush(NULL);

	pid_t pid = fork();

	if (pid == 0 && death_signal) {
		signal(death_signal, SIG_DFL);
		die_with(parent, death_signal);
	}
	return pid;
}

bool child_has_ended(pid_t pid)
{
	siginfo_t info = {0};

	return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

bool child_await(pid_t pid, double seconds)
{
	/* Where the kernel gives no such descriptor, poll() only sleeps. */
	struct pollfd end = {(int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0};
	uint64_t start = clock_now();

	while (!child_has_ended(pid) && !interrupt_signal() && clock_seconds_since(start) < seconds)
		poll(&end, 1, end.fd < 0 ? 1 : 20);
	if (end.fd >= 0)
		close(end.fd);
	return child_has_ended(pid);
}

int child_reap(pid_t pid)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 ? -1 : status;
}

int child_kill(pid_t pid)
{
	kill(-pid, SIGKILL);
	kill(pid, SIGKILL);
	return child_reap(pid);
}

int child_run_shell(const char *command, char **output)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0) {
		if (output)
			*output = xstrdup("");
		return -1;
	}

	pid_t pid = child_start(&(struct child_setup){
		.shell = command, .fds = (int[]){CHILD_DEV_NULL, ends[1]}, .n_fds = 2});
	int cause = errno;

	close(ends[1]);

	char *text = file_read_to_end(ends[0]) ?: xstrdup("");

	close(ends[0]);
	if (output)
		*output = text;
	else
		free(text);
	errno = cause;
	return pid < 0 ? -1 : child_reap(pid);
}
