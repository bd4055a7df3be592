#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "testbench/commands/verify/try-reruns.h"
#include "testbench/commands/verify/verify.h"
#include "testbench/protocol/fault-codes.h"
#include "testbench/protocol/fault-notation.h"
#include "testbench/supervisor/compile.h"
#include "util/clock.h"
#include "util/process-info.h"

#include <stdlib.h>
#include <string.h>

static unsigned int find_stage(const char *word, size_t length)
{
	const char *name;
	char *names = NULL;

	for (size_t i = 0; (name = verify_get_stage_name(i)); i++) {
		bool by_number = length == 1 && *word == (char)('1' + i);

		if (by_number || (strlen(name) == length && strncmp(name, word, length) == 0)) {
			free(names);
			return 1U << i;
		}
		text_append(&names, "%s%s", i ? ", " : "", name);
	}
	usage_error("there is no stage '%.*s'; there are %s", (int)length, word, names);
}

static unsigned int parse_stages(const struct option_list *lists)
{
	unsigned int stages = 0;

	for (size_t i = 0; i < lists->count; i++) {
		const char *rest = lists->items[i];

		do {
			size_t length = strcspn(rest, ",");

			stages |= find_stage(rest, length);
			rest += length;
		} while (*rest++);
	}
	return stages;
}

static void take_program(struct verify_options *options, const struct command_line *line)
{
	const struct rig_settings *settings = &options->settings;

	if (line->n_before_dashes || settings->driver || settings->harness)
		usage_error("verify takes a driver, a harness or a program, and only one of them");
	if (settings->firmware || settings->cflags)
		usage_error("--firmware and --cflags are for a driver, not for a program");
	options->program = line->operands;
}

static void take_library(struct verify_options *options, const struct command_line *line)
{
	struct rig_settings *settings = &options->settings;
	char **more = line->operands;

	if (settings->driver && settings->harness)
		usage_error("verify takes a driver or a harness, not both");
	if (settings->harness && settings->firmware)
		usage_error(
			"--firmware is for a three-call driver; a harness checks its own results");
	if (options->clean_failure_exit)
		usage_error("--clean-failure-exit is for a program, which comes after --");
	if (!settings->driver && !settings->harness && *more)
		settings->driver = *more++;

	const char *first = settings->harness ? settings->harness : settings->driver;
	bool is_source = compile_takes(first);

	if (first && !is_source && !strstr(first, ".so"))
		usage_error(
			"%s is neither a C or C++ source nor a .so file; a program comes after --",
			first);
	settings->more_sources = more;
	options_check_sources(settings, first);
}

static void take_faults(struct verify_options *options, const char *faults,
			const char *fault_config)
{
	char *error = NULL;

	if (options->status_arg &&
	    fault_plan_set_status_arg(&options->faults, options->status_arg, &error) < 0)
		usage_error("--status-arg: %s", error);
	if (faults && fault_plan_parse(&options->faults, faults, &error) < 0)
		usage_error("--fault: %s", error);
	if (fault_config_parse(&options->fault_config, fault_config, &error) < 0)
		usage_error("--fault-scene: %s", error);
	if (fault_config && !faults)
		usage_error("--fault-scene needs --fault");
	for (const char *const *glob = options->fault_calls; glob && *glob; glob++) {
		if (!fault_codes_exist_for(*glob))
			usage_error("--fault-calls: '%s' matches no OpenCL function that can fail",
				    *glob);
		options->faults.fails_references |= fault_codes_match_references(*glob);
	}
}

static void check_strategy(const char *strategy)
{
	const char *name;

	for (size_t i = 0; strategy && (name = schedule_get_strategy_name(i)); i++) {
		if (strcmp(name, strategy) == 0)
			return;
	}
	if (strategy)
		usage_error("there is no strategy '%s'", strategy);
}

static void check_replay(struct verify_options *options)
{
	const struct schedule_options *schedule = &options->schedule;
	unsigned int stage = find_stage("schedule", strlen("schedule"));

	if (schedule->in_process && !schedule->replay)
		usage_error("--in-process goes with --replay");
	/* The process's exit status is then the worker's, which is no verdict. */
	if (schedule->in_process && !process_is_debugged())
		usage_error("--in-process is for a debugger: put `gdb --args` before the command");
	if (!schedule->replay)
		return;
	if (options->stages & ~stage || schedule->strategy || schedule->duration > 0)
		usage_error("--replay takes no other stage, no --strategy and no --duration");
	options->stages = stage;
}

int verb_verify(int argc, char **argv)
{
	struct verify_options options = {.started = clock_now(), .schedule.save = "clrig-failures"};
	struct option_list stages = {0}, fault_calls = {0};
	uint64_t clean_failure_exit = 0, jobs = 0;
	const char *harness = NULL, *faults = NULL, *fault_config = NULL;
	const struct option_spec specs[] = {
		{"harness", OPTION_TEXT, &harness, "FILE",
		 .help = "verify any library, through this harness (C, C++ or .so)"},
		{"stage", OPTION_LIST, &stages, "NAME,...",
		 .help = "only these: function, kernels, protocol, hostile, faults, schedule, races"},
		{"quick", OPTION_FLAG, &options.quick, .help = "a short pass"},
		{"budget", OPTION_NUMBER, &options.budget, "SECONDS",
		 .help = "end within this time, and list what had to be left out"},
		{"jobs", OPTION_COUNT, &jobs, "N",
		 "how many faults to try at once; without it, enough for every core", .min = 1,
		 .max = 1024},
		{"suppressions", OPTION_TEXT, &options.suppressions, "FILE",
		 .help = "findings to leave out, for code that you cannot change"},
		{"clean-failure-exit", OPTION_COUNT, &clean_failure_exit, "N",
		 "the status with which PROGRAM reports an honest failure", .min = 1, .max = 255},
		{"fault-calls", OPTION_LIST, &fault_calls, "GLOB",
		 .help = "fail only the calls that match, and so also clRetain* and clRelease*; may be repeated"},
		{"fault", OPTION_JOINED, &faults, "KEY=VALUE,...", .separator = '+',
		 .help = "inject just this fault, in place of the sweep"},
		{"fault-scene", OPTION_TEXT, &fault_config, "NAME,...",
		 .help = "its traffic (alone, mixed, crowd) and poison (zeros, ones, random)"},
		{"status-arg", OPTION_TEXT, &options.status_arg, "KERNEL:N",
		 .help = "the kernel argument that holds the status word (firmware:3)"},
		{"schedules", OPTION_COUNT, &options.schedule.count, "N",
		 "how many schedules to run, or how often to replay one", .min = 1},
		{"duration", OPTION_NUMBER, &options.schedule.duration, "SECONDS",
		 .help = "search schedules for this long"},
		{"strategy", OPTION_TEXT, &options.schedule.strategy, "NAME",
		 .help = "mix, random, pct1, pct2, pct3, pos, sites, naps, surw, delay or stress (mix)"},
		{"save", OPTION_TEXT, &options.schedule.save, "DIR",
		 .help = "where a failing schedule goes"},
		{"replay", OPTION_TEXT, &options.schedule.replay, "FILE",
		 .help = "run a saved schedule, and nothing else"},
		{"in-process", OPTION_FLAG, &options.schedule.in_process,
		 .help = "under a debugger: replay in this process, not in a worker"},
		{0},
	};
	struct command_line line = {
		.usage =
			"verify [OPTION]... [DRIVER.c [MORE.c]... | DRIVER.so | -- PROGRAM [ARG]...]",
		.summary =
			"Find what breaks a driver, a harness or a self-checking program, and on which line.\n"
			"With none of them, verify clrig's own driver. For a program, --timeout bounds each run;\n"
			"without it the first may take 10 minutes.",
		.options = specs,
		.has_other_sources = true,
		.groups = SHARED_CODE | SHARED_BASELINE | SHARED_DEVICE | SHARED_DRIVER |
			  SHARED_THREADS | SHARED_SEED | SHARED_SHARD | SHARED_TIMEOUT |
			  SHARED_REPORTS | SHARED_TIMELINE | SHARED_COVERAGE,
		.shared = {.threads = VERIFY_THREADS, .timeout = VERIFY_TIMEOUT},
	};

	bool ends_with_dashes = strcmp(argv[argc - 1], "--") == 0;

	options_parse(&line, argc, argv);
	if (ends_with_dashes && line.n_operands == line.n_before_dashes)
		usage_error("a program must follow --");
	options.settings = options_get_rig_settings(&line.shared);
	options.settings.harness = harness;
	options.has_timeout = line.shared.has_timeout;
	options.fault_calls = fault_calls.count ? fault_calls.items : NULL;
	options.clean_failure_exit = (int)clean_failure_exit;
	options.jobs = (unsigned int)jobs;
	options.stages = parse_stages(&stages);
	options.strict = line.shared.strict;
	options.threads = (unsigned int)line.shared.threads;
	options.seed = line.shared.seed;
	take_faults(&options, faults, fault_config);
	if (line.n_operands > line.n_before_dashes)
		take_program(&options, &line);
	else
		take_library(&options, &line);
	check_strategy(options.schedule.strategy);
	check_replay(&options);
	if (options.settings.shard.count && (faults || options.schedule.replay))
		usage_error("--fault and --replay run one case, so they go with no --shard");

	uint64_t most_tries = try_reruns_get_limit();
	struct report *report = options_make_report(&line.shared);

	verify_run(&options, report);
	try_reruns(&options, report, most_tries);

	int status = report_finish(report, &line.shared.outputs);

	report_free(report);
	return status;
}
