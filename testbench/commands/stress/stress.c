#include "config.h"

#include "testbench/commands/stress/stress.h"

#include "testbench/commands/stress/crash-blame.h"
#include "testbench/commands/stress/diagnose.h"
#include "testbench/commands/stress/rerun-command.h"
#include "testbench/commands/stress/search.h"
#include "testbench/commands/stress/sim-sample.h"
#include "testbench/commands/stress/stress-summary.h"
#include "testbench/finding/kernel-findings.h"
#include "util/interrupt.h"

#include <stdlib.h>

/* Each costs several processes. The other failures keep the whole run as their rerun command. */
#define MAX_DIAGNOSES 16
#define MAX_THREADS_WITH_CACHES 64

struct run {
	struct source_list source_list;
	struct stress_settings traffic; /* with what the search has left of the duration */
	struct supervisor *supervisor;
	struct prober prober;
	struct stress_counters *counters;
};

static size_t count_active(const struct source_list *source_list)
{
	size_t active = 0;

	for (size_t i = 0; i < source_list->count; i++)
		active += !source_list->sources[i].retired &&
			  !source_list->sources[i].result->skipped;
	return active;
}

static void credit(struct run *run, const struct traffic_request *traffic_request)
{
	struct source_list *source_list = &run->source_list;

	stress_counters_add(run->counters, traffic_request->counters,
			    source_list->settings->shape.threads, source_list->count);
	for (size_t i = 0; i < source_list->count; i++) {
		const struct source_counters *counters = &traffic_request->counters->sources[i];

		source_list->sources[i].gives_errors = run->counters->sources[i].excused != 0;
		if (traffic_request->crash.count && counters->begun > counters->requests)
			source_list->sources[i].lost += counters->begun - counters->requests;
	}
}

/* A worker's crash retires a source, and the rest go on. @return whether the run reached its end */
static bool run_traffic(struct run *run)
{
	for (size_t active = count_active(&run->source_list); active;) {
		struct traffic_request traffic_request = {.settings = &run->traffic,
							  .source_list = &run->source_list,
							  .supervisor = run->supervisor,
							  .so_far = run->counters};
		bool going = traffic_request_run(&traffic_request);
		size_t before = active;

		if (going)
			credit(run, &traffic_request);
		if (traffic_request.ending.kind == ENDING_HANG &&
		    traffic_request.ending.seconds < run->source_list.rig.timeout) {
			report_note(
				run->source_list.report,
				"the traffic ended when nothing finished in the %g seconds that other hangs had left",
				traffic_request.ending.seconds);
			going = false;
		} else if (traffic_request.crash.count) {
			crash_blame_assign(&run->prober, &run->source_list, &traffic_request);
			active = count_active(&run->source_list);
			going = active < before;
		} else {
			going &= traffic_request.ending.kind == ENDING_DONE;
			active = 0;
		}
		traffic_request_clear(&traffic_request);
		if (!going || interrupt_signal())
			return false;
	}
	return true;
}

/* A race may have failed several vectors, and then each needs the others beside it. */
static void find_those_passing_alone(struct run *run, struct source *const *failed, size_t count)
{
	for (size_t i = 0; count > 1 && i < count; i++) {
		if (!failed[i]->item)
			continue;

		struct probe probe = probe_alone(&run->prober, failed[i], failed[i]->culprit, 0);

		failed[i]->passes_alone = !probe.error;
		probe_clear(&probe);
	}
}

/* A saved vector would run without the faults, so it could show nothing that needs them. */
static bool needs_faults(struct run *run, struct source *source)
{
	if (run->source_list.settings->fault_rate == 0)
		return false;

	struct probe probe = probe_alone(&run->prober, source, source->culprit, 0);
	bool passes = !probe.error;

	if (passes)
		text_replace(
			&findings_find_error(&source->result->findings)->hint,
			"the request passes alone and without faults; `clrig verify` names the line");
	probe_clear(&probe);
	return passes;
}

static bool has_known_cause(struct source *source)
{
	return findings_find_proven(&source_get_simulated(source)->findings);
}

static void diagnose_failures(struct run *run)
{
	struct source *failed[MAX_DIAGNOSES], *sources = run->source_list.sources;
	size_t count = 0, left_out = 0;

	for (size_t i = 0; i < run->source_list.count; i++) {
		if (!sources[i].has_culprit || source_has_xfail(&sources[i]) ||
		    has_known_cause(&sources[i]))
			continue;
		if (count == MAX_DIAGNOSES)
			left_out++;
		else if (!needs_faults(run, &sources[i]))
			failed[count++] = &sources[i];
	}
	if (left_out)
		report_note(
			run->source_list.report,
			"only the first %d of %zu failures were tried alone; the others' rerun is the whole command",
			MAX_DIAGNOSES, count + left_out);
	find_those_passing_alone(run, failed, count);
	for (size_t i = 0; i < count; i++)
		diagnose(&run->prober, failed[i],
			 run->counters->sources[failed[i] - sources].requests);
}

/*
 * glibc gives each thread a cache of freed blocks, which requests of random sizes take minutes to
 * fill. With many threads that looks just like a leak. The user's own tunables come last, and win.
 */
static char *choose_tunables(unsigned int threads)
{
	const char *own = getenv("GLIBC_TUNABLES");

	if (threads <= MAX_THREADS_WITH_CACHES)
		return NULL;
	return text_format("GLIBC_TUNABLES=glibc.malloc.tcache_count=0%s%s", own ? ":" : "",
			   own ? own : "");
}

void stress_run(const struct stress_settings *settings, struct report *report)
{
	struct run run = {.traffic = *settings,
			  .prober = {&run.source_list},
			  .counters = stress_counters_new()};
	char *environment[] = {choose_tunables(settings->shape.threads), NULL};
	bool finished = false;

	interrupt_catch();
	source_list_make(&run.source_list, settings, report);

	struct rig_settings rig = run.source_list.rig;

	rig.environment = environment;
	rig.injects_faults = settings->fault_rate > 0;
	if (run.source_list.count)
		run.supervisor = supervisor_new(&rig, report);
	if (run.supervisor) {
		char *rerun = rerun_command_stress(settings);

		sim_sample_run(&run.source_list);
		run.traffic.shape.duration -= search_run(&run.source_list, &run.prober);
		finished = !interrupt_signal() && run_traffic(&run);
		for (size_t i = 0; i < run.source_list.count; i++) {
			struct source *source = &run.source_list.sources[i];

			supervisor_excuse_oclgrind(run.supervisor, source->result);
			source->has_culprit &= !source->result->skipped;
		}
		diagnose_failures(&run);
		prober_clear(&run.prober);
		supervisor_finish(run.supervisor, settings->shape.threads, rerun);
		free(rerun);
	}
	sim_sample_conclude(&run.source_list);
	source_list_conclude(&run.source_list, run.counters, finished);
	stress_summary_report(&run.source_list, run.counters, report);
	source_list_clear(&run.source_list);
	free(run.counters);
	free(environment[0]);
}
