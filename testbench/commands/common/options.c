#include "config.h"

#include "testbench/commands/common/options.h"

#include "testbench/commands/common/shard-identity.h"
#include "testbench/finding/ownership.h"
#include "testbench/report/report-file.h"
#include "testbench/sim/runtime/sim.h"
#include "testbench/supervisor/compile.h"
#include "testbench/supervisor/timeline/timeline.h"
#include "testbench/vector/text-file.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/rng.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARDS_SEED 1 /* shards that each drew their own would be no parts of one run */

static const char *current_verb;
static json_t *identity;

static void add_shared(struct option_table *table, unsigned int groups,
		       struct shared_options *shared)
{
	const struct {
		enum shared_group group;
		struct option_spec spec;
	} all[] = {
		{SHARED_DEVICE,
		 {"device", OPTION_LIST, &shared->devices, "WHICH",
		  .help = "sim, an index, a type or part of a name; gpu,cpu falls back ($CLRIG_DEVICE)"}},
		{SHARED_DEVICE,
		 {"sub-group-size", OPTION_COUNT, &shared->sub_group_size, "N",
		  "the work-items in a sub-group on the simulator (8)", .min = 1,
		  .max = SIM_MAX_GROUP_SIZE}},
		{SHARED_WAYS,
		 {"partition", OPTION_TEXT, &shared->partition, "HOW",
		  .help = "also run on sub-devices: equally:N or counts:A,B,... compute units"}},
		{SHARED_WAYS,
		 {"sweep", OPTION_JOINED, &shared->sweep, "WHAT", .separator = ',',
		  .help = "also run in other legal ways: local, queue, memory or all"}},
		{SHARED_WAYS,
		 {"tolerance", OPTION_TEXT, &shared->tolerance, "T",
		  .help = "loosen floats to T, absolute and relative; or abs=X,rel=Y,ulp=N"}},
		{SHARED_WAYS,
		 {"profile", OPTION_FLAG, &shared->profile,
		  .help = "report set-up, upload, kernel and download times"}},
		{SHARED_DRIVER,
		 {"driver", OPTION_TEXT, &shared->driver, "FILE",
		  .help = "the three-call driver to test, as C, C++ or .so (clrig's own)"}},
		{SHARED_DRIVER,
		 {"firmware", OPTION_TEXT, &shared->firmware, "FILE",
		  .help = "its firmware.cl (the one beside the driver, else clrig's own)"}},
		{SHARED_DRIVER,
		 {"cflags", OPTION_JOINED, &shared->cflags, "FLAGS", .separator = ' ',
		  .help = "more flags for compiling the driver; may be repeated"}},
		{SHARED_SIM_PASS,
		 {"no-sim", OPTION_FLAG, &shared->no_sim,
		  .help = "do not also check the kernels on the simulator ($CLRIG_NO_SIM)"}},
		{SHARED_SUPPRESSIONS,
		 {"suppressions", OPTION_TEXT, &shared->suppressions_path, "FILE",
		  .help = "leave out the simulator's findings that it lists, as KIND:PLACE"}},
		{SHARED_SUPPRESSIONS | SHARED_BASELINE,
		 {"write-suppressions", OPTION_TEXT, &shared->outputs.baseline, "FILE",
		  .help = "add this run's findings to that file, as a baseline for --suppressions"}},
		{SHARED_CODE,
		 {"code", OPTION_LIST, &shared->code, "GLOB",
		  .help = "place findings in these files or libraries if possible; may be repeated"}},
		{SHARED_THREADS,
		 {"threads", OPTION_COUNT, &shared->threads, "N", "host threads, 1 to 4096",
		  .min = 1, .max = HOST_MAX_THREADS}},
		{SHARED_SEED,
		 {"seed", OPTION_COUNT, &shared->seed, "N",
		  "the seed of every random choice (a new one, which is reported)",
		  .max = INT64_MAX}},
		{SHARED_SHARD,
		 {"shard", OPTION_TEXT, &shared->shard_text, "I/N",
		  .help = "do part I of N, from 1, for 'clrig report' to merge (the seed is then 1)"}},
		{SHARED_TIMEOUT,
		 {"timeout", OPTION_NUMBER, &shared->timeout, "SECONDS",
		  .help = "call it a hang when nothing finishes for this long"}},
		{SHARED_REPORTS,
		 {"json", OPTION_TEXT, &shared->outputs.json, "FILE",
		  .help = "write a JSON report; - is standard output"}},
		{SHARED_REPORTS,
		 {"junit", OPTION_TEXT, &shared->outputs.junit, "FILE",
		  .help = "write a JUnit report; - is standard output"}},
		{SHARED_REPORTS,
		 {"sarif", OPTION_TEXT, &shared->outputs.sarif, "FILE",
		  .help = "write a SARIF report for code review; - is standard output"}},
		{SHARED_REPORTS,
		 {"html", OPTION_TEXT, &shared->outputs.html, "FILE",
		  .help = "write a page to look at, with a timeline; - is standard output"}},
		{SHARED_REPORTS,
		 {"trace", OPTION_TEXT, &shared->outputs.trace, "FILE",
		  .help = "write the timeline for Perfetto; - is standard output"}},
		{SHARED_COVERAGE,
		 {"coverage", OPTION_TEXT, &shared->outputs.lcov, "FILE",
		  .help = "write the lines and branches that were reached, as an LCOV tracefile"}},
		{SHARED_COVERAGE,
		 {"min-coverage", OPTION_PERCENT, &shared->outputs.min_coverage, "PERCENT",
		  .help = "fail if less of the lines, or of the branches, were reached"}},
		{SHARED_TIMELINE,
		 {"timeline", OPTION_FLAG, &shared->timeline,
		  .help = "record the timeline for --json, as --html and --trace do"}},
		{SHARED_REPORTS,
		 {"tap", OPTION_FLAG, &shared->outputs.tap,
		  .help = "write TAP to standard output"}},
		{SHARED_REPORTS,
		 {"strict", OPTION_FLAG, &shared->strict, .help = "fail on warnings too"}},
		{SHARED_REPORTS,
		 {"quiet", OPTION_FLAG, &shared->outputs.quiet, .help = "show only what is wrong",
		  .letter = 'q'}},
		{SHARED_REPORTS,
		 {"verbose", OPTION_FLAG, &shared->outputs.verbose,
		  .help = "also show what passed, and what drivers and kernels print",
		  .letter = 'v'}},
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		if (groups & all[i].group)
			*PUSH(table->specs, table->count) = all[i].spec;
	}
}

bool options_parse_pair(const char *text, const char *separator, uint64_t pair[2])
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	pair[0] = strtoull(text, &end, 10);
	if (!text_starts_with(end, separator))
		return false;
	text = end + strlen(separator);
	pair[1] = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end;
}

static struct shard parse_shard(const char *text)
{
	uint64_t pair[2];

	if (!options_parse_pair(text, "/", pair) || pair[0] < 1 || pair[0] > pair[1] ||
	    pair[1] > SHARD_MAX)
		usage_error("--shard takes I/N, with I from 1 to N and N up to %d, not '%s'",
			    SHARD_MAX, text);
	return (struct shard){pair[0], pair[1]};
}

/* Taking --json for a flag, as in `--json *.yaml`, would cost the first file and skip its tests. */
void options_check_report_file(const char *option, const char *path)
{
	if (path && strcmp(path, "-") != 0 && report_file_holds_other_data(path))
		usage_error(
			"%s takes the name of a report to write, and would replace %s, which is not one of clrig's reports",
			option, path);
}

void options_check_sources(const struct rig_settings *settings, const char *subject)
{
	if (compile_takes(subject))
		return;
	if (settings->more_sources && *settings->more_sources)
		usage_error(
			"%s is one of more sources, which need a driver or a harness in C or C++ source",
			*settings->more_sources);
	if (settings->cflags)
		usage_error("--cflags needs a driver or a harness in C or C++ source");
}

/* Neither file need exist yet. */
static bool is_same_place(const char *a, const char *b)
{
	char *a_dir = path_dir(a), *b_dir = path_dir(b);
	char *a_real = realpath(a_dir, NULL), *b_real = realpath(b_dir, NULL);
	bool same = text_equal(a, b) || file_is_same(a, b) ||
		    (a_real && text_equal(a_real, b_real) && text_equal(basename(a), basename(b)));

	free(a_dir);
	free(b_dir);
	free(a_real);
	free(b_real);
	return same;
}

static void check_baseline(const char *path)
{
	struct stat status;
	char *error = NULL;

	if (!path)
		return;
	if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		usage_error("--write-suppressions adds to a regular file, which %s is not", path);
	if (access(path, F_OK) == 0)
		suppressions_free(suppressions_load(path, &error));
	if (error)
		usage_error("--write-suppressions adds only to a file of suppressions: %s", error);
}

static void check_outputs(const struct report_outputs *outputs)
{
	static const char *const options[] = {"--json",	 "--junit", "--html",
					      "--trace", "--sarif", "--coverage"};
	const char *files[] = {outputs->json,  outputs->junit, outputs->html,
			       outputs->trace, outputs->sarif, outputs->lcov};
	int on_stdout = outputs->tap;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		options_check_report_file(options[i], files[i]);
		if (files[i] && outputs->baseline && is_same_place(files[i], outputs->baseline))
			usage_error("%s and --write-suppressions both name %s", options[i],
				    files[i]);
		on_stdout += text_equal(files[i], "-");
		if (on_stdout > 1)
			usage_error("only one report can go to standard output");
		for (size_t k = 0; files[i] && k < i; k++) {
			if (files[k] && is_same_place(files[k], files[i]))
				usage_error("%s and %s both name %s", options[k], options[i],
					    files[i]);
		}
	}
}

/* The run can do without one, and its page then says that none was recorded. */
static void start_timeline(const struct shared_options *shared)
{
	if ((shared->timeline || shared->outputs.html || shared->outputs.trace) &&
	    timeline_start() < 0)
		fprintf(stderr, "clrig: cannot record a timeline: %s\n", strerror(errno));
}

static void check_shared(const struct command_line *line)
{
	size_t max_devices = line->groups & SHARED_WAYS ? 2 : 1;
	struct rig_settings settings = options_get_rig_settings(&line->shared);
	struct rig_options rig_options;
	const char *complaint = rig_options_parse(&settings, &rig_options);

	if (complaint)
		usage_error("%s", complaint);
	if (!line->has_other_sources)
		options_check_sources(&settings, line->shared.driver);
	check_outputs(&line->shared.outputs);
	check_baseline(line->shared.outputs.baseline);
	if (line->shared.devices.count > max_devices)
		usage_error("--device may be given %zu time%s at most", max_devices,
			    text_plural(max_devices));
}

static bool is_compiler_input(const char *path)
{
	static const char *const extensions[] = {".s", ".o", ".a", ".so"};
	struct stat status;

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		if (path_has_extension(path, extensions[i]))
			return true;
	}
	return compile_takes(path) || fnmatch("*.so.*[0-9]", path, 0) == 0;
}

/* Moves the operands that are for the compiler. Like them, the list lasts as long as the process.
 */
static void take_sources(struct command_line *line)
{
	static char **sources;
	size_t n_sources = 0, kept = 0, n_before_dashes = line->n_before_dashes;

	for (size_t i = 0; i < line->n_operands; i++) {
		if (i < n_before_dashes && is_compiler_input(line->operands[i]))
			*PUSH(sources, n_sources) = line->operands[i];
		else
			line->operands[kept++] = line->operands[i];
	}
	line->operands[kept] = NULL;
	line->n_operands = kept;
	line->n_before_dashes -= n_sources;
	*PUSH(sources, n_sources) = NULL;
	line->shared.more_sources = sources;
}

static void read_sim_options(struct command_line *line)
{
	static struct suppressions *suppressions;
	struct shared_options *shared = &line->shared;
	const char *no_sim = getenv("CLRIG_NO_SIM");
	char *error = NULL;

	if (line->groups & SHARED_SIM_PASS && !shared->no_sim && no_sim && *no_sim &&
	    strcmp(no_sim, "0") != 0) {
		shared->no_sim = true;
		if (identity)
			identity_add_option(identity, "no-sim", NULL);
	}
	if (shared->suppressions_path &&
	    !(suppressions = suppressions_load(shared->suppressions_path, &error)))
		usage_error("%s", error);
	shared->suppressions = suppressions;
}

void options_parse(struct command_line *line, int argc, char **argv)
{
	struct shared_options *shared = &line->shared;
	struct option_table table = {0};
	bool help = false;

	current_verb = argv[0];
	if (!shared->threads)
		shared->threads = DEFAULT_THREADS;
	if (line->groups & SHARED_SHARD)
		table.identity = identity =
			must(json_pack("{s:s}", "the version", PACKAGE_VERSION));
	if (shared->timeout == 0)
		shared->timeout = DEFAULT_TIMEOUT;

	for (const struct option_spec *spec = line->options; spec && spec->name; spec++)
		*PUSH(table.specs, table.count) = *spec;
	add_shared(&table, line->groups, shared);
	*PUSH(table.specs, table.count) = (struct option_spec){"help", OPTION_FLAG, &help,
							       .help = "show this", .letter = 'h'};

	char *descriptions = option_table_describe(&table);

	line->operands = argv + 1;
	line->n_operands = option_table_scan(&table, argc, argv, &line->n_before_dashes);
	shared->has_timeout = option_table_was_given(&table, "timeout");

	bool has_seed = option_table_was_given(&table, "seed");

	if (help)
		printf("Usage: clrig %s\n%s\n\n%s", line->usage, line->summary, descriptions);
	free(descriptions);
	free(table.specs);
	if (help)
		exit(EXIT_PASSED);
	if (shared->shard_text) {
		shared->shard = parse_shard(shared->shard_text);
		identity_add_operands(identity, line->operands, line->n_before_dashes + 1);
	}
	if (line->groups & SHARED_SOURCES)
		take_sources(line);
	check_shared(line);
	read_sim_options(line);
	ownership_set_code(shared->code.items);
	shared->outputs.has_coverage = line->groups & SHARED_COVERAGE;
	if (line->groups & SHARED_TIMELINE)
		start_timeline(shared);
	if (!has_seed)
		shared->seed = shared->shard.count
				       ? SHARDS_SEED
				       : rng_derive(clock_now(), (uint64_t)getpid()) % 1000000000;
}

/* If a shard is killed, the report of an earlier run must not stand in for its own. */
static void empty_old_report(const char *path)
{
	if (path && strcmp(path, "-") != 0 && truncate(path, 0) < 0)
		return; /* there is none, or writing the new one will say what is wrong */
}

struct report *options_make_report(const struct shared_options *shared)
{
	struct report *report = report_new(current_verb, shared->seed, shared->strict);

	if (shared->shard.count) {
		report_set_shard(report, shared->shard, identity);
		empty_old_report(shared->outputs.json);
	}
	return report;
}

struct rig_settings options_get_rig_settings(const struct shared_options *shared)
{
	const char *device = shared->devices.items[0] ?: getenv("CLRIG_DEVICE");

	return (struct rig_settings){
		.device = device && *device ? device : NULL,
		.second_device = shared->devices.items[1],
		.partition = shared->partition,
		.sweep = shared->sweep,
		.tolerance = shared->tolerance,
		.profile = shared->profile,
		.driver = shared->driver,
		.firmware = shared->firmware,
		.cflags = shared->cflags,
		.more_sources = shared->more_sources,
		.timeout = shared->timeout,
		.sim = {.seed = shared->seed, .sub_group_size = (uint32_t)shared->sub_group_size},
		.show_output = shared->outputs.verbose,
		.no_sim = shared->no_sim,
		.suppressions = shared->suppressions,
		.shard = shared->shard,
	};
}
