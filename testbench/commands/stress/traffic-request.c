#include "config.h"

#include "testbench/commands/stress/traffic-request.h"

#include "testbench/supervisor/crash-isolate.h"

#include <stdlib.h>

/* After Ctrl-C, for the requests in flight. */
#define GRACE_SECONDS 3

static struct stress_request *make_request(const struct traffic_request *traffic_request)
{
	const struct stress_settings *settings = traffic_request->settings;
	const struct source_list *list = traffic_request->source_list;
	const struct stress_counters *so_far = traffic_request->so_far;
	struct stress_request *request = xcalloc(1, sizeof(*request));

	request->shape = settings->shape;
	request->sizes = settings->sizes;
	request->shard = settings->rig.shard;
	request->seed = settings->seed;
	request->searches = traffic_request->searches;
	request->model_timeout = settings->rig.timeout;
	request->model_device = list->model_device;
	request->has_only = settings->only != NULL;
	if (settings->only)
		request->only = *settings->only;
	for (const struct source *source = list->sources; source < list->sources + list->count;
	     source++) {
		struct stress_source *sent = PUSH(request->sources, request->n_sources);

		*sent = (struct stress_source){.group = source->group,
					       .retired = so_far && source->retired,
					       .workload = source->workload ? source->workload->name
									    : NULL,
					       .firmware = source->firmware_file};
		if (source->item)
			sent->place = (struct vector_place){
				source->result->file, source->result->name, source->item->entry};
		if (source->drawn) {
			sent->recipes = source->drawn->pool.items;
			sent->n_recipes = source->drawn->pool.count;
			sent->seed = source->drawn->pool.seed;
			sent->n_fresh = source->drawn->pool.n_fresh;
			sent->ignores_symptoms = source->drawn->ignores_symptoms;
		}
	}
	if (!so_far)
		return request;
	request->fault_rate = settings->fault_rate;
	request->elapsed = so_far->elapsed;
	request->cycle = so_far->cycle;
	for (size_t i = 0; i < settings->shape.threads; i++)
		request->turns[i] = so_far->turns[i];
	return request;
}

static void on_reply(void *message, void *context)
{
	struct traffic_request *traffic_request = context;
	struct item_reply *reply = message;

	if (traffic_request->so_far)
		source_list_credit(traffic_request->source_list, reply);
	else if (reply->has_key)
		findings_merge(&traffic_request->failures, &reply->findings);
}

static void show_progress(const struct worker_shm *worker_shm, void *context)
{
	const struct traffic_request *traffic_request = context;
	const struct traffic_shape *shape = &traffic_request->settings->shape;
	const struct stress_counters *counters =
		(const struct stress_counters *)worker_shm->service;
	double seconds = (double)counters->elapsed / 1e9;
	uint64_t requests = stress_counters_count_requests(counters, shape->threads) +
			    stress_counters_count_requests(traffic_request->so_far, shape->threads);
	char *text = text_format("%.0f", seconds);

	if (shape->duration > 0)
		text_append(&text, " of %g", shape->duration);
	text_append(&text, " s, %ju", (uintmax_t)requests);
	if (shape->requests && !traffic_request->settings->rig.shard.count)
		text_append(&text, " of %ju", (uintmax_t)shape->requests);
	if (seconds > 0 && traffic_request->searches)
		report_progress("%s on the simulator: %s requests",
				traffic_request->source_list->sources->result->name, text);
	else if (seconds > 0)
		report_progress("%s requests, %.0f a second, %u in flight", text,
				(double)requests / seconds, worker_shm->concurrency.now);
	else
		report_progress("preparing");
	free(text);
}

static char *name_in_flight(const struct worker_shm *worker_shm, void *context)
{
	const struct traffic_request *traffic_request = context;
	const struct stress_settings *settings = traffic_request->settings;
	const struct source_list *list = traffic_request->source_list;
	size_t count, preparing = suspects_get_preparing(worker_shm, list->count);
	struct suspect *oldest =
		suspects_list(worker_shm, settings->shape.threads, list->count, &count);
	char *text = NULL;

	if (count && oldest->in_flight) {
		const struct source *source = &list->sources[oldest->item];
		const char *call =
			settings->rig.harness ? " (clrig_harness_request)" : " (run_driver)";

		text = text_format("in flight: %s%s, request %ju of thread %u",
				   source->result->name, source->needs_driver ? call : "",
				   (uintmax_t)oldest->index, oldest->thread);
	} else if (worker_shm->phase == PHASE_PREPARE && preparing < list->count) {
		text = text_format("in flight: %s", list->sources[preparing].result->name);
	}
	free(oldest);
	return text;
}

bool traffic_request_run(struct traffic_request *traffic_request)
{
	struct stress_request *message = make_request(traffic_request);
	struct worker_request request = {
		.type = &stress_request_type,
		.message = message,
		.timeout = traffic_request->settings->rig.timeout,
		.grace = GRACE_SECONDS,

		.is_probe = !traffic_request->so_far,
		.describe = name_in_flight,
		.reply_type = &item_reply_type,
		.on_reply = on_reply,
		.on_tick = traffic_request->so_far ? show_progress : NULL,
		.context = traffic_request,
	};

	const struct worker *worker =
		supervisor_ask(traffic_request->supervisor, &request, &traffic_request->ending);

	free(message->sources);
	free(message);
	if (!worker)
		return false;
	traffic_request->worker_shm = worker_get_shm(worker);
	traffic_request->counters =
		(const struct stress_counters *)traffic_request->worker_shm->service;
	if (traffic_request->ending.kind == ENDING_DONE ||
	    traffic_request->ending.kind == ENDING_INTERRUPT)
		return true;
	worker_explain(worker, traffic_request->ending,
		       traffic_request->settings->rig.harness ? BLAME_DRIVER : BLAME_UNKNOWN,
		       &traffic_request->crash);
	return true;
}

void traffic_request_clear(struct traffic_request *traffic_request)
{
	findings_clear(&traffic_request->failures);
	findings_clear(&traffic_request->crash);
}
