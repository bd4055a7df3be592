#include "config.h"

#include "testbench/commands/verify/schedule/schedule-benchmark.h"

#include "testbench/commands/verify/verify.h"

#include <dlfcn.h>
#include <string.h>

#define THREADS 3
#define REQUESTS 2
#define LEAST_PER_ROUND 20
#define WARM_UP_OF_ALL 400 /* schedules in which a worker starts on each core */
#define PER_SECOND 300	   /* to size a round */

struct result *bench_search(struct verify_options options, const char *stage, struct report *report)
{
	const char *name;

	for (size_t i = 0; (name = verify_get_stage_name(i)); i++)
		options.stages |= (unsigned int)(strcmp(name, stage) == 0) << i;
	options.threads = VERIFY_THREADS;
	options.schedule.only_detect = true;
	verify_run(&options, report);
	return report_get(report, report_count(report) - 1);
}

void bench_pass_on(struct result *from, struct result *to)
{
	to->trouble = from->trouble;
	findings_merge(&to->findings, &from->findings);
}

static double run_round(void *context, double seconds, struct result *result)
{
	struct verify_options *options = context;
	struct report *report = report_new("verify", options->seed++, false);

	options->schedule.count = LEAST_PER_ROUND + (uint64_t)(seconds * PER_SECOND);
	if (!options->schedule.strategy)
		options->schedule.count += WARM_UP_OF_ALL;

	struct result *found = bench_search(*options, "schedule", report);
	double rate = json_number_value(json_object_get(found->facts, "per_second"));
	const char *fell_back = json_string_value(json_object_get(found->facts, "fell_back"));

	result->runs += found->runs;
	if (findings_have_error(&found->findings))
		bench_pass_on(found, result);
	else if (fell_back || rate <= 0)
		result_set_trouble(result, TROUBLE_INPUT, "the driver cannot be scheduled: %s",
				   fell_back ? fell_back : "the run ended early");
	report_free(report);
	return findings_have_error(&result->findings) ? 0 : rate;
}

bool bench_schedule(const struct bench *bench, struct comparison *out, struct result *result)
{
	Dl_info library = {0};

	dladdr((void *)bench->driver.init, &library);

	struct verify_options scheduled = {
		.settings = {.device = bench->settings->rig.device,
			     .driver = library.dli_fname,
			     .timeout = VERIFY_TIMEOUT},
		.seed = bench->settings->seed,
		.schedule = {.threads = THREADS, .requests = REQUESTS},
	};
	struct verify_options free_running = scheduled;

	free_running.schedule.strategy = "stress";
	out->work = text_format("%d threads x %d requests, each time on a freshly loaded driver",
				THREADS, REQUESTS);
	return bench_compare(bench, &(struct side){"scheduled", run_round, &scheduled},
			     &(struct side){"free threads", run_round, &free_running}, out, result);
}
