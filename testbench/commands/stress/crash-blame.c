#include "config.h"

#include "testbench/commands/stress/crash-blame.h"

#include "testbench/commands/stress/diagnose.h"
#include "testbench/commands/stress/rerun-command.h"
#include "testbench/supervisor/hang-budget.h"
#include "util/clock.h"

#include <stdlib.h>

/* Each costs a process. */
#define MAX_SOURCES_TRIED 8

struct suspect {
	struct source *source;
	struct stimulus_key key;
	bool in_flight;
	uint64_t time;
};

struct inquest {
	struct prober *prober;
	struct roster *roster;
	struct suspect *suspects;
	size_t count;
};

/* Those in flight from the oldest, which is where a hang began; then the others from the latest. */
static int compare_suspects(const void *first, const void *second)
{
	const struct suspect *a = first, *b = second;
	int order = (a->time > b->time) - (a->time < b->time);

	if (a->in_flight != b->in_flight)
		return b->in_flight - a->in_flight;
	return a->in_flight ? order : -order;
}

static void add_suspect(struct inquest *inquest, unsigned int thread,
			const struct request_note *note, bool in_flight)
{
	const struct stress_settings *settings = inquest->roster->settings;
	struct stimulus_key key = {settings->seed, thread, note->index};

	if (note->time && note->source < inquest->roster->count)
		*PUSH(inquest->suspects, inquest->count) = (struct suspect){
			&inquest->roster->sources[note->source],
			settings->only ? *settings->only : key, in_flight, note->time};
}

/* A request that has finished may have done the damage, by keeping a lock for instance. */
static void round_up(struct inquest *inquest, const struct tally *tally)
{
	for (unsigned int i = 0; i < inquest->roster->settings->shape.threads; i++) {
		add_suspect(inquest, i, &tally->threads[i].in_flight, true);
		add_suspect(inquest, i, &tally->threads[i].last_call, false);
		add_suspect(inquest, i, &tally->threads[i].last_other, false);
	}
	if (inquest->count)
		qsort(inquest->suspects, inquest->count, sizeof(struct suspect), compare_suspects);
}

static bool dies_alone(const struct inquest *inquest, const struct suspect *suspect)
{
	struct probe probe = probe_alone(inquest->prober, suspect->source, suspect->key, 0);
	bool died = probe.died;

	probe_clear(&probe);
	return died;
}

static const struct suspect *find_dying_alone(const struct inquest *inquest)
{
	double seconds = inquest->roster->settings->shrink_seconds;
	uint64_t start = clock_now();

	for (size_t i = 0; i < inquest->count; i++) {
		if (clock_seconds_since(start) >= seconds) {
			report_note(
				inquest->roster->report,
				"after a worker died, --shrink-time let only %zu of %zu recent requests be tried alone",
				i, inquest->count);
			break;
		}
		if (dies_alone(inquest, &inquest->suspects[i]))
			return &inquest->suspects[i];
	}
	return NULL;
}

/*
 * Without proof, the likeliest is a source that has just failed in another way, then one that runs
 * the user's code. A known failure comes last, since it would turn the death into a pass.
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
static size_t line_up(const struct inquest *inquest, const struct suspect **line)
{
	size_t count = 0;

	for (int wanted = 4; wanted >= 0; wanted--) {
		for (size_t i = 0; i < inquest->count && count < MAX_SOURCES_TRIED; i++) {
			const struct suspect *suspect = &inquest->suspects[i];
			bool is_new = rank(suspect->source) == wanted &&
				      (suspect->in_flight || suspect->source->retired ||
				       !inquest->suspects[0].in_flight);

			for (size_t k = 0; k < count; k++)
				is_new &= line[k]->source != suspect->source;
			if (is_new)
				line[count++] = suspect;
		}
	}
	return count;
}

/* @p proven is left false if the choice is only a guess. */
static const struct suspect *find_culprit(const struct inquest *inquest, bool *proven)
{
	const struct suspect *line[MAX_SOURCES_TRIED];
	const struct suspect *culprit = inquest->count > 1 ? find_dying_alone(inquest) : NULL;
	size_t count = line_up(inquest, line);

	*proven = culprit || count == 1;
	for (size_t i = 0; !*proven && i < count && !source_has_xfail(line[i]->source); i++) {
		*proven = diagnose_fails_in_company(inquest->prober, line[i]->source, line[i]->key);
		culprit = *proven ? line[i] : NULL;
	}
	if (!*proven && count == MAX_SOURCES_TRIED)
		report_note(inquest->roster->report,
			    "after a worker died, no more than %d sources were tried by themselves",
			    MAX_SOURCES_TRIED);
	return culprit || !count ? culprit : line[0];
}

static void convict(const struct suspect *culprit, bool proven, struct findings *death,
		    struct report *report)
{
	struct source *source = culprit->source;
	struct finding *finding = &death->items[0];

	if (source->retired && !source_has_xfail(source)) {
		report_note(report, "after %s had failed, %s", source->result->name,
			    finding->message);
		return;
	}
	if (proven)
		finding->blame = source_is_driven(source) ? BLAME_DRIVER : BLAME_FIRMWARE;
	else
		finding->hint = xstrdup(
			"other kinds of request were in flight too, and none of them does this by itself");
	if (source->item)
		finding->where = text_format("%s:%d", source->result->file, source->item->line);
	if (source_has_xfail(source))
		hang_budget_reset();
	source->result->runs += culprit->in_flight;
	source_convict(source, &culprit->key, death);
}

/* A death outside the traffic has no request to go with it. */
static bool convict_by_phase(struct roster *roster, struct leg *leg)
{
	enum phase phase = leg->ending.phase;
	uint64_t preparing = leg->tally->preparing;

	if (phase == PHASE_DRIVER_INIT || phase == PHASE_DRIVER_SHUTDOWN) {
		leg->death.items[0].blame = BLAME_DRIVER;
		roster_fail_driver(roster, &leg->death);
		return true;
	}
	if (phase != PHASE_PREPARE || preparing >= roster->count)
		return false;
	roster->sources[preparing].result->runs++;
	source_convict(&roster->sources[preparing], NULL, &leg->death);
	return true;
}

void inquest_hold(struct prober *prober, struct roster *roster, struct leg *leg)
{
	struct inquest inquest = {.prober = prober, .roster = roster};
	bool proven;

	if (convict_by_phase(roster, leg))
		return;
	round_up(&inquest, leg->tally);

	const struct suspect *culprit = find_culprit(&inquest, &proven);

	if (culprit) {
		convict(culprit, proven, &leg->death, roster->report);
	} else {
		leg->death.items[0].rerun = command_stress(roster->settings);
		findings_merge(&report_add(roster->report, "traffic", NULL)->findings, &leg->death);
	}
	free(inquest.suspects);
}
