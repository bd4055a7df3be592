#include "config.h"

#include "testbench/commands/stress/diagnose.h"

#include "testbench/commands/stress/rerun-command.h"
#include "testbench/commands/stress/shrink-request.h"
#include "testbench/finding/kernel-findings.h"
#include "testbench/supervisor/hang-budget.h"
#include "util/clock.h"
#include "util/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEQUENCE_REPEAT 8
#define SEQUENCE_ORDERS 3
#define RACE_REPEAT 32
/* The longest searches get about this long each, and at least this many runs of each request. */
#define LONG_SEARCH_SECONDS 3
#define LONG_SEARCH_REPEAT 1024
/* A rerun command gives a race this many times the runs that it needed here. */
#define RACE_MARGIN 16

#define FAILS_ALONE "fails alone"
#define NEEDS_CONCURRENCY "only under concurrency"
#define NEEDS_SEQUENCE "only after other requests"
#define NOT_REPRODUCED "not reproduced"
#define NOT_TRIED "not tried alone"

struct diagnosis {
	struct prober *prober;
	struct source *source;
	uint64_t requests;
	struct reproducer reproducer;
	struct probe proof; /* the reproducer's latest run */
};

static bool shows(struct diagnosis *diagnosis, unsigned int threads, size_t repeat,
		  unsigned int flags)
{
	diagnosis->reproducer.threads = threads;
	diagnosis->reproducer.repeat = repeat;
	probe_clear(&diagnosis->proof);
	diagnosis->proof =
		probe_reproducer(diagnosis->prober, &diagnosis->reproducer, PROBE_FRESH | flags);
	return diagnosis->proof.error != NULL;
}

/* @p wanted, or as much of it as the latest probe's pace allows; never less than @p least. */
static size_t afford(const struct diagnosis *diagnosis, size_t wanted, size_t least)
{
	double round = diagnosis->proof.seconds * (double)diagnosis->reproducer.count /
		       diagnosis->reproducer.threads;

	return (size_t)fmax(fmin((double)wanted, LONG_SEARCH_SECONDS / round), (double)least);
}

static size_t race_repeat(unsigned int threads)
{
	return RACE_REPEAT + threads / 2;
}

/* Tries ever more elaborate circumstances. The reproducer is left in the first that fails. */
static bool reproduce(struct diagnosis *diagnosis, unsigned int flags)
{
	struct reproducer *reproducer = &diagnosis->reproducer;
	unsigned int threads = reproducer->source_list->settings->shape.threads;

	if (shows(diagnosis, 1, ALONE_REPEAT, flags))
		return true;
	reproducer_add_others(reproducer);
	for (uint64_t order = 0; order < SEQUENCE_ORDERS; order++) {
		reproducer->seed = reproducer->key.seed ^ order;
		if (shows(diagnosis, 1, SEQUENCE_REPEAT, flags))
			return true;
	}

	size_t history = afford(diagnosis, diagnosis->requests + 1, SEQUENCE_REPEAT);
	size_t patience = afford(diagnosis, LONG_SEARCH_REPEAT + threads, race_repeat(threads));

	/* Something that runs out, such as memory, takes as many requests as the run had made. */
	if ((threads > 1 && shows(diagnosis, threads, race_repeat(threads), flags)) ||
	    shows(diagnosis, 1, history, flags) ||
	    (threads > 1 && shows(diagnosis, threads, patience, flags)))
		return true;
	if (!diagnosis->prober->stopped)
		report_note(
			reproducer->source_list->report,
			"the search for what makes %s fail ended after %zu rounds on one thread and %zu on several; it had served %ju requests",
			diagnosis->source->result->name, history, threads > 1 ? patience : 0,
			(uintmax_t)diagnosis->requests);
	return false;
}

static void start_again(struct diagnosis *diagnosis)
{
	reproducer_clear(&diagnosis->reproducer);
	reproducer_init(&diagnosis->reproducer, diagnosis->prober->source_list, diagnosis->source,
			diagnosis->source->culprit);
}

static bool shrink_and_prove(struct diagnosis *diagnosis, enum rule rule, unsigned int flags)
{
	const struct reproducer *reproducer = &diagnosis->reproducer;
	bool has_room = hang_budget_has_room(reproducer->source_list->rig.timeout);

	shrink_request(diagnosis->prober, &diagnosis->reproducer, rule, flags);
	/* Nothing was cut, so the run that has just hung is the proof. */
	if (!has_room && rule == RULE_TIMEOUT)
		return true;
	return shows(diagnosis, reproducer->threads,
		     reproducer->repeat * (reproducer->threads > 1 ? RACE_MARGIN : 1),
		     PROBE_PATIENT);
}

/* Leaves a reproducer that has just failed in a fresh process, as its rerun command will run it. */
static bool find_reproducer(struct diagnosis *diagnosis, enum rule first_rule)
{
	if (!reproduce(diagnosis, 0))
		return false;

	enum rule rule = probe_find(&diagnosis->proof, first_rule) ? first_rule
								   : diagnosis->proof.error->rule;

	bool is_hang = rule == RULE_TIMEOUT;
	bool shown = shrink_and_prove(diagnosis, rule, is_hang ? PROBE_HASTY : 0);

	if (!shown && is_hang) {
		start_again(diagnosis);
		shown = reproduce(diagnosis, 0) && shrink_and_prove(diagnosis, rule, 0);
	}

	if (shown)
		return true;
	/* The cuts leaned on what earlier probes had left behind, or on their short timeout. */
	start_again(diagnosis);
	return reproduce(diagnosis, PROBE_PATIENT);
}

/* A name that no file has yet, and that no other shard will choose meanwhile. */
static char *choose_file(const struct stress_settings *settings, const struct source *source)
{
	char *stem = text_format("%s/%s-%ju", settings->save,
				 source->item ? source->item->file_name : source->workload->name,
				 (uintmax_t)settings->seed);

	if (settings->rig.shard.count)
		text_append(&stem, "-shard%ju", (uintmax_t)settings->rig.shard.index);

	char *file = text_format("%s.yaml", stem);

	for (int number = 2; access(file, F_OK) == 0; number++)
		text_replace(&file, "%s-%d.yaml", stem, number);
	free(stem);
	return file;
}

/* @return the file, or NULL with the cause in *error */
static char *save(const struct reproducer *reproducer, char **error)
{
	const struct stress_settings *settings = reproducer->source_list->settings;
	char *file = choose_file(settings, reproducer->source);

	if (file_make_dirs(settings->save) < 0)
		text_replace(error, "%s: %s", settings->save, strerror(errno));
	else if (reproducer_write(reproducer, file, error) == 0)
		return file;
	free(file);
	return NULL;
}

static void replace_text(char **text, const char *with)
{
	free(*text);
	*text = xstrdup(with);
}

/* The finding now speaks of the shrunk request, since that is the one that the user will open. */
static void adopt(struct finding *finding, const struct probe *proof)
{
	const struct finding *small = probe_find(proof, finding->rule);

	if (!small)
		return;
	/* A probe's wait may have been shorter than the one that found the hang. */
	if (finding->rule != RULE_TIMEOUT)
		replace_text(&finding->message, small->message);
	for (size_t i = 0; small->sides.count == finding->sides.count && i < small->sides.count;
	     i++)
		replace_text(&finding->sides.items[i].label, small->sides.items[i].label);
	replace_text(&finding->detail, small->detail);
	replace_text(&finding->hint, small->hint);
	json_decref(finding->attachments);
	finding->attachments = json_incref(small->attachments);
}

/* Says what the request was and what it has become, in the finding and in @p facts. */
static void describe_shrinking(const struct reproducer *reproducer, char **detail, json_t *facts)
{
	json_t *saved = json_array();
	char *sizes;

	json_object_set_new(facts, "sizes", reproducer_describe_first(reproducer, &sizes));
	if (sizes)
		text_append(detail, " (%s), saved as ", sizes);
	free(sizes);
	for (size_t i = 0; i < reproducer->count; i++) {
		json_array_append_new(saved, member_describe(&reproducer->members[i], &sizes));
		if (sizes)
			text_append(detail, "%s(%s)", i ? " and " : "", sizes);
		free(sizes);
	}
	json_object_set_new(facts, "saved_sizes", saved);
}

/* Takes @p facts, @p detail and @p rerun; the last may be NULL. */
static void set_verdict(const struct source *source, const char *verdict, json_t *facts,
			char *detail, char *rerun)
{
	struct result *result = source->result;
	struct finding *finding = findings_find_error(&result->findings);

	text_append(&finding->message, "; %s", verdict);
	if (finding->detail)
		text_append(&detail, "\n%s", finding->detail);
	free(finding->detail);
	finding->detail = detail;
	for (size_t i = 0; rerun && i < result->findings.count; i++) {
		if (result->findings.items[i].severity == SEVERITY_ERROR)
			replace_text(&result->findings.items[i].rerun, rerun);
	}
	free(rerun);

	json_object_set_new(facts, "verdict", json_string(verdict));
	json_object_set_new(facts, "thread", json_integer(source->culprit.thread));
	json_object_set_new(facts, "index", json_integer((json_int_t)source->culprit.index));
	if (!result->facts)
		result->facts = json_object();
	json_object_set_new(result->facts, "failure", facts);
}

static char *name_culprit(const struct source *source)
{
	return text_format("request %ju of thread %u", (uintmax_t)source->culprit.index,
			   source->culprit.thread);
}

static const char *judge(const struct diagnosis *diagnosis, bool shown)
{
	if (!shown)
		return diagnosis->prober->stopped ? NOT_TRIED : NOT_REPRODUCED;
	if (diagnosis->reproducer.threads > 1)
		return NEEDS_CONCURRENCY;
	return diagnosis->reproducer.count > 1 ? NEEDS_SEQUENCE : FAILS_ALONE;
}

/* A user's vector that needs no others is its own reproducer; anything else is saved. */
static void present(const struct diagnosis *diagnosis, bool shown)
{
	const struct reproducer *reproducer = &diagnosis->reproducer;
	const struct source *source = diagnosis->source;
	struct result *result = source->result;
	struct finding *finding = findings_find_error(&result->findings);
	bool is_own = !source_is_generated(source) && reproducer->count <= 1;
	char *error = NULL, *detail = name_culprit(source), *rerun = NULL;
	char *file = is_own ? xstrdup(result->file) : save(reproducer, &error);
	json_t *facts = json_pack("{s:o*}", "vector", json_text(file));

	if (source_is_generated(source)) {
		if (shown && reproducer->threads == 1)
			adopt(finding, &diagnosis->proof);
		if (!finding_is_in_kernel(finding))
			replace_text(&finding->where, file);
		describe_shrinking(reproducer, &detail, facts);
	}
	if (shown && file) {
		rerun = rerun_command_replay(reproducer, file,
					     is_own && source->item->shares_file ? result->name
										 : NULL);
		json_object_set_new(facts, "threads", json_integer(reproducer->threads));
		json_object_set_new(facts, "repeat", json_integer((json_int_t)reproducer->repeat));
	}
	set_verdict(source, judge(diagnosis, shown), facts, detail, rerun);
	if (error)
		result_set_trouble(result, TROUBLE_MACHINE, "cannot save the failing vector: %s",
				   error);
	free(error);
	free(file);
}

static bool harness_fails(struct prober *prober, const struct stress_settings *settings)
{
	struct probe probe = probe_harness(prober, settings, PROBE_FRESH | PROBE_PATIENT);
	bool fails = probe.error != NULL;

	probe_clear(&probe);
	return fails;
}

/* Its requests are its own affair, so there is nothing to shrink but the traffic. */
static void diagnose_harness(struct prober *prober, const struct source *source, uint64_t requests)
{
	const struct stress_settings *settings = prober->source_list->settings;
	struct stress_settings alone = probe_settings_alone(settings, &source->culprit);
	struct stress_settings serial = probe_settings_alone(settings, NULL);
	const char *verdict = settings->shape.threads > 1 ? NEEDS_CONCURRENCY : NEEDS_SEQUENCE;
	char *rerun = NULL;
	uint64_t start = clock_now();

	serial.shape.requests = requests + settings->shape.threads;
	serial.shape.duration = settings->shrink_seconds;
	if (harness_fails(prober, &alone)) {
		verdict = FAILS_ALONE;
		rerun = rerun_command_stress(&alone);
	} else if (settings->shape.threads > 1 && harness_fails(prober, &serial)) {
		verdict = NEEDS_SEQUENCE;
		serial.shape.duration = 0;
		rerun = rerun_command_stress(&serial);
	} else if (prober->stopped) {
		verdict = NOT_TRIED;
	} else if (settings->shape.threads > 1 &&
		   clock_seconds_since(start) >= settings->shrink_seconds) {
		report_note(
			prober->source_list->report,
			"the harness ran on one thread only until --shrink-time, so its failure may not need concurrency");
	}
	set_verdict(source, verdict, json_object(), name_culprit(source), rerun);
}

void diagnose(struct prober *prober, struct source *source, uint64_t requests)
{
	struct diagnosis diagnosis = {.prober = prober, .source = source, .requests = requests};

	if (!source->workload && !source->item) {
		diagnose_harness(prober, source, requests);
		return;
	}
	start_again(&diagnosis);

	bool shown =
		find_reproducer(&diagnosis, findings_find_error(&source->result->findings)->rule);

	if (!shown)
		start_again(&diagnosis);
	present(&diagnosis, shown);
	probe_clear(&diagnosis.proof);
	reproducer_clear(&diagnosis.reproducer);
}

bool diagnose_fails_among_others(struct prober *prober, const struct source *source,
				 struct stimulus_key key)
{
	unsigned int threads = prober->source_list->settings->shape.threads;
	struct diagnosis diagnosis = {.prober = prober};

	reproducer_init(&diagnosis.reproducer, prober->source_list, source, key);
	reproducer_add_others(&diagnosis.reproducer);
	shows(&diagnosis, threads, race_repeat(threads), 0);

	bool fails = diagnosis.proof.error != NULL;

	probe_clear(&diagnosis.proof);
	reproducer_clear(&diagnosis.reproducer);
	return fails;
}
