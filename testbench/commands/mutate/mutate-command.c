#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/mutate/mutant-report.h"
#include "testbench/commands/mutate/mutant-runner.h"
#include "testbench/commands/mutate/survey-task.h"
#include "testbench/commands/verbs.h"
#include "testbench/report/mutation-score.h"
#include "testbench/supervisor/campaign.h"
#include "testbench/supervisor/simulator.h"
#include "util/cores.h"

#include <sys/param.h>

#define MAX_SURVEY_THREADS 32

static void skip_vectors_with_faults(const struct report *report)
{
	for (size_t i = 0; i < report_count(report); i++) {
		struct result *result = report_get(report, i);

		if (result->file && !result->planned && !result->skipped && !result->findings.count)
			result->skipped = xstrdup("a vector with faults tests the driver");
	}
}

static void mutate(const struct campaign *survey, double min_score, struct report *report)
{
	struct mutant_set set;

	campaign_run(survey, report);
	skip_vectors_with_faults(report);
	mutant_set_gather(&set, report, survey->settings.shard);
	mutants_run(&set, &survey->settings, report);
	mutants_report(&set, survey->settings.suppressions, report);
	if (min_score)
		report_set_section(report, MUTATION_MIN_SCORE, json_real(min_score), NULL);
	mutation_score_conclude(report);
	mutant_set_clear(&set);
}

int verb_mutate(int argc, char **argv)
{
	struct option_list filters = {0};
	double min_score = 0;
	const struct option_spec options[] = {
		{"min-score", OPTION_PERCENT, &min_score, "PERCENT",
		 .help = "fail unless this share of the mutants is killed"},
		{"filter", OPTION_LIST, &filters, "NAME",
		 .help = "only vectors whose name matches this glob, or contains it; may be repeated"},
		{0},
	};
	struct command_line line = {
		.usage = "mutate [OPTION]... PATH... [MORE.c]...",
		.summary =
			"Change one thing at a time in the kernels of these vectors, and list the changes that no vector notices.",
		.options = options,
		.groups = SHARED_DRIVER | SHARED_SEED | SHARED_SHARD | SHARED_TIMEOUT |
			  SHARED_REPORTS | SHARED_SOURCES | SHARED_SUPPRESSIONS,
	};

	options_parse(&line, argc, argv);
	if (!line.n_operands)
		usage_error("mutate needs a vector file, or a folder of them");

	struct campaign survey = {
		.task = &survey_task,
		.paths = line.operands,
		.n_paths = line.n_operands,
		.filters = filters.items,
		.settings = options_get_rig_settings(&line.shared),
		.threads = (unsigned int)MIN(cores_count(), MAX_SURVEY_THREADS),
		.threads_are_for_speed = true,
		.repeat = 1,
		.seed = line.shared.seed,
		.strict = line.shared.strict,
		.keeps_all = true,
	};
	struct report *report = options_make_report(&line.shared);

	survey.settings.device = SIM_DEVICE_NAME;
	survey.settings.sim.has_mutants = true;
	if (simulator_find_obstacle())
		result_set_trouble(report_add(report, "simulator", NULL), TROUBLE_MACHINE,
				   "mutate needs the simulator: %s", simulator_find_obstacle());
	else
		mutate(&survey, min_score, report);
	suppressions_report(line.shared.suppressions, report);

	int status = report_finish(report, &line.shared.outputs);

	report_free(report);
	return status;
}
