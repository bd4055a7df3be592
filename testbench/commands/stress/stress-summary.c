#include "config.h"

#include "testbench/commands/stress/stress-summary.h"

#include "testbench/supervisor/timeline/histogram.h"
#include "testbench/vector/bounds.h"

#include <inttypes.h>
#include <stdlib.h>

/* Below this share of --rate, the run did not apply the load that was asked for. */
#define RATE_KEPT 0.9

static const struct percentile {
	const char *key;
	double percent;
} percentiles[] = {{"p50", 50}, {"p99", 99}, {"p99.9", 99.9}, {"max", 100}};

static double to_seconds(uint64_t nanoseconds)
{
	return (double)nanoseconds / 1e9;
}

static void append_duration(char **text, double seconds)
{
	if (seconds >= 1)
		text_append(text, " %8.2f s", seconds);
	else if (seconds >= 1e-3)
		text_append(text, " %7.1f ms", seconds * 1e3);
	else
		text_append(text, " %7.1f us", seconds * 1e6);
}

/* Adds a line to the table, and gives the same as JSON. */
static json_t *add_row(char **text, const char *name, const struct latency *latency, double seconds)
{
	uint64_t requests = latency_count(latency);
	double throughput = (double)requests / seconds;
	json_t *times = json_object();

	text_append(text, "  %-10s %10ju %10.0f", name, (uintmax_t)requests, throughput);
	for (size_t i = 0; requests && i < ARRAY_SIZE(percentiles); i++) {
		double time = to_seconds(latency_percentile(latency, percentiles[i].percent));

		append_duration(text, time);
		json_object_set_new(times, percentiles[i].key, json_real(time));
	}
	text_append(text, "\n");
	return json_pack("{s:I, s:f, s:o}", "requests", (json_int_t)requests, "throughput",
			 throughput, "latency", times);
}

static char *describe_shape(const struct traffic_shape *shape,
			    const struct stress_counters *counters)
{
	char *text = text_format("traffic: %.2f s, ", to_seconds(counters->elapsed));

	if (shape->rate > 0)
		text_append(&text, "%g requests a second", shape->rate);
	else
		text_append(&text, "closed loop");
	if (shape->burst > 1)
		text_append(&text, " in bursts of %ju", (uintmax_t)shape->burst);
	if (shape->churn)
		text_append(&text, ", threads replaced after about %ju", (uintmax_t)shape->churn);
	if (shape->cycles > 1)
		text_append(&text, ", %ju cycles", (uintmax_t)counters->cycle);
	text_append(&text, "\n  %-10s %10s %10s", "", "requests", "a second");
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		text_append(&text, " %10s", percentiles[i].key);
	text_append(&text, "\n");
	return text;
}

static void report_traffic(const struct source_list *source_list,
			   const struct stress_counters *counters, struct report *report)
{
	const struct traffic_shape *shape = &source_list->settings->shape;
	double seconds = to_seconds(counters->elapsed);
	struct latency *all = xcalloc(1, sizeof(*all));
	char *text = describe_shape(shape, counters), *total = NULL;
	json_t *groups = json_object();

	for (size_t i = 0; i < source_list->n_groups; i++) {
		const struct latency *latency = &counters->groups[i].latency;

		latency_add(all, latency);
		json_object_set_new(groups, source_list->groups[i],
				    add_row(&text, source_list->groups[i], latency, seconds));
	}

	json_t *section = add_row(&total, "all", all, seconds);

	json_object_set_new(section, "seconds", json_real(seconds));
	json_object_set_new(section, "cycles", json_integer((json_int_t)counters->cycle));
	json_object_set_new(section, "workloads", groups);
	text_append(&text, "%s", source_list->n_groups > 1 ? total : "");
	report_set_section(report, "traffic", section, text);
	histogram_report(all, report);
	if ((double)latency_count(all) + (double)shape->burst < RATE_KEPT * shape->rate * seconds)
		report_note(report, "the run did not keep up with --rate %g", shape->rate);
	free(total);
	free(text);
	free(all);
}

/* Jain's index of the threads' paces, which unlike their counts can differ under any traffic. */
static void report_fairness(const struct stress_counters *counters, unsigned int threads,
			    struct report *report)
{
	uint64_t least = UINT64_MAX, most = 0;
	double sum = 0, squares = 0, served = 0;

	for (size_t i = 0; i < threads; i++) {
		uint64_t requests = counters->threads[i].requests;
		double pace = (double)requests / to_seconds(counters->threads[i].nanoseconds + 1);

		least = requests < least ? requests : least;
		most = requests > most ? requests : most;
		sum += pace;
		squares += pace * pace;
		served += requests > 0;
	}

	double index = sum * sum / (served * squares);
	char *text = text_format("fairness: %ju to %ju requests a thread, Jain's index %.3f\n",
				 (uintmax_t)least, (uintmax_t)most, index);

	report_set_section(report, "fairness",
			   json_pack("{s:I, s:I, s:f}", "min_requests", (json_int_t)least,
				     "max_requests", (json_int_t)most, "index", index),
			   threads > 1 ? text : NULL);
	free(text);
}

static json_t *describe_footprint(const struct footprint *footprint)
{
	return json_pack("{s:I, s:f}", "bytes", (json_int_t)footprint->bytes, "seconds",
			 to_seconds(footprint->at));
}

static void report_memory(const struct stress_counters *counters, struct report *report)
{
	if (!counters->warm.bytes || !counters->end.bytes)
		return;

	char *text = text_format("memory: %.0f MiB resident after %.1f s, %.0f MiB at the end\n",
				 (double)counters->warm.bytes / (double)MIB,
				 to_seconds(counters->warm.at),
				 (double)counters->end.bytes / (double)MIB);

	report_set_section(report, "memory",
			   json_pack("{s:o, s:o}", "warm", describe_footprint(&counters->warm),
				     "end", describe_footprint(&counters->end)),
			   text);
	free(text);
}

static void report_coverage(const struct source_list *source_list,
			    const struct stress_counters *counters, struct report *report)
{
	struct coverage_row rows[MAX_GROUPS];

	for (size_t i = 0; i < source_list->n_groups; i++)
		rows[i] = (struct coverage_row){source_list->groups[i],
						&counters->groups[i].coverage};
	coverage_report(rows, source_list->n_groups, source_list->settings->shape.threads, report);
}

static void report_workload(const struct source *source, const struct source_counters *counters,
			    struct report *report)
{
	struct result *result = source->result;

	if (!result->facts)
		result->facts = json_object();
	json_object_set_new(result->facts, "stimulus",
			    json_sprintf("%016" PRIx64, (uint64_t)counters->digest));
	if (counters->excused)
		report_unchecked(
			report, "the output of %ju %s request%s that overflowed, and said so",
			(uintmax_t)counters->excused, result->name, text_plural(counters->excused));
}

static void report_faults(const struct source_list *source_list,
			  const struct stress_counters *counters, struct report *report)
{
	uint64_t failed = 0;

	for (size_t i = 0; i < source_list->count; i++)
		failed += counters->sources[i].faulted;

	char *text =
		text_format("faults: %ju injected; %ju request%s failed, and said so\n",
			    (uintmax_t)counters->faults, (uintmax_t)failed, text_plural(failed));

	report_set_section(report, "faults",
			   json_pack("{s:f, s:I, s:I}", "rate", source_list->settings->fault_rate,
				     "injected", (json_int_t)counters->faults, "failed_requests",
				     (json_int_t)failed),
			   text);
	if (counters->faults || report_get_exit_status(report) == EXIT_PASSED)
		report_demand(report,
			      &(struct demand){"--fault-rate", NULL, counters->faults != 0,
					       source_list->rig.shard.count > 1},
			      "no fault fired: raise --fault-rate, --requests or --duration");
	free(text);
}

void stress_summary_report(const struct source_list *source_list,
			   const struct stress_counters *counters, struct report *report)
{
	unsigned int threads = source_list->settings->shape.threads;

	if (!stress_counters_count_requests(counters, threads) || !counters->elapsed)
		return;
	for (size_t i = 0; i < source_list->count; i++) {
		if (source_is_generated(&source_list->sources[i]))
			report_workload(&source_list->sources[i], &counters->sources[i], report);
	}
	report_traffic(source_list, counters, report);
	if (source_list->settings->fault_rate > 0)
		report_faults(source_list, counters, report);
	report_fairness(counters, threads, report);
	report_memory(counters, report);
	report_coverage(source_list, counters, report);
}
