#include "config.h"

#include "testbench/commands/show/animation.h"

#include "testbench/commands/show/animation-screen.h"
#include "testbench/supervisor/campaign.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool animation_suits(const struct vector *vector)
{
	struct animation animation;

	return animation_find(vector, &animation);
}

/* @return the exit status */
static int compute_frames(const struct vector *vector, const struct rig_settings *settings,
			  const char *path)
{
	struct campaign campaign = {
		.task = &frames_task,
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

static int summarise(const struct vector *vector, const struct animation *animation,
		     const uint8_t *frames)
{
	const char *standard =
		animation_has_model(vector, animation) ? "the model" : "the expectation";
	size_t cells = animation->height * animation->width;

	for (size_t i = 0; i < animation->frames * cells; i++) {
		if (frames[i] & CELL_WRONG) {
			printf("%s: round %zu is the first to differ from %s, at [%zu, %zu]\n",
			       vector->name, i / cells, standard, i % cells / animation->width,
			       i % animation->width);
			return EXIT_FINDING;
		}
	}
	if (animation_has_model(vector, animation))
		printf("%s: all %zu rounds match the model\n", vector->name, animation->frames - 1);
	return EXIT_PASSED;
}

static int show_frames(const struct vector *vector, const char *path)
{
	struct animation animation;
	size_t size;
	uint8_t *frames = (uint8_t *)file_read(path, SIZE_MAX, &size);
	int status = EXIT_MACHINE;

	if (!frames || !animation_find(vector, &animation) ||
	    size != animation.frames * animation.height * animation.width)
		fprintf(stderr, "clrig: %s left no frames to play\n", vector->name);
	else if (screen_play(vector->name, &animation, frames) < 0)
		fputs("clrig: curses does not know this terminal; check TERM\n", stderr);
	else
		status = summarise(vector, &animation, frames);
	free(frames);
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
	int status = compute_frames(vector, settings, path);

	if (status == EXIT_PASSED)
		status = show_frames(vector, path);
	file_remove_tree(scratch);
	free(path);
	free(scratch);
	return status;
}
