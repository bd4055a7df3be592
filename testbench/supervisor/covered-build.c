#include "config.h"

#include "testbench/supervisor/covered-build.h"

#include "testbench/coverage/driver-coverage.h"
#include "testbench/supervisor/compile.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct build {
	const char *folder, *output;
	char *cflags; /* with the sources' folders, which their copies are not in */
	bool gpu;
	const char **inputs; /* for each source, its copy with counters or itself */
	char **copies, **entries;
	size_t n_copies;
};

static bool compiles(const struct build *build, const char *const *sources, size_t count,
		     const char *more_flags, const char *output)
{
	char *cflags = text_format("%s %s", build->cflags, more_flags), *error = NULL;
	bool is_built =
		compile_library(sources, count, cflags, build->gpu, output, &error) == TROUBLE_NONE;

	free(error);
	free(cflags);
	return is_built;
}

/* The races stage's flag reaches the compiler only by way of the preprocessor. */
static bool add_copy(struct build *build, const char **input)
{
	bool is_sanitized = strstr(build->cflags, "-fsanitize=thread");
	size_t index = build->n_copies++;
	char *copy = build->copies[index] =
		text_format("%s-%zu.%s", build->output, index, is_sanitized ? "c" : "i");

	if (compiles(build, input, 1, "-E -w", copy))
		build->entries[index] =
			driver_coverage_instrument(build->folder, copy, index, is_sanitized);
	*input = copy;
	return build->entries[index];
}

static char *add_folders(const char *const *sources, size_t count, const char *cflags)
{
	char *flags = NULL;

	for (size_t i = 0; i < count; i++) {
		char *folder = path_dir(sources[i]);

		text_append_option(&flags, "-I", folder);
		free(folder);
	}
	text_append(&flags, " %s", cflags);
	return flags;
}

bool covered_build(const char *folder, const char *const *sources, size_t count, const char *cflags,
		   bool gpu, const char *output)
{
	struct build build = {folder,
			      output,
			      add_folders(sources, count, cflags),
			      gpu,
			      xmemdup(sources, count * sizeof(*sources)),
			      .copies = xcalloc(count, sizeof(char *)),
			      .entries = xcalloc(count, sizeof(char *))};
	/* Counters cause warnings, so -Werror and its like must judge the source as it is. */
	bool is_going = !strstr(cflags, "error") || compiles(&build, sources, count, "", output);

	for (size_t i = 0; is_going && i < count; i++)
		if (text_ends_with(sources[i], ".c"))
			is_going = add_copy(&build, &build.inputs[i]);
	is_going =
		is_going && build.n_copies && compiles(&build, build.inputs, count, "-w", output);
	for (size_t i = 0; i < build.n_copies; i++) {
		if (!is_going && build.entries[i])
			driver_coverage_withdraw(build.entries[i]);
		unlink(build.copies[i]);
		free(build.copies[i]);
		free(build.entries[i]);
	}
	free(build.entries);
	free(build.copies);
	free((void *)build.inputs);
	free(build.cflags);
	return is_going;
}

static void note_if_left_out(const char *source, bool has_counters, struct report *report)
{
	if (!compile_takes(source))
		return;
	if (!text_ends_with(source, ".c"))
		report_unchecked(report, "code coverage of %s: only C is measured", source);
	else if (!has_counters)
		report_unchecked(report, "code coverage of %s: it did not build with counters",
				 source);
}

void covered_build_report(const struct rig_settings *settings, struct report *report)
{
	bool has_run = false;

	for (size_t i = 0; i < report_count(report); i++)
		has_run |= report_get(report, i)->runs || report_get(report, i)->is_elsewhere;
	if (!has_run)
		return;

	bool has_counters =
		driver_coverage_read(report_get_coverage(report), settings->counters_folder);

	note_if_left_out(rig_settings_get_host_code(settings), has_counters, report);
	for (char *const *more = settings->more_sources; more && *more; more++)
		note_if_left_out(*more, has_counters, report);
}
