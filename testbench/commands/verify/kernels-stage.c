/* Stage 7: do its kernels keep the rules of OpenCL C, on the simulator? */
#include "config.h"

#include "testbench/commands/verify/stage.h"

#include "testbench/commands/verify/driver-requests.h"
#include "testbench/finding/finding-set.h"
#include "testbench/supervisor/simulator.h"
#include "util/rng.h"

#define HARNESS_REQUESTS 32
#define THREADED_REQUESTS 32
#define QUICK_SHARE 2

static struct sim_settings settings_for(const struct stage_run *run, uint64_t seed,
					bool is_debugged)
{
	struct sim_settings sim = stage_get_sim_settings(run, seed);

	if (is_debugged) {
		sim.for_debugger = true;
		sim.timeout = 0;
	}
	return sim;
}

static struct scenario on_one_thread(const struct stage_run *run)
{
	struct scenario scenario = {.traffic = TRAFFIC_EDGES, .threads = 1};

	if (target_can(run->target, TARGET_TAKES_TRAFFIC))
		scenario.requests = traffic_count_edges(true);
	else
		scenario.requests = HARNESS_REQUESTS / (run->options->quick ? QUICK_SHARE : 1);
	return scenario;
}

static void add_counts_since(struct sim_counts *sum, struct sim_counts before,
			     struct sim_counts now)
{
	sum->launches += now.launches - before.launches;
	sum->unchecked += now.unchecked - before.unchecked;
	sum->passed_over += now.passed_over - before.passed_over;
	sum->sampled += now.sampled - before.sampled;
}

/* @return whether to go on */
static bool run_scenario(struct stage_run *run, struct scenario scenario, size_t index,
			 bool is_debugged, struct sim_counts *counts)
{
	struct sim_settings sim = settings_for(run, rng_derive(run->seed, index), is_debugged);
	struct sim_counts before = target_count_simulated(run->target);
	struct run_result run_result;

	scenario.seed = sim.seed;
	scenario.layer.sim = &sim;
	if (!stage_execute(run, &scenario, index, run->result->planned, &run_result))
		return false;
	add_counts_since(counts, before, target_count_simulated(run->target));

	bool goes_on = !findings_find_last(&run_result.violations, RULE_TIMEOUT);

	goes_on &= !stage_has_timed_out(run, &run_result);
	stage_report(run, &scenario, &run_result, NULL, NULL);
	finding_set_clear_warnings(run->finding_set, &run_result.cleared);
	run_result_clear(&run_result);
	return goes_on;
}

static void describe(struct stage_run *run, const struct sim_counts *counts)
{
	uint64_t checked = counts->launches - counts->unchecked - counts->passed_over;

	if (counts->launches && !checked)
		run->result->skipped = xstrdup("the simulator could take none of the kernels");
	stage_covered(
		run,
		"%ju of %ju launch%s on the simulator%s: bounds, races, barriers and uninitialised values",
		(uintmax_t)checked, (uintmax_t)counts->launches, counts->launches == 1 ? "" : "es",
		counts->sampled ? ", the largest in part" : "");
}

static void run_kernels(struct stage_run *run)
{
	const struct verify_options *options = run->options;
	bool is_debugged = options->stages == 1U << run->index && simulator_has_debugger();
	bool takes_requests = target_can(run->target, TARGET_TAKES_REQUESTS);
	unsigned int total = THREADED_REQUESTS / (options->quick ? QUICK_SHARE : 1);
	struct sim_counts counts = {0};

	if (target_is_on_oclgrind(run->target)) {
		run->result->skipped = xstrdup("Oclgrind checks the kernels in every other stage");
		return;
	}
	if (simulator_find_obstacle()) {
		run->result->skipped = xstrdup(simulator_find_obstacle());
		report_unchecked(run->report, "kernels: %s", simulator_find_obstacle());
		return;
	}
	if (is_debugged && !device_is_sim(options->settings.device))
		target_run_in_this_process(run->target);
	/* What fails on one thread would only fail again, and less clearly, on several. */
	run->result->planned = takes_requests && !run->nothing_works ? 2 : 1;
	if (!run_scenario(run, on_one_thread(run), 0, is_debugged, &counts))
		run->result->planned = run->result->runs ?: 1;
	else if (run->result->planned > 1 && stage_has_time(run))
		run_scenario(run, stage_multi_threaded(run, TRAFFIC_MIXED, total), 1, is_debugged,
			     &counts);
	describe(run, &counts);
}

const struct stage kernels_stage = {
	.name = "kernels", .run = run_kernels, .weight = 3, .explains_failures = true};
