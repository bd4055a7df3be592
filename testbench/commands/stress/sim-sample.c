#include "config.h"

#include "testbench/commands/stress/sim-sample.h"

#include "testbench/commands/stress/diagnose.h"
#include "testbench/commands/stress/traffic-request.h"
#include "testbench/finding/kernel-findings.h"
#include "testbench/supervisor/sim-pass.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define REQUESTS_A_SOURCE 32
#define BUDGET_SHARE 16 /* a request gets this part of a vector's budget */

/* Every shard has all the vectors, and one is enough to simulate each. Drawn ones have their
 * search. */
static bool is_ours(const struct campaign *campaign, size_t index)
{
	const struct plan *plan = campaign->options;

	return shard_owns(campaign->settings.shard, index) && !plan->items[index].is_drawn;
}

static void run_vectors(struct source_list *source_list)
{
	struct campaign campaign = source_list->campaign;

	campaign.settings = source_list->rig;
	campaign.options = &source_list->plan;
	sim_pass_run(&campaign, &source_list->plan, is_ours, source_list->report);
}

struct rig_settings sim_sample_get_settings(const struct rig_settings *rig)
{
	struct rig_settings settings = sim_pass_get_settings(rig);

	settings.sim.budget /= BUDGET_SHARE;
	return settings;
}

/* On one thread, to provoke no driver. */
static struct stress_settings choose_traffic(const struct source_list *sample)
{
	struct stress_settings settings = *sample->settings;
	uint64_t requests = sample->count;

	if (!settings.only)
		requests *= REQUESTS_A_SOURCE * MAX(1, settings.rig.shard.count);
	if (settings.shape.requests)
		requests = MIN(requests, settings.shape.requests);
	settings.shape =
		(struct traffic_shape){.threads = 1, .requests = requests, .burst = 1, .cycles = 1};
	settings.fault_rate = 0;
	settings.rig = sample->rig;
	return settings;
}

/* The sources that were in flight when the worker died leave, and the others go on. */
static bool drop_in_flight(struct source_list *sample, const struct traffic_request *request)
{
	bool any = false;

	for (size_t i = 0; i < sample->count; i++) {
		const struct source_counters *counters = &request->counters->sources[i];
		struct source *source = &sample->sources[i];

		if (source->retired || counters->begun <= counters->requests)
			continue;
		source->retired = any = true;
		text_replace(&source->result->skipped, "%s", request->crash.items->message);
	}
	return any;
}

static void make_requests(struct source_list *sample, struct supervisor *supervisor,
			  struct stress_counters *counters)
{
	struct stress_settings settings = *sample->settings;

	for (size_t i = 0; i < sample->count; i++) {
		if (sample->sources[i].needs_driver)
			settings.rig.timeout = fmin(settings.rig.timeout, SIM_PASS_DRIVER_SECONDS);
	}
	for (bool going = true; going;) {
		struct traffic_request request = {.settings = &settings,
						  .source_list = sample,
						  .supervisor = supervisor,
						  .so_far = counters};

		going = traffic_request_run(&request);
		if (going)
			stress_counters_add(counters, request.counters, 1, sample->count);
		if (going && request.crash.count && !drop_in_flight(sample, &request)) {
			report_unchecked(sample->report, "requests on the simulator: %s",
					 request.crash.items->message);
			going = false;
		}
		going &= request.crash.count != 0;
		traffic_request_clear(&request);
	}
}

void sim_sample_take_result(struct source *source, struct source *sampled, struct prober *prober,
			    const struct source_counters *counters)
{
	struct simulated *simulated = source_get_simulated(source);
	struct result *result = sampled->result;
	const struct finding *error = findings_find_error(&result->findings);
	bool is_proven = findings_find_proven(&result->findings) != NULL;

	if (is_proven && sampled->has_culprit && !source_has_xfail(sampled)) {
		sampled->gives_errors = counters->excused != 0;
		diagnose(prober, sampled, counters->requests);
		source->result->facts = json_incref(result->facts);
	} else if (error && !finding_is_in_kernel(error)) {
		simulated->unchecked = xstrdup(error->message);
	} else {
		simulated->unchecked = xstrdup(result->skipped);
	}
	for (size_t i = 0; i < result->findings.count; i++) {
		struct finding *finding = &result->findings.items[i];

		if (!finding_is_in_kernel(finding))
			continue;
		*PUSH(simulated->findings.items, simulated->findings.count) = *finding;
		*finding = (struct finding){0};
	}
}

static void run_generated(struct source_list *source_list)
{
	struct source_list sample = {.settings = source_list->settings,
				     .rig = sim_sample_get_settings(&source_list->rig),
				     .report = report_new("simulator", 0, false)};

	for (size_t i = 0; i < source_list->count; i++) {
		struct source source = source_list->sources[i];

		if (source.item)
			continue;
		source.result = report_add(sample.report, source.result->name, source.result->file);
		*PUSH(sample.sources, sample.count) = source;
	}

	struct stress_settings settings = choose_traffic(&sample);
	struct supervisor *supervisor =
		sample.count ? supervisor_new(&sample.rig, sample.report) : NULL;
	struct stress_counters *counters = stress_counters_new();
	struct prober prober = {.source_list = &sample};

	sample.settings = &settings;
	if (supervisor) {
		make_requests(&sample, supervisor, counters);
		supervisor_finish(supervisor, 1, NULL);
	}
	if (sample.driver && sample.driver->findings.count)
		report_unchecked(sample.report, "requests on the simulator: %s",
				 sample.driver->findings.items->message);
	for (size_t i = 0, next = 0; i < source_list->count; i++) {
		if (source_list->sources[i].item)
			continue;
		sim_sample_take_result(&source_list->sources[i], &sample.sources[next], &prober,
				       &counters->sources[next]);
		next++;
	}
	prober_clear(&prober);
	sim_pass_report(sample.report, source_list->report);
	report_free(sample.report);
	free(sample.sources);
	free(counters);
}

void sim_sample_run(struct source_list *source_list)
{
	if (!sim_pass_is_wanted(&source_list->rig, source_list->report))
		return;
	run_vectors(source_list);
	run_generated(source_list);
}

void sim_sample_conclude(struct source_list *source_list)
{
	sim_pass_conclude(&source_list->campaign, &source_list->plan, source_list->report);
	for (size_t i = 0; i < source_list->count; i++) {
		struct source *source = &source_list->sources[i];
		char *unchecked =
			source->item ? NULL : sim_pass_join(&source->simulated, source->result);

		if (unchecked)
			report_unchecked(source_list->report, "%s on the simulator: %s",
					 source->result->name, unchecked);
		findings_group_under_kernel(&source->result->findings);
		free(unchecked);
	}
}
