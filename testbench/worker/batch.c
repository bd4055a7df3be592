#include "config.h"

#include "testbench/worker/batch.h"

#include "host/run-order.h"
#include "testbench/worker/executor.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/stall.h"
#include "util/large.h"

#include <stdlib.h>
#include <sys/param.h>

static MESSAGE_TYPE(batch_item, MESSAGE_POINTER(batch_item, place.file),
		    MESSAGE_POINTER(batch_item, place.name),
		    MESSAGE_POINTER(batch_item, file_name));
MESSAGE_TYPE(batch_request, MESSAGE_POINTER(batch_request, task),
	     MESSAGE_POINTER(batch_request, options),
	     MESSAGE_ARRAY(batch_request, items, count, batch_item));

struct ready_item {
	size_t index; /* in the request */
	struct fixture *fixture;
	uint64_t first_run; /* its shared runs are numbered from here to the next item's */
	uint64_t lone_runs; /* those that need the process to themselves */
};

struct batch {
	struct rig *rig;
	struct worker_shm *worker_shm;
	struct batch_counters *item_counters;
	const struct batch_request *request;
	const struct task *task;
	void *options;

	struct ready_item *items;
	size_t count;
	uint64_t shared_runs;
	enum driver_state driver;
	struct findings driver_findings;
};

/* Outlasts a batch, since a large file takes several. */
static struct loaded_files loaded_files;

static const struct task *const *offered_tasks;
static batch_precompiler *precompiler;

void batch_set_up(const struct task *const *tasks, batch_precompiler *precompile)
{
	offered_tasks = tasks;
	precompiler = precompile;
}

static bool driver_is_ready(struct batch *batch, size_t index)
{
	if (batch->driver == DRIVER_READY) {
		batch->driver = rig_start_driver(batch->rig, &batch->driver_findings);
		rig_enter_scratch(batch->rig, false);
	}
	if (batch->driver == DRIVER_UNUSABLE)
		SERVICE_REPLY(item_reply, .item = index,
			      .bad_input = batch->driver_findings.items[0].message);
	else
		item_send_findings(index, &batch->driver_findings);
	return batch->driver == DRIVER_READY;
}

static void prepare(struct batch *batch, size_t index, const struct vector *vector)
{
	size_t runs = batch->request->items[index].runs;
	bool has_faults = vector->faults && !batch->task->ignores_faults;

	if (batch->request->only_loads_programs &&
	    programs_is_cold(rig_get_programs(batch->rig), rig_get_device(batch->rig, 0),
			     &vector->program))
		return;
	if (has_faults && !rig_can_inject_faults(batch->rig)) {
		SERVICE_REPLY(item_reply, .item = index,
			      .machine_trouble = RIG_CANNOT_INJECT_FAULTS);
		return;
	}

	if (vector->call && !driver_is_ready(batch, index))
		return;
	*PUSH(batch->items, batch->count) = (struct ready_item){
		.index = index,
		.fixture = (batch->task->judges ? fixture_new_to_judge : fixture_new)(batch->rig,
										      vector),
		.first_run = batch->shared_runs,
		.lone_runs = has_faults ? runs : 0,
	};
	batch->shared_runs += has_faults ? 0 : runs;
}

/* Should the worker die before the mark is lifted, that item is the suspect. */
static void mark_item(const struct batch *batch, size_t index, bool is_at_work)
{
	batch->worker_shm->in_flight.preparing = is_at_work ? index + 1 : 0;
	worker_shm_enter(batch->worker_shm, PHASE_PREPARE);
}

static void prepare_all(struct batch *batch)
{
	const struct batch_request *request = batch->request;
	const struct vector **vectors = xcalloc(request->count, sizeof(*vectors));

	for (size_t i = 0; i < request->count; i++) {
		mark_item(batch, i, true);
		vectors[i] = item_load(batch->rig, &loaded_files, i, &request->items[i].place);
		mark_item(batch, i, false);
	}
	if (!request->only_warms_caches && !request->only_loads_programs)
		precompiler(batch->rig, batch->worker_shm, request, vectors);
	for (size_t i = 0; i < request->count; i++) {
		mark_item(batch, i, true);
		if (vectors[i])
			prepare(batch, i, vectors[i]);
		mark_item(batch, i, false);
	}
	free(vectors);
}

static void warm_caches(const struct fixture *fixture)
{
	struct outcome outcome;

	fixture_run(fixture, NULL, POISON_FIRST, &outcome);
	outcome_clear(&outcome, fixture_get_vector(fixture));
}

static const struct ready_item *item_of_run(const struct batch *batch, uint64_t run)
{
	size_t low = 0, high = batch->count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (batch->items[middle].first_run <= run)
			low = middle;
		else
			high = middle;
	}
	return &batch->items[low];
}

static void run_item(const struct batch *batch, const struct ready_item *item, uint64_t run,
		     unsigned int thread)
{
	const struct batch_item *planned = &batch->request->items[item->index];
	struct batch_counters *counters = &batch->item_counters[item->index];
	const struct vector *vector = fixture_get_vector(item->fixture);
	size_t bytes = fixture_count_bytes(item->fixture);
	struct task_run task_run = {
		.fixture = item->fixture,
		.options = batch->options,
		.probe = batch->request->probe,
		.result = planned->result,
		.entry = planned->place.entry,
		.file_name = planned->file_name,
		.round = planned->first_round + run,
		.thread = thread,
		.threads = item->lone_runs
				   ? 1
				   : (unsigned int)MIN(batch->shared_runs, batch->request->threads),
	};
	struct request request = {
		.worker_shm = batch->worker_shm,
		.name = vector->name,
		.shown_thread = thread,
		.counts_toward_latency = !task_run.probe,
		.notes = &batch->worker_shm->in_flight.threads[thread],
		.item = item->index,
		.index = run,
		.calls_driver = vector->call != NULL,
	};

	rig_reserve(batch->rig, bytes);
	stall_set_flag(&counters->is_running);
	request_begin(&request);
	if (batch->request->only_warms_caches)
		warm_caches(item->fixture);
	else
		batch->task->run(&task_run);
	request_answered(&request, 0, findings_have_error(&task_run.findings));
	counters->nanoseconds += request.nanoseconds;
	item_send_findings(item->index, &task_run.findings);
	if (task_run.facts || task_run.machine_trouble)
		SERVICE_REPLY(item_reply, .item = item->index, .facts = task_run.facts,
			      .machine_trouble = task_run.machine_trouble);
	stall_set_flag(NULL);
	counters->is_running = false;
	counters->runs++;
	request_end(&request);
	rig_release(batch->rig, bytes);
	findings_clear(&task_run.findings);
	json_decref(task_run.facts);
	free(task_run.machine_trouble);
}

static bool take_turn(unsigned int thread, uint64_t turn, void *context)
{
	const struct batch *batch = context;
	uint64_t position = turn * batch->request->threads + thread;

	if (position >= batch->shared_runs)
		return false;

	uint64_t run = run_order_get(batch->request->seed, batch->shared_runs, position);
	const struct ready_item *item = item_of_run(batch, run);

	run_item(batch, item, run - item->first_run, thread);
	return true;
}

/* A fault is injected into whichever call comes, so no other run may be in flight. */
static void run_lone_items(const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		for (uint64_t run = 0; run < batch->items[i].lone_runs; run++)
			run_item(batch, &batch->items[i], run, 0);
	}
}

static const struct task *find_task(const char *name)
{
	for (const struct task *const *task = offered_tasks; *task; task++) {
		if (text_equal((*task)->name, name))
			return *task;
	}
	abort(); /* the supervisor is this same program, so a task is missing from the table */
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const void *message)
{
	const struct batch_request *request = message;
	const struct task *task = find_task(request->task);
	struct batch batch = {
		.rig = rig,
		.worker_shm = worker_shm,
		.item_counters = ((struct batch_shm *)worker_shm->service)->items,
		.request = request,
		.task = task,
		.options = message_unpack(task->options_type, request->options),
	};

	large_keep_freed(request->threads);
	rig_enter_scratch(rig, false);
	loaded_files.load_flags = task->load_flags;
	loaded_files.is_for_one = request->probe && request->count == 1;
	prepare_all(&batch);
	rig_enter_scratch(rig, true);
	worker_shm_enter(worker_shm, PHASE_RUN);
	executor_run(&(struct executor){.worker_shm = worker_shm,
					.threads = request->threads,
					.take_turn = take_turn,
					.context = &batch});
	run_lone_items(&batch);

	for (size_t i = 0; i < batch.count; i++)
		fixture_free(batch.items[i].fixture);
	free(batch.items);
	message_free(task->options_type, batch.options);
	findings_clear(&batch.driver_findings);
	programs_evict(rig_get_programs(rig));
	if (loaded_files.is_for_one)
		loaded_files_clear(&loaded_files);
	loaded_files_keep_last(&loaded_files);
}

static void finish(void)
{
	loaded_files_clear(&loaded_files);
}

const struct service batch_service = {
	.request_type = &batch_request_type, .run = serve, .finish = finish};
