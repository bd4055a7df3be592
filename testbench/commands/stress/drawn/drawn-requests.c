#include "config.h"

#include "testbench/commands/stress/drawn/drawn-requests.h"

/* Findings then name the files as the user did, and not by their absolute paths. */
static void name_files(struct vector *vector, const struct vector *example)
{
	const struct vector_program *program = &example->program;

	text_replace(&vector->file, "%s", example->file);
	for (size_t i = 0; i < program->n_sources && i < vector->program.n_sources; i++) {
		struct vector_source *source = &vector->program.sources[i];

		if (program->sources[i].path && text_equal(source->text, program->sources[i].text))
			text_replace(&source->path, "%s", program->sources[i].path);
	}
}

/* A model that hangs is for its own timeout to name, so the watchdog waits as for a compiler. */
static struct vector *complete(const struct drawn_requests *requests, unsigned int thread,
			       struct vector *vector, struct findings *warnings,
			       struct model_error *error)
{
	struct worker_shm *worker_shm = rig_get_worker_shm(requests->rig);

	error->trouble = TROUBLE_INPUT;
	if (!vector)
		return NULL;
	worker_shm_tick(worker_shm);
	worker_shm->compiling++;

	int rc = oracle_complete(requests->oracle, thread, vector, warnings, error);

	worker_shm->compiling--;
	worker_shm_tick(worker_shm);
	if (rc < 0) {
		vector_free(vector);
		return NULL;
	}
	name_files(vector, requests->example);
	return vector;
}

struct vector *drawn_requests_prepare(struct drawn_requests *requests, struct findings *warnings,
				      struct model_error *error)
{
	struct recipe_pool *pool = &requests->pool;
	struct recipe recipe = recipe_like(requests->example);

	recipe.is_even = true;
	pool->template = vector_template_new(requests->example, &error->message);
	requests->oracle =
		oracle_new(requests->model_settings, rig_get_scratch(requests->rig), pool->threads);

	struct vector *vector = complete(
		requests, 0,
		pool->template ? recipe_make(&recipe, pool->template, &error->message) : NULL,
		warnings, error);

	if (vector && requests->search)
		requests->steering =
			steering_new(requests->rig, pool, requests->example, requests->search);
	return vector;
}

void drawn_requests_clear(struct drawn_requests *requests)
{
	steering_free(requests->steering);
	oracle_free(requests->oracle);
	vector_template_free((struct vector_template *)requests->pool.template);
}

struct vector *drawn_requests_make(const struct drawn_requests *requests, struct stimulus_key key,
				   uint64_t *hash, struct findings *warnings,
				   struct model_error *error)
{
	struct recipe recipe;
	struct vector *vector =
		requests->steering
			? steering_next(requests->steering, &error->message)
			: recipe_pool_make(&requests->pool, key, &recipe, &error->message);

	*hash = recipe_hash(requests->steering ? &requests->search->latest : &recipe);
	return complete(requests, key.thread, vector, warnings, error);
}
