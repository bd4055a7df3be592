#include "config.h"

#include "testbench/commands/verify/stage.h"

#include "testbench/finding/finding-set.h"
#include "testbench/finding/ownership.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/supervisor/timeline/timeline.h"
#include "util/clock.h"
#include "util/digest.h"
#include "util/install-paths.h"
#include "util/rng.h"

#include <stdlib.h>
#include <sys/param.h>

/* Of the simulator's work in one scenario: a few seconds' worth. */
#define SIM_BUDGET UINT64_C(4000000000)
#define QUICK_SIM_BUDGET (SIM_BUDGET / 4)

/* A stage shows the first of its passing scenarios with several threads, or else the first. */
static void keep_timeline(struct stage_run *run, const struct scenario *scenario,
			  const struct run_result *run_result)
{
	json_t *facts = run->result->facts;

	if (json_object_get(facts, "timeline") && (run->shows_threads || scenario->threads <= 1))
		return;
	if (run_result_is_clean(run_result) &&
	    json_object_set_new(facts, "timeline", timeline_take(run_result->journals, false)) == 0)
		run->shows_threads = scenario->threads > 1;
}

/* The report may be minutes away. */
static void announce_hang(const struct stage_run *run, const struct run_result *run_result)
{
	if (run_result->ending.kind != ENDING_HANG || !run_result->symptoms.count)
		return;

	const struct finding *hang = &run_result->symptoms.items[run_result->symptoms.count - 1];

	if (hang->rule != RULE_TIMEOUT)
		return;

	char *line = text_format("the %s stage hangs%s%s: %s", run->stage->name,
				 hang->where ? " at " : "", hang->where ? hang->where : "",
				 hang->message);

	if (hang->subject)
		text_append(&line, "; the last kernel that was enqueued is %s", hang->subject);
	report_alert(line);
	free(line);
}

bool stage_execute(struct stage_run *run, const struct scenario *scenario, size_t done,
		   size_t planned, struct run_result *run_result)
{
	report_progress_of(run->stage->name, done, planned > done ? planned : done + 1);
	if (!target_run(run->target, scenario, run_result))
		return false;
	run->result->runs++;
	announce_hang(run, run_result);
	keep_timeline(run, scenario, run_result);
	return true;
}

bool stage_has_time(struct stage_run *run)
{
	double seconds = clock_seconds_since(run->started);
	size_t runs = run->result->runs;

	run->lacked_time |= run->share > 0 && runs && seconds + seconds / (double)runs > run->share;
	return !run->lacked_time;
}

static void append_words(char **command, char *const *words)
{
	for (; words && *words; words++)
		text_append_word(command, *words);
}

/* The command that runs this stage again. Release it with free(). */
static char *stage_rerun(const struct stage_run *run, const char *more_options)
{
	const struct verify_options *options = run->options;
	struct rig_settings settings = options->settings;
	char *command = install_path_command("verify");

	if (settings.driver)
		text_append_word(&command, settings.driver);
	text_append_option(&command, "--harness", settings.harness);
	rig_settings_append_sources(&settings, &command);
	settings.driver = NULL;
	settings.timeout = DEFAULT_TIMEOUT;
	rig_settings_append(&settings, &command);
	if (options->has_timeout)
		text_append(&command, " --timeout %g", options->settings.timeout);
	if (options->clean_failure_exit)
		text_append(&command, " --clean-failure-exit %d", options->clean_failure_exit);
	text_append_option(&command, "--suppressions", options->suppressions);
	text_append_options(&command, "--code", ownership_get_code());
	text_append_options(&command, "--fault-calls", options->fault_calls);
	text_append_option(&command, "--status-arg", options->status_arg);
	if (options->threads != VERIFY_THREADS)
		text_append(&command, " --threads %u", options->threads);
	text_append(&command, "%s%s --stage %s --seed %ju", options->strict ? " --strict" : "",
		    options->quick ? " --quick" : "", run->stage->name, (uintmax_t)options->seed);
	if (more_options)
		text_append(&command, " %s", more_options + (*more_options == ' '));
	if (options->program)
		text_append(&command, " --");
	append_words(&command, options->program);
	return command;
}

/* Tells the faults that fired in a run from others, by their kind and sites; 0 if none did. */
static uint64_t identify_fault(const struct scenario *scenario, const struct findings *evidence)
{
	const struct fault_plan *plan = scenario->layer.faults;
	const struct fault *last = plan && plan->count ? &plan->faults[plan->count - 1] : NULL;
	uint64_t digest = 0;

	for (size_t i = 0; i < evidence->count; i++)
		if (evidence->items[i].rule == RULE_INJECTED_FAULT)
			digest = digest_text(digest, evidence->items[i].where);
	return digest && last ? rng_derive(digest, 2 * last->kind + (last->times > 1)) : digest;
}

static void attach_timeline(struct finding *finding, const void *context)
{
	const struct run_result *run_result = context;

	timeline_attach(finding, run_result->number, run_result->journals);
}

/* The harness is not under test. */
static void excuse_leaks_of_harness(const struct target *target, struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		if (findings->items[i].rule == RULE_LEAK &&
		    text_equal(findings->items[i].subject, LEAK_OF_HOST_MEMORY) &&
		    target_is_test_code(target, findings->items[i].where))
			findings->items[i].severity = SEVERITY_WARNING;
}

void stage_report(struct stage_run *run, const struct scenario *scenario,
		  struct run_result *run_result, const char *circumstance,
		  const char *rerun_options)
{
	struct findings *findings = &run_result->violations, *symptoms = &run_result->symptoms;

	excuse_leaks_of_harness(run->target, findings);
	findings_merge(symptoms, &run_result->failures);
	for (size_t i = 0; i < symptoms->count; i++)
		symptoms->items[i].stage = run->index;
	suppressions_apply(target_get_suppressions(run->target), symptoms);
	for (size_t i = 0; i < symptoms->count; i++)
		*PUSH(findings->items, findings->count) = symptoms->items[i];
	symptoms->count = 0;
	if (!findings->count)
		return;

	char *rerun = stage_rerun(run, rerun_options);
	struct finding_run about = {
		.stage = run->index,
		.checks_rules = run->stage->checks_rules,
		.replays = run->stage->replays,
		.lacks_simulator =
			!scenario->layer.sim && !device_is_sim(run->options->settings.device),
		.threads = target_can(run->target, TARGET_TAKES_REQUESTS)
				   ? MAX(scenario->threads, 1)
				   : 0,
		.fault = identify_fault(scenario, &run_result->evidence),
		.circumstance = circumstance,
		.rerun = rerun,
		.reproduced = run->reproduced,
		.attach = attach_timeline,
		.context = run_result,
	};

	finding_set_add(run->finding_set, &about, findings);
	free(rerun);
}

bool stage_has_timed_out(struct stage_run *run, const struct run_result *run_result)
{
	if (!findings_find_last(&run_result->symptoms, RULE_TIMEOUT))
		return false;
	stage_left_out(run, "any scenarios after the one that timed out");
	run->result->planned = run->result->runs;
	return true;
}

struct sim_settings stage_get_sim_settings(const struct stage_run *run, uint64_t seed)
{
	const struct verify_options *options = run->options;
	struct sim_settings sim = simulator_get_settings(&options->settings, options->program);

	sim.seed = seed;
	if (!device_is_sim(options->settings.device))
		sim.budget = options->quick ? QUICK_SIM_BUDGET : SIM_BUDGET;
	return sim;
}

struct scenario stage_single_threaded(const struct stage_run *run, unsigned int requests)
{
	return (struct scenario){.seed = run->seed,
				 .traffic = run->takes_one_size ? TRAFFIC_PLAIN : TRAFFIC_MIXED,
				 .threads = 1,
				 .requests = requests};
}

struct scenario stage_multi_threaded(const struct stage_run *run, enum traffic traffic,
				     unsigned int total)
{
	unsigned int threads = run->options->threads;

	return (struct scenario){.seed = run->seed,
				 .traffic = run->takes_one_size ? TRAFFIC_PLAIN : traffic,
				 .threads = threads,
				 .requests = total / threads > 2 ? total / threads : 2};
}

PRINTF(3, 0)
static void add_phrase(struct stage_run *run, const char *key, const char *format, va_list args)
{
	char *phrase = text_vformat(format, args);

	json_array_append_new(json_object_get(run->result->facts, key), json_text(phrase));
	free(phrase);
}

void stage_covered(struct stage_run *run, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_phrase(run, "covered", format, args);
	va_end(args);
}

void stage_left_out(struct stage_run *run, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_phrase(run, "left_out", format, args);
	va_end(args);
}

void stage_limit(struct stage_run *run, const char *phrase)
{
	stage_left_out(run, "%s", phrase);
	report_limit(run->report, "%s: %s", run->stage->name, phrase);
}
