/*
 * Parents, groups and sessions do not tell whose an orphan is, and a program may clear its
 * environment. So clrig marks itself with a random value of a resource limit that Linux does not
 * enforce: every descendant inherits it, and it can be read from outside. The outermost clrig marks
 * the hard limit too, which one that it runs cannot take off.
 */
#include "config.h"

#include "util/reaper.h"

#include "util/alloc.h"
#include "util/clock.h"
#include "util/process-info.h"
#include "util/rng.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Below this, someone else's limit might equal the mark. */
#define LEAST_MARK ((uint64_t)1 << 56)
/* A process that is stuck in a device's driver does not die at once, but neither does it fork. */
#define MAX_SWEEPS 200
#define NAP_NANOSECONDS 5000000

static pid_t owner, reaper;
static int line = -1; /* to the reaper, which takes its end for the owner's */
static int resource;
static rlim_t mark;

static bool kill_if_marked(pid_t pid, void *context)
{
	struct rlimit limit;

	(void)context;
	return pid != owner && prlimit(pid, resource, NULL, &limit) == 0 &&
	       (limit.rlim_cur == mark || limit.rlim_max == mark) && kill(pid, SIGKILL) == 0 &&
	       !process_is_zombie(pid);
}

static void sweep(void)
{
	for (int i = 0; i < MAX_SWEEPS && process_count_if(kill_if_marked, NULL); i++)
		nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

/* Out of reach of what is sent to clrig's group or job, and holding none of its files open. */
static __attribute__((noreturn)) void become_reaper(int end)
{
	struct pollfd hangup = {STDIN_FILENO, POLLRDHUP, 0};
	char request;

	setsid();
	prctl(PR_SET_NAME, "clrig-reaper");
	dup2(end, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	if (read(STDIN_FILENO, &request, 1) > 0 &&
	    poll(&hangup, 1, TERM_GRACE_SECONDS * 1000) == 0) {
		sweep();
		poll(&hangup, 1, -1);
	}
	sweep();
	syscall(SYS_exit_group, 0); /* a sanitizer's _exit() would look for leaks */
	__builtin_unreachable();
}

/* A child that sends no signal at its end is left alone by those who wait for all children. */
static pid_t fork_unseen(void)
{
	return (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, NULL);
}

/* A sandbox may refuse to set the first, and batch systems make use of the second. */
static bool choose_limit(struct rlimit *limit)
{
	static const int unenforced[] = {RLIMIT_LOCKS, RLIMIT_RSS};

	for (size_t i = 0; i < ARRAY_SIZE(unenforced); i++) {
		resource = unenforced[i];
		if (getrlimit(resource, limit) == 0 && limit->rlim_max >= LEAST_MARK &&
		    setrlimit(resource, limit) == 0)
			return true;
	}
	return false;
}

void reaper_start(void)
{
	struct rlimit limit;
	sigset_t all, former;
	int ends[2];

	/* A debugger would take that child for a thread. */
	if (process_is_debugged() || !choose_limit(&limit) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return;
	owner = getpid();
	mark = (rlim_t)(limit.rlim_max / 4 +
			rng_derive(clock_now(), (uint64_t)owner) % (limit.rlim_max / 4));
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &former);
	reaper = fork_unseen();
	if (reaper == 0)
		become_reaper(ends[1]);
	sigprocmask(SIG_SETMASK, &former, NULL);
	close(ends[1]);
	line = ends[0];
	limit.rlim_cur = mark;
	if (limit.rlim_max == RLIM_INFINITY)
		limit.rlim_max = mark;
	setrlimit(resource, &limit);
	atexit(reaper_finish);
}

void reaper_finish(void)
{
	if (reaper <= 0 || getpid() != owner)
		return;
	shutdown(line, SHUT_RDWR);
	TEMP_FAILURE_RETRY(waitpid(reaper, NULL, __WALL));
	reaper = 0;
}

void reaper_hurry(void)
{
	int cause = errno;

	send(line, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
	errno = cause;
}

pid_t reaper_get_pid(void)
{
	return reaper;
}
