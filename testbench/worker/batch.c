#include "config.h"

#include "testbench/worker/batch.h"

#include "host/run-order.h"
#include "testbench/supervisor/fault-environment.h"
#include "testbench/worker/builders.h"
#include "testbench/worker/loaded-files.h"
#include "testbench/worker/oclgrind-skip.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/stall.h"
#include "testbench/worker/task.h"
#include "testbench/worker/timeline-stamp.h"
#include "testbench/worker/vector-conditions.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/large.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct batch_item {
	size_t index, result, first_round;
	const char *file_name;
	struct fixture *fixture;
	uint64_t first_card; /* the runs that threads share are the cards up to the next item's */
	uint64_t lone_runs;  /* those that need the process to themselves */
};

struct batch {
	struct rig *rig;
	struct worker_shm *worker_shm;
	struct batch_tally *tallies;
	const struct task *task;
	const json_t *parameters;
	bool probe, rehearsal;
	unsigned int threads;
	uint64_t seed;
	struct batch_item *items; /* those that are ready */
	size_t count;
	uint64_t cards;
	enum driver_state driver;
	struct findings driver_findings;
};

/* Outlasts a batch, since a large file takes several. */
static struct loaded_files loaded_files;

static const struct task *const *tasks;

void batch_offer_tasks(const struct task *const *list)
{
	tasks = list;
}

static void tell(size_t index, const char *key, json_t *value)
{
	service_send(json_pack("{s:I, s:o}", "item", (json_int_t)index, key, value));
}

static void tell_findings(size_t index, const struct findings *findings)
{
	const char *skip = oclgrind_get_skip(findings);

	if (skip)
		tell(index, "skip", json_text(skip));
	else if (findings->count)
		tell(index, "findings", findings_to_json(findings));
}

static bool is_skipped(const struct batch *batch, size_t index, const struct vector *vector)
{
	char *reason = terms_get_skip(batch->rig, vector);

	if (!reason)
		return false;
	tell(index, "skip", json_text(reason));
	free(reason);
	return true;
}

static void tell_xfail(const struct batch *batch, size_t index, const struct vector *vector)
{
	json_t *xfail = terms_get_xfail(batch->rig, vector);

	if (xfail)
		tell(index, "xfail", xfail);
}

static bool driver_is_ready(struct batch *batch, size_t index)
{
	if (batch->driver == DRIVER_READY) {
		batch->driver = rig_start_driver(batch->rig, &batch->driver_findings);
		rig_enter_scratch(batch->rig, false);
	}
	if (batch->driver == DRIVER_UNUSABLE)
		tell(index, "bad_input", json_text(batch->driver_findings.items[0].message));
	else
		tell_findings(index, &batch->driver_findings);
	return batch->driver == DRIVER_READY;
}

static const struct vector *load_item(size_t index, const json_t *item)
{
	char *file = json_path_value(json_object_get(item, "file"));
	char *name = json_path_value(json_object_get(item, "name"));
	char *error = NULL;
	const struct vector *vector =
		loaded_files_get(&loaded_files, file, json_get_count(item, "entry"), name, &error);

	if (!vector)
		tell(index, "bad_input", json_text(error));
	free(error);
	free(name);
	free(file);
	return vector;
}

static void prepare(struct batch *batch, size_t index, const json_t *item,
		    const struct vector *vector)
{
	if (vector->faults && !injector_find_control(batch->rig)) {
		tell(index, "machine_trouble", json_text(INJECTOR_MISSING));
		return;
	}
	tell_xfail(batch, index, vector);
	if (vector->call && !driver_is_ready(batch, index))
		return;
	*PUSH(batch->items, batch->count) = (struct batch_item){
		.index = index,
		.result = json_get_count(item, "result"),
		.first_round = json_get_count(item, "round"),
		.file_name = json_get_text(item, "file_name"),
		.fixture = fixture_new(batch->rig, vector),
		.first_card = batch->cards,
		.lone_runs = vector->faults ? json_get_count(item, "runs") : 0,
	};
	batch->cards += vector->faults ? 0 : json_get_count(item, "runs");
}

/* Should the worker die before the mark is lifted, that item is the suspect. */
static void mark_item(const struct batch *batch, size_t index, bool is_at_work)
{
	batch->tallies[index].in_flight = is_at_work;
	worker_shm_enter(batch->worker_shm, PHASE_PREPARE);
}

static void prepare_all(struct batch *batch, const json_t *items)
{
	size_t count = json_array_size(items);
	const struct vector **vectors = xcalloc(count, sizeof(*vectors));
	struct backlog *backlog = backlog_new(batch->rig, batch->task->name);

	for (size_t i = 0; i < count; i++) {
		mark_item(batch, i, true);
		vectors[i] = load_item(i, json_array_get(items, i));
		if (vectors[i] && is_skipped(batch, i, vectors[i]))
			vectors[i] = NULL;
		if (vectors[i] && !batch->rehearsal)
			backlog_add(backlog, vectors[i], json_array_get(items, i));
		mark_item(batch, i, false);
	}
	backlog_finish(backlog, batch->worker_shm);
	for (size_t i = 0; i < count; i++) {
		mark_item(batch, i, true);
		if (vectors[i])
			prepare(batch, i, json_array_get(items, i), vectors[i]);
		mark_item(batch, i, false);
	}
	free(vectors);
}

static void rehearse(const struct fixture *fixture)
{
	struct outcome outcome;

	fixture_run(fixture, NULL, POISON_FIRST, &outcome);
	outcome_clear(&outcome, fixture_get_vector(fixture));
}

static const struct batch_item *item_of_card(const struct batch *batch, uint64_t card)
{
	size_t low = 0, high = batch->count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (batch->items[middle].first_card <= card)
			low = middle;
		else
			high = middle;
	}
	return &batch->items[low];
}

static void run_item(const struct batch *batch, const struct batch_item *item, uint64_t run,
		     unsigned int thread)
{
	struct batch_tally *tally = &batch->tallies[item->index];
	size_t bytes = fixture_count_bytes(item->fixture);
	struct trial trial = {
		.fixture = item->fixture,
		.parameters = batch->parameters,
		.probe = batch->probe,
		.result = item->result,
		.file_name = item->file_name,
		.round = item->first_round + run,
		.thread = thread,
		.threads = item->lone_runs ? 1 : (unsigned int)MIN(batch->cards, batch->threads),
	};

	rig_reserve(batch->rig, bytes);
	tally->in_flight++;
	stall_set_flag(&tally->is_running);

	struct stamp stamp = stamp_begin(thread, "%s", fixture_get_vector(item->fixture)->name);
	uint64_t start = clock_now();

	if (batch->rehearsal)
		rehearse(item->fixture);
	else
		batch->task->run(&trial);
	tally->nanoseconds += clock_now() - start;
	if (!batch->probe)
		stamp_count(stamp);
	stamp_end(stamp, 0, findings_have_error(&trial.findings));

	/* Before the run counts: a crash in between must not leave it looking like a pass. */
	tell_findings(item->index, &trial.findings);
	if (trial.facts)
		tell(item->index, "facts", trial.facts);
	if (trial.machine_trouble)
		tell(item->index, "machine_trouble", json_text(trial.machine_trouble));
	stall_set_flag(NULL);
	tally->is_running = false;
	tally->runs++;
	tally->in_flight--;
	rig_release(batch->rig, bytes);
	worker_shm_tick(batch->worker_shm);
	findings_clear(&trial.findings);
	free(trial.machine_trouble);
}

static void run_thread(unsigned int thread, void *context)
{
	const struct batch *batch = context;

	for (uint64_t position = thread; position < batch->cards; position += batch->threads) {
		uint64_t card = deal_card(batch->seed, batch->cards, position);
		const struct batch_item *item = item_of_card(batch, card);

		run_item(batch, item, card - item->first_card, thread);
	}
}

/* A fault strikes whichever call comes, so no other run may be in flight. */
static void run_lone_items(const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		for (uint64_t run = 0; run < batch->items[i].lone_runs; run++)
			run_item(batch, &batch->items[i], run, 0);
	}
}

static void run_threads(struct batch *batch)
{
	rig_enter_scratch(batch->rig, true);
	worker_shm_enter(batch->worker_shm, PHASE_RUN);

	int error = host_run_watched(batch->threads, run_thread, service_on_lost_thread, batch);

	if (error) {
		char *cause =
			text_format("cannot start %u threads: %s", batch->threads, strerror(error));

		for (size_t i = 0; i < batch->count; i++)
			tell(batch->items[i].index, "machine_trouble", json_text(cause));
		free(cause);
	}
}

static const struct task *find_task(const json_t *request)
{
	const char *name = json_get_text(request, "task");

	for (size_t i = 0; tasks[i]; i++) {
		if (strcmp(tasks[i]->name, name) == 0)
			return tasks[i];
	}
	abort(); /* the supervisor is this same program, so a task is missing from the table */
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const json_t *request)
{
	struct batch batch = {
		.rig = rig,
		.worker_shm = worker_shm,
		.tallies = ((struct batch_shm *)worker_shm->service)->items,
		.task = find_task(request),
		.parameters = json_object_get(request, "parameters"),
		.probe = json_is_true(json_object_get(request, "probe")),
		.rehearsal = json_is_true(json_object_get(request, "rehearsal")),
		.threads = (unsigned int)json_get_count(request, "threads"),
		.seed = json_get_count(request, "seed"),
	};

	large_keep_freed(batch.threads);
	rig_enter_scratch(rig, false);
	loaded_files.load_flags = batch.task->load_flags;
	prepare_all(&batch, json_object_get(request, "items"));
	run_threads(&batch);
	run_lone_items(&batch);

	for (size_t i = 0; i < batch.count; i++)
		fixture_free(batch.items[i].fixture);
	free(batch.items);
	findings_clear(&batch.driver_findings);
	programs_sweep(rig_get_programs(rig));
	loaded_files_keep_last(&loaded_files);
}

static void finish(void)
{
	loaded_files_clear(&loaded_files);
}

const struct service batch_service = {"batch", serve, finish};
