/*
 * A run with faults. Drivers and libclrig keep objects from one run for the next, which changes the
 * calls that they make, so each such run gets a driver or a device that nothing has used.
 */
#include "config.h"

#include "testbench/worker/execute.h"

#include "testbench/protocol/control-block.h"
#include "testbench/protocol/fault-notation.h"
#include "testbench/worker/executor.h"
#include "testbench/worker/program-cache.h"

#include <stdlib.h>
#include <string.h>

struct faulty_run {
	struct rig *rig;
	const struct vector *vector;
	struct run_control *control;
	struct outcome *outcome;
};

static bool call_under_faults(unsigned int thread, uint64_t turn, void *context)
{
	const struct faulty_run *run = context;

	(void)thread;
	(void)turn;
	rig_arm(run->rig, run->control);
	execute_call(run->rig, run->vector, run->outcome);
	rig_disarm(run->rig, run->control);
	return false;
}

static void run_call(struct faulty_run *run)
{
	struct findings *findings = &run->outcome->diagnostics;
	struct findings after_faults = {0};

	rig_stop_driver(run->rig, findings);
	/* The thread is new too, since a driver may keep objects for each. */
	if (rig_start_driver(run->rig, findings) != DRIVER_READY) {
		run->outcome->status = CL_OUT_OF_HOST_MEMORY;
		run->outcome->failure = xstrdup("starting the driver anew");
	} else {
		executor_run(&(struct executor){.worker_shm = rig_get_worker_shm(run->rig),
						.threads = 1,
						.take_turn = call_under_faults,
						.context = run});
	}
	/* It may rightly pass on what went wrong before. */
	rig_stop_driver(run->rig, &after_faults);
	findings_clear(&after_faults);
}

static void run_job(struct faulty_run *run)
{
	static const struct configuration usual;
	struct programs *programs = programs_new(rig_get_scratch(run->rig));
	struct clrig_device *device = NULL;
	const struct built *built = NULL;
	int status = clrig_device_open(NULL, &device);

	if (status == 0) {
		built = programs_get(programs, device, &run->vector->program);
		status = built->status;
	}
	if (status == 0) {
		rig_arm(run->rig, run->control);
		execute_job(run->rig, run->vector, built->program, &usual, run->outcome);
		rig_disarm(run->rig, run->control);
	} else {
		execute_note_failed_build(run->vector, status, built ? built->program : NULL,
					  run->outcome);
	}
	programs_free(programs);
	clrig_device_free(device);
}

static void report_unfired(const struct faulty_run *run, size_t index)
{
	const struct vector *vector = run->vector;
	unsigned int matched = run->control->faults.matched[index];
	char *fault = fault_describe(&vector->faults->faults[index]);
	struct finding *finding = findings_append(
		&run->outcome->diagnostics, RULE_FAULT_NOT_FIRED,
		"the run never got to where %s: %u call%s could have taken the fault", fault,
		matched, text_plural(matched));

	finding->where = text_format("%s:%d", vector->file, vector->faults_line);
	finding->subject = fault;
	finding->hint =
		xstrdup("name a call that this run makes, and an occurrence that it reaches");
}

void execute_with_faults(struct rig *rig, const struct vector *vector, struct outcome *outcome)
{
	struct faulty_run run = {rig, vector, rig_plan_faults(rig, vector->faults), outcome};

	if (vector->call)
		run_call(&run);
	else
		run_job(&run);
	for (size_t i = 0; i < vector->faults->count; i++)
		if (!run.control->faults.fired[i])
			report_unfired(&run, i);
	free(run.control);
}
