#include "config.h"

#include "testbench/worker/builders.h"

#include "testbench/supervisor/worker-process.h"
#include "testbench/worker/batch.h"
#include "testbench/worker/program-cache.h"
#include "util/process-info.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

/* Costs, roughly, in compilations of one kernel. A builder begins by loading PoCL's library. */
#define COST_OF_PROGRAM 2
#define COST_OF_BUILDER 12

#define MAX_BUILDERS 32
#define MAX_LOT_ITEMS 16
#define MAX_REHEARSED_BYTES ((size_t)64 << 20)
/* A kernel that hangs is for the real run to find, so it is not waited for long. */
#define REHEARSAL_SECONDS 5

struct backlog {
	struct rig *rig;
	const char *task;
	json_t *programs; /* by name: the lot that is being filled, or null if it is in the cache */
	json_t *launches; /* a set */
	json_t **lots;	  /* each is the items of one request, which share a program */
	size_t n_lots, cost;

	struct worker_shm *worker_shm;
	pthread_mutex_t lock;
	atomic_size_t next_lot;
};

struct backlog *backlog_new(struct rig *rig, const char *task)
{
	struct backlog *backlog = xcalloc(1, sizeof(*backlog));

	backlog->rig = rig;
	backlog->task = task;
	backlog->programs = must(json_object());
	backlog->launches = must(json_object());
	pthread_mutex_init(&backlog->lock, NULL);
	return backlog;
}

static json_t *start_lot(struct backlog *backlog, const char *program)
{
	json_t *lot = *PUSH(backlog->lots, backlog->n_lots) = must(json_array());

	json_object_set_new(backlog->programs, program, json_incref(lot));
	return lot;
}

/* @return how many of the vector's launches are like none before */
static size_t note_launches(struct backlog *backlog, const char *program,
			    const struct vector *vector)
{
	size_t before = json_object_size(backlog->launches);

	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);
		const struct clrig_launch *launch = &step->launch;
		/* The runtime's choice follows from the range. */
		const size_t *size = launch->local[0] ? launch->local : launch->global;

		if (step->kind != CLRIG_STEP_LAUNCH)
			continue;

		char *name = text_format(
			"%s %s %zu %zu %zu %d", program, launch->kernel, size[0], size[1], size[2],
			launch->offset[0] || launch->offset[1] || launch->offset[2]);

		json_object_set_new_nocheck(backlog->launches, name, json_null());
		free(name);
	}
	return json_object_size(backlog->launches) - before;
}

static void add_to_lot(struct backlog *backlog, const char *program, const struct vector *vector,
		       const json_t *item)
{
	json_t *lot = json_object_get(backlog->programs, program);
	bool is_rehearsed = vector_bytes(vector) <= MAX_REHEARSED_BYTES;
	size_t launches = is_rehearsed ? note_launches(backlog, program, vector) : 0;

	if (!launches && json_array_size(lot))
		return;
	if (json_array_size(lot) == MAX_LOT_ITEMS)
		lot = start_lot(backlog, program);

	json_t *copy = must(json_deep_copy(item));

	json_object_set_new(copy, "runs", json_integer(launches != 0));
	json_array_append_new(lot, copy);
	backlog->cost += launches;
}

void backlog_add(struct backlog *backlog, const struct vector *vector, const json_t *item)
{
	/* A program that does not build never gets into the cache. */
	if (!vector->job || vector->faults || vector->any_failure || vector->status < 0)
		return;

	char *program = programs_name(&vector->program);

	if (!json_object_get(backlog->programs, program)) {
		json_object_set_new(backlog->programs, program, json_null());
		if (programs_is_cold(rig_get_programs(backlog->rig),
				     rig_get_device(backlog->rig, 0), &vector->program)) {
			start_lot(backlog, program);
			backlog->cost += COST_OF_PROGRAM;
		}
	}
	if (json_is_array(json_object_get(backlog->programs, program)))
		add_to_lot(backlog, program, vector, item);
	free(program);
}

/* Builders are timed out one by one, so the worker that waits for them is not hanging. */
static void keep_alive(const struct worker_shm *builders_worker_shm, void *context)
{
	(void)builders_worker_shm;
	worker_shm_tick(context);
}

/* Takes @p body. @return whether the builder lives */
static bool ask(struct worker *builder, struct backlog *backlog, json_t *body)
{
	struct worker_request request = {
		.body = must(body),
		.timeout = REHEARSAL_SECONDS,
		.on_tick = keep_alive,
		.is_probe = true,
		.context = backlog->worker_shm,
	};
	bool lives = worker_ask(builder, &request).kind == ENDING_DONE;

	json_decref(body);
	worker_shm_tick(backlog->worker_shm);
	return lives;
}

/* The environment tells it the device and the cache. */
static struct worker *start_builder(struct backlog *backlog)
{
	json_t *scratch = json_path(rig_get_scratch(backlog->rig));

	pthread_mutex_lock(&backlog->lock);

	struct worker *builder = worker_start(NULL, false);

	pthread_mutex_unlock(&backlog->lock);
	if (builder && !ask(builder, backlog, json_pack("{s:O}", "scratch", scratch))) {
		worker_free(builder);
		builder = NULL;
	}
	json_decref(scratch);
	return builder;
}

static void work_off(unsigned int thread, void *context)
{
	struct backlog *backlog = context;
	struct worker *builder = NULL;

	(void)thread;
	for (size_t i; (i = backlog->next_lot++) < backlog->n_lots;) {
		if (!builder && !(builder = start_builder(backlog)))
			return;
		if (ask(builder, backlog,
			json_pack("{s:s, s:s, s:b, s:i, s:O}", "service", batch_service.name,
				  "task", backlog->task, "rehearsal", true, "threads", 1, "items",
				  backlog->lots[i])))
			continue;
		worker_free(builder);
		builder = NULL;
	}
	worker_free(builder);
}

void backlog_finish(struct backlog *backlog, struct worker_shm *worker_shm)
{
	size_t worthwhile = MIN(backlog->n_lots, backlog->cost / COST_OF_BUILDER);
	size_t builders = MIN(MIN(worthwhile, MAX_BUILDERS), process_count_cores());

	backlog->worker_shm = worker_shm;
	if (builders > 1)
		host_run((unsigned int)builders, work_off, backlog);
	for (size_t i = 0; i < backlog->n_lots; i++)
		json_decref(backlog->lots[i]);
	free(backlog->lots);
	json_decref(backlog->launches);
	json_decref(backlog->programs);
	free(backlog);
}
