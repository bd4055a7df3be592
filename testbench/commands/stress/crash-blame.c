#include "config.h"

#include "testbench/commands/stress/crash-blame.h"

#include "testbench/commands/stress/diagnose.h"
#include "testbench/commands/stress/rerun-command.h"
#include "testbench/supervisor/crash-isolate.h"
#include "testbench/supervisor/hang-budget.h"
#include "util/clock.h"

#include <stdlib.h>

struct crash_blame {
	struct prober *prober;
	struct source_list *source_list;
	struct suspect *suspects;
	size_t count;
	uint64_t start;
};

static struct source *source_of(const struct crash_blame *crash_blame,
				const struct suspect *suspect)
{
	return &crash_blame->source_list->sources[suspect->item];
}

static struct stimulus_key key_of(const struct crash_blame *crash_blame,
				  const struct suspect *suspect)
{
	const struct stress_settings *settings = crash_blame->source_list->settings;

	return settings->only
		       ? *settings->only
		       : (struct stimulus_key){settings->seed, suspect->thread, suspect->index};
}

static enum probe_result try_alone(const struct suspect *suspect, void *context)
{
	const struct crash_blame *crash_blame = context;

	if (crash_blame->count == 1)
		return PROBE_NO_MORE;
	if (clock_seconds_since(crash_blame->start) >=
	    crash_blame->source_list->settings->shrink_seconds) {
		report_note(
			crash_blame->source_list->report,
			"after a worker died, --shrink-time let only %td of %zu recent requests be tried alone",
			suspect - crash_blame->suspects, crash_blame->count);
		return PROBE_NO_MORE;
	}

	struct probe probe = probe_alone(crash_blame->prober, source_of(crash_blame, suspect),
					 key_of(crash_blame, suspect), 0);
	bool died = probe.died;

	probe_clear(&probe);
	return died ? PROBE_DIED : PROBE_SURVIVED;
}

static enum probe_result try_among_its_own(const struct suspect *suspect, void *context)
{
	const struct crash_blame *crash_blame = context;
	const struct source *source = source_of(crash_blame, suspect);

	if (source_has_xfail(source))
		return PROBE_NO_MORE;
	return diagnose_fails_among_others(crash_blame->prober, source,
					   key_of(crash_blame, suspect))
		       ? PROBE_DIED
		       : PROBE_SURVIVED;
}

/*
 * Without proof, the likeliest is a source that has just failed in another way, then one that runs
 * the user's code. A known failure comes last, since it would turn the crash into a pass.
 */
static int rank(const struct suspect *suspect, void *context)
{
	const struct crash_blame *crash_blame = context;
	const struct source *source = source_of(crash_blame, suspect);

	if (!suspect->in_flight && !source->retired && crash_blame->suspects[0].in_flight)
		return -1;
	if (source_has_xfail(source))
		return 0;
	if (source->retired)
		return 4;
	if (source->needs_driver)
		return 3;
	return source->item || source->firmware_file ? 2 : 1;
}

static void blame_source(const struct crash_blame *crash_blame, const struct suspect *culprit,
			 bool proven, struct findings *crash)
{
	struct stimulus_key key = key_of(crash_blame, culprit);
	struct source *source = source_of(crash_blame, culprit);
	struct finding *finding = &crash->items[0];

	if (source->retired && !source_has_xfail(source)) {
		report_note(crash_blame->source_list->report, "after %s had failed, %s",
			    source->result->name, finding->message);
		return;
	}
	if (proven)
		finding->blame = source->needs_driver ? BLAME_DRIVER : BLAME_FIRMWARE;
	else
		finding->hint = xstrdup(
			"other kinds of request were in flight too, and none of them does this by itself");
	if (source->item)
		finding->where = text_format("%s:%d", source->result->file, source->item->line);
	if (source_has_xfail(source))
		hang_budget_reset();
	source->result->runs += culprit->in_flight;
	source_fail(source, &key, crash);
}

/* A crash outside the traffic has no request to go with it. */
static bool blame_by_phase(struct source_list *source_list, struct traffic_request *traffic_request)
{
	enum phase phase = traffic_request->ending.phase;
	size_t preparing = suspects_get_preparing(traffic_request->worker_shm, source_list->count);

	if (phase_starts_driver(phase) || phase == PHASE_DRIVER_SHUTDOWN) {
		traffic_request->crash.items[0].blame = BLAME_DRIVER;
		source_list_fail_driver(source_list, &traffic_request->crash);
		return true;
	}
	if (phase != PHASE_PREPARE || preparing >= source_list->count)
		return false;
	source_list->sources[preparing].result->runs++;
	source_fail(&source_list->sources[preparing], NULL, &traffic_request->crash);
	return true;
}

void crash_blame_assign(struct prober *prober, struct source_list *source_list,
			struct traffic_request *traffic_request)
{
	struct crash_blame crash_blame = {
		.prober = prober, .source_list = source_list, .start = clock_now()};

	if (blame_by_phase(source_list, traffic_request))
		return;
	crash_blame.suspects =
		suspects_list(traffic_request->worker_shm, source_list->settings->shape.threads,
			      source_list->count, &crash_blame.count);

	struct crash_cause cause = crash_isolate(&(struct crash_search){
		.suspects = crash_blame.suspects,
		.count = crash_blame.count,
		.try_alone = try_alone,
		.try_among_its_own = try_among_its_own,
		.rank = rank,
		.context = &crash_blame,
	});

	if (cause.has_untried_items)
		report_note(source_list->report,
			    "after a worker died, no more than %d sources were tried by themselves",
			    CRASH_MAX_ITEMS_TRIED);
	if (cause.culprit) {
		blame_source(&crash_blame, cause.culprit, cause.is_proven, &traffic_request->crash);
	} else {
		traffic_request->crash.items[0].rerun = rerun_command_stress(source_list->settings);
		findings_merge(&report_add(source_list->report, "traffic", NULL)->findings,
			       &traffic_request->crash);
	}
	free(crash_blame.suspects);
}
