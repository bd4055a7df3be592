#include "config.h"

#include "testbench/worker/execute.h"

#include "testbench/worker/argument-review.h"
#include "testbench/worker/build-log.h"
#include "testbench/worker/simulation.h"
#include "testbench/worker/symptom.h"
#include "util/clock.h"
#include "util/large.h"

#include <stdlib.h>
#include <string.h>

static void *new_poisoned(const struct vector *vector, size_t buffer, unsigned char poison)
{
	size_t size = array_bytes(&vector->buffers[buffer].array);

	return memset(large_alloc(size), poison, size);
}

/* Most of what a large buffer costs is fresh memory, so the device is offered the outcome's. */
static int bind_large(struct clrig_run *run, const struct vector *vector, size_t index,
		      struct outcome *outcome)
{
	const struct array *array = &vector->buffers[index].array;
	struct outcome_buffer *buffer = &outcome->buffers[index];
	char *block = large_alloc(array_bytes(array) + (size_t)3 * GUARD_BYTES);

	buffer->block = block;
	buffer->data = block + GUARD_BYTES + -(uintptr_t)block % GUARD_BYTES;
	if (!array->data)
		memset(buffer->data, outcome->poison, array_bytes(array));
	return clrig_run_bind(run, index, array->data ?: buffer->data, buffer->data)
		       ?: clrig_run_lend_output(run, index, GUARD_BYTES);
}

static int bind_buffer(struct clrig_run *run, const struct vector *vector, size_t index,
		       struct outcome *outcome)
{
	const struct array *array = &vector->buffers[index].array;
	bool is_view = clrig_job_get_buffer(vector->job, index)->kind == CLRIG_BUFFER_VIEW;

	if (array_bytes(array) >= LARGE_BYTES && !is_view)
		return bind_large(run, vector, index, outcome);

	void *data = outcome->buffers[index].data = new_poisoned(vector, index, outcome->poison);

	return clrig_run_bind(run, index, array->data || is_view ? array->data : data, data);
}

static int bind_buffers(struct clrig_run *run, const struct vector *vector, struct outcome *outcome)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < vector->n_buffers; i++) {
		rc = bind_buffer(run, vector, i, outcome);
		simulation_note_buffer(vector, i, outcome->buffers[i].data);
	}
	return rc;
}

static int watch_steps(struct clrig_run *run, const struct vector *vector, struct outcome *outcome)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];
		size_t length = expectation->length_buffer;

		if (expectation->step == CLRIG_NONE)
			continue;
		outcome->snapshots[i] = new_poisoned(vector, expectation->buffer, outcome->poison);
		simulation_note_snapshot(vector, i, outcome->snapshots[i]);
		rc = clrig_run_watch(run, expectation->step, expectation->buffer,
				     outcome->snapshots[i]);
		if (rc < 0 || length == CLRIG_NONE)
			continue;
		outcome->length_snapshots[i] = new_poisoned(vector, length, outcome->poison);
		rc = clrig_run_watch(run, expectation->step, length, outcome->length_snapshots[i]);
	}
	return rc;
}

static int configure(struct clrig_run *run, const struct vector *vector,
		     const struct configuration *configuration)
{
	int rc = 0;

	clrig_run_set_queue_mode(run, configuration->queue);
	clrig_run_set_memory_mode(run, configuration->memory);
	clrig_run_set_profiling(run, configuration->profile);
	for (size_t i = 0; rc == 0 && configuration->local && i < vector->n_steps; i++) {
		if (clrig_job_get_step(vector->job, i)->kind == CLRIG_STEP_LAUNCH)
			rc = clrig_run_set_local(run, i, configuration->local[i]);
	}
	return rc;
}

static char *describe_failure(const struct vector *vector, struct clrig_program *program,
			      const struct clrig_failure *failure)
{
	char *text = xstrdup(failure->call);

	if (failure->buffer != CLRIG_NONE)
		text_append(&text, ", buffer %s", vector->buffers[failure->buffer].name);
	if (failure->step == CLRIG_NONE)
		return text;

	char *step = vector_step_label(vector, failure->step);

	if (failure->arg != CLRIG_NONE)
		text_append(&text, ", argument %zu of %s", failure->arg, step);
	else
		text_append(&text, ", %s", step);
	arguments_explain(vector, program, failure, &text);
	free(step);
	return text;
}

static void collect(const struct clrig_run *run, const struct vector *vector,
		    struct outcome *outcome)
{
	const struct clrig_profile *profile = clrig_run_get_profile(run);

	outcome->has_data = true;
	for (size_t i = 0; i < vector->n_buffers; i++) {
		const struct clrig_overrun *overrun = clrig_run_get_overrun(run, i);

		if (overrun)
			outcome->buffers[i].overrun = *overrun;
	}
	if (profile) {
		const uint64_t first[] = {profile->setup, profile->upload, profile->download};

		outcome->times = xcalloc(ARRAY_SIZE(first) + vector->n_steps, sizeof(uint64_t));
		memcpy(outcome->times, first, sizeof(first));
		for (size_t i = 0; i < vector->n_steps; i++)
			outcome->times[ARRAY_SIZE(first) + i] = profile->steps[i];
	}
}

/*
 * For the statuses that need not be the job's fault. An injected fault may feign a lack of memory.
 */
static void show_symptom(const struct rig *rig, int status)
{
	if ((status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE) &&
	    !rig_can_inject_faults(rig))
		symptom_show(SYMPTOM_ALLOCATION);
	else if (status == CL_OUT_OF_RESOURCES ||
		 status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
		symptom_show(SYMPTOM_ERROR);
}

void execute_job(struct rig *rig, const struct vector *vector, struct clrig_program *program,
		 const struct configuration *configuration, struct outcome *outcome)
{
	struct clrig_run *run = NULL;
	int rc = clrig_run_new(program, vector->job, &run);

	if (rc == 0)
		rc = bind_buffers(run, vector, outcome);
	if (rc == 0)
		rc = watch_steps(run, vector, outcome);
	if (rc == 0)
		rc = configure(run, vector, configuration);
	if (rc < 0) {
		show_symptom(rig, rc);
		outcome->status = rc;
		outcome->failure = xstrdup("preparing the run");
		clrig_run_free(run);
		return;
	}
	/* The simulator sees every access, and guards would make the stray ones look legal. */
	if (!rig_is_oclgrind(rig, configuration->device) && !rig_is_sim(rig, configuration->device))
		clrig_run_set_guards(run, GUARD_BYTES, outcome->poison);

	symptom_check_memory(vector_bytes(vector));

	uint64_t start = clock_now();

	outcome->status = rig_execute(rig, vector, run);
	outcome->nanoseconds = clock_now() - start;

	const struct clrig_failure *failure = clrig_run_get_failure(run);

	if (failure) {
		show_symptom(rig, outcome->status);
		outcome->failure = describe_failure(vector, program, failure);
		outcome->failed_step = failure->step;
	} else {
		collect(run, vector, outcome);
	}
	clrig_run_free(run);
}

void execute_note_failed_build(const struct vector *vector, int status,
			       const struct clrig_program *program, struct outcome *outcome)
{
	outcome->status = status;
	outcome->failure = xstrdup("building the program");
	outcome->log = build_log_get(program, &vector->program);
}
