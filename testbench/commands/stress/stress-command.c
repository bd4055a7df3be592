#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/stress/stress.h"
#include "testbench/commands/verbs.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_DURATION 5
#define DEFAULT_SHRINK_SECONDS 20
#define DEFAULT_BURSTS_PER_SECOND 10
#define MAX_SIZE ((size_t)1 << 26)
#define MAX_COUNT 1000000000

/* The options that need more parsing. */
struct texts {
	struct option_list workloads, filters;
	const char *size, *only, *harness;
};

static struct size_range parse_sizes(const char *text)
{
	char *range = strstr(text, "..") ? xstrdup(text) : text_format("%s..%s", text, text);
	uint64_t pair[2];

	if (!options_parse_pair(range, "..", pair) || pair[0] < 1 || pair[0] > pair[1] ||
	    pair[1] > MAX_SIZE)
		usage_error("--size takes N or MIN..MAX, from 1 to %zu, not '%s'", MAX_SIZE, text);
	free(range);
	return (struct size_range){pair[0], pair[1]};
}

static struct stimulus_key parse_only(const char *text, uint64_t seed)
{
	uint64_t pair[2];

	if (!options_parse_pair(text, ":", pair) || pair[0] >= HOST_MAX_THREADS ||
	    pair[1] > INT64_MAX)
		usage_error("--only takes THREAD:INDEX, not '%s'", text);
	return (struct stimulus_key){seed, (unsigned int)pair[0], pair[1]};
}

static bool is_listed(const struct option_list *names, const char *wanted)
{
	for (size_t i = 0; i < names->count; i++) {
		if (strcmp(names->items[i], wanted) == 0)
			return true;
	}
	return false;
}

static char *list_workloads(void)
{
	char *names = NULL;

	for (size_t i = 0; workload_get(i); i++)
		text_append(&names, "%s%s", i ? ", " : "", workload_get(i)->name);
	return names;
}

/* Release the list with free(). */
static const struct workload **choose_workloads(const struct option_list *names, bool all,
						size_t *count)
{
	const struct workload **chosen = NULL;

	for (size_t i = 0; i < names->count; i++) {
		if (!workload_find(names->items[i]))
			usage_error("no workload is called '%s'; there are %s", names->items[i],
				    list_workloads());
	}
	for (size_t i = 0; workload_get(i); i++) {
		if (all || is_listed(names, workload_get(i)->name))
			*PUSH(chosen, *count) = workload_get(i);
	}
	return chosen;
}

/* An option that would be ignored is refused, or the run would pass for what it never did. */
static void check_combination(const struct stress_settings *settings, const struct texts *texts)
{
	const struct rig_settings *rig = &settings->rig;
	const struct traffic_shape *shape = &settings->shape;

	if (settings->rig.harness &&
	    (settings->n_workloads || settings->n_paths || rig->driver || rig->firmware))
		usage_error(
			"--harness makes its own requests, so it goes with no PATH, --workload, --driver or --firmware");
	if (settings->rig.harness &&
	    (rig->sweep || rig->partition || rig->profile || rig->tolerance || rig->second_device))
		usage_error(
			"--harness runs and checks its own requests, so it goes with no --sweep, --partition, --profile, --tolerance or second --device");
	options_check_sources(rig, rig_settings_get_host_code(rig));
	if (settings->fault_rate > 1)
		usage_error("--fault-rate is a chance, so it is at most 1");
	if (settings->fault_rate > 0 && (rig->sweep || rig->partition || rig->second_device))
		usage_error(
			"a fault would spoil the comparison of runs, so --fault-rate goes with no --sweep, --partition or second --device");
	if (texts->size && !settings->n_workloads)
		usage_error("--size is for workloads; vectors and harnesses have their own sizes");
	if (texts->filters.count && !settings->n_paths)
		usage_error("--filter picks vectors, so it needs a PATH");
	if (settings->keep && !settings->n_paths)
		usage_error(
			"--keep saves requests that are drawn from a vector, so it needs a PATH");
	if (texts->only &&
	    (settings->n_paths || shape->requests || shape->duration > 0 || rig->shard.count))
		usage_error(
			"--only makes one request, so it goes with no PATH, --requests, --duration or --shard");
}

static void complete_shape(struct stress_settings *settings)
{
	struct traffic_shape *shape = &settings->shape;

	if (settings->only) {
		shape->threads = 1;
		shape->requests = settings->rig.harness ? 1 : settings->n_workloads;
	}
	settings->has_default_duration = !shape->requests && shape->duration == 0;
	if (settings->has_default_duration)
		shape->duration = DEFAULT_DURATION;
	if (shape->burst && shape->rate == 0)
		shape->rate = (double)shape->burst * DEFAULT_BURSTS_PER_SECOND;
	if (!shape->burst)
		shape->burst = 1;
}

static void parse(struct stress_settings *settings, struct texts *texts,
		  struct shared_options *shared, int argc, char **argv)
{
	struct traffic_shape *shape = &settings->shape;
	const struct option_spec options[] = {
		{"workload", OPTION_LIST, &texts->workloads, "NAME",
		 .help = "firmware, vadd, matmul or life; may be repeated (all, without a PATH)"},
		{"filter", OPTION_LIST, &texts->filters, "NAME",
		 .help = "only vectors whose name matches this glob, or contains it; may be repeated"},
		{"harness", OPTION_TEXT, &texts->harness, "FILE",
		 .help = "drive a library through this harness, as C, C++ or .so"},
		{"duration", OPTION_NUMBER, &shape->duration, "SECONDS",
		 .help = "how long the traffic lasts (5, without --requests)"},
		{"requests", OPTION_COUNT, &shape->requests, "N", "how many to make in all",
		 .min = 1},
		{"size", OPTION_TEXT, &texts->size, "MIN..MAX",
		 .help = "elements in a generated request's result (1..16384)"},
		{"rate", OPTION_NUMBER, &shape->rate, "N",
		 .help = "requests a second in all (each thread as fast as it can)"},
		{"burst", OPTION_COUNT, &shape->burst, "N",
		 "requests come N at once, at --rate or ten times a second", .min = 1,
		 .max = MAX_COUNT},
		{"churn", OPTION_COUNT, &shape->churn, "N",
		 "replace each thread after about N requests", .min = 1, .max = MAX_COUNT},
		{"cycles", OPTION_COUNT, &shape->cycles, "N",
		 "start and shut down the driver N times", .min = 1, .max = MAX_COUNT},
		{"fault-rate", OPTION_NUMBER, &settings->fault_rate, "P",
		 .help = "the chance, up to 1, that an OpenCL call of a request fails"},
		{"only", OPTION_TEXT, &texts->only, "THREAD:INDEX",
		 .help = "make just this request of the seed's, on one thread"},
		{"save", OPTION_TEXT, &settings->save, "DIR", .help = "where failing vectors go"},
		{"keep", OPTION_TEXT, &settings->keep, "DIR",
		 .help = "save a few plain vectors that reach all that the drawn requests reached"},
		{"shrink-time", OPTION_NUMBER, &settings->shrink_seconds, "SECONDS",
		 .help = "the most to spend on cutting down one failure"},
		{0},
	};
	struct command_line line = {
		.usage = "stress [OPTION]... [PATH]... [DRIVER.c] [MORE.c]...",
		.summary =
			"Check generated requests, or the vectors in PATH, on many threads. A vector with `vary`\ngets new sizes and contents for each request. A failing request is shrunk and saved as a\nvector. --firmware also takes any workload's kernel.",
		.options = options,
		.has_other_sources = true,
		.groups = SHARED_DEVICE | SHARED_WAYS | SHARED_DRIVER | SHARED_THREADS |
			  SHARED_SEED | SHARED_SHARD | SHARED_TIMEOUT | SHARED_REPORTS |
			  SHARED_TIMELINE | SHARED_SOURCES | SHARED_SIM_PASS | SHARED_SUPPRESSIONS |
			  SHARED_COVERAGE,
	};

	options_parse(&line, argc, argv);
	*shared = line.shared;
	settings->rig = options_get_rig_settings(shared);
	settings->rig.harness = texts->harness;
	if (!settings->rig.driver && !settings->rig.harness && *settings->rig.more_sources)
		settings->rig.driver = *settings->rig.more_sources++;
	settings->filters = texts->filters.items;
	settings->seed = shared->seed;
	settings->strict = shared->strict;
	settings->paths = line.operands;
	settings->n_paths = line.n_operands;
	shape->threads = (unsigned int)shared->threads;
}

int verb_stress(int argc, char **argv)
{
	struct stress_settings settings = {
		.shape = {.cycles = 1},
		.sizes = DEFAULT_SIZES,
		.save = "clrig-failures",
		.shrink_seconds = DEFAULT_SHRINK_SECONDS,
	};
	struct texts texts = {0};
	struct shared_options shared;
	struct stimulus_key only;

	parse(&settings, &texts, &shared, argc, argv);

	bool all = !texts.workloads.count && !settings.n_paths && !settings.rig.harness;
	const struct workload **workloads =
		choose_workloads(&texts.workloads, all, &settings.n_workloads);

	settings.workloads = workloads;
	check_combination(&settings, &texts);
	if (texts.size)
		settings.sizes = parse_sizes(texts.size);
	if (texts.only) {
		only = parse_only(texts.only, settings.seed);
		settings.only = &only;
	}
	complete_shape(&settings);

	struct report *report = options_make_report(&shared);

	stress_run(&settings, report);
	suppressions_report(shared.suppressions, report);

	int status = report_finish(report, &shared.outputs);

	report_free(report);
	free(workloads);
	return status;
}
