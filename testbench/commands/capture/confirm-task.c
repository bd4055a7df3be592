/*
 * In a worker: one replay of a captured vector. A device tends to do the same thing each time, so
 * one round provokes a difference that would make the vector a flaky test later.
 */
#include "config.h"

#include "testbench/commands/capture/confirm.h"
#include "testbench/commands/capture/raw-bytes.h"
#include "testbench/worker/local-memory.h"
#include "testbench/worker/message.h"
#include "testbench/worker/sim-task.h"

#define POISONED_LOCAL_ROUND 2

static void run(struct task_run *task_run)
{
	const struct confirm_options *options = task_run->options;

	if (options && options->tries_raw_bytes) {
		raw_bytes_try_next(task_run);
		return;
	}
	if (task_run->round == POISONED_LOCAL_ROUND)
		local_memory_poison(task_run->fixture, POISON_FIRST);
	fixture_check(task_run->fixture, NULL, task_run->round, NULL, &task_run->findings);
}

static MESSAGE_TYPE(confirm_options);

const struct task confirm_task = {.name = "confirm",
				  .options_type = &confirm_options_type,
				  .run = run,
				  .sim_task = &sim_task};
