#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/show/animation.h"
#include "testbench/commands/show/show-vector.h"
#include "testbench/commands/verbs.h"
#include "testbench/report/print.h"
#include "testbench/supervisor/name-filter.h"
#include "testbench/vector/load.h"

#include <stdlib.h>

struct show {
	struct filter *filter;
	bool full, play;
	struct rig_settings settings;
	size_t n_shown, n_refused;
	int status; /* of the play */
};

static void refuse(struct show *show, const char *error)
{
	fflush(stdout);
	print_lines(stderr, "", error);
	show->n_refused++;
}

static void show_one(struct show *show, const struct vector *vector)
{
	if (!show->play) {
		if (show->n_shown++)
			putchar('\n');
		show_vector(stdout, vector, show->full);
	} else if (animation_suits(vector) && show->n_shown++ == 0) {
		show->status = play(vector, &show->settings);
	}
}

static void show_file(struct show *show, const char *path)
{
	struct vector_file file;

	vector_file_load(path, LOAD_UNRECORDED, &file);
	for (size_t i = 0; i < file.count; i++) {
		const struct vector *vector = file.entries[i].vector;

		if (!vector)
			refuse(show, file.entries[i].error);
		else if (filter_matches(show->filter, vector->name))
			show_one(show, vector);
	}
	vector_file_clear(&file);
}

static void show_paths(struct show *show, char *const *operands)
{
	struct vector_files files = {0};
	char *error = NULL;

	for (; *operands; operands++) {
		if (vector_files_find(&files, *operands, &error) < 0)
			refuse(show, error);
	}
	for (size_t i = 0; i < files.count; i++)
		show_file(show, files.paths[i]);
	vector_files_clear(&files);
	free(error);
}

static void refuse_unmatched(struct show *show)
{
	size_t position = 0;

	for (const char *pattern; (pattern = filter_next_unmatched(show->filter, &position));) {
		fprintf(stderr, "clrig: no vector's name matches '%s'\n", pattern);
		show->n_refused++;
	}
}

int verb_show(int argc, char **argv)
{
	struct show show = {0};
	struct option_list filters = {0};
	const struct option_spec options[] = {
		{"filter", OPTION_LIST, &filters, "PATTERN",
		 .help = "only the vectors whose name matches this glob, or contains it; may be repeated"},
		{"full", OPTION_FLAG, &show.full,
		 .help = "print every element, and the program's source"},
		{"play", OPTION_FLAG, &show.play,
		 .help = "animate the first grid vector, marking cells that differ from the model"},
		{0},
	};
	struct command_line line = {
		.usage = "show [OPTION]... PATH...",
		.summary = "Print the vectors in files and folders, as clrig reads them.",
		.options = options,
		.groups = SHARED_DEVICE | SHARED_TIMEOUT,
	};

	options_parse(&line, argc, argv);
	if (!line.n_operands)
		usage_error("show needs a vector file or a folder");
	show.settings = options_get_rig_settings(&line.shared);
	show.filter = filter_new(filters.items);
	show_paths(&show, line.operands);
	refuse_unmatched(&show);
	filter_free(show.filter);
	if (!show.n_shown && !show.n_refused && show.play)
		fputs("clrig: --play needs a vector that repeats a kernel and swaps a 2-D grid\n",
		      stderr);
	return show.n_shown && !show.n_refused ? show.status : EXIT_BAD_INPUT;
}
