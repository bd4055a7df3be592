/*
 * The server starts with the process's first job, and ends when the process does or has no more
 * work for it. It must not disturb the program that we are in. So it is not that program's child,
 * and shares none of its descriptors, its session or its environment.
 */
#include "config.h"

#include "testbench/sim/runtime/compiler-client.h"

#include "install-dirs.h"

#include "testbench/sim/runtime/build.h"
#include "testbench/sim/runtime/futex-lock.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define MAX_BACKGROUND_JOBS 16
#define STACK_SIZE ((size_t)64 << 10)
#define ATTEMPTS 2

/* Sanitizers take clone() for fork(), and leave this name for it alone. */
int unwatched_clone(int (*function)(void *), void *stack, int flags, void *argument,
		    ...) __asm__("__clone");

struct spawn {
	const char *argv[3], *environment[2];
	int socket, null;
	char *stack;
	int error;
};

static int lock;
static struct compiler_socket server;
static int n_sockets;
static char compiler_path[PATH_MAX + sizeof(SIM_COMPILER_NAME)];

/* The file that holds this code. */
static char *find_own_file(void)
{
	Dl_info own, program;

	if (!dladdr(&lock, &own))
		return NULL;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	if (dladdr((void *)getauxval(AT_PHDR), &program) && program.dli_fbase == own.dli_fbase)
		return realpath("/proc/self/exe", NULL);
	return realpath(own.dli_fname, NULL);
}

static bool try_path(const char *folder, const char *below, const char *name)
{
	int length = snprintf(compiler_path, sizeof(compiler_path), "%s%s/%s", folder, below, name);

	return length < (int)sizeof(compiler_path) && access(compiler_path, F_OK) == 0;
}

/* It is beside the layer, below the prefix that clrig was moved to, or at the top of a build tree.
 */
static void find_compiler(void)
{
	const char *installed = INSTALL_LIBDIR "/clrig";
	size_t prefix = strlen(INSTALL_PREFIX);
	const char *below_prefix =
		strncmp(installed, INSTALL_PREFIX, prefix) ? "" : installed + prefix;
	char *folder = find_own_file(), *slash;
	bool is_found = false;

	for (int up = 0; !is_found && up < 3 && folder && (slash = strrchr(folder, '/')); up++) {
		*slash = '\0';
		if (up == 0 || try_path(folder, "", "source-tree"))
			is_found = try_path(folder, "", SIM_COMPILER_NAME) || up > 0;
		else if (up == 1)
			is_found = try_path(folder, below_prefix, SIM_COMPILER_NAME);
	}
	if (!is_found)
		try_path(installed, "", SIM_COMPILER_NAME);
	free(folder);
}

const char *compiler_get_path(void)
{
	const char *chosen = secure_getenv(SIM_COMPILER_VARIABLE);
	static int path_lock;

	if (chosen && *chosen)
		return chosen;
	futex_lock(&path_lock);
	if (!*compiler_path)
		find_compiler();
	futex_unlock(&path_lock);
	return compiler_path;
}

static bool is_open(const struct compiler_socket *socket)
{
	struct stat status;

	return socket->owner && fstat(socket->fd, &status) == 0 && S_ISSOCK(status.st_mode) &&
	       status.st_ino == socket->inode;
}

static bool is_usable(const struct compiler_socket *socket)
{
	return socket->owner == getpid() && is_open(socket);
}

static void close_socket(struct compiler_socket *socket)
{
	if (is_open(socket))
		close(socket->fd);
	if (socket->owner)
		__atomic_fetch_sub(&n_sockets, 1, __ATOMIC_RELAXED);
	*socket = (struct compiler_socket){0};
}

/* @return the other end, or -1 with errno set */
static int open_socket(struct compiler_socket *socket)
{
	struct stat status = {0};
	int ends[2];

	close_socket(socket);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	ends[0] = descriptor_raise(ends[0]);
	fstat(ends[0], &status);
	*socket = (struct compiler_socket){ends[0], getpid(), status.st_ino};
	__atomic_fetch_add(&n_sockets, 1, __ATOMIC_RELAXED);
	return descriptor_raise(ends[1]);
}

/* These two share our memory while we wait. The layer replaces some of libc's calls, so none is
 * used. */
static int execute_server(void *argument)
{
	struct spawn *spawn = argument;

	syscall(SYS_setsid);
	syscall(SYS_dup3, spawn->socket, STDIN_FILENO, 0);
	syscall(SYS_dup3, spawn->null, STDOUT_FILENO, 0);
	syscall(SYS_dup3, spawn->null, STDERR_FILENO, 0);
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
	syscall(SYS_execve, spawn->argv[0], spawn->argv, spawn->environment);
	spawn->error = errno;
	return 1;
}

/* A child that has made no exec can end without a SIGCHLD, and unseen by wait(). */
static int start_orphan(void *argument)
{
	struct spawn *spawn = argument;
	pid_t pid = unwatched_clone(execute_server, spawn->stack + STACK_SIZE,
				    CLONE_VM | CLONE_VFORK | SIGCHLD, spawn);

	if (pid < 0)
		spawn->error = errno;
	else if (spawn->error)
		syscall(SYS_wait4, pid, NULL, 0, NULL);
	return 0;
}

static void spawn_server(struct spawn *spawn)
{
	sigset_t all, former;

	for (char **entry = environ; entry && *entry; entry++)
		if (strncmp(*entry, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0)
			spawn->environment[0] = *entry;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);

	pid_t pid = unwatched_clone(start_orphan, spawn->stack + 2 * STACK_SIZE,
				    CLONE_VM | CLONE_VFORK, spawn);

	if (pid < 0)
		spawn->error = errno;
	else
		syscall(SYS_wait4, pid, NULL, __WCLONE, NULL);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
}

/* @return 0 or an errno */
static int start_server(void)
{
	struct spawn spawn = {
		.argv = {compiler_get_path(), "--serve"},
		.socket = open_socket(&server),
		.null = descriptor_raise(open("/dev/null", O_WRONLY | O_CLOEXEC)),
		.stack = mmap(NULL, 2 * STACK_SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0),
	};

	if (spawn.socket < 0 || spawn.null < 0 || spawn.stack == MAP_FAILED)
		spawn.error = errno;
	else
		spawn_server(&spawn);
	if (spawn.stack != MAP_FAILED)
		munmap(spawn.stack, 2 * STACK_SIZE);
	if (spawn.null >= 0)
		close(spawn.null);
	if (spawn.socket >= 0)
		close(spawn.socket);
	if (spawn.error)
		close_socket(&server);
	return spawn.error;
}

static int send_job(const int *fds)
{
	int error = 0;

	futex_lock(&lock);
	if (!is_usable(&server) || descriptors_send(server.fd, fds, N_JOB_FDS) < 0) {
		error = start_server();
		if (!error && descriptors_send(server.fd, fds, N_JOB_FDS) < 0)
			error = errno;
	}
	futex_unlock(&lock);
	return error;
}

/* @return 0 or an errno */
static int start_job(struct compiler_socket *job, const struct message *request)
{
	int fds[N_JOB_FDS] = {-1, -1}, error;

	if (request->is_incomplete)
		return ENOMEM;
	if ((fds[JOB_REPLY] = open_socket(job)) < 0 ||
	    (fds[JOB_REQUEST] = memory_file_new(request->data, request->size)) < 0)
		error = errno;
	else
		error = send_job(fds);
	for (size_t i = 0; i < N_JOB_FDS; i++)
		if (fds[i] >= 0)
			close(fds[i]);
	if (error)
		close_socket(job);
	return error;
}

void compiler_start(struct compiler_socket *job, const struct message *request)
{
	if (!job->owner && __atomic_load_n(&n_sockets, __ATOMIC_RELAXED) <= MAX_BACKGROUND_JOBS)
		start_job(job, request);
}

bool compiler_has_answered(const struct compiler_socket *job)
{
	return is_usable(job) && poll(&(struct pollfd){job->fd, POLLIN, 0}, 1, 0) > 0;
}

static int receive_reply(struct compiler_socket *job, struct message *reply)
{
	int fd = -1, error = 0;

	if (descriptors_receive(job->fd, &fd, 1) < 0 || !message_read(reply, fd))
		error = errno;
	if (fd >= 0)
		close(fd);
	close_socket(job);
	return error;
}

static void explain(struct message *reply, int error)
{
	char cause[sizeof(compiler_path) + 100];

	if (error == EPIPE || error == ECONNRESET)
		snprintf(cause, sizeof(cause), "%s ended without an answer", compiler_get_path());
	else
		snprintf(cause, sizeof(cause), "cannot run %s: %s", compiler_get_path(),
			 strerror(error));
#ifdef SIM_MISSING
	if (error == ENOENT)
		snprintf(cause, sizeof(cause), "%s", SIM_MISSING);
#endif
	message_add_text(reply, FIELD_CAUSE, cause);
}

/* A job is lost if somebody ends the server, so it gets another chance. */
struct message compiler_finish(struct compiler_socket *job, const struct message *request)
{
	struct message reply = {0};
	int error = EPIPE;

	for (int attempt = 0; error && attempt < ATTEMPTS; attempt++) {
		error = is_usable(job) ? 0 : start_job(job, request);
		if (!error)
			error = receive_reply(job, &reply);
	}
	if (error)
		explain(&reply, error);
	return reply;
}

void compiler_cancel(struct compiler_socket *job)
{
	close_socket(job);
}
