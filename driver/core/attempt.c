#include "config.h"

#include "driver/core/attempt.h"

#include "driver/core/heap.h"
#include "driver/core/job.h"
#include "driver/core/launch.h"
#include "driver/core/transfer.h"
#include "util/clock.h"

/* The host keeps copies of guards for a batch of buffers at a time, since a job may have many. */
#define BATCH_BUFFERS (SCHEDULE_WINDOW / 4)

static int for_each_buffer(struct attempt *attempt, int (*action)(struct attempt *, size_t))
{
	for (size_t i = 0; i < attempt->run->n_buffers; i++) {
		int rc = action(attempt, i);

		if (rc != 0) {
			attempt->run->failure.buffer = i;
			return rc;
		}
	}
	return 0;
}

/*
 * It is still written and read as any other. OpenCL allows that on a buffer's own host memory while
 * no other command uses the buffer, and runtimes then copy nothing.
 */
static void *find_lent_memory(const struct clrig_run *run, size_t index,
			      const struct storage *storage)
{
	const struct run_buffer *bound = &run->buffers[index];

	if (!bound->is_lent || !storage->device->shares_host_memory ||
	    run->memory_mode != CLRIG_MEMORY_COPIED || run->queue_mode != CLRIG_QUEUE_IN_ORDER ||
	    core_job_is_shared(run->job, index) || storage->guards.front > bound->margin ||
	    storage->guards.back > bound->margin ||
	    (uintptr_t)bound->output % storage->device->alignment != 0)
		return NULL;
	return (char *)bound->output - storage->guards.front;
}

static int acquire(struct attempt *attempt, size_t index)
{
	struct clrig_run *run = attempt->run;
	struct storage *storage = &attempt->storages[index];
	const struct clrig_buffer *buffer = clrig_job_get_buffer(run->job, index);
	bool is_view = buffer->kind == CLRIG_BUFFER_VIEW;
	size_t guard_bytes = is_view || buffer->kind == CLRIG_BUFFER_IMAGE ? 0 : run->guard_bytes;

	storage->buffer = buffer;
	storage->device = run->program->device;
	storage->mode = run->memory_mode;
	core_guards_init(&storage->guards, storage->device, buffer->size, guard_bytes,
			 run->guard_seed, index);
	storage->lent = find_lent_memory(run, index, storage);
	return core_storage_acquire(storage, core_job_is_shared(run->job, index),
				    is_view ? &attempt->storages[buffer->parent] : NULL,
				    &run->failure);
}

static void inspect_guards(struct attempt *attempt, size_t index)
{
	const struct storage *storage = &attempt->storages[index];

	core_guards_inspect(&storage->guards, storage->buffer->size,
			    &attempt->run->buffers[index].overrun);
}

/* If buffer @p next starts a batch, ends the one before it. release() ends the last. */
static int turn_batch(struct attempt *attempt, size_t next, bool is_read_back)
{
	if (next == 0 || next % BATCH_BUFFERS != 0 || attempt->run->guard_bytes == 0)
		return 0;

	int rc = core_schedule_settle(&attempt->schedule);
	for (size_t i = next - BATCH_BUFFERS; rc == 0 && i < next; i++) {
		if (is_read_back)
			inspect_guards(attempt, i);
		core_guards_drop(&attempt->storages[i].guards);
	}
	return rc;
}

static int upload_buffer(struct attempt *attempt, size_t index)
{
	const struct run_buffer *bound = &attempt->run->buffers[index];
	const void *input = bound->saved_input ? bound->saved_input : bound->input;
	struct storage *storage = &attempt->storages[index];
	size_t size = storage->buffer->size;
	bool is_only_status_word = size == sizeof(cl_int) &&
				   index == clrig_job_get_status_word(attempt->run->job, NULL);

	int rc = turn_batch(attempt, index, false);
	if (rc == 0)
		rc = core_upload_guards(&attempt->schedule, storage);
	if (rc != 0 || storage->buffer->kind == CLRIG_BUFFER_VIEW || is_only_status_word)
		return rc;
	if (!input)
		return core_upload_blank(&attempt->schedule, storage);
	return core_upload(&attempt->schedule, storage, 0, size, input);
}

static int upload_pointers(struct attempt *attempt)
{
	const struct clrig_job *job = attempt->run->job;
	size_t count = 0;

	while (clrig_job_get_pointer(job, count))
		count++;
	if (!count)
		return 0;
	attempt->addresses = heap_array(count, sizeof(void *));
	if (!attempt->addresses)
		return core_check(&attempt->run->failure, "malloc", CL_OUT_OF_HOST_MEMORY);
	attempt->n_addresses = count;

	/* They go over the inputs, which any queue but one may still be writing. */
	int rc = core_schedule_settle(&attempt->schedule);
	for (size_t i = 0; rc == 0 && i < count; i++) {
		const struct clrig_pointer *pointer = clrig_job_get_pointer(job, i);
		const struct storage *target = &attempt->storages[pointer->to];

		attempt->addresses[i] = target->svm + target->start + pointer->offset;
		rc = core_upload(&attempt->schedule, &attempt->storages[pointer->buffer],
				 (ptrdiff_t)pointer->at, sizeof(void *), &attempt->addresses[i]);
	}
	return rc;
}

/* An address would differ from run to run. @p output has what @p storage held. */
static void clear_pointers(const struct attempt *attempt, const struct storage *storage,
			   char *output)
{
	for (size_t i = 0; output && i < attempt->n_addresses; i++) {
		const struct clrig_pointer *pointer = clrig_job_get_pointer(attempt->run->job, i);

		if (storage == &attempt->storages[pointer->buffer] &&
		    memcmp(output + pointer->at, &attempt->addresses[i], sizeof(void *)) == 0)
			memset(output + pointer->at, 0, sizeof(void *));
	}
}

static int upload(struct attempt *attempt)
{
	static const cl_int busy = STATUS_BUSY;
	size_t status = clrig_job_get_status_word(attempt->run->job, NULL);

	core_schedule_begin_uploads(&attempt->schedule, &attempt->run->profile.upload);

	int rc = for_each_buffer(attempt, upload_buffer);
	if (rc == 0)
		rc = upload_pointers(attempt);
	if (rc != 0 || status == CLRIG_NONE)
		return rc;
	return core_upload(&attempt->schedule, &attempt->storages[status], 0, sizeof(busy), &busy);
}

static struct storage *storage_in_round(struct attempt *attempt, size_t step, size_t round,
					size_t buffer)
{
	return &attempt->storages[core_job_resolve_in_round(attempt->run->job, step, round,
							    buffer)];
}

static int take_round(struct attempt *attempt, size_t index, size_t round)
{
	const struct clrig_step *step = clrig_job_get_step(attempt->run->job, index);

	switch (step->kind) {
	case CLRIG_STEP_COPY:
		return core_copy(&attempt->schedule, &step->copy,
				 storage_in_round(attempt, index, round, step->copy.from),
				 storage_in_round(attempt, index, round, step->copy.to));
	case CLRIG_STEP_FILL:
		return core_fill(&attempt->schedule, &step->fill,
				 storage_in_round(attempt, index, round, step->fill.buffer));
	default:
		return core_launch(attempt, index, round);
	}
}

static int take_step(struct attempt *attempt, size_t index)
{
	struct clrig_run *run = attempt->run;
	const struct clrig_step *step = clrig_job_get_step(run->job, index);
	const struct watch *watches = run->steps[index].watches;
	size_t rounds = core_step_count_rounds(step);

	int rc = core_schedule_begin_step(&attempt->schedule, index, step, &run->step_times[index]);
	for (size_t round = 0; rc == 0 && round < rounds; round++)
		rc = take_round(attempt, index, round);

	core_schedule_set_clock(&attempt->schedule, &run->profile.download);
	for (size_t i = 0; rc == 0 && i < run->steps[index].n_watches; i++)
		rc = core_peek(&attempt->schedule,
			       storage_in_round(attempt, index, rounds, watches[i].buffer),
			       watches[i].output);
	if (rc != 0)
		run->failure.step = index;
	return rc;
}

/*
 * Devices tend to start commands as they come, so where the order is free it is not the obvious
 * one.
 */
static int take_steps(struct attempt *attempt)
{
	struct clrig_run *run = attempt->run;
	size_t *order = NULL;
	int rc = 0;

	if (run->queue_mode != CLRIG_QUEUE_IN_ORDER) {
		order = core_job_order_contrarily(run->job);
		if (!order)
			return core_check(&run->failure, "malloc", CL_OUT_OF_HOST_MEMORY);
	}
	for (size_t i = 0; rc == 0 && i < run->n_steps; i++)
		rc = take_step(attempt, order ? order[i] : i);
	free(order);
	return rc;
}

static const struct storage *storage_at_end(const struct attempt *attempt, size_t buffer)
{
	return &attempt->storages[core_job_resolve(attempt->run->job, attempt->run->n_steps,
						   buffer)];
}

static int download_buffer(struct attempt *attempt, size_t index)
{
	const struct storage *storage = storage_at_end(attempt, index);
	void *output = attempt->run->buffers[index].output;

	int rc = turn_batch(attempt, index, true);
	if (rc == 0)
		rc = core_download_guards(&attempt->schedule, &attempt->storages[index]);
	if (rc != 0 || !output)
		return rc;
	return core_download(&attempt->schedule, storage, 0, storage->buffer->size, output);
}

static int download(struct attempt *attempt, cl_int *word)
{
	size_t status = clrig_job_get_status_word(attempt->run->job, NULL);

	core_schedule_begin_downloads(&attempt->schedule, &attempt->run->profile.download);

	int rc = for_each_buffer(attempt, download_buffer);
	if (rc != 0 || status == CLRIG_NONE)
		return rc;
	return core_download(&attempt->schedule, storage_at_end(attempt, status), 0, sizeof(*word),
			     word);
}

static void clear_all_pointers(struct attempt *attempt)
{
	const struct clrig_run *run = attempt->run;

	for (size_t i = 0; i < run->n_buffers; i++)
		clear_pointers(attempt, storage_at_end(attempt, i), run->buffers[i].output);
	for (size_t i = 0; i < run->n_steps; i++) {
		size_t rounds = core_step_count_rounds(clrig_job_get_step(run->job, i));

		for (size_t k = 0; k < run->steps[i].n_watches; k++) {
			const struct watch *watch = &run->steps[i].watches[k];

			clear_pointers(attempt, storage_in_round(attempt, i, rounds, watch->buffer),
				       watch->output);
		}
	}
}

static void release(struct attempt *attempt, bool completed)
{
	for (size_t i = 0; i < attempt->n_samplers; i++)
		clReleaseSampler(attempt->samplers[i].id);
	for (size_t i = attempt->run->n_buffers; i-- > 0;) {
		if (completed)
			inspect_guards(attempt, i);
		core_storage_release(&attempt->storages[i], completed);
	}
	free(attempt->addresses);
	free(attempt->samplers);
	free(attempt->storages);
}

int core_attempt(struct clrig_run *run, cl_int *word)
{
	uint64_t start = run->profiling ? clock_now() : 0;
	struct attempt attempt = {
		.run = run,
		.storages = heap_array(run->n_buffers, sizeof(struct storage)),
	};

	if (!attempt.storages)
		return core_check(&run->failure, "malloc", CL_OUT_OF_HOST_MEMORY);

	int rc = core_schedule_open(&attempt.schedule, run->program->device, run->n_steps,
				    run->queue_mode, run->profiling, &run->failure, &run->progress);
	if (rc == 0)
		rc = for_each_buffer(&attempt, acquire);
	if (run->profiling)
		run->profile.setup += clock_now() - start;
	if (rc == 0)
		rc = upload(&attempt);
	if (rc == 0)
		rc = take_steps(&attempt);
	if (rc == 0)
		rc = download(&attempt, word);
	rc = core_schedule_close(&attempt.schedule, rc);
	if (rc == 0 && attempt.n_addresses)
		clear_all_pointers(&attempt);
	release(&attempt, rc == 0);
	return rc;
}
