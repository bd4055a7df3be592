#include "config.h"

#include "testbench/commands/stress/probe.h"

#include "testbench/commands/stress/traffic-request.h"
#include "testbench/supervisor/batch-request.h"
#include "testbench/supervisor/hang-budget.h"
#include "util/interrupt.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IMPATIENT_SECONDS 5
#define SHARE_AFTER_HANG 0.125 /* of --timeout */
#define HASTY_SECONDS 0.25

static bool get_ready(struct prober *prober, unsigned int flags)
{
	if (!prober->report && !interrupt_signal()) {
		prober->report = report_new("stress", 0, false);
		prober->supervisor = supervisor_new(&prober->source_list->rig, prober->report);
	}
	prober->stopped |= !prober->supervisor || interrupt_signal();
	if (!prober->stopped && flags & PROBE_FRESH)
		supervisor_refresh(prober->supervisor);
	return !prober->stopped;
}

void prober_clear(struct prober *prober)
{
	if (prober->supervisor)
		supervisor_finish(prober->supervisor, 1, NULL);
	if (prober->report)
		report_free(prober->report);
}

static double choose_timeout(const struct prober *prober, unsigned int flags)
{
	double timeout = prober->source_list->rig.timeout;

	if (flags & PROBE_HASTY)
		return fmin(timeout, HASTY_SECONDS);
	if (flags & PROBE_PATIENT)
		return timeout;
	if (!hang_budget_is_untouched())
		timeout = fmin(timeout, fmax(SHARE_AFTER_HANG * timeout, HASTY_SECONDS));
	return fmin(timeout, IMPATIENT_SECONDS);
}

/* Takes the findings out of both lists. */
static struct probe make_probe(struct findings *crash, struct findings *findings)
{
	struct probe probe = {.died = crash->count != 0};

	findings_merge(&probe.findings, crash);
	findings_merge(&probe.findings, findings);
	probe.error = findings_find_error(&probe.findings);
	return probe;
}

static struct probe replay(struct prober *prober, const struct reproducer *reproducer, char *file,
			   unsigned int flags)
{
	struct campaign campaign = {.task = &replay_task,
				    .paths = &file,
				    .n_paths = 1,
				    .threads = reproducer->threads,
				    .seed = reproducer->seed};
	struct item *items[REPRODUCER_MAX];
	struct plan plan;

	plan_make(&plan, &campaign, prober->report);

	struct attempt attempt = {
		.campaign = &campaign,
		.supervisor = prober->supervisor,
		.items = items,
		.count = plan.count,
		.threads = reproducer->threads,
		.timeout = choose_timeout(prober, flags),
		.probe_runs = reproducer->repeat,
	};

	for (size_t i = 0; i < plan.count; i++)
		items[i] = &plan.items[i];
	if (plan.count)
		prober->stopped = !attempt_run(&attempt);

	struct probe probe = make_probe(&attempt.crash, &attempt.findings);

	probe.seconds = attempt.seconds / (double)(reproducer->repeat * reproducer->count);
	attempt_clear(&attempt);
	plan_clear(&plan);
	return probe;
}

struct probe probe_reproducer(struct prober *prober, const struct reproducer *reproducer,
			      unsigned int flags)
{
	struct probe probe = {0};
	char *error = NULL;

	if (!get_ready(prober, flags))
		return probe;

	/* A new name each time, since a worker keeps the last file that it has loaded. */
	char *file = text_format("%s/probe-%zu.yaml", supervisor_get_scratch(prober->supervisor),
				 prober->files++);

	/* What cannot be written cannot be shown to fail; saving it tells the user why. */
	if (reproducer_write(reproducer, file, &error) == 0)
		probe = replay(prober, reproducer, file, flags);
	unlink(file);
	free(file);
	free(error);
	return probe;
}

struct probe probe_harness(struct prober *prober, const struct stress_settings *settings,
			   unsigned int flags)
{
	struct stress_settings own = *settings;

	if (!get_ready(prober, flags))
		return (struct probe){0};
	own.rig.timeout = choose_timeout(prober, flags);

	struct traffic_request traffic_request = {.settings = &own,
						  .source_list = prober->source_list,
						  .supervisor = prober->supervisor};

	prober->stopped = !traffic_request_run(&traffic_request) ||
			  traffic_request.ending.kind == ENDING_INTERRUPT || interrupt_signal();

	struct probe probe = make_probe(&traffic_request.crash, &traffic_request.failures);

	traffic_request_clear(&traffic_request);
	return probe;
}

struct stress_settings probe_settings_alone(const struct stress_settings *settings,
					    const struct stimulus_key *key)
{
	struct stress_settings alone = *settings;

	alone.shape = (struct traffic_shape){.threads = 1, .requests = 1, .burst = 1, .cycles = 1};
	alone.rig.shard = (struct shard){0};
	alone.only = key;
	return alone;
}

struct probe probe_alone(struct prober *prober, const struct source *source,
			 struct stimulus_key key, unsigned int flags)
{
	const struct stress_settings *settings = prober->source_list->settings;
	struct stress_settings alone = probe_settings_alone(settings, &key);
	struct reproducer reproducer;

	if (settings->rig.harness)
		return probe_harness(prober, &alone, flags);
	reproducer_init(&reproducer, prober->source_list, source, key);

	struct probe probe = probe_reproducer(prober, &reproducer, flags);

	reproducer_clear(&reproducer);
	return probe;
}

void probe_clear(struct probe *probe)
{
	findings_clear(&probe->findings);
	*probe = (struct probe){0};
}

const struct finding *probe_find(const struct probe *probe, enum rule rule)
{
	for (size_t i = 0; i < probe->findings.count; i++) {
		const struct finding *finding = &probe->findings.items[i];

		if (finding->severity == SEVERITY_ERROR && finding->rule == rule)
			return finding;
	}
	return NULL;
}
