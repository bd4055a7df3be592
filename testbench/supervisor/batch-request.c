#include "config.h"

#include "testbench/supervisor/batch-request.h"

#include "testbench/worker/batch.h"
#include "util/json.h"

#include <stdlib.h>

#define MAX_NAMED 8

static json_t *make_request(const struct attempt *attempt)
{
	const struct campaign *campaign = attempt->campaign;
	json_t *items = json_array();

	for (size_t i = 0; i < attempt->count; i++) {
		const struct item *item = attempt->items[i];
		size_t runs = attempt->probe_runs ? attempt->probe_runs : item->remaining;

		json_array_append_new(
			items,
			json_pack("{s:s, s:o, s:o, s:I, s:I, s:I, s:I}", "file_name",
				  item->file_name, "file", json_path(item->result->file), "name",
				  json_path(item->result->name), "entry", (json_int_t)item->entry,
				  "result", (json_int_t)item->result_index, "round",
				  (json_int_t)item->result->runs, "runs", (json_int_t)runs));
	}
	return json_pack("{s:s, s:s, s:O*, s:b, s:i, s:I, s:o}", "service", batch_service.name,
			 "task", campaign->task->name, "parameters", campaign->parameters, "probe",
			 attempt->probe_runs != 0, "threads", attempt->threads, "seed",
			 (json_int_t)campaign->seed, "items", items);
}

static void add_findings(struct findings *into, const json_t *array)
{
	struct findings fresh = {0};

	findings_from_json(&fresh, array);
	findings_merge(into, &fresh);
	findings_clear(&fresh);
}

static void credit_message(struct item *item, const json_t *message)
{
	struct result *result = item->result;
	const json_t *xfail = json_object_get(message, "xfail");
	json_t *facts = json_object_get(message, "facts");

	add_findings(&result->findings, json_object_get(message, "findings"));
	if (facts && !result->facts)
		result->facts = json_object();
	if (facts)
		json_object_update_recursive(result->facts, facts);
	if (xfail && !item->xfail_reason) {
		item->xfail_kind = xstrdup(json_get_text(xfail, "kind"));
		item->xfail_reason = xstrdup(json_get_text(xfail, "reason"));
	}
	if (json_get_text(message, "skip") && !result->skipped)
		result->skipped = xstrdup(json_get_text(message, "skip"));
	if (json_get_text(message, "bad_input") && !result->trouble)
		result_set_trouble(result, TROUBLE_INPUT, "%s",
				   json_get_text(message, "bad_input"));
	if (json_get_text(message, "machine_trouble") && !result->trouble)
		result_set_trouble(result, TROUBLE_MACHINE, "%s",
				   json_get_text(message, "machine_trouble"));
	if (result->skipped || result->trouble)
		item->remaining = 0;
}

static void on_message(const json_t *message, void *context)
{
	struct attempt *attempt = context;
	size_t index = json_get_count(message, "item");

	if (attempt->probe_runs)
		add_findings(&attempt->findings, json_object_get(message, "findings"));
	else if (index < attempt->count)
		credit_message(attempt->items[index], message);
}

static void show_progress(const struct worker_shm *worker_shm, void *context)
{
	const struct attempt *attempt = context;
	const struct batch_tally *tallies = ((const struct batch_shm *)worker_shm->service)->items;
	uint64_t done = attempt->runs_done;
	size_t current = 0;

	for (size_t i = 0; i < attempt->count; i++) {
		done += tallies[i].runs;
		current = tallies[i].in_flight ? i : current;
	}
	if (attempt->probe_runs)
		report_progress("trying %s alone", attempt->items[0]->result->name);
	else if (worker_shm->phase != PHASE_RUN)
		report_progress("preparing vector %zu of %zu", current + 1, attempt->count);
	else
		report_progress("%ju of %ju runs", (uintmax_t)done,
				(uintmax_t)attempt->runs_planned);
}

/* Jobs are left out where the worker names their steps. */
static char *name_in_flight(const struct worker_shm *worker_shm, void *context)
{
	const struct attempt *attempt = context;
	const struct batch_tally *tallies = ((const struct batch_shm *)worker_shm->service)->items;
	char *names = NULL;
	size_t count = 0;

	for (size_t i = 0; i < attempt->count; i++) {
		const struct item *item = attempt->items[i];

		if (tallies[i].in_flight && (item->is_call || !worker_shm->stuck[0]) &&
		    count++ < MAX_NAMED)
			text_append(
				&names, "%s%s%s", names ? ", " : "in flight: ", item->result->name,
				item->is_call && worker_shm->phase == PHASE_RUN ? " (run_driver)"
										: "");
	}
	if (count > MAX_NAMED)
		text_append(&names, " and %zu more", count - MAX_NAMED);
	return names;
}

static void read_tallies(struct attempt *attempt, const struct worker_shm *worker_shm)
{
	const struct batch_tally *tallies = ((const struct batch_shm *)worker_shm->service)->items;

	for (size_t i = 0; i < attempt->count; i++) {
		struct item *item = attempt->items[i];
		double seconds = (double)tallies[i].nanoseconds / 1e9;
		size_t runs = tallies[i].runs;

		attempt->in_flight[i] = tallies[i].in_flight;
		attempt->was_running[i] = tallies[i].is_running;
		attempt->seconds += seconds;
		if (attempt->probe_runs)
			continue;
		item->result->runs += runs;
		item->result->seconds += seconds;
		/* A worker that finished gets no second try: the report asks after what it left
		 * out. */
		item->remaining = attempt->ending.kind == ENDING_DONE || runs > item->remaining
					  ? 0
					  : item->remaining - runs;
	}
}

bool attempt_run(struct attempt *attempt)
{
	struct worker_request request = {
		.body = make_request(attempt),
		.timeout = attempt->timeout,
		.on_message = on_message,
		.on_tick = show_progress,
		.describe = name_in_flight,
		.is_probe = attempt->probe_runs != 0,
		.context = attempt,
	};
	const struct worker *worker =
		supervisor_ask(attempt->supervisor, &request, &attempt->ending);

	json_decref(request.body);
	attempt->in_flight = xcalloc(attempt->count, sizeof(*attempt->in_flight));
	attempt->was_running = xcalloc(attempt->count, sizeof(*attempt->was_running));
	if (!worker)
		return false;
	read_tallies(attempt, worker_get_worker_shm(worker));
	if (attempt->ending.kind == ENDING_INTERRUPT)
		return false;
	if (attempt->ending.kind != ENDING_DONE)
		worker_explain(worker, attempt->ending, BLAME_UNKNOWN, &attempt->death);
	return true;
}

void attempt_clear(struct attempt *attempt)
{
	findings_clear(&attempt->findings);
	findings_clear(&attempt->death);
	free(attempt->was_running);
	free(attempt->in_flight);
}
