#include "config.h"

#include "testbench/commands/show/animation.h"

#include "testbench/commands/show/animation-screen.h"
#include "testbench/supervisor/campaign.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool play_suits(const struct vector *vector)
{
	struct scene scene;

	return scene_find(vector, &scene);
}

/* @return the exit status */
static int shoot(const struct vector *vector, const struct rig_settings *settings, const char *path)
{
	struct campaign campaign = {
		.task = &film_task,
		.options = &(struct frames_options){vector->name, path},
		.paths = &vector->file,
		.n_paths = 1,
		.filters = (const char *[]){vector->name, NULL},
		.settings = *settings,
		.threads = 1,
		.rerun_options = "--play",
	};
	struct report *report = report_new("show", 0, false);

	campaign_run(&campaign, report);

	int status = report_finish(report, &(struct report_outputs){.quiet = true});

	report_free(report);
	return status;
}

static int summarise(const struct vector *vector, const struct scene *scene, const uint8_t *film)
{
	const char *standard = scene_has_model(vector, scene) ? "the model" : "the expectation";
	size_t cells = scene->height * scene->width;

	for (size_t i = 0; i < scene->frames * cells; i++) {
		if (film[i] & CELL_WRONG) {
			printf("%s: round %zu is the first to differ from %s, at [%zu, %zu]\n",
			       vector->name, i / cells, standard, i % cells / scene->width,
			       i % scene->width);
			return EXIT_FINDING;
		}
	}
	if (scene_has_model(vector, scene))
		printf("%s: all %zu rounds match the model\n", vector->name, scene->frames - 1);
	return EXIT_PASSED;
}

static int project(const struct vector *vector, const char *path)
{
	struct scene scene;
	size_t size;
	uint8_t *film = (uint8_t *)file_read(path, SIZE_MAX, &size);
	int status = EXIT_MACHINE;

	if (!film || !scene_find(vector, &scene) ||
	    size != scene.frames * scene.height * scene.width)
		fprintf(stderr, "clrig: %s left no frames to play\n", vector->name);
	else if (screen_play(vector->name, &scene, film) < 0)
		fputs("clrig: curses does not know this terminal; check TERM\n", stderr);
	else
		status = summarise(vector, &scene, film);
	free(film);
	return status;
}

int play(const struct vector *vector, const struct rig_settings *settings)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		fputs("clrig: --play needs a terminal\n", stderr);
		return EXIT_BAD_INPUT;
	}

	char *scratch = file_make_scratch();

	if (!scratch) {
		fprintf(stderr, "clrig: cannot make a scratch folder: %s\n", strerror(errno));
		return EXIT_MACHINE;
	}

	char *path = text_format("%s/frames", scratch);
	int status = shoot(vector, settings, path);

	if (status == EXIT_PASSED)
		status = project(vector, path);
	file_remove_tree(scratch);
	free(path);
	free(scratch);
	return status;
}
