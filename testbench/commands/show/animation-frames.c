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

#define MAX_FRAMES_BYTES (256 << 20)
#define MAX_FRAMES 20000

static bool find_extents(const struct array *grid, const struct clrig_launch *launch,
			 struct animation *animation)
{
	animation->height = grid->rank == 2 ? grid->shape[0] : launch->global[1];
	animation->width = grid->rank == 2 ? grid->shape[1] : launch->global[0];
	return (grid->rank == 2 || launch->dimensions == 2) && grid->data && grid->count &&
	       grid->count == animation->height * animation->width && grid->type->n_leaves == 1;
}

bool animation_find(const struct vector *vector, struct animation *animation)
{
	for (size_t i = 0; i < 2 * vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i / 2);

		if (step->kind != CLRIG_STEP_LAUNCH || !step->swaps)
			continue;

		const struct array *grid = &vector->buffers[step->swap[i % 2]].array;

		*animation = (struct animation){.step = i / 2, .buffer = step->swap[i % 2]};
		if (find_extents(grid, &step->launch, animation)) {
			size_t room = MIN(MAX_FRAMES, MAX_FRAMES_BYTES / array_bytes(grid));

			animation->frames = 1 + MAX(1, MIN(step->repeat, room));
			return true;
		}
	}
	return false;
}

bool animation_has_model(const struct vector *vector, const struct animation *animation)
{
	return animation->step == 0 &&
	       strcasestr(clrig_job_get_step(vector->job, 0)->launch.kernel, "life");
}

static void fill_frame(const struct array *like, void *data, uint8_t *frame)
{
	struct array grid = {like->type, .data = data};

	for (size_t i = 0; i < like->count; i++)
		frame[i] = scalar_get(grid.type->leaves[0].scalar, element_at(&grid, i)) != 0;
}

static void mark_against_model(const struct animation *animation, uint8_t *frames)
{
	size_t cells = animation->height * animation->width;
	uint8_t *model = xmemdup(frames, cells);

	for (size_t f = 1; f < animation->frames; f++) {
		uint8_t *frame = frames + f * cells;

		life_model(animation->height, animation->width, model, 1);
		for (size_t i = 0; i < cells; i++)
			frame[i] |= frame[i] == model[i] ? 0 : CELL_WRONG;
	}
	free(model);
}

static void mark_against_vector(const struct vector *vector, const struct animation *animation,
				void *data, uint8_t *frame)
{
	const struct array *grid = &vector->buffers[animation->buffer].array;
	const struct array actual = {grid->type, .data = data};

	if (animation->step != vector->n_steps - 1 ||
	    animation->frames <= clrig_job_get_step(vector->job, animation->step)->repeat)
		return;
	for (size_t e = 0; e < vector->n_expectations; e++) {
		const struct expectation *wanted = &vector->expectations[e];

		if (wanted->buffer != animation->buffer || wanted->step != CLRIG_NONE ||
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

static void save(struct task_run *task_run, const struct animation *animation, void *const *rounds)
{
	const struct vector *vector = fixture_get_vector(task_run->fixture);
	const struct array *grid = &vector->buffers[animation->buffer].array;
	const char *path = ((const struct frames_options *)task_run->options)->path;
	uint8_t *frames = xcalloc(animation->frames, grid->count);
	size_t last = animation->frames - 1;

	for (size_t f = 0; f <= last; f++)
		fill_frame(grid, f ? rounds[f - 1] : grid->data, frames + f * grid->count);
	if (animation_has_model(vector, animation))
		mark_against_model(animation, frames);
	else
		mark_against_vector(vector, animation, rounds[last - 1],
				    frames + last * grid->count);
	if (file_write(path, frames, animation->frames * grid->count) < 0)
		task_run->machine_trouble = text_format("%s: %s", path, strerror(errno));
	free(frames);
}

static void run(struct task_run *task_run)
{
	const struct vector *vector = fixture_get_vector(task_run->fixture);
	const char *name = ((const struct frames_options *)task_run->options)->name;
	struct outcome outcome;
	struct animation animation;

	/* A filter cannot tell a name from a longer one that contains it. */
	if (strcmp(vector->name, name) != 0 || !animation_find(vector, &animation))
		return;

	struct vector *unrolled =
		derive_unrolled(vector, animation.step, animation.frames - 1, animation.buffer);
	struct fixture *fixture = fixture_new(fixture_get_rig(task_run->fixture), unrolled);

	fixture_run(fixture, NULL, POISON_FIRST, &outcome);
	if (outcome.has_data)
		save(task_run, &animation, outcome.snapshots);
	else
		score_outcome(unrolled, &outcome, NULL, &task_run->findings);
	outcome_clear(&outcome, unrolled);
	fixture_free(fixture);
	derive_free(unrolled, vector);
}

static MESSAGE_TYPE(frames_options, MESSAGE_POINTER(frames_options, name),
		    MESSAGE_POINTER(frames_options, path));

const struct task frames_task = {.options_type = &frames_options_type,
				 .name = "show",
				 .load_flags = LOAD_UNRECORDED,
				 .run = run};
