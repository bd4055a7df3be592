/* Stage 1: does it give the right answers, at every edge, on one thread and on many? */
#include "config.h"

#include "testbench/commands/verify/stage.h"

#include "testbench/commands/verify/driver-requests.h"
#include "testbench/commands/verify/sanitizer.h"
#include "testbench/commands/verify/signature.h"
#include "testbench/finding/finding-set.h"
#include "testbench/supervisor/driver-stage.h"
#include "testbench/supervisor/machine.h"
#include "util/install-paths.h"

#include <stdlib.h>
#include <string.h>

#define PLANNED_SCENARIOS 6
#define HARNESS_REQUESTS 32
#define THREADED_REQUESTS 192
#define QUICK_THREADED_REQUESTS 32
/* Past the sizes that counters, rings and caches commonly have. */
#define LONG_RUN_REQUESTS 1200
/*
 * If the run on several threads takes longer, a long run would hold up the verdict, and has to be
 * asked for.
 */
#define SHORT_THREADED_SECONDS 1.0
/* Each failure at an edge costs a scenario, and each crash a worker too. */
#define MAX_CRASHES 3

static bool run_scenario(struct stage_run *run, const struct scenario *scenario,
			 struct run_result *run_result)
{
	return stage_execute(run, scenario, run->result->runs, PLANNED_SCENARIOS, run_result);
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
	char *given = driver_stage_firmware(settings),
	     *ours = install_path_data("firmware/firmware.cl");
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
	if (!run_scenario(run, &scenario, &second))
		return;
	if (!find_failure(&second) && second.steps[1].odd_firmware) {
		blame_firmware(&run_result->symptoms);
		blame_firmware(&run_result->failures);
		run->nothing_works = failure->index == 0;
	}
	run_result_clear(&second);
}

static unsigned int count_edges(const struct stage_run *run)
{
	if (!target_can(run->target, TARGET_TAKES_TRAFFIC))
		return run->options->quick ? HARNESS_REQUESTS / 4 : HARNESS_REQUESTS;
	return traffic_count_edges(run->options->quick || target_is_on_oclgrind(run->target));
}

struct edges {
	unsigned int tried, failed;
	bool hung;
	unsigned int *sizes; /* those that failed, each once */
	size_t n_sizes;
};

static void note_failure(struct edges *edges, const struct step *failure)
{
	edges->failed++;
	for (size_t i = 0; i < edges->n_sizes; i++)
		if (edges->sizes[i] == failure->count)
			return;
	*PUSH(edges->sizes, edges->n_sizes) = failure->count;
}

/*
 * One thread goes through the edges. After one that fails, a new scenario takes up the rest, so
 * that each failure is seen beside its own evidence.
 */
static struct edges run_edges(struct stage_run *run)
{
	struct scenario scenario = {
		.seed = run->seed, .traffic = TRAFFIC_EDGES, .threads = 1, .stop_at_failure = true};
	unsigned int count = count_edges(run), crashes = 0;
	struct edges edges = {0};
	struct run_result run_result;

	while (edges.tried < count && crashes < MAX_CRASHES && !edges.hung && !run->nothing_works) {
		scenario.first = edges.tried;
		scenario.requests = count - scenario.first;
		if (!run_scenario(run, &scenario, &run_result))
			break;

		const struct step *failure = find_failure(&run_result);

		bool was_asked = failure && failure->answer != ANSWER_NOT_ASKED;

		edges.tried = failure ? failure->index + was_asked : count;
		crashes += !run_result.completed;
		edges.hung = run_result.ending.kind == ENDING_HANG;
		if (was_asked) {
			note_failure(&edges, failure);
			run->takes_one_size |= failure->count != TRAFFIC_PLAIN_COUNT;
		}
		run->nothing_works = run_result.steps[0].answer != ANSWER_RIGHT ||
				     (!run_result.completed && edges.tried <= 1);
		consider_firmware(run, scenario, &run_result);
		stage_report(run, &scenario, &run_result, NULL, NULL);
		run_result_clear(&run_result);
	}
	return edges;
}

/* @return false if a request hung */
static bool try_edges(struct stage_run *run)
{
	struct edges edges = run_edges(run);
	unsigned int count = count_edges(run);
	bool is_driver = target_can(run->target, TARGET_TAKES_TRAFFIC);
	char *sizes = NULL;

	stage_covered(run, "%u request%s on one thread%s", edges.tried, text_plural(edges.tried),
		      is_driver ? ": edge sizes, values and alignments, between guard pages" : "");
	for (size_t i = 0; i < edges.n_sizes; i++)
		text_append(&sizes, " %u", edges.sizes[i]);
	if (is_driver && edges.failed)
		stage_covered(run, "%u of them went wrong, with these sizes:%s", edges.failed,
			      sizes);
	if (is_driver)
		stage_limit(
			run,
			"a size of 0, and an output that overlaps an input: the interface promises neither");
	if (is_driver)
		stage_limit(
			run,
			"arrays of 2 GiB and more, whose size in bytes overflows 32-bit arithmetic");
	if (is_driver && run->options->settings.firmware)
		stage_left_out(
			run,
			"whether the firmware is right: with --firmware, the expected values are its own");
	if (is_driver && count < traffic_count_edges(false))
		stage_left_out(run, "%u more edges, the largest size among them (%s)",
			       traffic_count_edges(false) - count,
			       run->options->quick ? "--quick" : "the device is a simulator");
	if (edges.tried < count)
		stage_left_out(run, "%u more requests on one thread, after the failures",
			       count - edges.tried);
	free(edges.sizes);
	free(sizes);
	return !edges.hung;
}

/* @return the seconds that it took */
static double try_threads(struct stage_run *run, const struct variant *variant)
{
	unsigned int total =
		run->options->quick || variant ? QUICK_THREADED_REQUESTS : THREADED_REQUESTS;
	struct scenario scenario = stage_multi_threaded(run, TRAFFIC_MIXED, total);
	struct run_result run_result;

	scenario.variant = variant;
	if (!run_scenario(run, &scenario, &run_result))
		return 0;

	double seconds = run_result.seconds;

	if (!variant)
		stage_covered(run, "%u requests on %u thread%s",
			      scenario.threads * scenario.requests, scenario.threads,
			      text_plural(scenario.threads));
	stage_report(run, &scenario, &run_result,
		     scenario.threads > 1 ? "among several threads" : NULL, NULL);
	run_result_clear(&run_result);
	return seconds;
}

static const char *why_no_long_run(const struct stage_run *run, double threaded_seconds)
{
	if (run->options->quick)
		return "--quick";
	if (finding_set_has_error(run->finding_set))
		return "after the failures";
	if (!run->options->stages && threaded_seconds > SHORT_THREADED_SECONDS)
		return "they would take long; --stage function runs them";
	return NULL;
}

static void try_long_run(struct stage_run *run, double threaded_seconds)
{
	struct scenario scenario = stage_multi_threaded(run, TRAFFIC_MIXED, LONG_RUN_REQUESTS);
	const char *obstacle = why_no_long_run(run, threaded_seconds);
	struct run_result run_result;

	if (obstacle) {
		stage_left_out(run, "%d requests in one run (%s)", LONG_RUN_REQUESTS, obstacle);
		return;
	}
	scenario.stop_at_failure = true;
	if (!stage_has_time(run) || !run_scenario(run, &scenario, &run_result))
		return;

	size_t count = run_result_count_requests(&run_result);
	char *circumstance = text_format("in a long run, after about %zu requests", count);

	stage_covered(run, "%zu requests in one run", count);
	stage_report(run, &scenario, &run_result, circumstance, NULL);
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

	if (!run_scenario(run, &scenario, &run_result))
		return;

	bool is_clean = run_result_is_clean(&run_result);

	/*
	 * Wrong answers are known from the plain build, where they were told apart with more care.
	 */
	if (run_result.ending.kind == ENDING_DONE && finding_set_has_error(run->finding_set)) {
		findings_clear(&run_result.symptoms);
		findings_clear(&run_result.failures);
	}
	stage_report(run, &scenario, &run_result, NULL, NULL);
	run_result_clear(&run_result);
	if (is_clean)
		try_threads(run, variant);
	stage_covered(run, "a build with AddressSanitizer, on one thread%s",
		      is_clean ? " and on many" : "");
}

static void try_sanitizer(struct stage_run *run)
{
	/* Its address tells the target which workers it has, so it outlasts this stage. */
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

/* Whether later stages can get past the failure, or prove what is only suspected of it. */
static bool has_cause(const struct findings *violations)
{
	for (size_t i = 0; i < violations->count; i++)
		if (finding_is_between_threads(&violations->items[i]))
			return true;
	return findings_have_error(violations);
}

static void build_early(struct target *target)
{
	target_build_early(target, &(struct variant){.name = "asan", .cflags = SANITIZER_CFLAGS});
}

static void try_program(struct stage_run *run)
{
	struct scenario scenario = {.seed = run->seed};
	struct run_result run_result;

	if (!stage_execute(run, &scenario, 0, 1, &run_result))
		return;
	run->nothing_works =
		run_result.steps[0].answer != ANSWER_RIGHT && !has_cause(&run_result.violations);
	stage_covered(run, "one run, judged by the program's exit status");
	stage_limit(run,
		    "sizes, values, threads and the bounds of arrays, which are the program's own");
	stage_report(run, &scenario, &run_result, NULL, NULL);

	bool may_be_luck = run->nothing_works && run_result.ending.kind != ENDING_HANG;

	run_result_clear(&run_result);
	if (may_be_luck && stage_has_time(run) && target_run(run->target, &scenario, &run_result)) {
		run->nothing_works = run_result.steps[0].answer != ANSWER_RIGHT;
		run_result_clear(&run_result);
	}
}

static bool can_be_called(struct stage_run *run)
{
	char *library = target_get_library(run->target, NULL);
	struct run_result run_result = {0};

	if (run->options->settings.driver)
		signatures_check(library, &run_result.violations);
	free(library);
	run->nothing_works = run->cannot_be_called = findings_have_error(&run_result.violations);
	stage_report(run, &(struct scenario){0}, &run_result, NULL, NULL);
	return !run->cannot_be_called;
}

static void run_function(struct stage_run *run)
{
	if (!target_can(run->target, TARGET_TAKES_REQUESTS)) {
		try_program(run);
		return;
	}

	if (target_can(run->target, TARGET_TAKES_TRAFFIC) && !can_be_called(run))
		return;

	bool returns = try_edges(run);

	if (!run->nothing_works && stage_has_time(run))
		try_long_run(run, try_threads(run, NULL));
	/* It may name the cause of a crash, so it runs even when all else is failing. */
	if (!returns)
		stage_left_out(run, "AddressSanitizer, after the hang");
	else if (stage_has_time(run))
		try_sanitizer(run);
	else
		stage_left_out(run, "AddressSanitizer (--budget)");
}

const struct stage function_stage = {
	.name = "function", .run = run_function, .build_early = build_early, .weight = 2};
