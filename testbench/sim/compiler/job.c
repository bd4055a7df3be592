#include "config.h"

#include "testbench/sim/compiler/job.h"

#include "util/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_CPU_SECONDS 300
#define MAX_SECONDS 1200 /* as when the source includes a pipe */
#define MAX_CAUSE 600
#define SIGNAL_STACK_SIZE 65536

static int reply_socket = -1;
static int crash_reply, timeout_reply;

static int make_failure_reply(const char *cause)
{
	struct message reply = {0};

	message_add_text(&reply, FIELD_CAUSE, cause);

	int fd = memory_file_new(reply.data, reply.size);

	message_clear(&reply);
	return fd;
}

static _Noreturn void send_reply(int fd)
{
	descriptors_send(reply_socket, &fd, 1);
	_exit(0);
}

static void handle_signal(int signal)
{
	descriptors_send(reply_socket,
			 signal == SIGALRM || signal == SIGXCPU ? &timeout_reply : &crash_reply, 1);
	kill(0, SIGKILL);
}

static void set_limits(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_CPU, &limit) == 0 && limit.rlim_cur > MAX_CPU_SECONDS) {
		limit.rlim_cur = MAX_CPU_SECONDS;
		setrlimit(RLIMIT_CPU, &limit);
	}
	/* Each header that the program gives takes a descriptor. */
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	alarm(MAX_SECONDS);
}

void job_begin(int socket)
{
	static const int signals[] = {SIGABRT, SIGALRM, SIGBUS,	 SIGFPE,
				      SIGILL,  SIGSEGV, SIGTRAP, SIGXCPU};
	static char stack[SIGNAL_STACK_SIZE];
	struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_ONSTACK};

	reply_socket = socket;
	crash_reply = make_failure_reply(SIM_COMPILER_NAME " crashed");
	timeout_reply = make_failure_reply(SIM_COMPILER_NAME " took too long");

	/* When the other end closes, SIGIO ends this process and its tools. */
	if (setpgid(0, 0) < 0)
		job_fail("cannot make a process group: %s", strerror(errno));
	fcntl(socket, F_SETOWN, -getpid());
	fcntl(socket, F_SETFL, O_ASYNC);

	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
	set_limits();
}

void job_finish(const struct message *reply)
{
	int fd = reply->is_incomplete ? -1 : memory_file_new(reply->data, reply->size);

	if (fd < 0)
		job_fail(SIM_COMPILER_NAME " cannot write its result: %s", strerror(errno));
	send_reply(fd);
}

void job_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *cause = text_vformat(format, args);
	va_end(args);

	if (reply_socket < 0) {
		fprintf(stderr, SIM_COMPILER_NAME ": %s\n", cause);
		_exit(1);
	}

	size_t length = strcspn(cause, "\n");

	while (length > MAX_CAUSE || text_is_continuation(cause[length]))
		length--;
	cause[length] = '\0';
	send_reply(make_failure_reply(cause));
}

char *job_make_file(const void *data, size_t size, int *fd)
{
	int file = memory_file_new(data, size);

	if (file < 0 || fcntl(file, F_SETFD, 0) < 0)
		job_fail("cannot make a file in memory: %s", strerror(errno));
	if (fd)
		*fd = file;
	return text_format("/proc/self/fd/%d", file);
}

struct message job_read_file(int fd)
{
	struct message contents = {0};

	if (!message_read(&contents, fd))
		job_fail("cannot read a file in memory: %s", strerror(errno));
	return contents;
}

char *job_run_tool(char *const *argv, int output)
{
	int errors;

	free(job_make_file("", 0, &errors));

	const int fds[] = {CHILD_DEV_NULL, output, errors};
	pid_t pid = child_start(
		&(struct child_setup){.argv = argv, .fds = fds, .n_fds = ARRAY_SIZE(fds)});

	if (pid < 0)
		job_fail("cannot run %s: %s", argv[0], strerror(errno));

	int status = child_reap(pid);

	if (status == 0)
		return NULL;
	if (WIFSIGNALED(status))
		job_fail("%s ended with signal %d", argv[0], WTERMSIG(status));
	return job_read_file(errors).data;
}
