#include "config.h"

#include "testbench/worker/symptom.h"

#include "testbench/report/report.h"
#include "testbench/worker/service.h"
#include "util/clock.h"
#include "util/large.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* A runtime needs this much to start a few threads. */
#define LEAST_FREE_BYTES ((size_t)32 << 20)
/* What it may take to compile, in address space. */
#define COMPILER_BYTES ((size_t)512 << 20)
/* Traffic may have a driver return errors all the time. */
#define ERROR_PAUSE_NANOSECONDS 1000000000
#define NAP_MICROSECONDS 200

static struct worker_shm *worker_shm;
static bool is_limited;
static struct sigaction former_bus_action;

static rlim_t get_limit(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* The bytes that the limits leave. It allocates nothing, for a signal handler. */
static size_t get_free_memory(void)
{
	char line[128] = "", *next = line;
	int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
	rlim_t used[6]; /* the first is the address space, and the last the data */

	if (fd >= 0) {
		(void)!read(fd, line, sizeof(line) - 1);
		close(fd);
	}
	for (size_t i = 0; i < ARRAY_SIZE(used); i++)
		used[i] = strtoull(next, &next, 10) * (rlim_t)getpagesize();

	rlim_t space = get_limit(RLIMIT_AS), data = get_limit(RLIMIT_DATA);

	return MIN(space - MIN(space, used[0]), data - MIN(data, used[5]));
}

static bool is_short_of_memory(void)
{
	return get_free_memory() < LEAST_FREE_BYTES;
}

static void note_out_of_memory(void)
{
	worker_shm->out_of_memory = true;
}

/* Runtimes abort when an allocation fails, or use the null pointer. */
static void look_at_crash(int signal)
{
	if ((signal == SIGABRT && errno == ENOMEM) || is_short_of_memory())
		note_out_of_memory();
	raise(signal);
}

void symptom_check_files(void)
{
	char *path = large_find_changed();

	if (path)
		symptom_blame_machine(text_format("%s was overwritten while it was in use", path));
}

/*
 * A mapped file may have shrunk. The access was to an array, so the thread holds no lock of ours.
 */
static void look_at_bus_error(int signal, siginfo_t *info, void *context)
{
	(void)context;
	symptom_check_files();
	/* The access is made again on return, and then goes to whoever had the signal before. */
	sigaction(signal, &former_bus_action, NULL);
	if (info->si_code <= 0)
		raise(signal);
}

/* It goes above LLVM's handler, which takes one fault: a second thread's would end the process. */
void symptom_watch_files(void)
{
	static bool is_watching;
	struct sigaction action = {.sa_sigaction = look_at_bus_error, .sa_flags = SA_SIGINFO};

	if (!is_watching)
		is_watching = sigaction(SIGBUS, &action, &former_bus_action) == 0;
}

/* A sanitizer's handler says more. */
static void handle_once(int signal, void (*handler)(int signal))
{
	struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND}, former;

	if (sigaction(signal, NULL, &former) == 0 && former.sa_handler == SIG_DFL)
		sigaction(signal, &action, NULL);
}

void symptom_start(struct worker_shm *own_worker_shm)
{
	worker_shm = own_worker_shm;
	alloc_on_failure(note_out_of_memory);
	is_limited =
		get_limit(RLIMIT_AS) != RLIM_INFINITY || get_limit(RLIMIT_DATA) != RLIM_INFINITY;
	if (is_limited) {
		handle_once(SIGABRT, look_at_crash);
		handle_once(SIGSEGV, look_at_crash);
	}
}

/* LLVM takes over the signals, so look_at_crash() does not see every crash. */
void symptom_check_memory(size_t bytes)
{
	if (is_limited && get_free_memory() < COMPILER_BYTES + bytes)
		worker_shm->low_on_memory = true;
}

void symptom_show(enum symptom symptom)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static _Atomic uint64_t paused_until;

	if (!worker_shm ||
	    (symptom == SYMPTOM_ERROR &&
	     clock_now() < atomic_load_explicit(&paused_until, memory_order_relaxed)))
		return;
	pthread_mutex_lock(&lock);
	if (symptom != SYMPTOM_ERROR || clock_now() >= paused_until) {
		if (is_limited && (symptom == SYMPTOM_ALLOCATION || is_short_of_memory()))
			note_out_of_memory();
		worker_shm->symptom = symptom;
		SERVICE_REPLY(worker_notice, .is_done = false);
		while (worker_shm->symptom != SYMPTOM_NONE)
			usleep(NAP_MICROSECONDS);
		paused_until = clock_now() + ERROR_PAUSE_NANOSECONDS;
	}
	pthread_mutex_unlock(&lock);
}

void symptom_blame_machine(const char *cause)
{
	SERVICE_REPLY(worker_notice, .machine_trouble = cause);
	_exit(EXIT_MACHINE);
}
