#include "config.h"

#include "testbench/supervisor/builders.h"

#include "testbench/supervisor/worker-process.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/simulation.h"
#include "util/cores.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

/* Costs, roughly, in compilations of one kernel. A builder begins by loading PoCL's library. */
#define COST_OF_PROGRAM 2
#define COST_OF_BUILDER 12

#define MAX_BUILDERS 32
#define MAX_PART_ITEMS 16
#define MAX_LAUNCHED_BYTES ((size_t)64 << 20)
/* A kernel that hangs is for the real run to find, so it is not waited for long. */
#define TIMEOUT_SECONDS 5

struct backlog {
	struct rig *rig;
	const struct batch_request *request;
	json_t *programs; /* by name: the index of its latest part, or null if it is cached */
	json_t *launches; /* a set */
	struct batch_request *parts; /* the items of each share a program */
	size_t n_parts, cost;

	struct worker_shm *worker_shm;
	pthread_mutex_t lock;
	atomic_size_t next_part;
};

static struct batch_request *start_part(struct backlog *backlog, const char *program)
{
	json_object_set_new(backlog->programs, program, json_integer((json_int_t)backlog->n_parts));

	struct batch_request *part = PUSH(backlog->parts, backlog->n_parts);

	*part = (struct batch_request){
		.task = backlog->request->task, .only_warms_caches = true, .threads = 1};
	return part;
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

static void add_to_part(struct backlog *backlog, const char *program, const struct vector *vector,
			struct batch_item item)
{
	struct batch_request *part =
		&backlog->parts[json_integer_value(json_object_get(backlog->programs, program))];
	size_t launches = vector_bytes(vector) <= MAX_LAUNCHED_BYTES
				  ? note_launches(backlog, program, vector)
				  : 0;

	if (!launches && part->count)
		return;
	if (part->count == MAX_PART_ITEMS)
		part = start_part(backlog, program);
	item.runs = launches != 0;
	*PUSH(part->items, part->count) = item;
	backlog->cost += launches;
}

static void add_vector(struct backlog *backlog, const struct vector *vector, struct batch_item item)
{
	/* A program that does not build never gets into the cache. */
	if (!vector->job || vector->faults || vector->any_failure || vector->status < 0)
		return;

	char *program = programs_name(&vector->program);

	if (!json_object_get(backlog->programs, program)) {
		json_object_set_new(backlog->programs, program, json_null());
		if (programs_is_cold(rig_get_programs(backlog->rig),
				     rig_get_device(backlog->rig, 0), &vector->program)) {
			start_part(backlog, program);
			backlog->cost += COST_OF_PROGRAM;
		}
	}
	if (backlog->parts && json_is_integer(json_object_get(backlog->programs, program)))
		add_to_part(backlog, program, vector, item);
	free(program);
}

/* Builders are timed out one by one, so the worker that waits for them is not hanging. */
static void keep_alive(const struct worker_shm *builder_shm, void *context)
{
	(void)builder_shm;
	worker_shm_tick(context);
}

/* @return whether the builder has survived */
static bool ask(struct worker *builder, struct backlog *backlog, const struct message_type *type,
		const void *message)
{
	struct worker_request request = {
		.type = type,
		.message = message,
		.timeout = TIMEOUT_SECONDS,
		.on_tick = keep_alive,
		.is_probe = true,
		.context = backlog->worker_shm,
	};
	bool survived = worker_ask(builder, &request).kind == ENDING_DONE;

	worker_shm_tick(backlog->worker_shm);
	return survived;
}

/* The environment tells it the device and the cache. */
static struct worker *start_builder(struct backlog *backlog)
{
	/*
	 * After the simulated pass no program looks cold, so its builders work for the device. The
	 * simulator's kernels are compiled by the pass's threads.
	 */
	static char *const no_layer[] = {(char *)"OPENCL_LAYERS=", NULL};
	bool is_sim_pass = rig_is_sim(backlog->rig, 0) && simulation_get_settings().budget;
	struct rig_request request = {.scratch = rig_get_scratch(backlog->rig)};

	pthread_mutex_lock(&backlog->lock);

	struct worker *builder = worker_start(is_sim_pass ? no_layer : NULL, false);

	pthread_mutex_unlock(&backlog->lock);
	if (builder && !ask(builder, backlog, &rig_request_type, &request)) {
		worker_free(builder);
		builder = NULL;
	}

	return builder;
}

static void run_builder(unsigned int thread, void *context)
{
	struct backlog *backlog = context;
	struct worker *builder = NULL;

	(void)thread;
	for (size_t i; (i = backlog->next_part++) < backlog->n_parts;) {
		if (!builder && !(builder = start_builder(backlog)))
			return;
		if (ask(builder, backlog, &batch_request_type, &backlog->parts[i]))
			continue;
		worker_free(builder);
		builder = NULL;
	}
	worker_free(builder);
}

void builders_precompile(struct rig *rig, struct worker_shm *worker_shm,
			 const struct batch_request *request, const struct vector *const *vectors)
{
	struct backlog backlog = {.rig = rig,
				  .request = request,
				  .programs = must(json_object()),
				  .launches = must(json_object()),
				  .worker_shm = worker_shm,
				  .lock = PTHREAD_MUTEX_INITIALIZER};

	for (size_t i = 0; i < request->count; i++) {
		if (vectors[i])
			add_vector(&backlog, vectors[i], request->items[i]);
		worker_shm_tick(worker_shm);
	}

	size_t worthwhile = MIN(backlog.n_parts, backlog.cost / COST_OF_BUILDER);
	size_t builders = MIN(MIN(worthwhile, MAX_BUILDERS), cores_count());

	if (builders > 1)
		host_run((unsigned int)builders, run_builder, &backlog);
	for (size_t i = 0; i < backlog.n_parts; i++)
		free(backlog.parts[i].items);
	free(backlog.parts);
	json_decref(backlog.launches);
	json_decref(backlog.programs);
}
