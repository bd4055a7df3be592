/* Each side has caches of its own, in the scratch folder. A cold round leaves them warm. */
#include "config.h"

#include "testbench/commands/bench/bench-replay.h"

#include "testbench/vector/load.h"
#include "util/child.h"
#include "util/cores.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/json.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USUAL_PLACES "/usr/{,local/}lib{,64,/*}/piglit"
#define TESTER "bin/cl-program-tester"
#define FOLDER "tests/cl/program/execute"
#define OUR_CACHES "caches-of-clrig"
#define THEIR_CACHES "caches-of-piglit"
#define LOG "piglit.log"
#define VERDICT "PIGLIT: {\"result\": "

/* A few of the tests go beyond their buffers, which only the simulator sees. */
#define SUPPRESSIONS "piglit.supp"
#define STRAYS "out-of-bounds:*\n"

struct sample {
	const struct bench *bench;
	bool is_cold;
	char *tester, *paths; /* shell words */
	size_t n_files, n_in_folder;
	size_t n_passed; /* files, as clrig counted them */
};

static char *find_piglit(const struct bench_settings *settings)
{
	glob_t found = {0};

	if (settings->piglit)
		return xstrdup(settings->piglit);
	glob(USUAL_PLACES "/" TESTER, GLOB_BRACE, NULL, &found);

	char *root = found.gl_pathc ? xstrdup(found.gl_pathv[0]) : NULL;

	if (root)
		root[strlen(root) - strlen("/" TESTER)] = '\0';
	globfree(&found);
	return root;
}

/* Takes --size files, evenly spaced in the order of their names. */
static void take_sample(struct sample *sample, const char *folder, struct result *result)
{
	size_t wanted = sample->bench->settings->size;
	struct vector_files files = {0};
	char *error = NULL;

	if (vector_files_find(&files, folder, &error) < 0)
		result->skipped = text_format("piglit's tests are missing: %s", error);
	sample->n_in_folder = files.count;
	sample->n_files = wanted && wanted < files.count ? wanted : files.count;
	for (size_t i = 0; i < sample->n_files; i++)
		text_append_word(&sample->paths,
				 files.paths[(2 * i + 1) * files.count / (2 * sample->n_files)]);
	vector_files_clear(&files);
	free(error);
}

static void prepare(struct sample *sample, struct result *result)
{
	char *root = find_piglit(sample->bench->settings);
	char *tester = text_format("%s/" TESTER, root ?: "piglit");
	char *folder = text_format("%s/" FOLDER, root ?: "piglit");

	if (!root || access(tester, X_OK) < 0)
		result->skipped = text_format(
			"there is no %s; install piglit, or name its folder with --piglit", tester);
	else if (child_run_shell("parallel --version 2>/dev/null | grep -q GNU", NULL) != 0)
		result->skipped = xstrdup("GNU parallel is not installed");
	else
		take_sample(sample, folder, result);
	text_append_word(&sample->tester, tester);
	free(folder);
	free(tester);
	free(root);
}

/* @return the shell words that point PoCL, clrig and NVIDIA's runtime at @p folder */
static char *use_caches(const struct sample *sample, const char *folder)
{
	if (sample->is_cold)
		file_remove_tree(folder);
	file_make_dirs(folder);
	return text_format(
		"POCL_CACHE_DIR=\"$PWD\"/%s/pocl CLRIG_CACHE=%s/clrig CUDA_CACHE_PATH=\"$PWD\"/%s/cuda",
		folder, folder, folder);
}

static size_t count_files_that_pass(const json_t *report)
{
	const json_t *results = json_object_get(report, "results"), *each;
	const char *last = NULL;
	size_t count = 0, i;

	json_array_foreach(results, i, each) {
		if (!text_equal(json_get_text(each, "verdict"), "pass"))
			continue;
		count += !text_equal(json_get_text(each, "file"), last);
		last = json_get_text(each, "file");
	}
	return count;
}

static double run_clrig(void *context, double seconds, struct result *result)
{
	struct sample *sample = context;
	char *environment = use_caches(sample, OUR_CACHES);
	char *arguments = text_format("--suppressions " SUPPRESSIONS " %s", sample->paths);

	file_write(SUPPRESSIONS, STRAYS, strlen(STRAYS));

	json_t *report = bench_time_verb(environment, "replay", arguments, &seconds, result);

	sample->n_passed = count_files_that_pass(report);
	json_decref(report);
	free(arguments);
	free(environment);
	return sample->n_passed ? (double)sample->n_files / seconds : 0;
}

static size_t count_in(const char *log, const char *text)
{
	size_t count = 0;

	for (; log && (log = strstr(log, text)); log++)
		count++;
	return count;
}

static bool tester_agrees(const struct sample *sample, struct result *result)
{
	char *log = file_read(LOG, SIZE_MAX, NULL);
	size_t passed = count_in(log, VERDICT "\"pass\""),
	       skipped = count_in(log, VERDICT "\"skip\"");
	bool agrees = passed == sample->n_passed && passed + skipped == sample->n_files;

	if (!agrees)
		findings_append_blamed(
			&result->findings, RULE_WRONG_OUTPUT, BLAME_UNKNOWN,
			"of %zu files clrig passes %zu, but cl-program-tester passes %zu and skips %zu",
			sample->n_files, sample->n_passed, passed, skipped);
	free(log);
	return agrees;
}

static void append_setting(char **command, const char *name, const char *value)
{
	char *setting = text_format("%s=%s", name, value);

	text_append_word(command, setting);
	free(setting);
}

static double run_tester(void *context, double seconds, struct result *result)
{
	const struct sample *sample = context;
	const struct clrig_device *device = sample->bench->device;
	char *command = use_caches(sample, THEIR_CACHES);

	text_replace(&command, "exec </dev/null >" LOG " 2>&1 env %s", command);
	append_setting(&command, "PIGLIT_CL_PLATFORM", clrig_device_get_platform_name(device));
	append_setting(&command, "PIGLIT_CL_DEVICE", clrig_device_get_name(device));
	text_append(&command, " parallel -j %u -q %s ::: %s", cores_count(), sample->tester,
		    sample->paths);
	bench_time_command(command, &seconds); /* its log says more than its status */
	free(command);
	if (interrupt_signal())
		return 0;
	return tester_agrees(sample, result) ? (double)sample->n_files / seconds : 0;
}

static bool measure(const struct bench *bench, bool is_cold, struct comparison *out,
		    struct result *result)
{
	struct sample sample = {.bench = bench, .is_cold = is_cold};
	const struct side ours = {"clrig replay", run_clrig, &sample},
			  theirs = {"cl-program-tester", run_tester, &sample};

	prepare(&sample, result);
	out->work = text_format(
		"%zu of the %zu files of piglit's execute folder, on %u cores, with %s caches",
		sample.n_files, sample.n_in_folder, cores_count(), is_cold ? "empty" : "warm");

	bool measured = !result->skipped && (is_cold ? bench_compare_cold : bench_compare)(
						    bench, &ours, &theirs, out, result);

	free(sample.paths);
	free(sample.tester);
	return measured;
}

bool bench_replay_cold(const struct bench *bench, struct comparison *out, struct result *result)
{
	return measure(bench, true, out, result);
}

bool bench_replay_warm(const struct bench *bench, struct comparison *out, struct result *result)
{
	return measure(bench, false, out, result);
}
