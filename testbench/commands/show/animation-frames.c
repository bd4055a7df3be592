#include "config.h"

#include "testbench/commands/show/animation-frames.h"

#include "host/workloads/life.h"
#include "testbench/scoreboard/element.h"
#include "testbench/scoreboard/value.h"
#include "testbench/vector/load.h"
#include "testbench/worker/sweep/derived-vector.h"
#include "util/file.h"
#include "util/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_FILM_BYTES (256 << 20)
#define MAX_FRAMES 20000

static bool find_extents(const struct array *grid, const struct clrig_launch *launch,
			 struct scene *scene)
{
	scene->height = grid->rank == 2 ? grid->shape[0] : launch->global[1];
	scene->width = grid->rank == 2 ? grid->shape[1] : launch->global[0];
	return (grid->rank == 2 || launch->dimensions == 2) && grid->data && grid->count &&
	       grid->count == scene->height * scene->width && grid->type->n_leaves == 1;
}

bool scene_find(const struct vector *vector, struct scene *scene)
{
	for (size_t i = 0; i < 2 * vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i / 2);

		if (step->kind != CLRIG_STEP_LAUNCH || !step->swaps)
			continue;

		const struct array *grid = &vector->buffers[step->swap[i % 2]].array;

		*scene = (struct scene){.step = i / 2, .buffer = step->swap[i % 2]};
		if (find_extents(grid, &step->launch, scene)) {
			size_t room = MIN(MAX_FRAMES, MAX_FILM_BYTES / array_bytes(grid));

			scene->frames = 1 + MAX(1, MIN(step->repeat, room));
			return true;
		}
	}
	return false;
}

bool scene_has_model(const struct vector *vector, const struct scene *scene)
{
	return scene->step == 0 &&
	       strcasestr(clrig_job_get_step(vector->job, 0)->launch.kernel, "life");
}

static void develop(const struct array *like, void *data, uint8_t *frame)
{
	struct array grid = {like->type, .data = data};

	for (size_t i = 0; i < like->count; i++)
		frame[i] = scalar_get(grid.type->leaves[0].scalar, element_at(&grid, i)) != 0;
}

static void mark_against_model(const struct scene *scene, uint8_t *film)
{
	size_t cells = scene->height * scene->width;
	uint8_t *model = xmemdup(film, cells);

	for (size_t f = 1; f < scene->frames; f++) {
		uint8_t *frame = film + f * cells;

		life_model(scene->height, scene->width, model, 1);
		for (size_t i = 0; i < cells; i++)
			frame[i] |= frame[i] == model[i] ? 0 : CELL_WRONG;
	}
	free(model);
}

static void mark_against_vector(const struct vector *vector, const struct scene *scene, void *data,
				uint8_t *frame)
{
	const struct array *grid = &vector->buffers[scene->buffer].array;
	const struct array actual = {grid->type, .data = data};

	if (scene->step != vector->n_steps - 1 ||
	    scene->frames <= clrig_job_get_step(vector->job, scene->step)->repeat)
		return;
	for (size_t e = 0; e < vector->n_expectations; e++) {
		const struct expectation *wanted = &vector->expectations[e];

		if (wanted->buffer != scene->buffer || wanted->step != CLRIG_NONE ||
		    !wanted->values.data)
			continue;
		for (size_t i = 0; i < wanted->values.count; i++) {
			if ((!wanted->selected || wanted->selected[i]) &&
			    !value_matches(grid->type->leaves[0].scalar, &wanted->tolerance,
					   element_at(&wanted->values, i), element_at(&actual, i)))
				frame[i] |= CELL_WRONG;
		}
	}
}

static void save(struct trial *trial, const struct scene *scene, void *const *rounds)
{
	const struct vector *vector = fixture_get_vector(trial->fixture);
	const struct array *grid = &vector->buffers[scene->buffer].array;
	const char *path = ((const struct frames_options *)trial->options)->path;
	uint8_t *film = xcalloc(scene->frames, grid->count);
	size_t last = scene->frames - 1;

	for (size_t f = 0; f <= last; f++)
		develop(grid, f ? rounds[f - 1] : grid->data, film + f * grid->count);
	if (scene_has_model(vector, scene))
		mark_against_model(scene, film);
	else
		mark_against_vector(vector, scene, rounds[last - 1], film + last * grid->count);
	if (file_write(path, film, scene->frames * grid->count) < 0)
		trial->machine_trouble = text_format("%s: %s", path, strerror(errno));
	free(film);
}

static void run(struct trial *trial)
{
	const struct vector *vector = fixture_get_vector(trial->fixture);
	const char *name = ((const struct frames_options *)trial->options)->name;
	struct outcome outcome;
	struct scene scene;

	/* A filter cannot tell a name from a longer one that contains it. */
	if (strcmp(vector->name, name) != 0 || !scene_find(vector, &scene))
		return;

	struct vector *unrolled =
		derive_unrolled(vector, scene.step, scene.frames - 1, scene.buffer);
	struct fixture *fixture = fixture_new(fixture_get_rig(trial->fixture), unrolled);

	fixture_run(fixture, NULL, POISON_FIRST, &outcome);
	if (outcome.has_data)
		save(trial, &scene, outcome.snapshots);
	else
		score_outcome(unrolled, &outcome, NULL, &trial->findings);
	outcome_clear(&outcome, unrolled);
	fixture_free(fixture);
	derive_free(unrolled, vector);
}

static MESSAGE_TYPE(frames_options, MESSAGE_POINTER(frames_options, name),
		    MESSAGE_POINTER(frames_options, path));

const struct task film_task = {.options_type = &frames_options_type,
			       .name = "show",
			       .load_flags = LOAD_UNRECORDED,
			       .run = run};
