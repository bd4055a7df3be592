#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "testbench/report/merge/merge.h"
#include "testbench/report/report-load.h"
#include "util/file.h"

/* `clrig report --json *.json` would cost the first shard. */
static void protect_inputs(const struct command_line *line, const char *output)
{
	bool is_input = report_file_is_shard(output);

	for (size_t i = 0; output && i < line->n_operands; i++)
		is_input |= file_is_same(output, line->operands[i]);
	if (is_input)
		usage_error("%s is a report to merge, and the merged one would replace it", output);
}

int verb_report(int argc, char **argv)
{
	struct command_line line = {
		.usage = "report [OPTION]... REPORT.json...",
		.summary =
			"Merge the JSON reports of a run's shards, or convert one report, to any format.\n"
			"It fails unless every shard is there, once and in full.",
		.groups = SHARED_REPORTS | SHARED_BASELINE | SHARED_COVERAGE,
		.shared.outputs.is_loaded = true,
	};
	const struct report_outputs *outputs = &line.shared.outputs;

	options_parse(&line, argc, argv);
	if (!line.n_operands)
		usage_error("report needs a JSON report, or those of a run's shards");
	protect_inputs(&line, outputs->json);
	protect_inputs(&line, outputs->junit);
	protect_inputs(&line, outputs->html);
	protect_inputs(&line, outputs->sarif);
	protect_inputs(&line, outputs->trace);
	protect_inputs(&line, outputs->lcov);

	struct report *report = report_merge(line.operands, line.n_operands, line.shared.strict);
	int status = report_finish(report, outputs);

	report_free(report);
	return status;
}
