#include "config.h"

#include "testbench/supervisor/batch-request.h"

#include "testbench/supervisor/crash-isolate.h"
#include "testbench/worker/batch.h"

#include <stdlib.h>

#define MAX_NAMED 8

/* Whether the results get nothing from it. */
static bool is_trial(const struct attempt *attempt)
{
	return attempt->probe_runs || attempt->only_loads_programs;
}

static struct batch_request make_request(const struct attempt *attempt)
{
	const struct campaign *campaign = attempt->campaign;
	struct batch_request request = {
		.task = campaign->task->name,
		.options = message_pack(campaign->task->options_type, campaign->options),

		.probe = attempt->probe_runs != 0,
		.only_loads_programs = attempt->only_loads_programs,
		.threads = attempt->threads,
		.seed = campaign->seed,
		.items = xcalloc(attempt->count, sizeof(*request.items)),
		.count = attempt->count,
	};

	for (size_t i = 0; i < attempt->count; i++) {
		const struct item *item = attempt->items[i];

		request.items[i] = (struct batch_item){
			.place = {item->result->file, item->result->name, item->entry},
			.file_name = item->file_name,
			.result = item->result_index,
			.first_round = item->result->runs,
			.runs = attempt->only_loads_programs ? 0 : attempt->probe_runs ?: item->remaining,
		};
	}
	return request;
}

static void on_reply(void *message, void *context)
{
	struct attempt *attempt = context;
	struct item_reply *reply = message;

	if (is_trial(attempt))
		findings_merge(&attempt->findings, &reply->findings);
	else if (reply->item < attempt->count)
		item_credit(attempt->items[reply->item], attempt->items[reply->item]->result,
			    reply);
}

/* The runs of each item, or 1 while it is being prepared. Release the result with free(). */
static unsigned int *count_in_flight(const struct attempt *attempt,
				     const struct worker_shm *worker_shm)
{
	unsigned int *runs = xcalloc(attempt->count + 1, sizeof(*runs));
	size_t count;
	struct suspect *suspects =
		suspects_list(worker_shm, attempt->threads, attempt->count, &count);

	for (size_t i = 0; i < count; i++)
		runs[suspects[i].item] += suspects[i].in_flight;
	runs[suspects_get_preparing(worker_shm, attempt->count)]++;
	free(suspects);
	return runs;
}

static void show_progress(const struct worker_shm *worker_shm, void *context)
{
	const struct attempt *attempt = context;
	const struct batch_counters *item_counters =
		((const struct batch_shm *)worker_shm->service)->items;
	uint64_t done = attempt->runs_done;
	size_t current = suspects_get_preparing(worker_shm, attempt->count) % attempt->count;

	for (size_t i = 0; i < attempt->count; i++)
		done += item_counters[i].runs;
	if (attempt->probe_runs)
		report_progress("trying %s alone", attempt->items[0]->result->name);
	else if (worker_shm->phase != PHASE_RUN)
		report_progress_of("preparing vectors", current, attempt->count);
	else
		report_progress_of(attempt->campaign->settings.is_sim_pass ? "runs on the simulator"
									   : "runs",
				   done, attempt->runs_planned);
}

/* Jobs are left out where the worker names their steps. */
static char *name_in_flight(const struct worker_shm *worker_shm, void *context)
{
	const struct attempt *attempt = context;
	unsigned int *in_flight = count_in_flight(attempt, worker_shm);
	char *names = NULL;
	size_t count = 0;

	for (size_t i = 0; i < attempt->count; i++) {
		const struct item *item = attempt->items[i];

		if (in_flight[i] && (item->is_call || !worker_shm->stuck[0]) && count++ < MAX_NAMED)
			text_append(
				&names, "%s%s%s", names ? ", " : "in flight: ", item->result->name,
				item->is_call && worker_shm->phase == PHASE_RUN ? " (run_driver)"
										: "");
	}
	if (count > MAX_NAMED)
		text_append(&names, " and %zu more", count - MAX_NAMED);
	free(in_flight);
	return names;
}

static void read_counters(struct attempt *attempt, const struct worker_shm *worker_shm)
{
	const struct batch_counters *item_counters =
		((const struct batch_shm *)worker_shm->service)->items;

	for (size_t i = 0; i < attempt->count; i++) {
		struct item *item = attempt->items[i];
		double seconds = (double)item_counters[i].nanoseconds / 1e9;
		size_t runs = item_counters[i].runs;

		attempt->was_running[i] = item_counters[i].is_running;
		attempt->seconds += seconds;
		if (is_trial(attempt))
			continue;
		item->result->runs += runs;
		item->result->seconds += seconds;
		/*
		 * A worker that finished gets no second try: the report asks after what it left
		 * out.
		 */
		item->remaining = attempt->ending.kind == ENDING_DONE || runs > item->remaining
					  ? 0
					  : item->remaining - runs;
	}
}

static struct worker_request address(struct attempt *attempt, struct batch_request *batch)
{
	return (struct worker_request){
		.type = &batch_request_type,
		.message = batch,
		.timeout = attempt->timeout,
		.reply_type = &item_reply_type,
		.on_reply = on_reply,
		.on_tick = show_progress,
		.describe = name_in_flight,
		.is_probe = is_trial(attempt),
		.is_sent = attempt->is_sent,
		.context = attempt,
	};
}

void attempt_send(struct attempt *attempt)
{
	struct batch_request batch = make_request(attempt);
	struct worker_request request = address(attempt, &batch);

	attempt->is_sent = supervisor_send(attempt->supervisor, &request);
	json_decref(batch.options);
	free(batch.items);
}

bool attempt_run(struct attempt *attempt)
{
	struct batch_request batch = make_request(attempt);
	struct worker_request request = address(attempt, &batch);
	const struct worker *worker =
		supervisor_ask(attempt->supervisor, &request, &attempt->ending);

	json_decref(batch.options);
	free(batch.items);
	if (!worker)
		return false;
	attempt->in_flight = count_in_flight(attempt, worker_get_shm(worker));
	attempt->was_running = xcalloc(attempt->count, sizeof(*attempt->was_running));
	read_counters(attempt, worker_get_shm(worker));
	if (attempt->ending.kind == ENDING_INTERRUPT)
		return false;
	if (attempt->ending.kind != ENDING_DONE)
		worker_explain(worker, attempt->ending, BLAME_UNKNOWN, &attempt->crash);
	return true;
}

void attempt_clear(struct attempt *attempt)
{
	findings_clear(&attempt->findings);
	findings_clear(&attempt->crash);
	free(attempt->was_running);
	free(attempt->in_flight);
}
