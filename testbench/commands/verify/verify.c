#include "config.h"

#include "testbench/commands/verify/verify.h"

#include "testbench/commands/verify/stage.h"
#include "testbench/finding/finding-set.h"
#include "testbench/supervisor/covered-build.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/rng.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of --budget: what is kept for ending the last scenario, and for the reports. */
#define REPORT_SHARE 0.02
#define REPORT_SECONDS 0.3
/* Once there is an error: for trying the commands that show it again. */
#define RERUN_SHARE 0.1

extern const struct stage function_stage, protocol_stage, hostile_stage, faults_stage,
	schedule_stage, races_stage, kernels_stage;

static const struct stage *const verify_stages[] = {
	&function_stage, &protocol_stage, &hostile_stage, &faults_stage,
	&schedule_stage, &races_stage,	  &kernels_stage,
};

/* A kernel's bug fails every stage, and its hangs use up their time, so it is looked for early. */
static const unsigned char running_order[ARRAY_SIZE(verify_stages)] = {0, 6, 1, 2, 3, 4, 5};

const char *verify_get_stage_name(size_t index)
{
	bool exists = index < ARRAY_SIZE(verify_stages);

	return exists ? verify_stages[index]->name : NULL;
}

static const char *name_target(const struct verify_options *options)
{
	if (options->program)
		return options->program[0];
	return options->settings.harness ? options->settings.harness : options->settings.driver;
}

/* Right answers that no kernel gave say nothing about the use of OpenCL. */
static void require_launch(struct stage_run *run)
{
	struct run_result run_result = {0};

	if (!run->result->runs || target_count_launches(run->target) ||
	    target_has_failed(run->target) || finding_set_has_error(run->finding_set))
		return;

	findings_append(&run_result.violations, RULE_NO_LAUNCH,
			"the layer saw no kernel launch, so there was nothing to verify")
		->where = xstrdup(name_target(run->options));
	stage_report(run, &(struct scenario){0}, &run_result, NULL, NULL);
	run->nothing_works = true;
}

static void leave_out_for_budget(struct stage_run *run)
{
	size_t runs = run->result->planned = run->result->runs;

	if (runs)
		stage_left_out(run,
			       "all that comes after %zu scenario%s, for lack of time (--budget)",
			       runs, text_plural(runs));
	else
		stage_left_out(run, "all of it, for lack of time (--budget)");
}

static void run_stage(struct stage_run *run)
{
	run->started = clock_now();
	run->lacked_time = false;
	run->stage->run(run);
	require_launch(run);
	run->result->seconds = clock_seconds_since(run->started);
	if (run->lacked_time || target_is_out_of_time(run->target))
		leave_out_for_budget(run);
	if (target_is_out_of_time(run->target) ||
	    (target_has_failed(run->target) && !run->result->skipped))
		text_replace(&run->result->skipped, "%s", target_get_stop_reason(run->target));
}

static void skip_for_budget(struct stage_run *run)
{
	run->result->skipped = xstrdup("not run, since --budget was used up");
	leave_out_for_budget(run);
}

static json_t *make_facts(void)
{
	return must(json_pack("{s:[], s:[]}", "covered", "left_out"));
}

static bool is_asked_for(const struct verify_options *options, size_t index)
{
	return !options->stages || options->stages & 1U << index;
}

/*
 * What does not split is the first shard's. The others need it only to prepare a stage that does.
 */
static bool is_needed(const struct verify_options *options, size_t index)
{
	bool needed = shard_owns(options->settings.shard, 0);

	for (; index < ARRAY_SIZE(verify_stages); index++)
		needed |= verify_stages[index]->splits && is_asked_for(options, index);
	return needed;
}

double verify_get_seconds_left(const struct verify_options *options)
{
	if (options->budget == 0)
		return INFINITY;
	return (1 - REPORT_SHARE) * options->budget - REPORT_SECONDS -
	       clock_seconds_since(options->started);
}

/*
 * What is left of --budget is split by the stages' weights, so time that one does not need goes to
 * the later ones. A scenario that is under way may take half of their time too; in the first stage
 * it may take all, as nothing can be judged without it.
 * @return false if nothing is left
 */
static bool share_budget(struct stage_run *run, size_t turn)
{
	const struct verify_options *options = run->options;
	double left = verify_get_seconds_left(options);
	bool is_first = !target_count_launches(run->target);
	unsigned int weights = 0;

	if (options->budget == 0)
		return true;
	if (finding_set_has_error(run->finding_set))
		left -= RERUN_SHARE * options->budget;
	for (; turn < ARRAY_SIZE(running_order); turn++)
		if (is_asked_for(options, running_order[turn]))
			weights += verify_stages[running_order[turn]]->weight;
	run->share = left * run->stage->weight / weights;
	target_set_time_limit(run->target,
			      is_first ? fmax(left, 0) : fmax(left + run->share, 0) / 2);
	return left > 0;
}

static void build_early(const struct stage_run *run)
{
	for (size_t i = 0; i < ARRAY_SIZE(verify_stages); i++)
		if (verify_stages[i]->build_early && is_asked_for(run->options, i) &&
		    is_needed(run->options, i) && target_can_build_early(run->target))
			verify_stages[i]->build_early(run->target);
}

static void run_stages(struct stage_run run, struct result **results)
{
	const struct verify_options *options = run.options;

	build_early(&run);
	for (size_t turn = 0; turn < ARRAY_SIZE(running_order); turn++) {
		size_t i = running_order[turn];
		const char *name = verify_stages[i]->name;

		if (!is_asked_for(options, i)) {
			report_unchecked(run.report, "the %s stage, which was not asked for", name);
			continue;
		}
		run.stage = verify_stages[i];
		run.index = (unsigned int)i;
		run.seed = rng_derive(options->seed, i);
		run.result = results[i] = report_add(run.report, name, name_target(options));
		run.result->facts = make_facts();
		if (!share_budget(&run, turn))
			skip_for_budget(&run);
		else if (run.nothing_works &&
			 (!run.stage->explains_failures || run.cannot_be_called))
			run.result->skipped = xstrdup(
				"not run, since even a plain request fails (fix that, then verify again)");
		else if (target_has_failed(run.target))
			run.result->skipped = xstrdup(target_get_stop_reason(run.target));
		else if (is_needed(options, i))
			run_stage(&run);
	}
}

/* A stage that met only errors which another one reports has not passed either. */
static void publish(struct finding_set *finding_set, struct result **results)
{
	struct findings groups = {0};

	/* If threads alone make it fail, it is not proven that a fault among them had any part. */
	if (finding_set_fails_among_threads(finding_set))
		finding_set_demote_faults(finding_set);
	finding_set_close(finding_set, &groups);
	for (size_t i = 0; i < groups.count; i++) {
		struct findings *findings = &results[groups.items[i].stage]->findings;

		*PUSH(findings->items, findings->count) = groups.items[i];
	}
	for (size_t i = 0; i < groups.count; i++) {
		const struct finding *finding = &groups.items[i];

		for (size_t k = 0; k < ARRAY_SIZE(verify_stages); k++)
			if (results[k] && finding->stages & 1U << k && !results[k]->skipped &&
			    !findings_have_error(&results[k]->findings))
				results[k]->skipped = text_format(
					"ran into the %s that the %s stage reports (fix it, then verify again)",
					finding->kind, results[finding->stage]->name);
	}
	free(groups.items);
}

/* Each run is counted by one shard, but a finding stays with whichever has met it. */
static void leave_to_other_shards(struct shard shard, const struct report *report)
{
	for (size_t i = 0; shard.count > 1 && i < report_count(report); i++) {
		struct result *result = report_get(report, i);

		for (size_t k = 0; k < ARRAY_SIZE(verify_stages); k++) {
			if (!text_equal(result->name, verify_stages[k]->name) ||
			    verify_stages[k]->splits || shard_owns(shard, 0))
				continue;
			result->runs = result->planned = 0;
			json_decref(result->facts);
			result->facts = make_facts();
		}
		if (!result->runs && !result->skipped)
			result_leave_to_others(result);
	}
}

static void describe_stage(struct report *report, const struct result *result, char **text)
{
	json_t *phrase;
	size_t i;

	json_array_foreach(json_object_get(result->facts, "covered"), i, phrase)
		text_append(text, "%-9s %s\n", i ? "" : result->name, json_string_value(phrase));
	json_array_foreach(json_object_get(result->facts, "left_out"), i, phrase)
		report_unchecked(report, "%s: %s", result->name, json_string_value(phrase));
}

static void describe_stages(struct report *report)
{
	json_t *names = must(json_array());
	char *text = NULL;

	for (size_t i = 0; i < report_count(report); i++) {
		const struct result *result = report_get(report, i);

		if (!result->facts)
			continue;
		json_array_append_new(names, json_string(result->name));
		describe_stage(report, result, &text);
	}
	report_set_section(report, "stages", names, text);
	free(text);
}

static void run_target(const struct verify_options *options, struct report *report)
{
	struct suppressions *suppressions = NULL;
	char *error = NULL;

	if (options->suppressions)
		suppressions = suppressions_load(options->suppressions, &error);
	if (error) {
		result_set_trouble(report_add(report, "suppressions", options->suppressions),
				   TROUBLE_INPUT, "%s", error);
		free(error);
		return;
	}
	report_progress("getting ready");

	struct target *target = target_open(options, suppressions, report);

	if (target) {
		struct finding_set *finding_set = finding_set_new();
		struct result *results[ARRAY_SIZE(verify_stages)] = {0};

		run_stages((struct stage_run){.options = options,
					      .target = target,
					      .report = report,
					      .finding_set = finding_set},
			   results);
		publish(finding_set, results);
		leave_to_other_shards(options->settings.shard, report);
		describe_stages(report);
		target_close(target);
		suppressions_report(suppressions, report);
	}
	suppressions_free(suppressions);
}

void verify_run(const struct verify_options *options, struct report *report)
{
	struct verify_options own = *options;
	char *folder = rig_settings_get_host_code(&options->settings) ? file_make_scratch() : NULL;

	own.settings.counters_folder = folder;
	run_target(&own, report);
	if (folder) {
		covered_build_report(&own.settings, report);
		file_remove_tree(folder);
	}
	free(folder);
}
