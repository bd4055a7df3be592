#include "config.h"

#include "testbench/commands/stress/request-source.h"

#include "testbench/commands/stress/workload-vector.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/service.h"
#include "testbench/worker/sweep/sweep-run.h"
#include "testbench/worker/symptom.h"
#include "testbench/worker/vector-conditions.h"
#include "util/clock.h"
#include "util/json-path.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

void feed_tell(const struct feed *feed, const char *key, json_t *value)
{
	service_send(json_pack("{s:I, s:o}", "source", (json_int_t)feed->number, key, value));
}

static void expect(const struct feed *feed, const struct feed_context *context,
		   enum status_class status, struct size_range sizes)
{
	coverage_expect(&context->tally->groups[feed->group].coverage, status, sizes);
}

static void prepare_workload(struct feed *feed, const struct feed_context *context,
			     const char *path, char **error)
{
	struct rig *rig = context->rig;

	expect(feed, context, STATUS_OK, context->sizes);
	feed->needs_driver = !feed->workload->add_steps;
	if (feed->needs_driver)
		return;
	expect(feed, context, STATUS_ERROR, context->sizes);
	feed->firmware = wrap_load_firmware(feed->workload, path, error);
	/* Built now, so that no request's time includes it. A failure shows in the first. */
	for (size_t i = 0; feed->firmware && i < rig_count_devices(rig); i++)
		programs_get(rig_get_programs(rig), rig_get_device(rig, i),
			     &feed->firmware->program);
}

static bool tell_skip(const struct feed *feed, const struct rig *rig, const struct vector *vector)
{
	char *reason = vector->faults
			       ? xstrdup("its `faults` need the device to themselves; replay it")
			       : terms_get_skip(rig, vector);

	if (!reason)
		return false;
	feed_tell(feed, "skip", json_text(reason));
	free(reason);
	return true;
}

static void tell_xfail(const struct feed *feed, const struct rig *rig, const struct vector *vector)
{
	json_t *xfail = terms_get_xfail(rig, vector);

	if (xfail)
		feed_tell(feed, "xfail", xfail);
}

static void tell_review(const struct feed *feed, const struct vector *vector)
{
	struct findings warnings = {0};

	score_review(vector, &warnings);
	fixture_review_arguments(feed->fixture, NULL, &warnings);
	if (warnings.count)
		feed_tell(feed, "findings", findings_to_json(&warnings));
	findings_clear(&warnings);
}

static void prepare_vector(struct feed *feed, struct feed_context *context, const char *path,
			   const json_t *source, char **error)
{
	char *name = json_path_value(json_object_get(source, "name"));
	size_t entry = json_get_count(source, "entry");
	const struct vector *vector = shelf_get(&context->shelf, path, entry, name, error);

	free(name);
	if (!vector || tell_skip(feed, context->rig, vector))
		return;
	tell_xfail(feed, context->rig, vector);
	feed->needs_driver = vector->call != NULL;
	feed->fixture = fixture_new(context->rig, vector);
	tell_review(feed, vector);
	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (vector->buffers[i].array.count > feed->size)
			feed->size = vector->buffers[i].array.count;
	}
	expect(feed, context, vector->status || vector->any_failure ? STATUS_ERROR : STATUS_OK,
	       (struct size_range){feed->size, feed->size});
}

bool feed_prepare(struct feed *feed, struct feed_context *context, const json_t *source)
{
	const char *workload = json_get_text(source, "workload");
	char *path = json_path_value(json_object_get(source, "file"));
	char *error = NULL;

	if (workload) {
		feed->workload = workload_find(workload);
		prepare_workload(feed, context, path, &error);
	} else if (json_object_get(source, "entry")) {
		prepare_vector(feed, context, path, source, &error);
	} else {
		feed->harness = harness_load(path, context->board, &error);
		expect(feed, context, STATUS_OK, (struct size_range){0, 0});
	}

	bool ready = !error && (feed->workload || feed->fixture || feed->harness);

	if (error)
		feed_tell(feed, "bad_input", json_text(error));
	free(error);
	free(path);
	return ready;
}

void feed_clear(struct feed *feed)
{
	harness_free(feed->harness);
	fixture_free(feed->fixture);
	vector_free(feed->firmware);
}

static uint64_t begin(const struct feed_context *context, struct response *response)
{
	response->in_flight = TALLY_GET(context->board->concurrency.now) + 1;
	return clock_now();
}

/* Runs and judges a vector, be it a user's or a generated one. @return the run's status */
static int check(const struct fixture *fixture, const struct feed_context *context,
		 struct stimulus_key key, struct response *response)
{
	const struct vector *vector = fixture_get_vector(fixture);
	struct occasion occasion = {
		.subject = vector->name,
		.thread = key.thread,
		.threads = context->threads,
		.round = key.index,
		.sample = true,
	};
	struct outcome outcome;
	uint64_t start = begin(context, response);

	ways_check(fixture, &occasion, &outcome, &response->findings);
	response->nanoseconds = clock_now() - start;

	int status = outcome.status;

	response->status = status ? STATUS_ERROR : STATUS_OK;
	outcome_clear(&outcome, vector);
	return status;
}

/* Forgives the status, but nothing else that the request did. */
static void excuse(struct response *response)
{
	struct findings *findings = &response->findings;

	response->excused = true;
	if (findings->count == 1 && strcmp(findings->items[0].kind, "wrong-status") == 0)
		findings_clear(findings);
}

static void request_workload(const struct feed *feed, const struct feed_context *context,
			     struct stimulus_key key, struct response *response)
{
	struct stimulus *stimulus = stimulus_choose(feed->workload, key, context->sizes);
	size_t bytes = 0;
	int allowed_error;

	for (size_t i = 0; i < feed->workload->n_ports; i++)
		bytes += stimulus_bytes(stimulus, i);
	rig_reserve(context->rig, bytes);
	stimulus_fill(stimulus);
	response->size = stimulus_count(stimulus, feed->workload->result);
	response->hash = stimulus_hash(stimulus);

	struct vector *vector = wrap_stimulus(stimulus, feed->firmware, &allowed_error);
	struct fixture *fixture = fixture_new(context->rig, vector);

	stimulus_free(stimulus);
	if (check(fixture, context, key, response) == allowed_error && allowed_error)
		excuse(response);
	fixture_free(fixture);
	vector_free(vector);
	rig_release(context->rig, bytes);
}

static void request_vector(const struct feed *feed, const struct feed_context *context,
			   struct stimulus_key key, struct response *response)
{
	size_t bytes = fixture_count_bytes(feed->fixture);

	response->size = feed->size;
	rig_reserve(context->rig, bytes);
	check(feed->fixture, context, key, response);
	rig_release(context->rig, bytes);
}

static void request_harness(const struct feed *feed, const struct feed_context *context,
			    struct stimulus_key key, struct response *response)
{
	uint64_t start = begin(context, response);

	rig_take_turn(context->rig, 0);
	rig_listen(context->rig, 0);

	enum clrig_answer answer = harness_request(feed->harness, key, &response->findings);

	rig_collect(context->rig, 0, NULL, &response->findings);
	rig_end_turn(context->rig, 0);
	response->nanoseconds = clock_now() - start;
	if (answer == CLRIG_ANSWER_CLEAN_ERROR)
		symptom_show(SYMPTOM_ERROR);
}

void feed_request(const struct feed *feed, const struct feed_context *context,
		  struct stimulus_key key, struct response *response)
{
	if (feed->workload)
		request_workload(feed, context, key, response);
	else if (feed->fixture)
		request_vector(feed, context, key, response);
	else
		request_harness(feed, context, key, response);
}
