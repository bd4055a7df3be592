#include "config.h"

#include "testbench/commands/stress/request-source.h"

#include "testbench/finding/kernel-findings.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/sweep/sweep-run.h"
#include "testbench/worker/symptom.h"
#include "testbench/worker/workload-vector.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

static void expect(const struct request_source *request_source,
		   const struct request_source_context *context, enum status_class status,
		   struct size_range sizes)
{
	coverage_expect(&context->counters->groups[request_source->group].coverage, status, sizes);
}

static void prepare_workload(struct request_source *request_source,
			     const struct request_source_context *context, const char *path,
			     char **error)
{
	struct rig *rig = context->rig;

	expect(request_source, context, STATUS_OK, context->sizes);
	request_source->needs_driver = !request_source->workload->add_steps;
	if (request_source->needs_driver)
		return;
	expect(request_source, context, STATUS_ERROR, context->sizes);
	request_source->firmware =
		workload_vector_load_firmware(request_source->workload, path, error);
	/* Built now, so that no request's time includes it. A failure shows in the first. */
	for (size_t i = 0; request_source->firmware && i < rig_count_devices(rig); i++)
		programs_get(rig_get_programs(rig), rig_get_device(rig, i),
			     &request_source->firmware->program);
}

static void send_review(const struct request_source *request_source, const struct fixture *fixture,
			struct findings *warnings)
{
	score_review(fixture_get_vector(fixture), warnings);
	fixture_review_arguments(fixture, NULL, warnings);
	item_send_findings(request_source->number, warnings);
}

/* The elements of its largest buffer, which is a size that the run can reach. */
static size_t expect_vector(const struct request_source *request_source,
			    const struct request_source_context *context,
			    const struct vector *vector)
{
	size_t size = 0;

	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (vector->buffers[i].array.count > size)
			size = vector->buffers[i].array.count;
	}
	expect(request_source, context,
	       vector->status || vector->any_failure ? STATUS_ERROR : STATUS_OK,
	       (struct size_range){size, size});
	return size;
}

void request_source_send_trouble(const struct request_source *request_source,
				 const struct model_error *trouble)
{
	bool is_machine = trouble->trouble == TROUBLE_MACHINE;

	SERVICE_REPLY(item_reply, .item = request_source->number,
		      .bad_input = is_machine ? NULL : trouble->message,
		      .machine_trouble = is_machine ? trouble->message : NULL,
		      .detail = trouble->log);
}

static bool prepare_drawn(struct request_source *request_source,
			  const struct request_source_context *context,
			  const struct stress_source *source, const struct vector *example)
{
	struct findings warnings = {0};
	struct model_error error = {0};

	request_source->ignores_symptoms = source->ignores_symptoms;
	request_source->drawn = (struct drawn_requests){
		.rig = context->rig,
		.example = example,
		.model_settings = &context->model_settings,
		.pool = {.seed = source->seed,
			 .items = source->recipes,
			 .count = source->n_recipes,
			 .n_fresh = source->n_fresh,
			 .threads = context->threads,
			 .shards = context->shard.count},
		.search = context->search,
	};

	struct vector *vector = drawn_requests_prepare(&request_source->drawn, &warnings, &error);
	struct fixture *fixture = vector ? fixture_new(context->rig, vector) : NULL;
	bool is_ready = vector != NULL;

	if (is_ready)
		send_review(request_source, fixture, &warnings);
	else
		request_source_send_trouble(request_source, &error);
	fixture_free(fixture);
	vector_free(vector);
	model_error_clear(&error);
	findings_clear(&warnings);
	return is_ready;
}

static void prepare_vector(struct request_source *request_source,
			   struct request_source_context *context,
			   const struct stress_source *source)
{
	const struct vector *vector = item_load(context->rig, &context->loaded_files,
						request_source->number, &source->place);
	struct findings warnings = {0};

	if (vector && vector->faults)
		SERVICE_REPLY(item_reply, .item = request_source->number,
			      .skip = "its `faults` need the device to themselves; replay it");
	if (!vector || vector->faults ||
	    (vector->is_drawn && !prepare_drawn(request_source, context, source, vector)))
		return;
	request_source->needs_driver = vector->call != NULL;
	request_source->fixture = fixture_new(context->rig, vector);
	if (vector->is_drawn)
		return;
	send_review(request_source, request_source->fixture, &warnings);
	request_source->size = expect_vector(request_source, context, vector);
	findings_clear(&warnings);
}

bool request_source_prepare(struct request_source *request_source,
			    struct request_source_context *context,
			    const struct stress_source *source)
{
	char *error = NULL;

	if (source->workload) {
		request_source->workload = workload_find(source->workload);
		prepare_workload(request_source, context, source->firmware, &error);
	} else if (source->place.file) {
		prepare_vector(request_source, context, source);
	} else {
		request_source->needs_driver = true;
		expect(request_source, context, STATUS_OK, (struct size_range){0, 0});
	}

	bool ready = !error && (request_source->workload || request_source->fixture ||
				request_source->needs_driver);

	if (error)
		SERVICE_REPLY(item_reply, .item = request_source->number, .bad_input = error);
	free(error);
	return ready;
}

void request_source_clear(struct request_source *request_source)
{
	drawn_requests_clear(&request_source->drawn);
	fixture_free(request_source->fixture);
	vector_free(request_source->firmware);
}

static uint64_t begin(const struct request_source_context *context, struct response *response)
{
	response->in_flight = COUNTER_GET(context->worker_shm->concurrency.now) + 1;
	return clock_now();
}

/* Runs and judges a vector, be it a user's or a generated one. @return the run's status */
static int check(const struct fixture *fixture, const struct request_source_context *context,
		 struct stimulus_key key, struct response *response)
{
	const struct vector *vector = fixture_get_vector(fixture);
	struct sweep_context sweep_context = {
		.subject = vector->name,
		.thread = key.thread,
		.threads = context->threads,
		.round = key.index,
		.sample = true,
	};
	struct outcome outcome;
	uint64_t start = begin(context, response);

	sweep_check(fixture, &sweep_context, &outcome, &response->findings);
	response->nanoseconds = clock_now() - start;

	int status = outcome.status;

	response->status = status ? STATUS_ERROR : STATUS_OK;
	response->work = outcome.simulated.work;
	outcome_clear(&outcome, vector);
	return status;
}

/* Forgives the status, but nothing else that the request did. */
static void excuse(struct response *response)
{
	struct findings *findings = &response->findings;

	response->excused = true;
	if (findings->count == 1 && findings->items[0].rule == RULE_WRONG_STATUS)
		findings_clear(findings);
}

static void request_workload(const struct request_source *request_source,
			     const struct request_source_context *context, struct stimulus_key key,
			     struct response *response)
{
	struct stimulus *stimulus = stimulus_choose(request_source->workload, key, context->sizes);
	size_t bytes = 0;
	int allowed_error;

	for (size_t i = 0; i < request_source->workload->n_ports; i++)
		bytes += stimulus_bytes(stimulus, i);
	rig_reserve(context->rig, bytes);
	stimulus_fill(stimulus);
	response->size = stimulus_count(stimulus, request_source->workload->result);
	response->hash = stimulus_hash(stimulus);

	struct vector *vector =
		workload_vector_new(stimulus, request_source->firmware, &allowed_error);
	struct fixture *fixture = fixture_new(context->rig, vector);

	stimulus_free(stimulus);
	if (check(fixture, context, key, response) == allowed_error && allowed_error)
		excuse(response);
	fixture_free(fixture);
	vector_free(vector);
	rig_release(context->rig, bytes);
}

static void request_vector(const struct request_source *request_source,
			   const struct request_source_context *context, struct stimulus_key key,
			   struct response *response)
{
	size_t bytes = fixture_count_bytes(request_source->fixture);

	response->size = request_source->size;
	rig_reserve(context->rig, bytes);
	check(request_source->fixture, context, key, response);
	rig_release(context->rig, bytes);
}

static void request_drawn(const struct request_source *request_source,
			  const struct request_source_context *context, struct stimulus_key key,
			  struct response *response)
{
	struct steering *steering = request_source->drawn.steering;
	struct findings *findings = &response->findings;
	struct vector *vector = drawn_requests_make(&request_source->drawn, key, &response->hash,
						    findings, &response->trouble);

	if (!vector)
		return;

	struct fixture *fixture = fixture_new(context->rig, vector);
	size_t bytes = fixture_count_bytes(fixture);

	response->size = expect_vector(request_source, context, vector);
	rig_reserve(context->rig, bytes);
	if (steering)
		steering_begin(steering);
	check(fixture, context, key, response);
	if (request_source->ignores_symptoms && findings_have_error(findings) &&
	    !findings_find_proven(findings))
		findings_clear(findings);
	if (steering)
		steering_end(steering, vector, response->work, !findings_have_error(findings));
	rig_release(context->rig, bytes);
	fixture_free(fixture);
	vector_free(vector);
}

static void request_harness(const struct request_source_context *context, struct stimulus_key key,
			    struct response *response)
{
	uint64_t start = begin(context, response);

	rig_take_turn(context->rig, 0);
	rig_listen(context->rig, 0, NULL);

	enum clrig_answer answer =
		plugin_call_harness(rig_get_plugin(context->rig), key, &response->findings);

	rig_collect(context->rig, 0, NULL, &response->findings);
	rig_end_turn(context->rig, 0);
	response->nanoseconds = clock_now() - start;
	if (answer == CLRIG_ANSWER_CLEAN_ERROR)
		symptom_show(SYMPTOM_ERROR);
}

void request_source_request(const struct request_source *request_source,
			    const struct request_source_context *context, struct stimulus_key key,
			    struct response *response)
{
	if (request_source->workload)
		request_workload(request_source, context, key, response);
	else if (request_source->drawn.example)
		request_drawn(request_source, context, key, response);
	else if (request_source->fixture)
		request_vector(request_source, context, key, response);
	else
		request_harness(context, key, response);
}
