/* The calls that run a routine of the application's: starting a thread, and running once. */
#include "config.h"

#include "testbench/layer/sync/interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#define LOADER_DEPTH 64

HIDES(pthread_create)
HIDES(thrd_create)
HIDES(pthread_once)
HIDES(call_once)

struct birth {
	void *(*routine)(void *);
	thrd_start_t c11_routine;
	void *argument;
	bool inside, of_runtime;
};

struct once {
	void (*routine)(void);
	struct sync sync;
};

static _Thread_local struct once *current_once;

/* A loader starts the runtimes, and so their threads, before any call has reached the layer. */
static bool is_in_loader(void)
{
	void *frames[LOADER_DEPTH];
	int count = layer_thread()->callbacks ? 0 : backtrace(frames, LOADER_DEPTH);
	Dl_info module;

	for (int i = 0; i < count; i++)
		if (dladdr(frames[i], &module) && strstr(module.dli_fname, "/libOpenCL.so"))
			return true;
	return false;
}

/* NULL if the thread need not start through the shim. */
static struct birth *conceive(struct birth birth)
{
	struct birth *copy;

	birth.inside = layer_thread()->inside;
	if (!birth.inside && !shim_is_heard())
		return NULL;
	birth.of_runtime =
		birth.inside ? layer_thread()->call || layer_thread()->of_runtime : is_in_loader();
	birth.inside |= birth.of_runtime;
	copy = malloc(sizeof(*copy));
	if (copy)
		*copy = birth;
	return copy;
}

static struct birth be_born(struct birth *given)
{
	struct birth birth = *given;
	struct sync sync = {
		.op = SYNC_START, .type = SYNC_THREAD, .object = given, .name = "start"};

	layer_thread()->inside = birth.inside;
	layer_thread()->of_runtime = birth.of_runtime;
	shim_tell(&sync);
	free(given);
	return birth;
}

static void *start(void *given)
{
	struct birth birth = be_born(given);

	return birth.routine(birth.argument);
}

static int start_c11(void *given)
{
	struct birth birth = be_born(given);

	return birth.c11_routine(birth.argument);
}

static void end_creation(struct sync *sync)
{
	if (sync->thread)
		shim_after(sync);
	if (sync->result)
		free(sync->object);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			      void *(*routine)(void *), void *argument)
{
	struct birth *birth = conceive((struct birth){.routine = routine, .argument = argument});
	struct sync sync =
		SYNC_CALL(pthread_create, .op = SYNC_CREATE, .type = SYNC_THREAD, .object = birth);

	if (!birth)
		return NEXT(pthread_create)(thread, attributes, routine, argument);
	if (!birth->inside)
		shim_before(&sync);
	sync.result = NEXT(pthread_create)(thread, attributes, start, birth);
	end_creation(&sync);
	return sync.result;
}

INTERPOSED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	struct birth *birth =
		conceive((struct birth){.c11_routine = routine, .argument = argument});
	struct sync sync =
		SYNC_CALL(thrd_create, .op = SYNC_CREATE, .type = SYNC_THREAD, .object = birth);
	int returned;

	if (!birth)
		return NEXT(thrd_create)(thread, routine, argument);
	if (!birth->inside)
		shim_before(&sync);
	returned = NEXT(thrd_create)(thread, start_c11, birth);
	sync.result = returned == thrd_success ? 0 : EAGAIN;
	end_creation(&sync);
	return returned;
}

/* Nothing runs between the setting of current_once and this, so it cannot have changed. */
static void run_once(void)
{
	struct once once = *current_once;

	once.routine();
	once.sync.op = SYNC_ONCE_RAN;
	shim_tell(&once.sync);
}

INTERPOSED int pthread_once(pthread_once_t *flag, void (*routine)(void))
{
	struct once once = {routine, SYNC_CALL(pthread_once, .op = SYNC_ONCE,
					       .type = SYNC_ONCE_FLAG, .object = flag)};

	if (!shim_before(&once.sync))
		return NEXT(pthread_once)(flag, routine);
	current_once = &once;
	once.sync.result = NEXT(pthread_once)(flag, run_once);
	current_once = NULL;
	shim_after(&once.sync);
	return once.sync.result;
}

INTERPOSED void call_once(once_flag *flag, void (*routine)(void))
{
	struct once once = {routine, SYNC_CALL(call_once, .op = SYNC_ONCE, .type = SYNC_ONCE_FLAG,
					       .object = flag)};

	if (!shim_before(&once.sync)) {
		NEXT(call_once)(flag, routine);
		return;
	}
	current_once = &once;
	NEXT(call_once)(flag, run_once);
	current_once = NULL;
	shim_after(&once.sync);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
