#include "config.h"

#include "testbench/commands/stress/stress-service.h"

#include "testbench/commands/stress/request-source.h"
#include "testbench/protocol/control-block.h"
#include "testbench/worker/executor.h"
#include "testbench/worker/oclgrind-skip.h"
#include "testbench/worker/symptom.h"
#include "util/clock.h"
#include "util/digest.h"
#include "util/large.h"
#include "util/process-info.h"

#include <stdlib.h>
#include <unistd.h>

/* Pools and allocators have filled by then. A shorter run warms up for a share of its length. */
#define WARM_UP_SECONDS 20
#define WARM_UP_SHARE (1.0 / 3)

static MESSAGE_TYPE(recipe);
static MESSAGE_TYPE(stress_source, MESSAGE_POINTER(stress_source, workload),
		    MESSAGE_POINTER(stress_source, firmware),
		    MESSAGE_POINTER(stress_source, place.file),
		    MESSAGE_POINTER(stress_source, place.name),
		    MESSAGE_ARRAY(stress_source, recipes, n_recipes, recipe));
MESSAGE_TYPE(stress_request, MESSAGE_ARRAY(stress_request, sources, n_sources, stress_source),
	     MESSAGE_POINTER(stress_request, model_device));

struct server {
	const struct stress_request *request;
	struct request_source_context context;
	struct traffic_generator traffic;

	struct request_source *sources; /* those that take turns */
	size_t count;
	struct run_control *faults; /* NULL without --fault-rate */
	atomic_size_t active;	    /* how many of them have not been retired */
	atomic_uint busy;	    /* threads that are in a request */
};

/* @return whether this call was the first */
static bool retire(struct server *server, struct request_source *request_source)
{
	if (atomic_exchange(&request_source->retired, true))
		return false;
	server->active--;
	return true;
}

static void measure(struct footprint *footprint, uint64_t at)
{
	footprint->bytes = process_get_resident(getpid());
	footprint->at = at;
}

/* Whether the run has reached a @p share of its duration or of its requests. */
static bool has_reached(const struct server *server, unsigned int thread, double seconds,
			double share)
{
	const struct traffic_shape *shape = &server->traffic.shape;
	uint64_t next =
		COUNTER_GET(server->context.counters->turns[thread]) * shape->threads + thread;

	return (shape->duration > 0 && seconds >= share * shape->duration) ||
	       (shape->requests && (double)next >= share * (double)shape->requests);
}

/* The end is measured as the first thread finishes, while the others still hold their memory. */
static void note_progress(struct server *server, unsigned int thread)
{
	struct stress_counters *counters = server->context.counters;
	uint64_t elapsed = clock_now() - server->traffic.origin;
	double seconds = (double)elapsed / 1e9;

	COUNTER_SET(counters->elapsed, elapsed);
	if (!COUNTER_GET(counters->warm.at) &&
	    (seconds >= WARM_UP_SECONDS || has_reached(server, thread, seconds, WARM_UP_SHARE)))
		measure(&counters->warm, elapsed);
	if (!COUNTER_GET(counters->end.at) && has_reached(server, thread, seconds, 1))
		measure(&counters->end, elapsed);
}

static bool has_new_warning(struct request_source *source, const struct findings *findings)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		bits |= UINT64_C(1)
			<< rng_derive(digest_text(0, finding->where), finding->rule) % 64;
	}
	return bits & ~COUNTER_GET(source->warned) &&
	       bits & ~atomic_fetch_or(&source->warned, bits);
}

/* One cause fails many requests, so only a source's first failure is told. */
static void send_findings(struct server *server, struct request_source *source,
			  struct stimulus_key key, const struct findings *findings)
{
	if (oclgrind_get_skip(findings)) {
		if (retire(server, source))
			item_send_findings(source->number, findings);
	} else if (!findings_have_error(findings)) {
		if (has_new_warning(source, findings))
			item_send_findings(source->number, findings);
	} else if (retire(server, source)) {
		SERVICE_REPLY(item_reply, .item = source->number, .findings = *findings,
			      .has_key = true, .key = key);
	}
}

static void count(struct stress_counters *counters, const struct request_source *request_source,
		  const struct traffic_turn *turn, const struct response *response)
{
	struct source_counters *source = &counters->sources[request_source->number];
	struct group_counters *group = &counters->groups[request_source->group];

	COUNTER_ADD(source->requests, 1);
	COUNTER_ADD(source->nanoseconds, response->nanoseconds);
	COUNTER_ADD(source->excused, response->excused);
	COUNTER_ADD(source->faulted, response->faulted);
	COUNTER_ADD(source->digest, response->hash);
	COUNTER_ADD(counters->threads[turn->thread].requests, 1);
	COUNTER_ADD(counters->threads[turn->thread].nanoseconds, response->nanoseconds);
	latency_record(&group->latency, turn->late + response->nanoseconds);
	if (!findings_have_error(&response->findings) && !response->faulted)
		coverage_record(&group->coverage, response->status, response->size,
				response->in_flight);
}

static const char *name_request_source(const struct request_source *request_source)
{
	if (request_source->workload)
		return request_source->workload->name;
	return request_source->fixture ? fixture_get_vector(request_source->fixture)->name
				       : "harness";
}

/* A driver may serve requests together, so a fault on any thread may rightly fail this one. */
static void judge_with_faults(const struct request_source *source, struct response *response)
{
	const struct vector *vector = source->fixture ? fixture_get_vector(source->fixture) : NULL;
	bool missed_error =
		vector && (vector->status || vector->any_failure) && response->status == STATUS_OK;
	struct findings *findings = &response->findings;

	if (!missed_error && findings->count == 1 && findings->items->rule == RULE_WRONG_STATUS) {
		response->faulted = true;
		findings_clear(findings);
	}
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];

		if (finding->rule == RULE_WRONG_OUTPUT || finding->rule == RULE_UNWRITTEN_OUTPUT) {
			finding_set_rule(finding, RULE_FALSE_SUCCESS);
			text_append(&finding->message, ", while an OpenCL call was made to fail");
		}
	}
}

static uint64_t count_faults(const struct server *server)
{
	return server->faults ? server->faults->faults.firings : 0;
}

static void make_request(struct server *server, const struct traffic_turn *turn)
{
	unsigned int thread = turn->thread;
	struct request_source *source = &server->sources[turn->source];
	struct stress_counters *counters = server->context.counters;
	struct stimulus_key key = {server->request->seed, thread,
				   shard_get_unit(server->request->shard, turn->index)};

	if (server->request->has_only)
		key = server->request->only;

	uint64_t earlier_faults = count_faults(server);
	struct response response = {0};
	struct request request = {
		.worker_shm = server->context.worker_shm,
		.name = name_request_source(source),
		.shows_index = true,
		.shown_thread = key.thread,
		.notes = &server->context.worker_shm->in_flight.threads[thread],
		.item = source->number,
		.index = key.index,
		.calls_driver = source->needs_driver,
	};

	request_begin(&request);
	COUNTER_ADD(counters->sources[source->number].begun, 1);
	COUNTER_ADD(server->busy, 1);
	request_source_request(source, &server->context, key, &response);
	if (count_faults(server) != earlier_faults) {
		COUNTER_SET(counters->faults, count_faults(server));
		judge_with_faults(source, &response);
	}
	request_answered(&request, 0, findings_have_error(&response.findings));
	if (response.findings.count)
		send_findings(server, source, key, &response.findings);
	if (!response.trouble.message)
		count(counters, source, turn, &response);
	else if (retire(server, source))
		request_source_send_trouble(source, &response.trouble);
	COUNTER_ADD(server->busy, -1);
	request_end(&request);
	note_progress(server, thread);
	findings_clear(&response.findings);
	model_error_clear(&response.trouble);
}

static bool take_turn(unsigned int thread, uint64_t turn_in_cycle, void *context)
{
	struct server *server = context;
	struct traffic_turn turn;

	if (!traffic_await_turn(&server->traffic, thread, turn_in_cycle == 0, &turn))
		return false;
	if (!COUNTER_GET(server->sources[turn.source].retired))
		make_request(server, &turn);
	return true;
}

static uint64_t get_lifetime(unsigned int thread, void *context)
{
	return traffic_get_lifetime(&((const struct server *)context)->traffic, thread);
}

static bool go_on(void *context)
{
	struct server *server = context;
	struct worker_shm *worker_shm = server->context.worker_shm;

	/* A pause in the traffic is no hang. */
	if (!COUNTER_GET(server->busy))
		worker_shm_tick(worker_shm);
	return !COUNTER_GET(worker_shm->stop) && COUNTER_GET(server->active);
}

/* Retires whatever needs the driver or the harness. */
static void fail_driver_sources(struct server *server, const struct findings *findings,
				bool unusable)
{
	const char *skip = oclgrind_get_skip(findings);

	for (size_t i = 0; i < server->count; i++) {
		struct request_source *request_source = &server->sources[i];

		if (!request_source->needs_driver || !retire(server, request_source))
			continue;
		if (unusable || skip)
			SERVICE_REPLY(item_reply, .item = request_source->number, .skip = skip,
				      .bad_input = unusable ? findings->items[0].message : NULL);
	}
	if (!unusable && !skip)
		item_send_findings(ITEM_DRIVER, findings);
}

static void start_driver(struct server *server)
{
	struct findings findings = {0};
	enum driver_state state = DRIVER_READY;

	for (size_t i = 0; state == DRIVER_READY && i < server->count; i++) {
		const struct request_source *request_source = &server->sources[i];

		if (request_source->needs_driver && !request_source->retired)
			state = rig_start_driver(server->context.rig, &findings);
	}
	if (state == DRIVER_FAILED)
		symptom_show(SYMPTOM_ERROR);
	if (state != DRIVER_READY)
		fail_driver_sources(server, &findings, state == DRIVER_UNUSABLE);
	findings_clear(&findings);
}

static void stop_driver(struct server *server)
{
	struct findings findings = {0};

	rig_stop_driver(server->context.rig, &findings);

	if (findings.count)
		fail_driver_sources(server, &findings, false);
	findings_clear(&findings);
}

static void fail_all_sources(struct server *server, const char *cause)
{
	for (size_t i = 0; i < server->count; i++) {
		if (retire(server, &server->sources[i]))
			SERVICE_REPLY(item_reply, .item = server->sources[i].number,
				      .machine_trouble = cause);
	}
}

/* The run's clock stands still while the driver starts and stops. */
static void run_cycle(struct server *server)
{
	struct stress_counters *counters = server->context.counters;
	struct traffic_generator *traffic = &server->traffic;

	start_driver(server);
	worker_shm_enter(server->context.worker_shm, PHASE_RUN);
	traffic_begin_cycle(traffic, counters->cycle, clock_now() - counters->elapsed);
	rig_arm(server->context.rig, server->faults);
	executor_run(&(struct executor){.worker_shm = server->context.worker_shm,
					.threads = traffic->shape.threads,
					.take_turn = take_turn,
					.get_lifetime = traffic->shape.churn ? get_lifetime : NULL,
					.context = server});
	rig_disarm(server->context.rig, server->faults);
	counters->elapsed = clock_now() - traffic->origin;
	counters->cycle++;

	if (!counters->end.at && (counters->cycle == traffic->shape.cycles || !go_on(server)))
		measure(&counters->end, counters->elapsed);
	stop_driver(server);
}

/* A source that has failed keeps its turns, so that the others get the same requests as ever. */
static void prepare_request_sources(struct server *server)
{
	server->sources = xcalloc(server->request->n_sources, sizeof(*server->sources));
	rig_enter_scratch(server->context.rig, false);
	for (size_t i = 0; i < server->request->n_sources; i++) {
		const struct stress_source *source = &server->request->sources[i];
		struct request_source *request_source = &server->sources[server->count];
		bool retired = source->retired;

		*request_source = (struct request_source){
			.number = i, .group = source->group, .retired = retired};
		server->context.worker_shm->in_flight.preparing = i + 1;
		worker_shm_enter(server->context.worker_shm, PHASE_PREPARE);
		if (!retired && !request_source_prepare(request_source, &server->context, source)) {
			request_source_clear(request_source);
			continue;
		}
		server->count++;
		server->active += !retired;
	}
}

/*
 * Shards take turns at rounds, in each of which every thread makes one request of every source.
 * @return false if the run's requests are used up before this shard's first round
 */
static bool take_share(struct server *server)
{
	struct traffic_shape *shape = &server->traffic.shape;
	uint64_t round = shape->threads * server->count, whole = shape->requests;

	if (!whole || !round)
		return true;
	shape->requests = shard_count_units(server->request->shard, whole / round) * round +
			  (shard_owns(server->request->shard, whole / round) ? whole % round : 0);
	return shape->requests != 0;
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const void *message)
{
	const struct stress_request *request = message;
	struct stress_counters *counters = (struct stress_counters *)worker_shm->service;
	struct traffic_shape shape = request->shape;
	struct server server = {
		.request = request,
		.context = {.rig = rig,
			    .worker_shm = worker_shm,
			    .sizes = request->sizes,
			    .threads = shape.threads,
			    .counters = counters,
			    .search = request->searches
					      ? &((struct stress_shm *)worker_shm->service)->search
					      : NULL,
			    .shard = request->shard,
			    .model_settings = {.device = request->model_device,
					       .timeout = request->model_timeout},
			    .loaded_files = {.load_flags = LOAD_DRAWN}},
		.traffic = {.shape = shape,
			    .turns = counters->turns,
			    .go_on = go_on,
			    .context = &server},
	};

	large_keep_freed(shape.threads);
	counters->elapsed = request->elapsed;
	counters->cycle = request->cycle;
	for (size_t i = 0; i < shape.threads; i++)
		counters->turns[i] = request->turns[i];
	prepare_request_sources(&server);
	server.traffic.n_sources = server.count;
	if (request->fault_rate > 0)
		server.faults =
			rig_plan_faults(rig, &(struct fault_plan){.rate = request->fault_rate,
								  .seed = request->seed});
	if (request->fault_rate > 0 && !server.faults)
		fail_all_sources(&server, RIG_CANNOT_INJECT_FAULTS);

	bool has_share = take_share(&server);

	counters->planned = server.traffic.shape.requests;
	while (has_share && counters->cycle < shape.cycles && go_on(&server))
		run_cycle(&server);

	for (size_t i = 0; i < server.count; i++)
		request_source_clear(&server.sources[i]);
	free(server.sources);
	free(server.faults);
	loaded_files_clear(&server.context.loaded_files);
}

const struct service stress_service = {.request_type = &stress_request_type, .run = serve};
