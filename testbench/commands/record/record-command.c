#include "config.h"

#include "testbench/commands/record/record.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/record/from-text.h"
#include "testbench/commands/verbs.h"
#include "testbench/vector/text-file.h"

#include <string.h>

#define MAX_RUNS 1000000

static void check_usage(const struct command_line *line, const struct record_options *options)
{
	const struct shared_options *shared = &line->shared;

	if (!line->n_operands)
		usage_error(
			"record needs a vector file, or a folder of them; with --workload, the file to write");
	if (options->model && !options->model[strspn(options->model, " \t\r\n")])
		usage_error("--model needs a command");
	if (options->model && !is_utf8(options->model))
		usage_error("--model is kept in the vectors, so it must be UTF-8");
	if (options->model && options->from_device)
		usage_error("--model and --from-device exclude each other");
	if (options->model && (options->emit_binary || shared->driver || shared->firmware))
		usage_error(
			"--model builds and runs no kernel, so --emit-binary, --driver and --firmware do not go with it");
}

static void check_workload_usage(const struct command_line *line,
				 const struct record_options *options, const char *workload)
{
	if (strcmp(workload, "matmul") != 0)
		usage_error("only the matmul workload has a text form, not '%s'", workload);
	if (line->n_operands != 1 || options->model || options->from_device ||
	    options->emit_binary || line->shared.driver)
		usage_error(
			"--workload takes the one file to write, and no --model, --from-device, --emit-binary or --driver");
}

int verb_record(int argc, char **argv)
{
	struct record_options options = {.runs = RECORD_DEFAULT_RUNS};
	struct option_list filters = {0};
	const char *workload = NULL;
	const struct option_spec specs[] = {
		{"filter", OPTION_LIST, &filters, "NAME",
		 .help = "only vectors whose name matches this glob, or contains it; may be repeated"},
		{"repeat", OPTION_COUNT, &options.runs, "N",
		 "runs of each vector that must agree, at least", .min = 1, .max = MAX_RUNS},
		{"allow-errors", OPTION_FLAG, &options.allow_errors,
		 .help = "record a build failure or an OpenCL error as the expected status"},
		{"model", OPTION_TEXT, &options.model, "MODEL",
		 .help = "take the values from a .c file, a reference .cl file, or the command 'MODEL DIR', which reads DIR/in/*.npy and writes DIR/out/*.npy; kept as the vector's `model`"},
		{"from-device", OPTION_FLAG, &options.from_device,
		 .help = "take the values from the device although the vector names a model"},
		{"emit-binary", OPTION_FLAG, &options.emit_binary,
		 .help = "also save each built program as NAME.program.bin, for `binary:`"},
		{"workload", OPTION_TEXT, &workload, "matmul",
		 .help = "make a new vector at PATH from standard input: N K M, then A (MxK), then B (KxN)"},
		{0},
	};
	struct command_line line = {
		.usage = "record [OPTION]... PATH... [MORE.c]...",
		.summary =
			"Run the vectors in these files and folders, and write what comes out into them.",
		.options = specs,
		.groups = SHARED_DEVICE | SHARED_DRIVER | SHARED_THREADS | SHARED_SEED |
			  SHARED_TIMEOUT | SHARED_REPORTS | SHARED_TIMELINE | SHARED_SOURCES |
			  SHARED_SIM_PASS | SHARED_SUPPRESSIONS,
		.shared.threads =
			1, /* a driver's races are for replay to find, not to be recorded */
	};

	options_parse(&line, argc, argv);
	check_usage(&line, &options);
	if (workload)
		check_workload_usage(&line, &options, workload);

	struct campaign campaign = {
		.paths = line.operands,
		.n_paths = line.n_operands,
		.filters = filters.items,
		.settings = options_get_rig_settings(&line.shared),
		.threads = (unsigned int)line.shared.threads,
		.seed = line.shared.seed,
		.strict = line.shared.strict,
	};
	struct report *report = report_new("record", campaign.seed, campaign.strict);

	if (workload)
		record_matmul_from_text(line.operands[0], line.shared.firmware, report);
	else
		record_vectors(&campaign, &options, report);
	suppressions_report(line.shared.suppressions, report);

	int status = report_finish(report, &line.shared.outputs);

	report_free(report);
	return status;
}
