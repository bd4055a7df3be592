#include "config.h"

#include "testbench/commands/record/model-process.h"

#include "util/clock.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The command leads a process group, so that its children can be ended with it. */
static int spawn(const struct command *command, pid_t *pid)
{
	char *script = xstrdup(command->line);
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none;

	text_append_word(&script, command->argument);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, command->log,
					 O_WRONLY | O_CREAT | O_TRUNC, 0666);
	posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
	posix_spawn_file_actions_addchdir_np(&files, command->folder);

	const char *argv[] = {"sh", "-c", script, NULL};
	int rc = posix_spawn(pid, "/bin/sh", &files, &attributes, (char **)argv, environ);

	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	free(script);
	return rc;
}

/* It is not reaped yet: that keeps its group's number from being given to another. */
static bool has_ended(pid_t pid)
{
	siginfo_t info = {0};

	return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static bool await(struct command *command, pid_t pid, const sigset_t *signals)
{
	uint64_t start = clock_now();

	while (!has_ended(pid)) {
		double left = fmin(command->timeout - clock_seconds_since(start), 0.999);

		if (left <= 0)
			return false;

		int signal = sigtimedwait(signals, NULL, &(struct timespec){0, (long)(left * 1e9)});

		if (signal > 0 && signal != SIGCHLD) {
			command->interruption = signal;
			return false;
		}
	}
	return true;
}

static int supervise(struct command *command, const sigset_t *signals, char **error)
{
	pid_t pid;
	int status = 0;
	int rc = spawn(command, &pid);

	if (rc != 0)
		return FAIL(error, "could not be started: %s", strerror(rc));

	bool ended = await(command, pid, signals);

	kill(-pid, SIGKILL);
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return FAIL(error, "could not be waited for: %s", strerror(errno));
	if (command->interruption)
		return FAIL(error, "was interrupted");
	if (!ended)
		return FAIL(error, "did not finish in %g s", command->timeout);
	if (WIFSIGNALED(status))
		return FAIL(error, "died: %s", strsignal(WTERMSIG(status)));
	return WEXITSTATUS(status) ? FAIL(error, "exited with status %d", WEXITSTATUS(status)) : 0;
}

int command_run(struct command *command, char **error)
{
	static const int awaited[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
	sigset_t signals, old;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(awaited); i++)
		sigaddset(&signals, awaited[i]);
	sigprocmask(SIG_BLOCK, &signals, &old);

	int rc = supervise(command, &signals, error);

	sigprocmask(SIG_SETMASK, &old, NULL);
	return rc;
}
