#include "config.h"

#include "host/host-threads.h"
#include "testbench/commands/bench/bench.h"
#include "testbench/commands/benchmarks.h"
#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "util/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_DURATION 3
#define DEFAULT_ROUNDS 5
#define MAX_DURATION 86400

static char *list_names(const struct benchmark *table)
{
	char *names = NULL;

	for (; table->name; table++)
		text_append(&names, "%s%s", names ? ", " : "", table->name);
	return names;
}

static const struct benchmark *find(const char *name)
{
	const struct benchmark *const tables[] = {benchmarks, long_benchmarks};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct benchmark *benchmark = tables[i]; benchmark->name; benchmark++) {
			if (strcmp(benchmark->name, name) == 0)
				return benchmark;
		}
	}
	usage_error("no benchmark is called '%s'; there are %s, %s", name, list_names(benchmarks),
		    list_names(long_benchmarks));
}

/* With a size or a thread count given, the driver's benchmarks would repeat the first one. */
static const struct benchmark **choose(char **names, bool has_shape)
{
	const struct benchmark **chosen = NULL;
	size_t count = 0;

	for (char **name = names; *name; name++) {
		bool is_sim = strcmp(*name, "sim") == 0;

		if (!is_sim)
			*PUSH(chosen, count) = find(*name);
		for (size_t i = 0; is_sim && long_benchmarks[i].name; i++)
			if (text_starts_with(long_benchmarks[i].name, "sim-"))
				*PUSH(chosen, count) = &long_benchmarks[i];
	}
	for (size_t i = 0; !*names && benchmarks[i].name && !(has_shape && i); i++)
		*PUSH(chosen, count) = &benchmarks[i];
	*PUSH(chosen, count) = NULL;
	return chosen;
}

static void check_column(const char *wanted)
{
	const char *name;

	for (size_t i = 0; wanted && (name = detection_get_column(i)); i++)
		if (strcmp(name, wanted) == 0)
			return;
	if (wanted)
		usage_error("there is no strategy '%s'", wanted);
}

int verb_bench(int argc, char **argv)
{
	uint64_t threads = 0, size = 0, rounds = DEFAULT_ROUNDS;
	struct detection detection = {.seeds = DETECTION_SEEDS, .limit = DETECTION_LIMIT};
	const char *piglit = NULL;
	double duration = DEFAULT_DURATION;
	const struct option_spec options[] = {
		{"threads", OPTION_COUNT, &threads, "N",
		 "host threads, 1 to 4096 (each benchmark's own)", .min = 1,
		 .max = HOST_MAX_THREADS},
		{"size", OPTION_COUNT, &size, "N",
		 "elements in a request, or files to replay (each benchmark's own)", .min = 1,
		 .max = UINT_MAX},
		{"duration", OPTION_NUMBER, &duration, "SECONDS",
		 .help = "time for each benchmark, both sides together"},
		{"rounds", OPTION_COUNT, &rounds, "N", "timed rounds of each side", .min = 1,
		 .max = BENCH_MAX_ROUNDS},
		{"piglit", OPTION_TEXT, &piglit, "DIR",
		 .help = "the folder that holds piglit's bin and tests (where it is installed)"},
		{"defects", OPTION_TEXT, &detection.folder, "DIR",
		 .help = "instead: how soon each strategy finds the fault of each driver in DIR"},
		{"seeds", OPTION_COUNT, &detection.seeds, "N",
		 "searches for each figure of --defects", .min = 1, .max = 1000},
		{"schedules", OPTION_COUNT, &detection.limit, "N", "the most in one such search",
		 .min = 1},
		{"strategy", OPTION_TEXT, &detection.column, "NAME",
		 .help = "only this column of --defects"},
		{0},
	};
	char *names = list_names(benchmarks), *long_names = list_names(long_benchmarks);
	char *summary =
		text_format("Measure speed beside a baseline, checking the results meanwhile.\n"
			    "Benchmarks: %s.\n"
			    "By default all of them run; with --threads or --size, the first.\n"
			    "These take minutes, and run only when named: %s.\n"
			    "The name sim stands for all that begin with sim-.",
			    names, long_names);
	struct command_line line = {
		.usage = "bench [OPTION]... [BENCHMARK]...",
		.summary = summary,
		.options = options,
		.has_other_sources = true,
		.groups = SHARED_DEVICE | SHARED_DRIVER | SHARED_SEED | SHARED_REPORTS |
			  SHARED_SOURCES,
	};

	free(long_names);
	free(names);
	options_parse(&line, argc, argv);
	free(summary);
	check_column(detection.column);
	if (detection.folder && (line.n_operands || line.shared.driver))
		usage_error("--defects takes no benchmark and no --driver");
	if (duration > MAX_DURATION)
		usage_error("--duration takes %d seconds at most", MAX_DURATION);

	char *piglit_folder = piglit ? path_absolute(piglit) : NULL;
	struct bench_settings settings = {
		.rig = options_get_rig_settings(&line.shared),
		.threads = (unsigned int)threads,
		.size = (unsigned int)size,
		.duration = duration,
		.rounds = (unsigned int)rounds,
		.piglit = piglit_folder,
		.seed = line.shared.seed,
	};

	if (!detection.folder)
		options_check_sources(&settings.rig, settings.rig.driver);

	const struct benchmark **chosen = choose(line.operands, threads || size);
	struct report *report = report_new("bench", settings.seed, line.shared.strict);

	if (detection.folder)
		bench_detection(&settings, &detection, report);
	else
		bench_run(&settings, chosen, report);

	int status = report_finish(report, &line.shared.outputs);

	report_free(report);
	free(chosen);
	free(piglit_folder);
	return status;
}
