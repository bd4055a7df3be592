/*
 * Starting LLVM and reading the index of PoCL's library take longer than compiling a small kernel.
 * So one process does that once, and forks for each job. Jobs run side by side, and one that
 * crashes harms no other.
 */
#include "config.h"

#include "testbench/sim/compiler/server.h"

#include "testbench/sim/compiler/back-end.h"
#include "testbench/sim/compiler/describe.h"
#include "testbench/sim/compiler/front-end.h"
#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/pocl-library.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define IDLE_MILLISECONDS 20000

static _Noreturn void run_job(const int *fds)
{
	struct message request, reply;

	close(STDIN_FILENO);
	job_begin(fds[JOB_REPLY]);
	/* Not before: the job may have been cancelled while it waited, which raises no signal now.
	 */
	if (poll(&(struct pollfd){fds[JOB_REPLY], POLLIN, 0}, 1, 0) > 0)
		_exit(0);
	request = job_read_file(fds[JOB_REQUEST]);
	if (message_find(&request, FIELD_KERNEL).data)
		reply = back_end_build(&request, STAGE_OBJECT);
	else if (message_find(&request, FIELD_DESCRIBE).data)
		reply = describe_program(&request);
	else
		reply = front_end_compile(&request);
	job_finish(&reply);
}

/* The program that started us may have blocked or ignored any signal. */
static void reset_signals(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void server_run(void)
{
	volatile bool *is_library_used =
		mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int fds[N_JOB_FDS];

	if (is_library_used == MAP_FAILED || chdir("/") < 0)
		job_fail("cannot start: %s", strerror(errno));
	closefrom(STDERR_FILENO + 1);
	reset_signals();
	pocl_library_note_use(is_library_used);
	for (;;) {
		/* What was sent before this can still be received. */
		if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, IDLE_MILLISECONDS) == 0)
			shutdown(STDIN_FILENO, SHUT_RD);
		if (descriptors_receive(STDIN_FILENO, fds, N_JOB_FDS) < 0)
			break;
		if (*is_library_used)
			pocl_library_load();
		if (fork() == 0)
			run_job(fds);
		for (size_t i = 0; i < N_JOB_FDS; i++)
			close(fds[i]);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			continue;
	}
	while (wait(NULL) > 0)
		continue;
}
