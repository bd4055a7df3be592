#include "config.h"

#include "testbench/worker/sweep/sweep-run.h"

#include "testbench/scoreboard/value.h"
#include "testbench/worker/run-statistics.h"
#include "testbench/worker/sweep/configurations.h"
#include "testbench/worker/sweep/derived-vector.h"
#include "testbench/worker/sweep/device-difference.h"
#include "util/clock.h"
#include "util/rng.h"

#include <stdlib.h>

struct check {
	const struct fixture *fixture;
	const struct sweep_context *sweep_context;
	struct rig *rig;
	const struct vector *vector;
	const struct rig_options *rig_options;
	struct findings *findings;
};

static void log_profile(const struct check *check, const char *device, const uint64_t *times)
{
	const char *subject = check->sweep_context->subject;

	run_statistics_add_time(subject, "set-up", device, times[0]);
	run_statistics_add_time(subject, "upload", device, times[1]);
	for (size_t i = 0; i < check->vector->n_steps; i++) {
		char *label = vector_step_label(check->vector, i);

		run_statistics_add_time(subject, label, device, times[3 + i]);
		free(label);
	}
	run_statistics_add_time(subject, "download", device, times[2]);
}

static void check_on_device(const struct check *check, size_t device, struct outcome *outcome,
			    struct findings *findings)
{
	const struct configuration configuration = {.device = device,
						    .profile = check->rig_options->profile};
	const char *label = rig_get_device_label(check->rig, device);

	fixture_check(check->fixture, &configuration, check->sweep_context->round, outcome,
		      findings);
	if (check->sweep_context->probe ||
	    (!check->rig_options->profile && rig_count_devices(check->rig) == 1))
		return;
	if (outcome->times)
		log_profile(check, label, outcome->times);
	if (outcome->has_data && check->vector->job)
		run_statistics_add_time(check->sweep_context->subject, "whole run", label,
					outcome->nanoseconds);
}

/* Should the worker die, its supervisor can say in which configuration. */
static void announce(const struct check *check, const char *preposition, const char *name)
{
	if (check->sweep_context->probe)
		rig_announce(check->rig, preposition, name);
}

static void name_configuration(struct findings *findings, const char *preposition, const char *name,
			       const char *hint)
{
	for (size_t i = 0; i < findings->count; i++) {
		text_append(&findings->items[i].message, ", %s %s", preposition, name);
		if (hint)
			text_replace(&findings->items[i].hint, "%s", hint);
	}
}

static void check_case(const struct check *check, const struct sweep_case *sweep_case,
		       struct findings *findings)
{
	struct vector *delayed = sweep_case->delayed == CLRIG_NONE
					 ? NULL
					 : derive_delayed(check->vector, sweep_case->delayed);
	struct fixture *own = delayed ? fixture_new(check->rig, delayed) : NULL;

	announce(check, "with", sweep_case->name);
	fixture_check(own ? own : check->fixture, &sweep_case->configuration,
		      check->sweep_context->round, NULL, findings);
	name_configuration(findings, "with", sweep_case->name, sweep_case->hint);
	if (!check->sweep_context->probe)
		run_statistics_add_configuration(sweep_case->family);
	fixture_free(own);
	derive_free(delayed, check->vector);
}

/* The first case that fails gives the findings, and the others are named in their detail. */
static void check_cases(const struct check *check, const struct sweep_case *sweep_cases,
			size_t count)
{
	struct findings first = {0};
	char *others = NULL;

	for (size_t i = 0; i < count; i++) {
		struct findings fresh = {0};

		check_case(check, &sweep_cases[i], &fresh);
		if (!findings_have_error(&first))
			findings_merge(&first, &fresh);
		else if (findings_have_error(&fresh))
			text_append(&others, "%s%s", others ? "; " : "", sweep_cases[i].name);
		findings_clear(&fresh);
	}
	for (size_t i = 0; others && i < first.count; i++) {
		char **detail = &first.items[i].detail;

		text_append(detail, "%sit also fails with: %s",
			    *detail && !text_ends_with(*detail, "\n") ? "\n" : "", others);
	}
	findings_merge(check->findings, &first);
	free(others);
}

static void sweep(const struct check *check)
{
	const struct sweep_context *sweep_context = check->sweep_context;
	bool sample = sweep_context->sample && !sweep_context->probe;
	struct sweep_cases sweep_cases;

	if (check->rig_options->sweeps & check->vector->pins)
		run_statistics_add_unchecked("sweeps of what vectors pin");
	sweep_cases_list(&sweep_cases, check->fixture,
			 check->rig_options->sweeps & ~check->vector->pins, sweep_context->sample);
	if (sample && sweep_cases.count)
		check_cases(
			check,
			&sweep_cases.items[rng_derive(sweep_context->round, sweep_context->thread) %
					   sweep_cases.count],
			1);
	else
		check_cases(check, sweep_cases.items, sweep_cases.count);
	sweep_cases_clear(&sweep_cases);
}

static void check_other_device(const struct check *check, size_t device, const struct outcome *root)
{
	const char *name = clrig_device_get_name(rig_get_device(check->rig, device));
	bool is_sub_device = device >= rig_count_root_devices(check->rig);
	struct findings fresh = {0};
	struct outcome outcome;

	announce(check, "on", name);
	check_on_device(check, device, &outcome, &fresh);
	name_configuration(&fresh, "on", name, NULL);

	bool failed = findings_have_error(check->findings) || findings_have_error(&fresh);

	if (is_sub_device && !failed) {
		device_difference_check_equal(check->fixture, root, &outcome, device, &fresh);
	} else if (!is_sub_device) {
		struct finding *difference =
			device_difference_find_step(check->fixture, device, &fresh);

		/*
		 * Both results are right, so the difference is in something that need not matter.
		 */
		if (difference && !failed)
			difference->severity = SEVERITY_WARNING;
	}
	findings_merge(check->findings, &fresh);
	outcome_clear(&outcome, check->vector);
}

/* Threads are spread over the sub-devices; if they are the fewer, each takes several. */
static void check_sub_devices(const struct check *check, const struct outcome *root)
{
	size_t first = rig_count_root_devices(check->rig),
	       count = rig_count_devices(check->rig) - first;
	const struct sweep_context *sweep_context = check->sweep_context;

	for (size_t i = count ? sweep_context->thread % count : 0; i < count;
	     i += sweep_context->threads)
		check_other_device(check, first + i, root);
}

static void check_other_configurations(const struct check *check, const struct outcome *usual)
{
	bool passed = !findings_have_error(check->findings);

	if (check->vector->call || check->vector->faults) {
		if (check->rig_options->sweeps || check->rig_options->profile ||
		    rig_count_devices(check->rig) > 1)
			run_statistics_add_unchecked(
				check->vector->call
					? "other ways to run a `call`: its driver chooses the device, queues and buffers"
					: "other ways to run a job with `faults`: they would make other calls");
		return;
	}
	/* A job that is refused may be refused for the very thing that another way changes. */
	if (!usual->has_data)
		return;
	if (rig_count_root_devices(check->rig) > 1)
		check_other_device(check, 1, usual);
	if (passed)
		check_sub_devices(check, usual);
	if (passed && check->rig_options->sweeps)
		sweep(check);
	announce(check, NULL, NULL);
}

void sweep_check(const struct fixture *fixture, const struct sweep_context *sweep_context,
		 struct outcome *outcome, struct findings *findings)
{
	struct rig *rig = fixture_get_rig(fixture);
	const struct rig_options *rig_options = rig_get_options(rig);
	const struct vector *vector = fixture_get_vector(fixture);
	struct vector *loosened = tolerance_is_zero(&rig_options->tolerance)
					  ? NULL
					  : derive_loosened(vector, &rig_options->tolerance);
	struct fixture *own = loosened ? fixture_new(rig, loosened) : NULL;
	struct check check = {own ? own : fixture,     sweep_context, rig,
			      own ? loosened : vector, rig_options,   findings};
	struct outcome usual;

	check_on_device(&check, 0, &usual, findings);
	check_other_configurations(&check, &usual);
	if (outcome)
		*outcome = usual;
	else
		outcome_clear(&usual, vector);
	fixture_free(own);
	derive_free(loosened, vector);
}
