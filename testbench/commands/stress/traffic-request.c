#include "config.h"

#include "testbench/commands/stress/traffic-request.h"

#include "testbench/commands/stress/stress-service.h"
#include "testbench/worker/harness-plugin.h"

#include <stdlib.h>

/* After Ctrl-C, for the requests in flight. */
#define GRACE_SECONDS 3

static json_t *describe_source(const struct traffic_request *traffic_request,
			       const struct source *source)
{
	json_t *object;

	if (source->workload)
		object = json_pack("{s:s, s:o*}", "workload", source->workload->name, "file",
				   json_path(source->firmware_file));
	else if (source->item)
		object = json_pack("{s:o, s:I, s:o}", "file", json_path(source->result->file),
				   "entry", (json_int_t)source->item->entry, "name",
				   json_path(source->result->name));
	else
		object = json_pack("{s:o}", "file",
				   json_path(traffic_request->source_list->harness_library));
	json_object_set_new(object, "group", json_integer((json_int_t)source->group));
	json_object_set_new(object, "retired",
			    json_boolean(traffic_request->so_far && source->retired));
	return object;
}

static void add_position(json_t *request, const struct tally *so_far, unsigned int threads)
{
	json_t *turns = json_array();

	for (size_t i = 0; i < threads; i++)
		json_array_append_new(turns, json_integer((json_int_t)so_far->turns[i]));
	json_object_set_new(request, "turns", turns);
	json_object_set_new(request, "elapsed", json_integer((json_int_t)so_far->elapsed));
	json_object_set_new(request, "cycle", json_integer((json_int_t)so_far->cycle));
}

static json_t *make_request(const struct traffic_request *traffic_request)
{
	const struct stress_settings *settings = traffic_request->settings;
	const struct traffic_shape *shape = &settings->shape;
	json_t *sources = json_array();
	json_t *request = must(
		json_pack("{s:s, s:i, s:I, s:f, s:f, s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "service",
			  stress_service.name, "threads", shape->threads, "requests",
			  (json_int_t)shape->requests, "duration", shape->duration, "rate",
			  shape->rate, "burst", (json_int_t)shape->burst, "churn",
			  (json_int_t)shape->churn, "cycles", (json_int_t)shape->cycles, "seed",
			  (json_int_t)settings->seed, "min_size", (json_int_t)settings->sizes.min,
			  "max_size", (json_int_t)settings->sizes.max, "sources", sources));

	for (size_t i = 0; i < traffic_request->source_list->count; i++)
		json_array_append_new(sources,
				      describe_source(traffic_request,
						      &traffic_request->source_list->sources[i]));
	json_object_set_new(request, "shard",
			    json_pack("[I, I]", (json_int_t)settings->rig.shard.index,
				      (json_int_t)settings->rig.shard.count));
	if (settings->only)
		json_object_set_new(request, "only",
				    json_pack("[i, I]", settings->only->thread,
					      (json_int_t)settings->only->index));
	if (traffic_request->so_far) {
		add_position(request, traffic_request->so_far, shape->threads);
		json_object_set_new(request, "fault_rate", json_real(settings->fault_rate));
	}
	return request;
}

static void keep_message(const json_t *message, void *context)
{
	struct traffic_request *traffic_request = context;

	json_array_append_new(traffic_request->messages, json_deep_copy(message));
}

static void show_progress(const struct worker_shm *worker_shm, void *context)
{
	const struct traffic_request *traffic_request = context;
	const struct traffic_shape *shape = &traffic_request->settings->shape;
	const struct tally *tally = (const struct tally *)worker_shm->service;
	double seconds = (double)tally->elapsed / 1e9;
	uint64_t requests = tally_count_requests(tally, shape->threads) +
			    tally_count_requests(traffic_request->so_far, shape->threads);
	char *text = text_format("%.0f", seconds);

	if (shape->duration > 0)
		text_append(&text, " of %g", shape->duration);
	text_append(&text, " s, %ju", (uintmax_t)requests);
	if (shape->requests && !traffic_request->settings->rig.shard.count)
		text_append(&text, " of %ju", (uintmax_t)shape->requests);
	if (seconds > 0)
		report_progress("%s requests, %.0f a second, %u in flight", text,
				(double)requests / seconds, worker_shm->concurrency.now);
	else
		report_progress("preparing");
	free(text);
}

static const char *name_harness_call(enum phase phase)
{
	if (phase == PHASE_DRIVER_INIT)
		return "clrig_harness_setup";
	if (phase == PHASE_DRIVER_SHUTDOWN)
		return "clrig_harness_teardown";
	return phase == PHASE_RUN ? "clrig_harness_request" : "loading";
}

/* The oldest request is where a hang began. */
static char *name_in_flight(const struct worker_shm *worker_shm, void *context)
{
	const struct traffic_request *traffic_request = context;
	const struct tally *tally = (const struct tally *)worker_shm->service;
	const struct request_note *oldest = NULL;
	unsigned int thread = 0;

	for (unsigned int i = 0; i < traffic_request->settings->shape.threads; i++) {
		const struct request_note *note = &tally->threads[i].in_flight;

		if (note->time && (!oldest || note->time < oldest->time)) {
			oldest = note;
			thread = i;
		}
	}

	uint64_t number = oldest ? oldest->source : tally->preparing;

	if (number >= traffic_request->source_list->count ||
	    (!oldest && worker_shm->phase != PHASE_PREPARE && !traffic_request->settings->harness))
		return NULL;

	const struct source *source = &traffic_request->source_list->sources[number];
	char *text = text_format("in flight: %s", source->result->name);

	if (traffic_request->settings->harness)
		text_append(&text, " (%s)", name_harness_call(worker_shm->phase));
	else if (oldest && source->needs_driver)
		text_append(&text, " (run_driver)");
	if (oldest)
		text_append(&text, ", request %ju of thread %u", (uintmax_t)oldest->index, thread);
	return text;
}

bool traffic_request_run(struct traffic_request *traffic_request)
{
	struct worker_request request = {
		.body = make_request(traffic_request),
		.timeout = traffic_request->settings->rig.timeout,
		.grace = GRACE_SECONDS,
		.has_host_code = traffic_request->settings->harness != NULL,
		.is_probe = !traffic_request->so_far,
		.describe = name_in_flight,
		.on_message = keep_message,
		.on_tick = traffic_request->so_far ? show_progress : NULL,
		.context = traffic_request,
	};

	traffic_request->messages = json_array();

	const struct worker *worker =
		supervisor_ask(traffic_request->supervisor, &request, &traffic_request->ending);

	json_decref(request.body);
	if (!worker)
		return false;
	traffic_request->tally = (const struct tally *)worker_get_worker_shm(worker)->service;
	if (traffic_request->ending.kind == ENDING_DONE ||
	    traffic_request->ending.kind == ENDING_INTERRUPT)
		return true;
	if (traffic_request->settings->harness)
		harness_explain(worker, traffic_request->ending, &traffic_request->death);
	else
		worker_explain(worker, traffic_request->ending, BLAME_UNKNOWN,
			       &traffic_request->death);
	return true;
}

void traffic_request_clear(struct traffic_request *traffic_request)
{
	json_decref(traffic_request->messages);
	findings_clear(&traffic_request->death);
}
