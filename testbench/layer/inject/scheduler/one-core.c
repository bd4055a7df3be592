#include "config.h"

#include "testbench/layer/inject/scheduler/one-core.h"

#include "testbench/layer/sync/interpose.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* A runtime may wake all of its threads for each command, and those would have to queue. */
#define MOST_THREADS 128
/* To move costs several calls for each thread, but the core may have become a busy one. */
#define SCHEDULES_PER_STAY 16
/* With those that a schedule has added. */
#define MOST_LEFT 1024

HIDES(sched_getaffinity)
HIDES(pthread_getaffinity_np)

static bool is_confined;
static unsigned int n_schedules;
/* Under SCHED_BATCH a woken thread waits for its waker to sleep, instead of running into a lock. */
static bool is_batched;
static cpu_set_t former;

/* @return 0 if there are too many */
static size_t list_threads(pid_t *threads, size_t room)
{
	DIR *folder = opendir("/proc/self/task");
	const struct dirent *entry;
	size_t count = 0;

	while (folder && count <= room && (entry = readdir(folder))) {
		pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);

		if (thread && count++ < room)
			threads[count - 1] = thread;
	}
	if (folder)
		closedir(folder);
	return count <= room ? count : 0;
}

/* A failure costs only speed. */
static bool move_threads(size_t most, const cpu_set_t *cores, int policy)
{
	pid_t *threads = layer_alloc(most * sizeof(*threads));
	size_t count = list_threads(threads, most);

	for (size_t i = 0; i < count; i++) {
		sched_setaffinity(threads[i], sizeof(*cores), cores);
		if (policy >= 0)
			sched_setscheduler(threads[i], policy, &(struct sched_param){0});
	}
	free(threads);
	return count;
}

void one_core_begin(void)
{
	int core = sched_getcpu();
	cpu_set_t one = {0};

	if (is_confined || core < 0 || NEXT(sched_getaffinity)(0, sizeof(former), &former) != 0)
		return;
	CPU_SET(core, &one);
	is_batched = sched_getscheduler(0) == SCHED_OTHER;
	is_confined = move_threads(MOST_THREADS, &one, is_batched ? SCHED_BATCH : -1);
}

void one_core_leave(void)
{
	if (is_confined)
		move_threads(MOST_LEFT, &former, is_batched ? SCHED_OTHER : -1);
	is_confined = false;
}

void one_core_end(void)
{
	if (++n_schedules % SCHEDULES_PER_STAY == 0)
		one_core_leave();
}

/* A target may size its pools by this. */
static int show_former_cores(int result, size_t size, cpu_set_t *cores)
{
	if (result == 0 && is_confined)
		memcpy(cores, &former, size < sizeof(former) ? size : sizeof(former));
	return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *cores)
{
	return show_former_cores(NEXT(sched_getaffinity)(thread, size, cores), size, cores);
}

INTERPOSED int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *cores)
{
	return show_former_cores(NEXT(pthread_getaffinity_np)(thread, size, cores), size, cores);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
