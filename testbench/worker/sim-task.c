#include "config.h"

#include "testbench/worker/sim-task.h"

#include "testbench/finding/kernel-findings.h"
#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/value.h"
#include "testbench/vector/load.h"
#include "testbench/worker/simulation.h"
#include "testbench/worker/sweep/derived-vector.h"
#include "util/rng.h"

#include <stdlib.h>
#include <sys/param.h>

#define LEAST_BUDGET_SHARE 8
/* Further orders of work-items, tried only to explain a wrong result. */
#define OTHER_ORDERS 4

static bool is_whole(const struct outcome *outcome)
{
	const struct sim_counts *counts = &outcome->simulated;

	return !counts->unchecked && !counts->sampled && !counts->passed_over && !counts->stopped;
}

static void add_fact(struct task_run *run, const char *key, json_t *value)
{
	if (!run->facts)
		run->facts = must(json_object());
	json_object_set_new(run->facts, key, value);
}

static bool have_same_results(const struct vector *vector, const struct outcome *a,
			      const struct outcome *b)
{
	bool same = a->status == b->status && a->has_data == b->has_data;

	for (size_t i = 0; same && a->has_data && i < vector->n_expectations; i++) {
		struct array first, second;

		outcome_get_array(a, vector, i, &first);
		outcome_get_array(b, vector, i, &second);
		same = compare_arrays("", NULL, &first, &second, NULL);
	}
	return same;
}

static bool depends_on_order(const struct fixture *fixture, const struct outcome *first)
{
	const struct vector *vector = fixture_get_vector(fixture);
	struct sim_settings settings = simulation_get_settings();
	bool same = true;

	for (unsigned int i = 0; same && i < OTHER_ORDERS; i++) {
		struct outcome other;

		settings.seed = rng_derive(settings.seed, 1);
		fixture_run(fixture, &(struct configuration){.simulation = &settings},
			    first->poison, &other);
		same = have_same_results(vector, first, &other);
		outcome_clear(&other, vector);
	}
	return !same;
}

static bool has_floats(const struct vector *vector)
{
	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (type_has_scalar(vector->buffers[i].array.type, SCALAR_HALF, SCALAR_DOUBLE))
			return true;
	}
	return false;
}

static void warn(struct findings *findings, enum rule rule, const char *how,
		 const struct finding *symptom, const char *hint)
{
	struct finding *finding = findings_append(findings, rule, "%s, %s", how, symptom->message);

	finding->severity = SEVERITY_WARNING;
	finding->where = xstrdup(symptom->where);
	finding->subject = xstrdup(symptom->subject);
	finding->detail = xstrdup(symptom->detail);
	finding->hint = xstrdup(hint);
}

/* For a whole run in which no kernel did wrong. */
static void explain_symptom(struct task_run *run, const struct fixture *fixture,
			    const struct outcome *outcome, const struct finding *symptom)
{
	const struct vector *vector = fixture_get_vector(fixture);
	struct findings warnings = {0};

	if (!outcome->has_data || !outcome->simulated.launches ||
	    (vector->call && outcome->status != vector->status)) {
		add_fact(run, SIM_FACT_UNCHECKED, json_text(symptom->message));
		add_fact(run, SIM_FACT_WHOLE, json_false());
	} else if (depends_on_order(fixture, outcome)) {
		warn(&warnings, RULE_WORK_ITEM_ORDER, "in another legal order of work-items",
		     symptom,
		     "if that is as meant, slots handed out by a counter need `order: any`, and float sums a `tolerance`");
	} else if (!has_floats(vector)) {
		warn(&warnings, RULE_DEVICE_DIFFERENCE, "on the simulator", symptom,
		     "look for what devices may differ in: the size of work-groups and sub-groups, and the rounding of floats");
	} else {
		add_fact(
			run, SIM_FACT_UNCHECKED,
			json_string(
				"the values, which miss the tolerance alike in each order of work-items, as other rounding may"));
	}
	rig_suppress(fixture_get_rig(fixture), &warnings);
	findings_merge(&run->findings, &warnings);
}

/* The scoreboard's warnings are left to the device's runs. */
static void score(struct task_run *run, const struct fixture *fixture,
		  const struct outcome *outcome)
{
	const struct vector *vector = fixture_get_vector(fixture);
	bool is_proven = findings_find_proven(&run->findings) != NULL;
	struct findings symptoms = {0};
	struct outcome second;

	if (!is_proven && score_needs_second_run(vector, outcome)) {
		fixture_run(fixture, NULL, POISON_SECOND, &second);
		score_outcome(vector, outcome, &second, &symptoms);
		outcome_clear(&second, vector);
	} else {
		score_outcome(vector, outcome, NULL, &symptoms);
	}
	add_fact(run, SIM_FACT_RIGHT, json_boolean(!findings_have_error(&symptoms)));
	for (size_t i = 0; i < symptoms.count; i++) {
		struct finding *symptom = &symptoms.items[i];

		if (symptom->severity != SEVERITY_ERROR)
			continue;
		if (!is_proven) {
			explain_symptom(run, fixture, outcome, symptom);
			break;
		}
		text_append(&symptom->message, ", on the simulator");
		*PUSH(run->findings.items, run->findings.count) = *symptom;
		*symptom = (struct finding){0};
	}
	findings_clear(&symptoms);
}

static void note_failure(struct task_run *run, const struct vector *vector,
			 const struct outcome *outcome)
{
	if (!outcome->failure || vector->status || vector->any_failure)
		return;

	char *cause = text_format("it fails there, at %s", outcome->failure);

	add_fact(run, SIM_FACT_UNCHECKED, json_text(cause));
	free(cause);
}

/* Moving a byte costs about a unit of work, which comes out of the budget. */
static struct sim_settings get_settings_for(const struct vector *vector)
{
	struct sim_settings settings = simulation_get_settings();
	uint64_t least = settings.budget / LEAST_BUDGET_SHARE;

	settings.budget -= MIN(vector_bytes(vector), settings.budget - least);
	return settings;
}

static void simulate(struct task_run *run, bool scores)
{
	struct rig *rig = fixture_get_rig(run->fixture);
	const struct tolerance *tolerance = &rig_get_options(rig)->tolerance;
	const struct vector *original = fixture_get_vector(run->fixture);

	if (original->program.blob) {
		add_fact(run, SIM_FACT_UNCHECKED, json_string("the program has no source"));
		return;
	}

	struct vector *loosened =
		tolerance_is_zero(tolerance) ? NULL : derive_loosened(original, tolerance);
	struct vector vector = *(loosened ?: original);
	struct sim_settings settings = get_settings_for(original);
	struct outcome outcome;

	/* Its faults would keep its kernels from running, and its expectations are for those. */
	vector.faults = NULL;

	struct fixture *fixture = fixture_new(rig, &vector);

	fixture_run(fixture, &(struct configuration){.simulation = &settings}, POISON_FIRST,
		    &outcome);
	findings_merge(&run->findings, &outcome.diagnostics);
	add_fact(run, SIM_FACT_WHOLE, json_boolean(is_whole(&outcome)));
	if (is_whole(&outcome) && scores && !original->faults)
		score(run, fixture, &outcome);
	else if (!outcome.simulated.stopped)
		note_failure(run, &vector, &outcome);
	outcome_clear(&outcome, &vector);
	fixture_free(fixture);
	derive_free(loosened, original);
}

static void run_recorded(struct task_run *run)
{
	simulate(run, true);
}

static void run_unrecorded(struct task_run *run)
{
	simulate(run, false);
}

const struct task sim_task = {
	.name = "simulate", .load_flags = LOAD_MAPPED, .run = run_recorded, .ignores_faults = true};

const struct task sim_unrecorded_task = {.name = "simulate-unrecorded",
					 .load_flags = LOAD_UNRECORDED,
					 .run = run_unrecorded,
					 .ignores_faults = true};
