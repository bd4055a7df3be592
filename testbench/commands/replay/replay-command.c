#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "testbench/supervisor/campaign.h"
#include "util/file.h"

#include <stdlib.h>

#define MAX_REPEAT 1000000000

int verb_replay(int argc, char **argv)
{
	struct option_list filters = {0};
	const char *save_actual = NULL;
	uint64_t repeat = 0;
	const struct option_spec options[] = {
		{"repeat", OPTION_COUNT, &repeat, "N",
		 "runs of each vector (enough to give every thread work)", .min = 1,
		 .max = MAX_REPEAT},
		{"filter", OPTION_LIST, &filters, "NAME",
		 .help = "only vectors whose name matches this glob, or contains it; may be repeated"},
		{"save-actual", OPTION_TEXT, &save_actual, "DIR",
		 .help = "write what came out, as DIR/VECTOR/BUFFER.npy"},
		{0},
	};
	struct command_line line = {
		.usage = "replay [OPTION]... PATH... [MORE.c]...",
		.summary =
			"Run the vectors in these files and folders on many threads, and check the results.",
		.options = options,
		.groups = SHARED_DEVICE | SHARED_WAYS | SHARED_DRIVER | SHARED_THREADS |
			  SHARED_SEED | SHARED_SHARD | SHARED_TIMEOUT | SHARED_REPORTS |
			  SHARED_TIMELINE | SHARED_SOURCES | SHARED_SIM_PASS | SHARED_SUPPRESSIONS |
			  SHARED_COVERAGE,
	};

	options_parse(&line, argc, argv);
	if (!line.n_operands)
		usage_error("replay needs a vector file, or a folder of them");

	char *folder = save_actual ? path_absolute(save_actual) : NULL;
	struct campaign campaign = {
		.task = &replay_task,
		.options = &(struct replay_options){folder},
		.paths = line.operands,
		.n_paths = line.n_operands,
		.filters = filters.items,
		.settings = options_get_rig_settings(&line.shared),
		.threads = (unsigned int)line.shared.threads,
		.repeat = repeat,
		.seed = line.shared.seed,
		.strict = line.shared.strict,
	};
	struct report *report = options_make_report(&line.shared);

	campaign_run(&campaign, report);
	suppressions_report(line.shared.suppressions, report);

	int status = report_finish(report, &line.shared.outputs);

	report_free(report);
	free(folder);
	return status;
}
