#include "config.h"

#include "testbench/commands/stress/source-list.h"

#include "testbench/commands/stress/rerun-command.h"
#include "testbench/finding/kernel-findings.h"
#include "testbench/supervisor/conclude.h"
#include "testbench/worker/item-reply.h"
#include "testbench/worker/workload-vector.h"
#include "util/file.h"

#include <stdlib.h>
#include <sys/param.h>

#define MAX_FIRMWARE_BYTES (64 << 20)

bool source_has_xfail(const struct source *source)
{
	return source->item && source->item->xfail_reason;
}

static size_t add_group(struct source_list *source_list, const char *name)
{
	source_list->groups[source_list->n_groups] = name;
	return source_list->n_groups++;
}

/* The name follows its return type, or an attribute. */
static bool defines_kernel(const char *file, const char *kernel)
{
	char *text = file_read(file, MAX_FIRMWARE_BYTES, NULL);
	char *pattern =
		text_format("(void[[:space:]]|[)][)])[[:space:]]*%s[[:space:]]*[(]", kernel);
	bool found = text && text_matches(text, pattern, 0);

	free(pattern);
	free(text);
	return found;
}

/* The user's firmware is for the only workload, or for those whose kernels it defines. */
static const char *choose_firmware(const struct stress_settings *settings,
				   const struct workload *workload)
{
	const char *file = settings->rig.firmware;
	bool is_only = settings->n_workloads == 1 && !settings->n_paths;

	return file && (is_only || defines_kernel(file, workload->name)) ? file : NULL;
}

static void add_workload(struct source_list *source_list, const struct workload *workload,
			 struct report *report)
{
	struct source source = {.workload = workload, .needs_driver = !workload->add_steps};
	const struct rig_settings *rig = &source_list->settings->rig;
	char *error = NULL;

	if (!source.needs_driver) {
		source.firmware_file = choose_firmware(source_list->settings, workload);
		source.firmware =
			workload_vector_load_firmware(workload, source.firmware_file, &error);
	}
	if (source.firmware_file && !defines_kernel(rig->firmware, "firmware"))
		source_list->rig.firmware = NULL;
	source.result = report_add(report, workload->name,
				   source.needs_driver ? rig->driver : source.firmware_file);
	if (error) {
		result_set_trouble(source.result,
				   source.firmware_file ? TROUBLE_INPUT : TROUBLE_MACHINE, "%s",
				   error);
	} else {
		source.group = add_group(source_list, workload->name);
		*PUSH(source_list->sources, source_list->count) = source;
	}
	free(error);
}

static void free_drawn(struct drawn *drawn)
{
	if (!drawn)
		return;
	vector_template_free((struct vector_template *)drawn->pool.template);
	free((void *)drawn->pool.items);
	free(drawn->unchecked);
	free(drawn);
}

static struct drawn *describe_drawn(const struct stress_settings *settings,
				    const struct vector *example, char **error)
{
	struct vector_template *template = vector_template_new(example, error);
	struct recipe recipe = recipe_like(example);
	struct vector *request = template ? recipe_lay_out(&recipe, template, error) : NULL;

	if (!request) {
		vector_template_free(template);
		return NULL;
	}

	struct drawn *drawn = xcalloc(1, sizeof(*drawn));

	drawn->pool =
		(struct recipe_pool){.template = template,
				     .seed = recipe_pool_get_seed(settings->seed, example->name,
								  settings->rig.shard.index),
				     .threads = settings->shape.threads,
				     .shards = settings->rig.shard.count};
	drawn->has_model = example->model != NULL;
	drawn->has_xfails = example->n_xfails != 0;
	drawn->has_values = drawn->has_model || example->status || example->any_failure;
	for (size_t i = 0; i < request->n_expectations; i++) {
		const struct expectation *expectation = &request->expectations[i];

		drawn->has_values |= expectation->values.data != NULL;
		if (!expectation->values.data)
			text_append(&drawn->unchecked, "%s%s", drawn->unchecked ? ", " : "",
				    request->buffers[expectation->buffer].name);
	}
	vector_free(request);
	return drawn;
}

static void add_vector(struct source_list *source_list, struct source source,
		       struct loaded_files *files)
{
	struct result *result = source.result;
	char *error = NULL;

	if (source.item->is_drawn) {
		const struct vector *example = loaded_files_get(
			files, result->file, source.item->entry, result->name, &error);

		source.drawn =
			example ? describe_drawn(source_list->settings, example, &error) : NULL;
		loaded_files_keep_last(files);
	}
	if (source_list->count == MAX_SOURCES)
		text_replace(&error, "stress takes %d vectors at most", MAX_SOURCES);
	if (error) {
		result_set_trouble(result, TROUBLE_INPUT, "%s", error);
		free_drawn(source.drawn);
	} else {
		*PUSH(source_list->sources, source_list->count) = source;
	}
	free(error);
}

static void add_vectors(struct source_list *source_list, struct report *report)
{
	const struct stress_settings *settings = source_list->settings;
	size_t group = add_group(source_list, "vectors");
	struct loaded_files files = {.load_flags = source_list->task.load_flags};

	source_list->campaign.paths = settings->paths;
	source_list->campaign.n_paths = settings->n_paths;
	source_list->campaign.filters = settings->filters;
	plan_make(&source_list->plan, &source_list->campaign, report);
	for (size_t i = 0; i < source_list->plan.count; i++) {
		struct item *item = &source_list->plan.items[i];

		item->remaining = 0;
		add_vector(source_list,
			   (struct source){.result = item->result,
					   .group = group,
					   .needs_driver = item->is_call,
					   .item = item},
			   &files);
	}
	loaded_files_clear(&files);
}

void source_list_make(struct source_list *source_list, const struct stress_settings *settings,
		      struct report *report)
{
	*source_list = (struct source_list){
		.settings = settings,
		.rig = settings->rig,
		.report = report,
		.task = replay_task,
		.model_device = settings->rig.device,
		.campaign = {.task = &source_list->task,
			     .settings = settings->rig,
			     .threads = settings->shape.threads,
			     .seed = settings->seed,
			     .keeps_all = true},
	};
	source_list->task.load_flags |= LOAD_DRAWN;
	source_list->oracle = oracle_new(&settings->rig, NULL, 1);
	/* Whether those were used is judged here, since workloads count too. */
	source_list->campaign.settings.driver = source_list->campaign.settings.firmware = NULL;

	for (size_t i = 0; i < settings->n_workloads; i++)
		add_workload(source_list, settings->workloads[i], report);
	if (settings->n_paths)
		add_vectors(source_list, report);
	if (settings->rig.harness)
		*PUSH(source_list->sources, source_list->count) = (struct source){
			.result = report_add(report, "harness", settings->rig.harness),
			.group = add_group(source_list, "harness"),
			.needs_driver = true};
}

void source_list_clear(struct source_list *source_list)
{
	for (size_t i = 0; i < source_list->count; i++) {
		simulated_clear(&source_list->sources[i].simulated);
		vector_free(source_list->sources[i].firmware);
		free_drawn(source_list->sources[i].drawn);
	}
	oracle_free(source_list->oracle);
	free(source_list->sources);
	plan_clear(&source_list->plan);
}

void source_fail(struct source *source, const struct stimulus_key *culprit,
		 struct findings *findings)
{
	if (culprit && !findings_have_error(&source->result->findings)) {
		source->has_culprit = true;
		source->culprit = *culprit;
	}
	findings_merge(&source->result->findings, findings);
	source->retired = true;
}

void source_list_fail_driver(struct source_list *source_list, struct findings *findings)
{
	if (!source_list->driver)
		source_list->driver = report_add(source_list->report, "driver",
						 rig_settings_get_host_code(&source_list->rig));
	findings_merge(&source_list->driver->findings, findings);
	for (size_t i = 0; i < source_list->count; i++)
		source_list->sources[i].retired |= source_list->sources[i].needs_driver;
}

/* One slip in a kernel spoils several buffers, so a generated request keeps its first symptom. */
void source_fail_request(struct source *source, struct stimulus_key culprit,
			 struct findings *findings)
{
	size_t kept = 0;

	findings_group_under_kernel(findings);

	const struct finding *error = findings_find_error(findings);

	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];

		if (!source_is_generated(source) || finding == error ||
		    finding_is_in_kernel(finding))
			findings->items[kept++] = *finding;
		else
			finding_clear(finding);
	}
	findings->count = kept;
	source_fail(source, &culprit, findings);
}

void source_list_credit(struct source_list *source_list, struct item_reply *reply)
{
	if (reply->item == ITEM_DRIVER)
		source_list_fail_driver(source_list, &reply->findings);
	if (reply->item >= source_list->count)
		return;

	struct source *source = &source_list->sources[reply->item];

	if (reply->has_key)
		source_fail_request(source, reply->key, &reply->findings);
	item_credit(source->item, source->result, reply);
	source->retired |= reply->bad_input || reply->machine_trouble;
}

/* Why no output of the source was checked, or NULL if some was. */
static const char *explain_idleness(const struct result *result,
				    const struct source_counters *counters)
{
	if (!result->runs)
		return " got no request: raise --requests, --duration or --rate";
	if (counters->faulted + counters->excused < result->runs)
		return NULL;
	return counters->faulted
		       ? ": every request failed under a fault, so no output was checked: lower --fault-rate"
		       : ": every request overflowed, so no output was checked: raise --requests";
}

static void demand_output(const struct source_list *source_list, struct result *result,
			  const char *idleness)
{
	if (source_list->rig.shard.count <= 1) {
		if (idleness)
			result_set_trouble(result, TROUBLE_INPUT, "%s%s", result->name, idleness);
		return;
	}
	report_demand(source_list->report,
		      &(struct demand){result->name, result->file, !idleness, true}, "%s%s",
		      result->name, idleness ? idleness : "");
	if (idleness)
		result_leave_to_others(result);
}

/* Its part of the requests that were never made, unless --duration may have come first. */
static uint64_t count_unmade(const struct source_list *source_list,
			     const struct stress_counters *counters)
{
	const struct traffic_shape *shape = &source_list->settings->shape;
	uint64_t left = shape->duration > 0
				? 0
				: stress_counters_count_turns_left(counters, shape->threads);

	return left ? (left + source_list->count - 1) / source_list->count : 0;
}

static void conclude_source(const struct source_list *source_list, struct source *source,
			    const struct source_counters *counters, uint64_t unmade, bool finished)
{
	struct result *result = source->result;

	result->planned = source->retired ? 0 : counters->begun + unmade;
	result->runs += counters->requests;
	result->seconds = (double)counters->nanoseconds / 1e9;
	if (result->trouble || result->skipped || findings_have_error(&result->findings))
		return;
	finished &= !source->retired;
	if (finished) {
		report_skip_runs(source_list->report, result, source->lost,
				 "they were in flight when a worker died");
		demand_output(source_list, result, explain_idleness(result, counters));
		return;
	}
	result->planned = MAX(counters->begun + unmade, result->runs + 1);
	if (source->item)
		source->item->remaining = 1; /* conclude() then leaves its xfail alone */
}

static void check_driver_was_called(const struct source_list *source_list)
{
	const char *named =
		source_list->rig.driver ? source_list->rig.driver : source_list->rig.firmware;
	struct demand demand = {"driver", named, .met = source_list->driver != NULL};

	for (size_t i = 0; i < source_list->count; i++) {
		const struct result *result = source_list->sources[i].result;

		if (!source_list->sources[i].needs_driver)
			continue;
		demand.met |= result->runs || result->trouble;
		demand.open_to_others |= source_list->rig.shard.count > 1;
	}
	if (named)
		report_demand(
			source_list->report, &demand,
			"%s: never used, because neither the firmware workload nor a `call` vector ran",
			named);
}

static void add_reruns(const struct result *result, const char *rerun)
{
	for (size_t i = 0; i < result->findings.count; i++) {
		if (!result->findings.items[i].rerun)
			result->findings.items[i].rerun = xstrdup(rerun);
	}
}

/* Vectors that share a model fail alike. */
static void drop_repeated_tracebacks(const struct source_list *source_list)
{
	json_t *shown = must(json_object());

	for (size_t i = 0; i < source_list->count; i++) {
		struct finding *trouble = findings_find_last(
			&source_list->sources[i].result->findings, RULE_BAD_INPUT);

		if (!trouble || !trouble->detail)
			continue;
		if (json_object_get(shown, trouble->detail)) {
			free(trouble->detail);
			trouble->detail = NULL;
		} else {
			json_object_set_new_nocheck(shown, trouble->detail, json_true());
		}
	}
	json_decref(shown);
}

void source_list_conclude(struct source_list *source_list, const struct stress_counters *counters,
			  bool finished)
{
	char *rerun = rerun_command_stress(source_list->settings);
	uint64_t unmade = count_unmade(source_list, counters);

	for (size_t i = 0; i < source_list->count; i++) {
		add_reruns(source_list->sources[i].result, rerun);
		conclude_source(source_list, &source_list->sources[i], &counters->sources[i],
				unmade, finished);
	}
	drop_repeated_tracebacks(source_list);
	if (source_list->driver)
		add_reruns(source_list->driver, rerun);
	conclude(&source_list->campaign, &source_list->plan, source_list->report);
	if (finished)
		check_driver_was_called(source_list);
	free(rerun);
}
