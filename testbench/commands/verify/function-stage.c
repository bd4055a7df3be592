/* Stage 1: does it give the right answers, at every edge, on one thread and on many? */
#include "config.h"

#include "testbench/commands/verify/stage.h"

#include "testbench/commands/verify/driver-requests.h"
#include "testbench/commands/verify/sanitizer.h"
#include "testbench/finding/finding-set.h"
#include "testbench/supervisor/driver-stage.h"
#include "testbench/supervisor/machine.h"
#include "util/install-paths.h"

#include <stdlib.h>
#include <string.h>

#define PLANNED_SCENARIOS 6
#define HARNESS_REQUESTS 32
#define CROWD_REQUESTS 192
#define QUICK_CROWD_REQUESTS 32
/* Past the sizes that counters, rings and caches commonly have. */
#define LONG_LIFE_REQUESTS 1200
/* If the crowd takes longer, a long life would hold up the verdict, and has to be asked for. */
#define BRISK_CROWD_SECONDS 1.0
/* Each failure at an edge costs a scenario, and each death a worker too. */
#define MAX_DEATHS 3

#define KERNEL_ACCESS \
	"whether kernels keep to their buffers' CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY"

static bool play(struct stage_run *run, const struct scenario *scenario,
		 struct run_result *run_result)
{
	return stage_play(run, scenario, run->result->runs, PLANNED_SCENARIOS, run_result);
}

/* The first request that was made and did not go right, or NULL. */
static const struct step *find_failure(const struct run_result *run_result)
{
	for (size_t i = 0; i < run_result->n_steps; i++) {
		const struct step *step = &run_result->steps[i];

		if (step->kind == STEP_REQUEST && step->answer != ANSWER_RIGHT)
			return step;
	}
	return NULL;
}

static bool has_own_firmware(const struct rig_settings *settings)
{
	char *given = driver_stage_firmware(settings), *ours = paths_data("firmware/firmware.cl");
	bool differs = strcmp(given, ours) != 0;

	free(ours);
	free(given);
	return differs;
}

static void blame_firmware(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];

		finding->blame = BLAME_FIRMWARE;
		text_replace(&finding->where, "firmware.cl");
		text_replace(
			&finding->hint,
			"clrig's own driver gets the same from this firmware; if that is meant, name it with --firmware");
	}
}

/* The firmware beside a driver is at fault if it departs from the model, and both drivers agree. */
static void consider_firmware(struct stage_run *run, struct scenario scenario,
			      struct run_result *run_result)
{
	const struct rig_settings *settings = &run->options->settings;
	const struct step *failure = find_failure(run_result);
	struct run_result second;

	if (!failure || failure->answer <= ANSWER_RIGHT || settings->firmware ||
	    !has_own_firmware(settings))
		return;
	scenario.first = failure->index;
	scenario.requests = 1;
	scenario.trust_firmware = true;
	if (!play(run, &scenario, &second))
		return;
	if (!find_failure(&second) && second.steps[1].odd_firmware) {
		blame_firmware(&run_result->symptoms);
		blame_firmware(&run_result->failures);
		run->hopeless = failure->index == 0;
	}
	run_result_clear(&second);
}

static unsigned int count_edges(const struct stage_run *run)
{
	if (!target_can(run->target, TARGET_TAKES_TRAFFIC))
		return run->options->quick ? HARNESS_REQUESTS / 4 : HARNESS_REQUESTS;
	return traffic_count_edges(run->options->quick || target_is_simulated(run->target));
}

struct sweep {
	unsigned int tried, failed;
	bool hung;
	unsigned int *sizes; /* those that failed, each once */
	size_t n_sizes;
};

static void note_failure(struct sweep *sweep, const struct step *failure)
{
	sweep->failed++;
	for (size_t i = 0; i < sweep->n_sizes; i++)
		if (sweep->sizes[i] == failure->count)
			return;
	*PUSH(sweep->sizes, sweep->n_sizes) = failure->count;
}

/*
 * One thread goes through the edges. After one that fails, a new scenario takes up the rest, so
 * that each failure is seen beside its own evidence.
 */
static struct sweep sweep_edges(struct stage_run *run)
{
	struct scenario scenario = {
		.seed = run->seed, .traffic = TRAFFIC_EDGES, .threads = 1, .stop_at_failure = true};
	unsigned int count = count_edges(run), deaths = 0;
	struct sweep sweep = {0};
	struct run_result run_result;

	while (sweep.tried < count && deaths < MAX_DEATHS && !sweep.hung && !run->hopeless) {
		scenario.first = sweep.tried;
		scenario.requests = count - scenario.first;
		if (!play(run, &scenario, &run_result))
			break;

		const struct step *failure = find_failure(&run_result);

		bool was_asked = failure && failure->answer != ANSWER_NOT_ASKED;

		sweep.tried = failure ? failure->index + was_asked : count;
		deaths += !run_result.completed;
		sweep.hung = run_result.ending.kind == ENDING_HANG;
		if (was_asked) {
			note_failure(&sweep, failure);
			run->takes_one_size |= failure->count != TRAFFIC_PLAIN_COUNT;
		}
		run->hopeless = run_result.steps[0].answer != ANSWER_RIGHT ||
				(!run_result.completed && sweep.tried <= 1);
		consider_firmware(run, scenario, &run_result);
		stage_file(run, &scenario, &run_result, NULL, NULL);
		run_result_clear(&run_result);
	}
	return sweep;
}

/* @return false if a request hung */
static bool try_edges(struct stage_run *run)
{
	struct sweep sweep = sweep_edges(run);
	unsigned int count = count_edges(run);
	bool is_driver = target_can(run->target, TARGET_TAKES_TRAFFIC);
	char *sizes = NULL;

	stage_covered(run, "%u request%s on one thread%s", sweep.tried, text_plural(sweep.tried),
		      is_driver ? ": edge sizes, values and alignments, between guard pages" : "");
	for (size_t i = 0; i < sweep.n_sizes; i++)
		text_append(&sizes, " %u", sweep.sizes[i]);
	if (is_driver && sweep.failed)
		stage_covered(run, "%u of them went wrong, with these sizes:%s", sweep.failed,
			      sizes);
	if (is_driver)
		stage_limit(
			run,
			"a size of 0, and an output that overlaps an input: the interface promises neither");
	if (is_driver && count < traffic_count_edges(false))
		stage_left_out(run, "%u more edges, the largest size among them (%s)",
			       traffic_count_edges(false) - count,
			       run->options->quick ? "--quick" : "the device is a simulator");
	if (!is_driver)
		stage_limit(run, KERNEL_ACCESS);
	if (sweep.tried < count)
		stage_left_out(run, "%u more requests on one thread, after the failures",
			       count - sweep.tried);
	free(sweep.sizes);
	free(sizes);
	return !sweep.hung;
}

/* @return the seconds that it took */
static double try_crowd(struct stage_run *run, const struct variant *variant)
{
	unsigned int total = run->options->quick || variant ? QUICK_CROWD_REQUESTS : CROWD_REQUESTS;
	struct scenario scenario = stage_crowd(run, TRAFFIC_MIXED, total);
	struct run_result run_result;

	scenario.variant = variant;
	if (!play(run, &scenario, &run_result))
		return 0;

	double seconds = run_result.seconds;

	if (!variant)
		stage_covered(run, "%u requests on %u thread%s",
			      scenario.threads * scenario.requests, scenario.threads,
			      text_plural(scenario.threads));
	stage_file(run, &scenario, &run_result,
		   scenario.threads > 1 ? "among several threads" : NULL, NULL);
	run_result_clear(&run_result);
	return seconds;
}

static const char *find_obstacle_to_long_life(const struct stage_run *run, double crowd_seconds)
{
	if (run->options->quick)
		return "--quick";
	if (finding_set_has_error(run->finding_set))
		return "after the failures";
	if (!run->options->stages && crowd_seconds > BRISK_CROWD_SECONDS)
		return "they would take long; --stage function plays them";
	return NULL;
}

static void try_long_life(struct stage_run *run, double crowd_seconds)
{
	struct scenario scenario = stage_crowd(run, TRAFFIC_MIXED, LONG_LIFE_REQUESTS);
	const char *obstacle = find_obstacle_to_long_life(run, crowd_seconds);
	struct run_result run_result;

	if (obstacle) {
		stage_left_out(run, "%d requests in one life (%s)", LONG_LIFE_REQUESTS, obstacle);
		return;
	}
	scenario.stop_at_failure = true;
	if (!play(run, &scenario, &run_result))
		return;

	size_t count = run_result_count_requests(&run_result);
	char *circumstance = text_format("in a long life, after about %zu requests", count);

	stage_covered(run, "%zu requests in one life", count);
	stage_file(run, &scenario, &run_result, circumstance, NULL);
	run_result_clear(&run_result);
	free(circumstance);
}

static void try_sanitized_edges(struct stage_run *run, const struct variant *variant)
{
	struct scenario scenario = {.seed = run->seed,
				    .traffic = TRAFFIC_EDGES,
				    .threads = 1,
				    .requests = count_edges(run),
				    .variant = variant};
	struct run_result run_result;

	if (!play(run, &scenario, &run_result))
		return;

	bool is_clean = run_result_is_clean(&run_result);

	/* Wrong answers are known from the plain build, where they were told apart with more care.
	 */
	if (run_result.ending.kind == ENDING_DONE && finding_set_has_error(run->finding_set)) {
		findings_clear(&run_result.symptoms);
		findings_clear(&run_result.failures);
	}
	stage_file(run, &scenario, &run_result, NULL, NULL);
	run_result_clear(&run_result);
	if (is_clean)
		try_crowd(run, variant);
	stage_covered(run, "a build with AddressSanitizer, on one thread%s",
		      is_clean ? " and on many" : "");
}

static void try_sanitizer(struct stage_run *run)
{
	/* Its address tells the subject which workers it has, so it outlasts this stage. */
	static struct variant variant = {.name = "asan", .cflags = SANITIZER_CFLAGS};
	char *preload = NULL, *error = NULL;

	if (machine_limits_memory()) {
		stage_left_out(run, "AddressSanitizer, which cannot start under a limit on memory");
	} else if (target_build(run->target, &variant, &error) < 0) {
		stage_left_out(run, "AddressSanitizer: %.*s", (int)strcspn(error, "\n"), error);
	} else if (!(preload = sanitizer_preload_setting())) {
		stage_left_out(run, "AddressSanitizer: the compiler has no libasan.so");
	} else {
		variant.settings = (const char *const[]){preload, NULL};
		try_sanitized_edges(run, &variant);
		variant.settings = NULL;
	}
	free(preload);
	free(error);
}

static void try_program(struct stage_run *run)
{
	struct scenario scenario = {.seed = run->seed};
	struct run_result run_result;

	if (!stage_play(run, &scenario, 0, 1, &run_result))
		return;
	run->hopeless = run_result.steps[0].answer != ANSWER_RIGHT &&
			!findings_have_error(&run_result.violations);
	stage_covered(run, "one run, judged by the program's exit status");
	stage_limit(run,
		    "sizes, values, threads and the bounds of arrays, which are the program's own");
	stage_limit(run, KERNEL_ACCESS);
	stage_file(run, &scenario, &run_result, NULL, NULL);
	run_result_clear(&run_result);
}

static void run_function(struct stage_run *run)
{
	if (!target_can(run->target, TARGET_TAKES_REQUESTS)) {
		try_program(run);
		return;
	}

	bool returns = try_edges(run);

	if (!run->hopeless)
		try_long_life(run, try_crowd(run, NULL));
	/* It may name the cause of a crash, so it runs even when all else is hopeless. */
	if (returns)
		try_sanitizer(run);
	else
		stage_left_out(run, "AddressSanitizer, after the hang");
}

const struct stage function_stage = {.name = "function", .run = run_function};
