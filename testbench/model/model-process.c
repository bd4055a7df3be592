#include "config.h"

#include "testbench/model/model-process.h"

#include "util/child.h"
#include "util/clock.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_LOG_SHOWN 4096
#define SECONDS_TO_EXIT 1

/* It leads a process group, so that whatever it leaves running is ended with it. */
static int start(struct model_process *process, const struct model_command *command,
		 const char *request)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;

	char *shell = text_format("%s%s", command->shell, command->arguments);

	text_append_word(&shell, request);

	pid_t pid = child_start(&(struct child_setup){
		.shell = shell,
		.folder = command->folder,
		.fds = (int[]){CHILD_DEV_NULL, process->log, process->log, ends[1]},
		.n_fds = MODEL_CHANNEL_FD + 1,
		.own_group = true});
	int cause = errno;

	free(shell);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		errno = cause;
		return -1;
	}
	process->pid = pid;
	process->channel = ends[0];
	process->end = (int)syscall(SYS_pidfd_open, pid, 0);
	process->shell = xstrdup(command->shell);
	process->folder = xstrdup(command->folder);
	return 0;
}

/* @return its status */
static int kill_process(struct model_process *process)
{
	close(process->channel);
	if (process->end >= 0)
		close(process->end);
	free(process->shell);
	free(process->folder);

	int status = child_kill(process->pid);

	*process = (struct model_process){.log = process->log};
	return status;
}

void model_process_stop(struct model_process *process)
{
	if (!process->pid)
		return;
	shutdown(process->channel, SHUT_WR);
	child_await(process->pid, SECONDS_TO_EXIT);
	kill_process(process);
}

static bool resume(const struct model_process *process, const struct model_command *command)
{
	if (!text_equal(process->shell, command->shell) ||
	    !text_equal(process->folder, command->folder) || child_has_ended(process->pid))
		return false;

	char *line = text_format("%s\n", command->arguments);
	bool sent = send(process->channel, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT) ==
		    (ssize_t)strlen(line);

	free(line);
	return sent;
}

/* @return whether a line came before it ended, the time was up or an interrupt came */
static bool await_line(const struct model_process *process, double timeout)
{
	struct pollfd fds[] = {{process->channel, POLLIN, 0}, {process->end, POLLIN, 0}};
	uint64_t start = clock_now();
	char bytes[256];

	while (!interrupt_signal() && clock_seconds_since(start) < timeout) {
		poll(fds, ARRAY_SIZE(fds), process->end < 0 ? 1 : 20);

		ssize_t got = recv(process->channel, bytes, sizeof(bytes), MSG_DONTWAIT);

		if (got > 0 && memchr(bytes, '\n', (size_t)got))
			return true;
		if (got == 0)
			fds[0].fd = -1;
		if (got <= 0 && child_has_ended(process->pid))
			break;
	}
	return false;
}

int model_process_ask(struct model_process *process, const struct model_command *command,
		      const char *request, double timeout, char **error)
{
	process->exit_status = 0;
	if (ftruncate(process->log, 0) < 0)
		return FAIL(error, "has no log: %s", strerror(errno));
	if (!resume(process, command)) {
		model_process_stop(process);
		if (start(process, command, request) < 0)
			return FAIL(error, "could not be started: %s", strerror(errno));
	}
	if (await_line(process, timeout))
		return 0;

	bool ended = child_has_ended(process->pid);
	int status = kill_process(process);

	if (status < 0)
		return FAIL(error, "could not be waited for: %s", strerror(errno));
	if (interrupt_signal())
		return FAIL(error, "was interrupted");
	if (!ended)
		return FAIL(error, "did not finish in %g s", timeout);
	if (WIFSIGNALED(status))
		return FAIL(error, "died: %s", strsignal(WTERMSIG(status)));
	process->exit_status = WEXITSTATUS(status);
	return process->exit_status ? FAIL(error, "exited with status %d", process->exit_status)
				    : 0;
}

char *model_process_read_log(const struct model_process *process)
{
	char tail[MAX_LOG_SHOWN + 1] = "";
	off_t size = lseek(process->log, 0, SEEK_END);
	off_t start = size > MAX_LOG_SHOWN ? size - MAX_LOG_SHOWN : 0;

	return pread(process->log, tail, MAX_LOG_SHOWN, start) > 0 && *tail ? xstrdup(tail) : NULL;
}
