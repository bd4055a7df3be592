#include "config.h"

#include "testbench/commands/record/observe.h"

#include "testbench/commands/record/atomics.h"
#include "testbench/model/outputs.h"
#include "testbench/vector/device-info.h"
#include "testbench/vector/load.h"
#include "testbench/worker/argument-review.h"
#include "testbench/worker/item-reply.h"
#include "testbench/worker/local-memory.h"
#include "testbench/worker/sim-task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char poisons[] = {POISON_FIRST, POISON_SECOND};

struct observation {
	const struct observe_options *options;
	struct task_run *task_run;
	const struct vector *vector;
	struct outcome runs[ARRAY_SIZE(poisons)]; /* the latest with each poison */
	size_t n_runs;
	bool same_local_poison; /* every run finds the first poison in local memory */
	struct recording recording;
};

static void run_with_each_poison(struct observation *observation)
{
	for (size_t i = 0; i < ARRAY_SIZE(poisons); i++) {
		outcome_clear(&observation->runs[i], observation->vector);
		local_memory_poison(observation->task_run->fixture,
				    poisons[observation->same_local_poison ? 0 : i]);
		fixture_run(observation->task_run->fixture, NULL, poisons[i],
			    &observation->runs[i]);
		observation->n_runs++;
		findings_merge(&observation->task_run->findings, &observation->runs[i].diagnostics);
	}
}

/* The vector as it would be if it were recorded now. */
static struct vector make_expected_vector(const struct observation *observation)
{
	struct vector candidate = *observation->vector;

	candidate.status = observation->recording.status;
	candidate.any_failure &= candidate.status != 0;
	candidate.n_expectations = observation->recording.count;
	candidate.expectations = xcalloc(observation->recording.count, sizeof(struct expectation));
	for (size_t i = 0; i < observation->recording.count; i++) {
		const struct recorded *item = &observation->recording.items[i];
		struct expectation *expectation = &candidate.expectations[i];

		*expectation = item->expectation;
		if (item->index != CLRIG_NONE && observation->vector->expectations[i].hash &&
		    expectation->values.data)
			expectation->hash = array_hash(&expectation->values);
	}
	return candidate;
}

static void forget(struct vector *candidate)
{
	for (size_t i = 0; i < candidate->n_expectations; i++)
		free(candidate->expectations[i].hash);
	free(candidate->expectations);
}

/* Scores the latest @p count runs against the recording so far. @return whether they pass */
static bool judge(const struct observation *observation, size_t count, struct findings *findings)
{
	struct vector candidate = make_expected_vector(observation);
	struct outcome runs[] = {observation->runs[0], observation->runs[1]};

	/* There are snapshots only for the expectations that the vector itself has. */
	for (size_t i = 0; i < count && !observation->vector->n_expectations; i++)
		runs[i].snapshots = runs[i].length_snapshots = NULL;
	score_outcome(&candidate, &runs[0], count > 1 ? &runs[1] : NULL, findings);
	forget(&candidate);
	return !findings_have_error(findings);
}

static void add_hint(struct finding *finding, const char *hint)
{
	text_append(&finding->hint, "%s%s", finding->hint ? "; " : "", hint);
}

static bool check_status(struct observation *observation)
{
	const struct outcome *run = &observation->runs[0];
	const struct vector *vector = observation->vector;
	struct findings *findings = &observation->task_run->findings;
	bool leaves_gaps = vector->n_expectations && (!run->has_data || vector->call);

	observation->recording.status = run->status;
	if (run->status == 0 || recording_status_holds(vector, run->status))
		return true;
	if (!leaves_gaps &&
	    (run->status > 0 || vector->faults || observation->options->record.allow_errors))
		return true;
	score_outcome(vector, run, NULL, findings);
	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i].rule == RULE_WRONG_STATUS)
			add_hint(
				&findings->items[i],
				leaves_gaps
					? "such a run has no values for the buffers that the vector expects"
					: "if this is the right result, name it in `expect.status` or pass --allow-errors");
	}
	return false;
}

static bool choose_buffers(struct observation *observation)
{
	const struct vector *vector = observation->vector;
	const struct outcome *runs = observation->runs;
	int status = observation->recording.status;

	if (!runs[0].has_data || (status && (vector->call || !vector->n_expectations)))
		return true;
	for (size_t i = 0; i < vector->n_expectations; i++)
		recording_add_named(&observation->recording, vector, i)->holds = true;
	for (size_t i = 0; i < vector->n_buffers && !vector->n_expectations; i++) {
		if (outputs_include(vector, i, runs[0].buffers[i].data) ||
		    (runs[1].has_data && outputs_include(vector, i, runs[1].buffers[i].data)))
			recording_add_output(&observation->recording, vector, i, CLRIG_NONE);
	}
	if (observation->recording.count || vector->status_line ||
	    clrig_job_get_status_word(vector->job, NULL) != CLRIG_NONE)
		return true;

	struct finding *finding =
		findings_append(&observation->task_run->findings, RULE_NO_OUTPUT,
				"the job changed no buffer, so there is nothing to record");

	finding->where = text_format("%s:%d", vector->file, vector->line);
	add_hint(
		finding,
		"if that is right, name the buffers under `expect`, or write `expect: {status: 0}`");
	return false;
}

static void take_values(struct observation *observation)
{
	for (size_t i = 0; i < observation->recording.count; i++) {
		struct recorded *item = &observation->recording.items[i];
		struct array actual = item->expectation.values;

		if (item->index == CLRIG_NONE)
			actual.data = observation->runs[0].buffers[item->expectation.buffer].data;
		else
			outcome_get_array(&observation->runs[0], observation->vector, item->index,
					  &actual);
		recorded_set_values(item, actual.data, actual.count);
	}
}

static void check_old_expectations(struct observation *observation, const struct outcome *run)
{
	for (size_t i = 0; i < observation->recording.count; i++) {
		struct recorded *item = &observation->recording.items[i];
		struct array actual;

		item->holds = item->holds &&
			      outcome_get_array(run, observation->vector, item->index, &actual) &&
			      score_meets(&observation->vector->expectations[i], &actual, false);
	}
}

/* Whether further runs keep agreeing with the first when they have its poison, and only then. */
static bool poison_matters(struct observation *observation)
{
	struct findings findings = {0};
	bool steady = true;

	for (int i = 0; steady && i < 2; i++) {
		run_with_each_poison(observation);
		steady = judge(observation, 1, &findings) && !judge(observation, 2, &findings);
		findings_clear(&findings);
	}
	return steady;
}

/* Whether the runs agree once local memory starts alike in each. */
static bool local_poison_matters(struct observation *observation)
{
	struct findings findings = {0};

	observation->same_local_poison = true;
	run_with_each_poison(observation);

	bool agree = judge(observation, ARRAY_SIZE(poisons), &findings);

	findings_clear(&findings);
	return agree;
}

static void call_unstable(struct finding *finding, const char *hint)
{
	finding_set_rule(finding, RULE_UNSTABLE);
	text_replace(&finding->message, "the runs disagree, taking the first as expected: %s",
		     finding->message);
	text_replace(&finding->hint, "%s", hint);
}

static void explain_refusal(struct observation *observation, bool has_values)
{
	const struct findings *findings = &observation->task_run->findings;
	const char *hint =
		"look for a race or for uninitialised local memory, or allow for what may vary with `tolerance`, `order: any` or a `mask`";

	if (has_values && poison_matters(observation))
		hint = local_poison_matters(observation)
			       ? "the result depends on what local memory held at the start; write it, and pass a barrier, before reading it"
			       : "the result depends on what a buffer held at the start; give that buffer contents, such as `fill: 0`";
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];

		if (finding->rule == RULE_WRONG_STATUS)
			call_unstable(finding,
				      "look for a race, or for state that a run leaves behind");
		else if (finding->rule == RULE_WRONG_OUTPUT && has_values)
			call_unstable(finding, hint);
		else if (finding->rule == RULE_UNWRITTEN_OUTPUT && observation->vector->job)
			add_hint(
				finding,
				"to leave scratch space or padding out, give a buffer `scratch: true`, or name the outputs under `expect` with a `region` or `length`");
	}
}

static bool check_agreement(struct observation *observation)
{
	uint64_t wanted = observation->options->record.runs;

	while (judge(observation, ARRAY_SIZE(poisons), &observation->task_run->findings)) {
		for (size_t i = 0; i < ARRAY_SIZE(poisons); i++)
			check_old_expectations(observation, &observation->runs[i]);
		if (observation->n_runs >= wanted)
			return true;
		run_with_each_poison(observation);
	}
	explain_refusal(observation, true);
	return false;
}

/* The vectors that clrig makes for a workload expect what its C model gives. */
static bool check_workload_values(struct observation *observation)
{
	const struct vector *vector = observation->vector;
	struct findings *findings = &observation->task_run->findings;
	bool holds = recording_status_holds(vector, observation->recording.status);

	for (size_t i = 0; i < observation->recording.count; i++)
		holds &= observation->recording.items[i].holds;
	if (holds || !json_object_get(vector->origin, "workload") ||
	    observation->options->record.from_device)
		return true;

	struct finding *finding = findings_append(
		findings, RULE_MODEL_DIFFERS,
		"the device's results differ from the expected ones, which come from the workload's C model");

	finding->where = text_format("%s:%d", vector->file, vector->line);
	add_hint(finding, "clrig replay shows how; --from-device replaces them");
	return false;
}

static bool observe(struct observation *observation)
{
	run_with_each_poison(observation);
	if (findings_have_error(&observation->task_run->findings) || !check_status(observation) ||
	    !choose_buffers(observation))
		return false;
	/* Without values yet, this finds what is unwritten, overrun or impossibly long. */
	if (!judge(observation, ARRAY_SIZE(poisons), &observation->task_run->findings)) {
		explain_refusal(observation, false);
		return false;
	}
	take_values(observation);
	return check_agreement(observation) && check_workload_values(observation);
}

static void review(const struct observation *observation)
{
	const struct vector *vector = observation->vector;
	struct findings *findings = &observation->task_run->findings;
	struct vector candidate = make_expected_vector(observation);

	score_review(&candidate, findings);
	rig_take_turn(fixture_get_rig(observation->task_run->fixture), 0);
	arguments_review_outputs(&candidate, fixture_get_program(observation->task_run->fixture),
				 &observation->runs[0], findings);
	rig_end_turn(fixture_get_rig(observation->task_run->fixture), 0);
	recording_review(&observation->recording, vector, findings);
	forget(&candidate);
	if (observation->recording.status && !vector->faults &&
	    !recording_status_holds(vector, observation->recording.status)) {
		struct finding *finding =
			findings_append(findings, RULE_FAILURE_RECORDED,
					"the status to record is %d, which is a failure",
					observation->recording.status);

		finding->severity = SEVERITY_WARNING;
		finding->where = text_format("%s:%d", vector->file, vector->line);
	}
}

static char *recording_path(const char *scratch, size_t result)
{
	return text_format("%s/%zu", scratch, result);
}

static void add_binary(struct observation *observation)
{
	const struct vector_program *source = &observation->vector->program;
	struct clrig_program *program = fixture_get_program(observation->task_run->fixture);

	if (!program || (source->blob && !source->blob_is_spirv))
		return;

	int rc = clrig_program_get_binary(program, &observation->recording.binary,
					  &observation->recording.binary_size);

	if (rc < 0 || !observation->recording.binary_size)
		findings_append(&observation->task_run->findings, RULE_NO_BINARY,
				"the runtime gives no binary of the program (status %d)", rc);
}

static void save_recording(struct observation *observation)
{
	struct task_run *task_run = observation->task_run;
	char *path = recording_path(observation->options->scratch, task_run->result);

	if (observation->options->record.emit_binary)
		add_binary(observation);
	if (recording_save(&observation->recording, path) < 0)
		task_run->machine_trouble = text_format("%s: %s", path, strerror(errno));
	free(path);
}

static bool has_model(const struct vector *vector, const struct observe_options *options)
{
	return options->record.model || (vector->model && !options->record.from_device);
}

/* A vector that has a model needs the device only for its binary. */
static bool excludes(const struct vector *vector, const void *context)
{
	const struct observe_options *options = context;

	return has_model(vector, options) && !(vector->job && options->record.emit_binary);
}

static void take_binary(struct observation *observation)
{
	observation->n_runs = 1;
	if (fixture_get_program(observation->task_run->fixture))
		save_recording(observation);
	else
		findings_append_blamed(&observation->task_run->findings, RULE_NO_BINARY,
				       BLAME_FIRMWARE,
				       "the program does not build; clrig replay shows why");
}

static void run(struct task_run *task_run)
{
	struct observation observation = {.options = task_run->options,
					  .task_run = task_run,
					  .vector = fixture_get_vector(task_run->fixture)};

	if (has_model(observation.vector, observation.options)) {
		take_binary(&observation);
	} else if (!item_find_xfail(fixture_get_rig(task_run->fixture), observation.vector)) {
		if (observe(&observation) && !task_run->probe) {
			review(&observation);
			save_recording(&observation);
		}
		atomics_review(observation.vector, &task_run->findings);
		fixture_review_arguments(task_run->fixture, NULL, &task_run->findings);
	}
	task_run->facts = json_pack("{s:I}", "observed", (json_int_t)observation.n_runs);
	for (size_t i = 0; i < ARRAY_SIZE(poisons); i++)
		outcome_clear(&observation.runs[i], observation.vector);
	recording_clear(&observation.recording);
}

static MESSAGE_TYPE(observe_options, MESSAGE_POINTER(observe_options, record.model),
		    MESSAGE_POINTER(observe_options, scratch));

const struct task record_task = {.name = "record",
				 .options_type = &observe_options_type,
				 .load_flags = LOAD_UNRECORDED,
				 .run = run,
				 .excludes = excludes,
				 .sim_task = &sim_unrecorded_task};

bool observe_collect(const char *scratch, const struct vector *vector, struct result *result,
		     size_t index, struct recording *recording)
{
	json_t *observed = json_object_get(result->facts, "observed");

	if (!observed)
		return false;
	result->runs = (size_t)json_integer_value(observed);
	json_object_del(result->facts, "observed");
	if (!result->runs)
		text_replace(
			&result->skipped,
			"known to fail on this device (xfail), so its results are not recorded");
	if (result->skipped || result->trouble || findings_have_error(&result->findings))
		return false;

	char *path = recording_path(scratch, index);
	int rc = recording_load(recording, vector, path);

	if (rc < 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: %s", path, strerror(errno));
	free(path);
	return rc == 0;
}
