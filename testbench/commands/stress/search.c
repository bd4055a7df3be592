#include "config.h"

#include "testbench/commands/stress/search.h"

#include "testbench/commands/stress/drawn/keep.h"
#include "testbench/commands/stress/sim-sample.h"
#include "testbench/commands/stress/traffic-request.h"
#include "testbench/finding/kernel-findings.h"
#include "testbench/supervisor/sim-pass.h"
#include "util/interrupt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Of a vector's part of --duration. The traffic needs less, since it finds no new requests. */
#define SEARCH_SHARE 0.75
/* By default, however slow the model or the machine, and however many the vectors. */
#define LEAST_REQUESTS 64

struct searcher {
	struct source_list *source_list;
	struct prober *on_device;
	struct stress_settings settings;
	struct source_list list; /* of one source at a time, on the simulator */
	struct supervisor *supervisor;
	struct prober on_simulator;
	uint64_t requests, trials, kept; /* in all */
};

/* One drawn vector's search. */
struct search {
	struct source *source;
	struct source sampled; /* the same, with a result and an item of its own */
	struct item item;
	struct kept kept;
	struct search_state state;
	uint64_t requests, digest;
	bool has_ended; /* in an orderly way */
};

static bool is_searched(const struct source *source)
{
	return source->drawn && !source->retired && !source->item->has_faults;
}

static void set_pool(struct drawn *drawn, const struct recipe *recipes, size_t count,
		     uint64_t n_fresh)
{
	free((void *)drawn->pool.items);
	drawn->pool.items = count ? xmemdup(recipes, count * sizeof(*recipes)) : NULL;
	drawn->pool.count = count;
	drawn->pool.n_fresh = n_fresh;
}

/* Afterwards the source's pool is the failing request if there is one, and else the corpus. */
static void make_requests(struct searcher *searcher, struct search *search)
{
	struct stress_counters *counters = stress_counters_new();
	struct traffic_request request = {.settings = &searcher->settings,
					  .source_list = &searcher->list,
					  .supervisor = searcher->supervisor,
					  .so_far = counters,
					  .searches = true};
	struct drawn *drawn = search->source->drawn;
	const struct search_state *state = &search->state;

	set_pool(drawn, search->kept.recipes, search->kept.n_recipes, 0);
	if (traffic_request_run(&request)) {
		search->state = ((const struct stress_shm *)request.worker_shm->service)->search;
		search->requests = request.counters->sources->requests;
		search->digest = request.counters->sources->digest;
		search->has_ended = request.ending.kind == ENDING_DONE && !interrupt_signal();
	}
	if (request.crash.count)
		source_fail(&search->sampled,
			    &(struct stimulus_key){searcher->settings.seed, 0, search->requests},
			    &request.crash);
	if (search->sampled.has_culprit)
		set_pool(drawn, &state->latest, 1, 0);
	else
		set_pool(drawn, state->corpus.recipes, state->corpus.count, state->n_fresh);
	traffic_request_clear(&request);
	free(counters);
}

static bool has_symptom(const struct search *search)
{
	return search->sampled.has_culprit && !search->sampled.result->trouble &&
	       !findings_find_proven(&search->sampled.result->findings);
}

/* A known failure is left to the traffic, which knows on which devices it is expected. */
static bool fails_on_device(struct searcher *searcher, struct search *search)
{
	struct probe probe =
		probe_alone(searcher->on_device, search->source, search->sampled.culprit, 0);
	bool fails = probe.error != NULL;

	if (fails && !search->source->drawn->has_xfails)
		source_fail_request(search->source, search->sampled.culprit, &probe.findings);
	probe_clear(&probe);
	return fails;
}

static void start_again_without_values(struct searcher *searcher, struct search *search)
{
	struct source *sampled = &search->sampled;

	report_unchecked(
		searcher->source_list->report,
		"the values of %s on the simulator, where a request fails that passes on the device: %s",
		sampled->result->name, findings_find_error(&sampled->result->findings)->message);
	findings_clear(&sampled->result->findings);
	sampled->retired = sampled->has_culprit = false;
	sampled->drawn->ignores_symptoms = true;
	make_requests(searcher, search);
	sampled->drawn->ignores_symptoms = false;
	/* Only a crash gets here, which must not narrow the traffic to one request. */
	if (has_symptom(search) && !fails_on_device(searcher, search))
		set_pool(sampled->drawn, NULL, 0, 0);
}

static void keep(struct searcher *searcher, struct search *search)
{
	const struct corpus_summary *corpus = &search->state.corpus;
	struct source_list *source_list = searcher->source_list;
	struct result *result = search->source->result;
	struct model_error error = {0};

	if (!search->has_ended || search->sampled.retired || !corpus->count ||
	    search->state.n_given < search->kept.n_recipes) {
		report_note(source_list->report,
			    "%s is left as it was for %s, whose search failed or was too short",
			    search->kept.folder, result->name);
	} else if (kept_replace(&search->kept, &search->source->drawn->pool, corpus->n_covering,
				source_list->oracle, &error) < 0) {
		result_set_trouble(result, error.trouble, "%s", error.message);
	} else {
		searcher->kept += corpus->n_covering;
		json_object_set_new(json_object_get(result->facts, "search"), "kept",
				    json_integer((json_int_t)corpus->n_covering));
		if (!search->source->drawn->has_values)
			report_note(
				source_list->report,
				"without a model, the kept vectors expect no values: `clrig record` takes them from the device");
	}
	model_error_clear(&error);
}

static void take_result(struct searcher *searcher, struct search *search)
{
	struct source *source = search->source;
	struct result *result = source->result, *own = search->sampled.result;
	struct simulated *simulated = &source->item->simulated;

	searcher->requests += search->requests;
	searcher->trials += search->state.n_trials;
	simulated->xfail_kind = search->item.xfail_kind;
	simulated->xfail_reason = search->item.xfail_reason;
	if (own->trouble) {
		result->trouble = own->trouble;
		findings_merge(&result->findings, &own->findings);
	} else {
		sim_sample_take_result(source, &search->sampled, &searcher->on_simulator,
				       &(struct source_counters){.requests = search->requests});
	}
	source->retired |= own->trouble || findings_find_proven(&simulated->findings);
	if (source->retired)
		result->runs += MAX(search->requests, !own->trouble);
	if (search->state.corpus.was_full)
		report_unchecked(
			searcher->source_list->report,
			"the search of %s had room for only %d requests that did something new",
			result->name, CORPUS_MAX);
	if (!result->facts)
		result->facts = must(json_object());
	json_object_set_new(result->facts, "search",
			    json_pack("{s:I, s:I, s:o}", "requests", (json_int_t)search->requests,
				      "trials", (json_int_t)search->state.n_trials, "stimulus",
				      json_sprintf("%016" PRIx64, search->digest)));
}

static void search_source(struct searcher *searcher, struct source *source)
{
	const struct stress_settings *settings = &searcher->settings;
	struct search *search = xcalloc(1, sizeof(*search));
	char *name = xstrdup(source->item->file_name), *error = NULL;

	if (settings->rig.shard.count)
		text_append(&name, "-shard%ju", (uintmax_t)settings->rig.shard.index);
	search->source = source;
	search->sampled = *source;
	search->item = *source->item;
	search->sampled.item = &search->item;
	search->sampled.result =
		report_add(searcher->list.report, source->result->name, source->result->file);
	searcher->list.sources = &search->sampled;
	if (settings->keep &&
	    kept_open(&search->kept, settings->keep, source->result->file, name, &error) < 0)
		result_set_trouble(search->sampled.result, TROUBLE_MACHINE,
				   "cannot keep the vectors: %s", error);
	else
		make_requests(searcher, search);
	if (has_symptom(search) && !fails_on_device(searcher, search) && !interrupt_signal())
		start_again_without_values(searcher, search);
	take_result(searcher, search);
	if (settings->keep && !error)
		keep(searcher, search);
	kept_clear(&search->kept);
	free(search);
	free(error);
	free(name);
}

static void report_totals(const struct searcher *searcher)
{
	const char *folder = searcher->settings.keep;
	char *text = text_format("search: %ju request%s and %ju trial%s on the simulator",
				 (uintmax_t)searcher->requests, text_plural(searcher->requests),
				 (uintmax_t)searcher->trials, text_plural(searcher->trials));

	if (folder)
		text_append(&text, "; %ju vector%s kept in %s", (uintmax_t)searcher->kept,
			    text_plural(searcher->kept), folder);
	text_append(&text, "\n");
	report_set_section(searcher->source_list->report, "search",
			   json_pack("{s:I, s:I, s:I}", "requests", (json_int_t)searcher->requests,
				     "trials", (json_int_t)searcher->trials, "kept",
				     (json_int_t)searcher->kept),
			   text);
	free(text);
}

/* @return how many sources it has searched */
static size_t search_sources(struct searcher *searcher)
{
	struct source_list *source_list = searcher->source_list, *list = &searcher->list;
	size_t count = 0;

	list->report = report_new("simulator", 0, false);
	searcher->supervisor = supervisor_new(&list->rig, list->report);
	for (size_t i = 0; searcher->supervisor && i < source_list->count && !interrupt_signal();
	     i++) {
		if (!is_searched(&source_list->sources[i]))
			continue;
		search_source(searcher, &source_list->sources[i]);
		count++;
	}
	if (searcher->supervisor)
		supervisor_finish(searcher->supervisor, 1, NULL);
	if (searcher->requests)
		report_totals(searcher);
	prober_clear(&searcher->on_simulator);
	sim_pass_report(list->report, source_list->report);
	report_free(list->report);
	return count;
}

/* Says what judged each vector that has no model, and refuses one that nothing would. */
static void account_for_oracles(const struct source_list *source_list, bool has_searched)
{
	for (size_t i = 0; i < source_list->count; i++) {
		struct source *source = &source_list->sources[i];
		struct result *result = source->result;

		if (!source->drawn || source->drawn->has_model || result->trouble)
			continue;
		if (!has_searched && !source->drawn->has_values) {
			result_set_trouble(
				result, TROUBLE_INPUT,
				"%s has no model, so without the simulator nothing would check it",
				result->name);
			source->retired = true;
		} else if (!source->drawn->has_values) {
			report_unchecked(
				source_list->report,
				"the values of %s: it has no model, so the simulator's checks alone are the oracle",
				result->name);
		} else if (source->drawn->unchecked) {
			report_unchecked(
				source_list->report,
				"the values of %s in %s: it has no model, and they are written for one request",
				source->drawn->unchecked, result->name);
		}
	}
}

double search_run(struct source_list *source_list, struct prober *on_device)
{
	const struct stress_settings *settings = source_list->settings;
	const struct rig_settings *rig = &source_list->rig;
	struct searcher searcher = {source_list, on_device, *settings,
				    .on_simulator = {&searcher.list}};
	bool has_drawn = false, has_calls = false;
	size_t count = 0;

	for (size_t i = 0; i < source_list->count; i++) {
		has_drawn |= is_searched(&source_list->sources[i]);
		has_calls |= is_searched(&source_list->sources[i]) &&
			     source_list->sources[i].needs_driver;
	}
	if (has_drawn && (device_is_sim(rig->device) || device_is_sim(rig->second_device) ||
			  sim_pass_is_wanted(rig, source_list->report))) {
		searcher.list = (struct source_list){.settings = &searcher.settings,
						     .rig = sim_sample_get_settings(rig),
						     .count = 1,
						     .oracle = source_list->oracle,
						     .model_device = source_list->model_device};
		if (!has_calls)
			searcher.list.rig.driver = searcher.list.rig.firmware = NULL;
		searcher.settings.rig = searcher.list.rig;
		searcher.settings.fault_rate = 0;
		searcher.settings.shape = (struct traffic_shape){
			.threads = 1,
			.requests = howmany(settings->shape.requests, source_list->count),
			.duration = SEARCH_SHARE * settings->shape.duration /
				    (double)source_list->count,
			.least = settings->has_default_duration ? LEAST_REQUESTS : 0,
			.burst = 1,
			.cycles = 1};
		count = search_sources(&searcher);
	}
	account_for_oracles(source_list, count != 0);
	if (settings->keep && source_list->count && !interrupt_signal())
		report_demand(
			source_list->report, &(struct demand){"--keep", .met = count != 0},
			"--keep needs the simulator, and a vector with `vary`, or with `random` contents and a `model`");
	return (double)count * searcher.settings.shape.duration;
}
