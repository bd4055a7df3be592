#include "config.h"

#include "testbench/supervisor/program/program-launch.h"

#include "testbench/protocol/exit-status.h"
#include "util/child.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/process-info.h"
#include "util/reaper.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

struct launch {
	const struct layer_setup *setup;
	pid_t program; /* 0 once it has ended */
	sigset_t signals;
	uint64_t start;
	uint64_t terminated; /* when SIGTERM came, or 0 */
	double timeout;
	struct program_outcome *outcome;
};

/* Orphans become our children, and a child's id cannot be reused until we have waited for it. */
static bool signal_if_child(pid_t pid, void *signal)
{
	return pid != reaper_get_pid() && process_get_parent(pid) == getpid() &&
	       kill(pid, *(int *)signal) == 0;
}

static void send_signal(const struct launch *launch, int signal)
{
	if (launch->program)
		kill(launch->program, signal);
	if (!launch->program || signal == SIGKILL)
		process_count_if(signal_if_child, &signal);
}

/* False once no child is left. */
static bool reap(struct launch *launch)
{
	struct program_outcome *outcome = launch->outcome;
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

		exit_status_store(launch->setup->folder, pid, signal);
		if (pid != launch->program)
			continue;
		launch->program = 0;
		outcome->signal = signal;
		outcome->exit_status = signal ? 128 + signal : WEXITSTATUS(status);
	}
	return pid == 0;
}

static void pass_on(struct launch *launch, const siginfo_t *info)
{
	if (info->si_signo != SIGUSR1 && info->si_signo != SIGUSR2)
		launch->outcome->interrupted = info->si_signo;
	if (info->si_signo == SIGTERM && !launch->terminated)
		launch->terminated = clock_now();
	/* What the terminal sends has reached the whole process group already. */
	if (info->si_code != SI_KERNEL || info->si_signo == SIGHUP || !launch->program)
		send_signal(launch, info->si_signo);
}

static bool is_overdue(const struct launch *launch)
{
	const struct layer_setup *setup = launch->setup;

	if (launch->timeout > 0 && clock_seconds_since(launch->start) >= launch->timeout)
		return true;
	return setup->is_stuck && setup->is_stuck(launch->program, setup->context);
}

static void follow(struct launch *launch)
{
	/* Short, in case another thread takes a SIGCHLD, and to see the timeout pass. */
	static const struct timespec nap = {.tv_nsec = 50000000};

	while (reap(launch)) {
		siginfo_t info;

		if (launch->outcome->timed_out || is_overdue(launch)) {
			launch->outcome->timed_out = true;
			send_signal(launch, SIGKILL);
		}
		if (launch->terminated &&
		    clock_seconds_since(launch->terminated) >= TERM_GRACE_SECONDS)
			send_signal(launch, SIGKILL);
		if (sigtimedwait(&launch->signals, &info, &nap) > 0 && info.si_signo != SIGCHLD)
			pass_on(launch, &info);
	}
}

/* @return 0 or an errno */
static int spawn(struct launch *launch, char *const *argv, char *const *environment,
		 const sigset_t *mask)
{
	int output = launch->setup->output;
	const int captured[] = {CHILD_DEV_NULL, output, output},
		  quiet[] = {STDIN_FILENO, STDERR_FILENO};
	struct child_setup setup = {.argv = argv, .environment = environment, .blocked = mask};

	if (output || launch->setup->quiet_stdout) {
		setup.fds = output ? captured : quiet;
		setup.n_fds = output ? ARRAY_SIZE(captured) : ARRAY_SIZE(quiet);
	}

	pid_t pid = child_start(&setup);

	launch->program = pid < 0 ? 0 : pid;
	return pid < 0 ? errno : 0;
}

/* A signal that clrig was started ignoring, as under nohup, stays ignored. */
static void choose_signals(sigset_t *signals)
{
	sigemptyset(signals);
	sigaddset(signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++) {
		struct sigaction action;

		if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(signals, passed_on[i]);
	}
}

/* Returns 0 or an errno. */
static int run(char *const *argv, char *const *environment, struct launch *launch)
{
	/* With SIGCHLD ignored, the program's status would be lost. */
	struct sigaction plain = {.sa_handler = SIG_DFL}, former_action;
	sigset_t former_mask;
	int was_reaper = 0;
	int error;

	choose_signals(&launch->signals);
	sigaction(SIGCHLD, &plain, &former_action);
	pthread_sigmask(SIG_BLOCK, &launch->signals, &former_mask);
	prctl(PR_GET_CHILD_SUBREAPER, &was_reaper);
	prctl(PR_SET_CHILD_SUBREAPER, 1UL);
	error = spawn(launch, argv, environment, &former_mask);
	launch->outcome->pid = launch->program;
	/* One that came just before the signals were blocked. */
	if (!error && interrupt_signal())
		pass_on(launch, &(siginfo_t){.si_signo = interrupt_signal()});
	if (!error)
		follow(launch);
	prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)was_reaper);
	pthread_sigmask(SIG_SETMASK, &former_mask, NULL);
	sigaction(SIGCHLD, &former_action, NULL);
	return error;
}

enum launch_result program_launch(const struct layer_setup *setup, char *const *argv,
				  double timeout, struct program_outcome *outcome, char **error)
{
	char **environment = layer_environment(setup, error);
	struct launch launch = {
		.setup = setup, .start = clock_now(), .timeout = timeout, .outcome = outcome};
	int failure;

	*outcome = (struct program_outcome){0};
	if (!environment)
		return LAUNCH_BAD_MACHINE;
	failure = run(argv, environment, &launch);
	outcome->seconds = clock_seconds_since(launch.start);
	layer_environment_free(environment);
	if (!failure)
		return LAUNCH_RAN;
	text_replace(error, "cannot run %s: %s", argv[0], strerror(failure));
	return failure == EAGAIN || failure == ENOMEM ? LAUNCH_BAD_MACHINE : LAUNCH_BAD_PROGRAM;
}

char *describe_signal(int signal)
{
	const char *name = sigabbrev_np(signal);

	return name ? text_format("was killed by SIG%s", name)
		    : text_format("was killed by signal %d", signal);
}

char *program_describe_end(const struct program_outcome *outcome)
{
	if (outcome->timed_out)
		return text_format("was stopped after %.1f seconds", outcome->seconds);
	if (outcome->signal)
		return describe_signal(outcome->signal);
	return text_format("exited with status %d", outcome->exit_status);
}

enum launch_result program_become(const struct layer_setup *setup, char *const *argv,
				  const char *scratch, char **error)
{
	char **environment = layer_environment(setup, error);
	pid_t self = getpid();

	if (!environment)
		return LAUNCH_BAD_MACHINE;
	if (child_fork(0) == 0) {
		setsid();
		close_range(0, ~0U, 0);
		while (getppid() == self)
			usleep(100000);
		file_remove_tree(scratch);
		_exit(0);
	}
	child_exec(&(struct child_setup){.argv = argv, .environment = environment});
	text_replace(error, "cannot run %s: %s", argv[0], strerror(errno));
	layer_environment_free(environment);
	return LAUNCH_BAD_PROGRAM;
}
