/* Stage 2: does it keep OpenCL's rules, whether or not the answers come out right? */
#include "config.h"

#include "testbench/commands/verify/stage.h"

#include "util/rng.h"

#define THREADED_REQUESTS 48
#define QUICK_THREADED_REQUESTS 16
#define ONE_THREAD_REQUESTS 6

static void run_protocol(struct stage_run *run)
{
	bool quick = run->options->quick;
	unsigned int total = quick ? QUICK_THREADED_REQUESTS : THREADED_REQUESTS;
	/*
	 * A single thread comes first: it shows what does not need a race, before a race can crash.
	 */
	struct scenario scenarios[] = {
		stage_single_threaded(run, ONE_THREAD_REQUESTS),
		stage_multi_threaded(run, TRAFFIC_PLAIN, total),
		stage_multi_threaded(run, TRAFFIC_MIXED, total),
	};
	bool is_program = !target_can(run->target, TARGET_TAKES_REQUESTS);
	size_t count = is_program ? 1 : ARRAY_SIZE(scenarios);
	unsigned int requests = 0;
	bool timed_out = false;
	struct run_result run_result;

	run->result->planned = count;
	for (size_t i = 0; i < count && !timed_out && stage_has_time(run); i++) {
		struct scenario *scenario = &scenarios[i];

		scenario->seed = rng_derive(run->seed, i);
		scenario->layer.probe = true;
		scenario->watches_libc = target_can(run->target, TARGET_HAS_SOURCE);
		if (!stage_execute(run, scenario, i, count, &run_result))
			return;
		requests += (unsigned int)run_result_count_requests(&run_result);
		timed_out = stage_has_timed_out(run, &run_result);
		stage_report(run, scenario, &run_result, NULL, NULL);
		run_result_clear(&run_result);
	}
	if (is_program)
		stage_covered(run, "OpenCL's rules, judged on happens-before, in one run");
	else
		stage_covered(
			run,
			"OpenCL's rules, judged on happens-before, in %u requests on 1 and %u threads",
			requests, run->options->threads);
	if (!target_can(run->target, TARGET_HAS_SOURCE))
		stage_limit(run, "leaks of host memory, which take the source");
	stage_limit(run, "hand-offs by C11 atomics, futexes or pipes, which only give warnings");
}

const struct stage protocol_stage = {
	.name = "protocol", .run = run_protocol, .weight = 1, .checks_rules = true};
