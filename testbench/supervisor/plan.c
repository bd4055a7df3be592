#include "config.h"

#include "testbench/supervisor/plan.h"

#include "testbench/supervisor/name-filter.h"
#include "testbench/supervisor/vector-digest.h"
#include "testbench/vector/load.h"
#include "testbench/vector/misspelt.h"
#include "testbench/vector/source/include-scan.h"
#include "testbench/worker/item-reply.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Any kernel that gets launched passes such a vector, whatever it writes. */
static bool ignores_its_buffers(const struct vector *vector)
{
	return vector->n_buffers && !vector->n_expectations && !vector->status &&
	       !vector->any_failure && !vector->skip;
}

/* Every shard goes through all the vectors, so that names and repeats are those of the whole. */
struct planner {
	struct plan *plan;
	const struct campaign *campaign;
	struct report *report;
	size_t vectors, runnable;
	bool has_refused;
	struct filter *filter;
	json_t *name_uses;
	uint64_t digest;
};

/* Counts a vector. @return its result, or NULL if it is another shard's */
static struct result *add_result(struct planner *planner, const char *name, const char *path)
{
	const struct campaign *campaign = planner->campaign;
	size_t number = planner->vectors++;

	if (campaign->keeps_all)
		return report_add(planner->report, name, path);
	if (!shard_owns(campaign->settings.shard, number))
		return NULL;

	struct result *result = report_add(planner->report, name, path);

	result->position = number + 1;
	return result;
}

static char *choose_file_name(struct planner *planner, const struct vector *vector)
{
	char *name = path_safe_name(vector->name);
	json_int_t use = json_integer_value(json_object_get(planner->name_uses, name)) + 1;

	json_object_set_new(planner->name_uses, name, json_integer(use));
	if (use > 1) /* a safe name has no '+' of its own */
		text_append(&name, "+%lld", use);
	return name;
}

static void review_requirements(const struct vector *vector, struct result *result)
{
	char *misspelling = misspelt_requirement(vector);

	if (!misspelling)
		return;

	struct finding *finding =
		findings_append(&result->findings, RULE_UNKNOWN_REQUIREMENT,
				"the vector may be skipped on every device: %s", misspelling);

	finding->severity = SEVERITY_WARNING;
	finding->where = text_format("%s:%d", result->file, vector->line);
	free(misspelling);
}

static void report_example(struct planner *planner, const struct vector *vector)
{
	char *values = vector_describe_variables(vector);

	report_unchecked(planner->report, "%s other than with %s: `clrig stress` draws the rest",
			 vector->name, values);
	free(values);
}

static void add_vector(struct planner *planner, const char *path, const struct vector_file *file,
		       size_t entry)
{
	const struct vector *vector = file->entries[entry].vector;
	struct result *result = add_result(planner, vector->name, path);
	const struct task *task = planner->campaign->task;
	struct plan *plan = planner->plan;

	if (vector->skip) {
		if (result)
			result->skipped = xstrdup(vector->skip);
		return;
	}
	if (task->excludes && task->excludes(vector, planner->campaign->options))
		return;

	char *file_name = choose_file_name(planner, vector);

	planner->runnable++;
	if (!result) {
		plan->has_calls_elsewhere |= vector->call != NULL;
		free(file_name);
		return;
	}
	review_requirements(vector, result);
	if (task->judges && !vector->is_drawn && ignores_its_buffers(vector))
		report_unchecked(planner->report, "the buffers of %s, which expects only status 0",
				 vector->name);
	if (task->judges && !vector->is_drawn && vector->n_variables)
		report_example(planner, vector);
	*PUSH(plan->items, plan->count) = (struct item){
		.result = result,
		.result_index = report_count(planner->report) - 1,
		.entry = entry,
		.line = vector->line,
		.file_name = file_name,
		.is_call = vector->call != NULL,
		.has_faults = vector->faults != NULL,
		.may_use_atomics = planner->campaign->repeats_only_doubts &&
				   program_may_mention(&vector->program, "atom"),
		.is_drawn = vector->is_drawn,
		.shares_file = file->count > 1,
		.bytes = vector_bytes(vector),
	};
}

static void add_file(struct planner *planner, const char *path)
{
	const struct campaign *campaign = planner->campaign;
	struct vector_file file = {0};

	vector_file_load(path, campaign->task->load_flags, &file);
	for (size_t i = 0; i < file.count; i++) {
		const struct vector_entry *entry = &file.entries[i];
		/* Whatever the filter: it may have been meant for this very document. */
		struct result *refusal =
			entry->vector ? NULL : add_result(planner, entry->name, path);

		planner->has_refused |= !entry->vector;
		if (refusal)
			result_refuse_line(refusal, entry->line, entry->cause);
		if (entry->vector && filter_matches(planner->filter, entry->vector->name))
			add_vector(planner, path, &file, i);
	}
	if (campaign->settings.shard.count)
		planner->digest = digest_vector_file(planner->digest, path, &file);
	vector_file_clear(&file);
}

static void add_files(struct planner *planner)
{
	const struct campaign *campaign = planner->campaign;
	struct vector_files files = {0};
	char *error = NULL;

	for (size_t i = 0; i < campaign->n_paths; i++) {
		const char *path = campaign->paths[i];

		if (vector_files_find(&files, path, &error) < 0)
			result_set_trouble(report_add(planner->report, path, path), TROUBLE_INPUT,
					   "%s", error);
	}
	for (size_t i = 0; i < files.count && !interrupt_signal(); i++) {
		report_progress_of("reading files", i, files.count);
		add_file(planner, files.paths[i]);
	}
	if (!interrupt_signal())
		report_identify(planner->report, "the hash of the vectors", planner->digest);
	if (!error && !planner->has_refused && !interrupt_signal())
		filter_report_unmatched(planner->filter, planner->report);
	vector_files_clear(&files);
	free(error);
}

/* How many runs of it can be in flight. More than that would give no thread work. */
static size_t count_side_by_side(const struct item *item)
{
	return item->has_faults ? 1 : MAX(RESERVED_BYTES_MAX / (item->bytes + 1), 1);
}

void plan_make(struct plan *plan, const struct campaign *campaign, struct report *report)
{
	struct planner planner = {plan, campaign, report, .filter = filter_new(campaign->filters),
				  .name_uses = must(json_object())};

	*plan = (struct plan){.repeat = campaign->repeat};
	add_files(&planner);
	filter_free(planner.filter);
	json_decref(planner.name_uses);
	if (!plan->repeat && planner.runnable)
		plan->repeat = (campaign->threads + planner.runnable - 1) / planner.runnable;
	for (size_t i = 0; i < plan->count; i++) {
		struct item *item = &plan->items[i];

		item->remaining = campaign->repeat ?: MIN(plan->repeat, count_side_by_side(item));
		plan->has_faults |= item->has_faults;
	}
}

void item_credit(struct item *item, struct result *result, struct item_reply *reply)
{
	findings_merge(&result->findings, &reply->findings);
	if (reply->facts && !result->facts)
		result->facts = json_object();
	if (reply->facts)
		json_object_update_recursive(result->facts, reply->facts);
	if (reply->xfail_reason && item && !item->xfail_reason) {
		item->xfail_kind = xstrdup(reply->xfail_kind);
		item->xfail_reason = xstrdup(reply->xfail_reason);
	}
	if (reply->skip && !result->skipped)
		result->skipped = xstrdup(reply->skip);
	if (reply->skip && item)
		item->is_excluded = true;
	if (reply->bad_input && !result->trouble) {
		result_set_trouble(result, TROUBLE_INPUT, "%s", reply->bad_input);
		findings_find_last(&result->findings, RULE_BAD_INPUT)->detail =
			xstrdup(reply->detail);
	}
	if (reply->machine_trouble && !result->trouble)
		result_set_trouble(result, TROUBLE_MACHINE, "%s", reply->machine_trouble);
	if (item && (result->skipped || result->trouble))
		item->remaining = 0;
}

void simulated_clear(struct simulated *simulated)
{
	findings_clear(&simulated->findings);
	free(simulated->unchecked);
	free(simulated->xfail_kind);
	free(simulated->xfail_reason);
}

void plan_clear(struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		simulated_clear(&plan->items[i].simulated);
		free(plan->items[i].file_name);
		free(plan->items[i].xfail_kind);
		free(plan->items[i].xfail_reason);
	}
	free(plan->items);
}
