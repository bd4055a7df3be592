#include "config.h"

#include "testbench/commands/capture/capture.h"
#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "testbench/supervisor/timeline/timeline.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_MAX_BYTES "2G"

struct selection {
	struct option_list kernels;
	const char *launches, *chain, *max_bytes;
};

/* Leaves @p number alone if no digit follows. @return what follows the digits */
static const char *take_number(const char *text, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return text;
	errno = 0;
	*number = strtoull(text, &end, 10);
	return errno ? text : end;
}

static void parse_range(const char *option, const char *text, struct capture_settings *settings)
{
	const char *rest = take_number(text, &settings->first);

	if (text_starts_with(rest, ".."))
		rest = take_number(rest + 2, &settings->last);
	else
		settings->last = settings->first;
	if (*rest || !*text || !settings->first || settings->first > settings->last)
		usage_error("--%s takes launch numbers from 1, as A..B, A.., ..B or A, not '%s'",
			    option, text);
}

static uint64_t parse_size(const char *text)
{
	static const char units[] = "KMGT";
	uint64_t size = 0;
	const char *rest = take_number(text, &size);
	const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
	unsigned int shift = unit ? 10 * (unsigned int)(unit - units + 1) : 0;

	if (!size || rest[unit != NULL] || size > (uint64_t)INT64_MAX >> shift)
		usage_error(
			"--max-bytes takes a size above 0, such as 4096, 64K, 500M or 2G, not '%s'",
			text);
	return size << shift;
}

static void pack_globs(const struct option_list *kernels, struct capture_settings *settings)
{
	size_t used = 0;

	for (size_t i = 0; i < kernels->count; i++) {
		size_t size = strlen(kernels->items[i]) + 1;

		if (size == 1 || used + size >= sizeof(settings->globs))
			usage_error(
				"--kernel takes patterns that are not empty, of under %zu bytes in all",
				sizeof(settings->globs));
		memcpy(settings->globs + used, kernels->items[i], size);
		used += size;
	}
}

static void apply_selection(const struct selection *selection, struct capture_settings *settings)
{
	if (selection->chain && (selection->launches || selection->kernels.count ||
				 settings->unique || settings->calls))
		usage_error(
			"--chain keeps a whole run of launches, so it goes with none of --launches, --kernel, --unique and --calls");
	if (settings->calls && selection->kernels.count)
		usage_error("--calls records calls, which have no kernel for --kernel to match");
	settings->chain = selection->chain != NULL;
	settings->first = 1;
	settings->last = UINT64_MAX;
	if (selection->chain)
		parse_range("chain", selection->chain, settings);
	if (selection->launches)
		parse_range("launches", selection->launches, settings);
	settings->max_bytes = parse_size(selection->max_bytes);
	pack_globs(&selection->kernels, settings);
}

static void check_operands(const struct command_line *line, const struct capture *capture)
{
	const struct shared_options *shared = &line->shared;

	if (!capture->output || !*capture->output)
		usage_error("capture needs a folder for the vectors: -o DIR");
	if (!line->n_operands)
		usage_error("capture needs a program to run, after --");
	if (line->n_before_dashes && line->n_before_dashes < line->n_operands)
		usage_error("'%s' stands before --, where only options go", line->operands[0]);
	if (!capture->settings.calls && (shared->driver || shared->firmware || shared->cflags))
		usage_error("--driver, --firmware and --cflags go with --calls");
}

static int run(struct capture capture, const struct shared_options *shared, bool confirm)
{
	struct report *report = report_new("capture", shared->seed, shared->strict);
	const struct campaign confirming = {.settings = options_get_rig_settings(shared),
					    .threads = (unsigned int)shared->threads,
					    .seed = shared->seed};

	capture.quiet_stdout = report_takes_standard_output(&shared->outputs);
	capture.confirming = confirm ? &confirming : NULL;
	capture_run(&capture, report);
	suppressions_report(shared->suppressions, report);
	timeline_report(report, NULL);
	/* Standard output is the program's, unless a report has asked for it. */
	if (!capture.quiet_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);

	int status = report_finish(report, &shared->outputs);

	report_free(report);
	return status;
}

int verb_capture(int argc, char **argv)
{
	struct capture capture = {.output = NULL};
	struct selection selection = {.max_bytes = DEFAULT_MAX_BYTES};
	bool no_confirm = false;
	const struct option_spec options[] = {
		{"output", OPTION_TEXT, &capture.output, "DIR",
		 "the folder for the vectors; what it holds is kept", .letter = 'o'},
		{"kernel", OPTION_LIST, &selection.kernels, "GLOB",
		 .help = "only kernels whose name matches; may be given again"},
		{"launches", OPTION_TEXT, &selection.launches, "A..B",
		 .help = "only these launches or calls, counted from 1"},
		{"unique", OPTION_FLAG, &capture.settings.unique,
		 .help = "only the first launch of each kernel and shape"},
		{"max-bytes", OPTION_TEXT, &selection.max_bytes, "SIZE",
		 .help = "store no more contents than this"},
		{"chain", OPTION_TEXT, &selection.chain, "A..B",
		 .help = "keep these launches, with their copies and fills, as one vector"},
		{"calls", OPTION_FLAG, &capture.settings.calls,
		 .help = "record run_driver() calls instead of launches"},
		{"no-confirm", OPTION_FLAG, &no_confirm,
		 .help = "do not replay the vectors; they then count as skipped"},
		{"expect-exit", OPTION_COUNT, &capture.expected_status, "N",
		 "the status with which the program is to exit", .max = 255},
		{0},
	};
	struct command_line line = {
		.usage = "capture -o DIR [OPTION]... -- PROGRAM [ARGUMENT]...",
		.summary =
			"Run a program, turn its kernel launches into vectors, and confirm each by replaying it.\n"
			"The options from --device to --timeout are for those replays.",
		.options = options,
		.groups = SHARED_DEVICE | SHARED_DRIVER | SHARED_THREADS | SHARED_SEED |
			  SHARED_TIMEOUT | SHARED_REPORTS | SHARED_TIMELINE | SHARED_SIM_PASS |
			  SHARED_SUPPRESSIONS,
	};

	options_parse(&line, argc, argv);
	check_operands(&line, &capture);
	apply_selection(&selection, &capture.settings);
	capture.command = line.operands;
	return run(capture, &line.shared, !no_confirm);
}
