#include "config.h"

#include "testbench/commands/stress/crash-blame.h"

#include "testbench/commands/stress/diagnose.h"
#include "testbench/commands/stress/rerun-command.h"
#include "testbench/supervisor/hang-budget.h"
#include "testbench/supervisor/suspects.h"
#include "util/clock.h"

#include <stdlib.h>

/* Each costs a process. */
#define MAX_SOURCES_TRIED 8

struct crash_blame {
	struct prober *prober;
	struct source_list *source_list;
	struct suspect *suspects;
	size_t count;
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

static bool dies_alone(const struct crash_blame *crash_blame, const struct suspect *suspect)
{
	struct probe probe = probe_alone(crash_blame->prober, source_of(crash_blame, suspect),
					 key_of(crash_blame, suspect), 0);
	bool died = probe.died;

	probe_clear(&probe);
	return died;
}

static const struct suspect *find_dying_alone(const struct crash_blame *crash_blame)
{
	double seconds = crash_blame->source_list->settings->shrink_seconds;
	uint64_t start = clock_now();

	for (size_t i = 0; i < crash_blame->count; i++) {
		if (clock_seconds_since(start) >= seconds) {
			report_note(
				crash_blame->source_list->report,
				"after a worker died, --shrink-time let only %zu of %zu recent requests be tried alone",
				i, crash_blame->count);
			break;
		}
		if (dies_alone(crash_blame, &crash_blame->suspects[i]))
			return &crash_blame->suspects[i];
	}
	return NULL;
}

/*
 * Without proof, the likeliest is a source that has just failed in another way, then one that runs
 * the user's code. A known failure comes last, since it would turn the crash into a pass.
 */
static int rank(const struct source *source)
{
	if (source_has_xfail(source))
		return 0;
	if (source->retired)
		return 4;
	if (source->needs_driver)
		return 3;
	return source->item || source->firmware_file ? 2 : 1;
}

/* A suspect of each source that was in flight or has failed, the likeliest first. @return how many
 */
static size_t rank_suspects(const struct crash_blame *crash_blame, const struct suspect **ranked)
{
	size_t count = 0;

	for (int wanted = 4; wanted >= 0; wanted--) {
		for (size_t i = 0; i < crash_blame->count && count < MAX_SOURCES_TRIED; i++) {
			const struct suspect *suspect = &crash_blame->suspects[i];
			bool is_new =
				rank(source_of(crash_blame, suspect)) == wanted &&
				(suspect->in_flight || source_of(crash_blame, suspect)->retired ||
				 !crash_blame->suspects[0].in_flight);

			for (size_t k = 0; k < count; k++)
				is_new &= ranked[k]->item != suspect->item;
			if (is_new)
				ranked[count++] = suspect;
		}
	}
	return count;
}

/* @p proven is left false if the choice is only a guess. */
static const struct suspect *find_culprit(const struct crash_blame *crash_blame, bool *proven)
{
	const struct suspect *ranked[MAX_SOURCES_TRIED];
	const struct suspect *culprit =
		crash_blame->count > 1 ? find_dying_alone(crash_blame) : NULL;
	size_t count = rank_suspects(crash_blame, ranked);

	*proven = culprit || count == 1;
	for (size_t i = 0;
	     !*proven && i < count && !source_has_xfail(source_of(crash_blame, ranked[i])); i++) {
		*proven = diagnose_fails_among_others(crash_blame->prober,
						      source_of(crash_blame, ranked[i]),
						      key_of(crash_blame, ranked[i]));
		culprit = *proven ? ranked[i] : NULL;
	}
	if (!*proven && count == MAX_SOURCES_TRIED)
		report_note(crash_blame->source_list->report,
			    "after a worker died, no more than %d sources were tried by themselves",
			    MAX_SOURCES_TRIED);
	return culprit || !count ? culprit : ranked[0];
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
	struct crash_blame crash_blame = {.prober = prober, .source_list = source_list};
	bool proven;

	if (blame_by_phase(source_list, traffic_request))
		return;
	crash_blame.suspects =
		suspects_list(traffic_request->worker_shm, source_list->settings->shape.threads,
			      source_list->count, &crash_blame.count);

	const struct suspect *culprit = find_culprit(&crash_blame, &proven);

	if (culprit) {
		blame_source(&crash_blame, culprit, proven, &traffic_request->crash);
	} else {
		traffic_request->crash.items[0].rerun = rerun_command_stress(source_list->settings);
		findings_merge(&report_add(source_list->report, "traffic", NULL)->findings,
			       &traffic_request->crash);
	}
	free(crash_blame.suspects);
}
