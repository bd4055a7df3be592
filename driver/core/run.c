#include "config.h"

#include "driver/core/run.h"

#include "driver/core/attempt.h"
#include "driver/core/heap.h"

int clrig_run_new(struct clrig_program *program, const struct clrig_job *job,
		  struct clrig_run **out)
{
	if (!program || !job)
		return CL_INVALID_VALUE;
	if (!program->id)
		return CL_INVALID_PROGRAM_EXECUTABLE;

	struct clrig_run *run = calloc(1, sizeof(*run));
	size_t n_steps = clrig_job_count_steps(job);

	if (!run)
		return CL_OUT_OF_HOST_MEMORY;
	run->progress = (struct progress){.lock = PTHREAD_MUTEX_INITIALIZER, .step = CLRIG_NONE};
	run->program = program;
	run->job = job;
	run->n_buffers = clrig_job_count_buffers(job);
	run->buffers = heap_array(run->n_buffers, sizeof(*run->buffers));
	run->steps = heap_array(n_steps, sizeof(*run->steps));
	run->step_times = heap_array(n_steps, sizeof(*run->step_times));
	if (!run->buffers || !run->steps || !run->step_times) {
		clrig_run_free(run);
		return CL_OUT_OF_HOST_MEMORY;
	}
	run->n_steps = n_steps;
	for (size_t i = 0; i < n_steps; i++)
		memcpy(run->steps[i].local, clrig_job_get_step(job, i)->launch.local,
		       sizeof(run->steps[i].local));
	*out = run;
	return 0;
}

void clrig_run_free(struct clrig_run *run)
{
	if (!run)
		return;
	for (size_t i = 0; i < run->n_steps; i++)
		free(run->steps[i].watches);
	free(run->step_times);
	free(run->steps);
	free(run->buffers);
	free(run);
}

int clrig_run_bind(struct clrig_run *run, size_t buffer, const void *input, void *output)
{
	if (buffer >= run->n_buffers)
		return CL_INVALID_VALUE;
	run->buffers[buffer].input = input;
	run->buffers[buffer].output = output;
	run->buffers[buffer].is_lent = false;
	return 0;
}

int clrig_run_lend_output(struct clrig_run *run, size_t buffer, size_t margin)
{
	if (buffer >= run->n_buffers || !run->buffers[buffer].output)
		return CL_INVALID_VALUE;
	run->buffers[buffer].is_lent = true;
	run->buffers[buffer].margin = margin;
	return 0;
}

int clrig_run_watch(struct clrig_run *run, size_t step, size_t buffer, void *output)
{
	if (step >= run->n_steps || buffer >= run->n_buffers ||
	    (!output && clrig_job_get_buffer(run->job, buffer)->size))
		return CL_INVALID_VALUE;

	struct run_step *watched = &run->steps[step];
	struct watch *watches = heap_grow(watched->watches, watched->n_watches, sizeof(*watches));
	if (!watches)
		return CL_OUT_OF_HOST_MEMORY;
	watched->watches = watches;
	watches[watched->n_watches++] = (struct watch){buffer, output};
	return 0;
}

void clrig_run_set_guards(struct clrig_run *run, size_t bytes, uint64_t seed)
{
	run->guard_bytes = bytes;
	run->guard_seed = seed;
}

int clrig_run_set_local(struct clrig_run *run, size_t step, const size_t local[3])
{
	if (!local || step >= run->n_steps ||
	    clrig_job_get_step(run->job, step)->kind != CLRIG_STEP_LAUNCH)
		return CL_INVALID_VALUE;
	memcpy(run->steps[step].local, local, sizeof(run->steps[step].local));
	return 0;
}

void clrig_run_set_queue_mode(struct clrig_run *run, enum clrig_queue_mode mode)
{
	run->queue_mode = mode;
}

void clrig_run_set_memory_mode(struct clrig_run *run, enum clrig_memory_mode mode)
{
	run->memory_mode = mode;
}

void clrig_run_set_profiling(struct clrig_run *run, bool on)
{
	run->profiling = on;
}

/* Whether @p output, which receives the buffer @p from, overlaps the input of @p buffer. */
static bool overlaps_input(const struct clrig_run *run, size_t buffer, size_t from,
			   const void *output)
{
	uintptr_t in = (uintptr_t)run->buffers[buffer].input, out = (uintptr_t)output;

	return in && out && in < out + clrig_job_get_buffer(run->job, from)->size &&
	       out < in + clrig_job_get_buffer(run->job, buffer)->size;
}

static bool is_input_overwritten(const struct clrig_run *run, size_t buffer)
{
	for (size_t i = 0; i < run->n_buffers; i++) {
		if (overlaps_input(run, buffer, i, run->buffers[i].output))
			return true;
	}
	for (const struct run_step *step = run->steps; step < run->steps + run->n_steps; step++) {
		for (size_t i = 0; i < step->n_watches; i++) {
			if (overlaps_input(run, buffer, step->watches[i].buffer,
					   step->watches[i].output))
				return true;
		}
	}
	return false;
}

/* Outputs arrive with the status word, in one wait, so they are written even when it says busy. */
static int save_inputs(struct clrig_run *run)
{
	for (size_t i = 0; i < run->n_buffers; i++) {
		struct run_buffer *buffer = &run->buffers[i];

		if (!is_input_overwritten(run, i))
			continue;
		buffer->saved_input =
			heap_copy(buffer->input, clrig_job_get_buffer(run->job, i)->size);
		if (!buffer->saved_input)
			return core_check(&run->failure, "malloc", CL_OUT_OF_HOST_MEMORY);
	}
	return 0;
}

static void drop_saved_inputs(struct clrig_run *run)
{
	for (size_t i = 0; i < run->n_buffers; i++) {
		free(run->buffers[i].saved_input);
		run->buffers[i].saved_input = NULL;
	}
}

static void forget_results(struct clrig_run *run)
{
	run->failure = (struct clrig_failure){NULL, CLRIG_NONE, CLRIG_NONE, CLRIG_NONE};
	run->profile = (struct clrig_profile){.steps = run->step_times};
	memset(run->step_times, 0, run->n_steps * sizeof(*run->step_times));
	for (size_t i = 0; i < run->n_buffers; i++)
		run->buffers[i].overrun.bytes = 0;
}

static int try_while_busy(struct clrig_run *run, unsigned int tries)
{
	cl_int word = 0;
	int rc = tries > 1 ? save_inputs(run) : 0;

	while (rc == 0) {
		rc = core_attempt(run, &word);
		if (rc != 0 || word != STATUS_BUSY)
			return rc != 0 ? rc : word;
		if (--tries == 0)
			rc = CLRIG_DEVICE_BUSY;
	}
	return rc;
}

int clrig_run_execute(struct clrig_run *run)
{
	unsigned int tries;
	int rc;

	forget_results(run);
	clrig_job_get_status_word(run->job, &tries);
	if (run->n_buffers != clrig_job_count_buffers(run->job) ||
	    run->n_steps != clrig_job_count_steps(run->job))
		rc = core_check(&run->failure, __func__, CL_INVALID_OPERATION);
	else
		rc = try_while_busy(run, tries);
	drop_saved_inputs(run);
	run->has_profile = run->profiling && !run->failure.call;
	return rc;
}

size_t clrig_run_find_step(struct clrig_run *run, bool *is_running)
{
	return core_progress_find_step(&run->progress, is_running);
}

const struct clrig_failure *clrig_run_get_failure(const struct clrig_run *run)
{
	return run->failure.call ? &run->failure : NULL;
}

const struct clrig_overrun *clrig_run_get_overrun(const struct clrig_run *run, size_t buffer)
{
	if (buffer >= run->n_buffers || run->buffers[buffer].overrun.bytes == 0)
		return NULL;
	return &run->buffers[buffer].overrun;
}

const struct clrig_profile *clrig_run_get_profile(const struct clrig_run *run)
{
	return run->has_profile ? &run->profile : NULL;
}
