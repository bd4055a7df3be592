#include "config.h"

#include "testbench/layer/core/control.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/process-lifetime.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Not layer_enter(), which would give the worker's own threads numbers. */
static void arm(struct run_control *run)
{
	layer_lock();
	TELL_CLIENTS_BACKWARDS(arm, run);
	layer_unlock();
}

static void disarm(struct run_control *run)
{
	layer_lock();
	TELL_CLIENTS(disarm, run);
	layer_unlock();
}

struct worker_api worker_api = {.arm = arm, .disarm = disarm};

void control_open(void)
{
	const char *folder = getenv(JOURNAL_FOLDER_VARIABLE);
	int saved = errno, cancel_state;

	if (!folder)
		return;
	/* A thread that was cancelled in open() would take the lock with it. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	worker_api.block = control_block_map(folder, 0);
	if (worker_api.block)
		worker_api.clients = worker_api.block->clients;
	else
		journal_fail(errno);
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved;
}

void control_arm_program(void)
{
	if (worker_api.clients.armed_by == ARMED_BY_PROGRAM)
		TELL_CLIENTS_BACKWARDS(arm, &worker_api.block->run);
}
