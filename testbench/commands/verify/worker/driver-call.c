#include "config.h"

#include "testbench/commands/verify/worker/driver-call.h"

#include "testbench/commands/verify/worker/guard-pages.h"
#include "testbench/commands/verify/worker/oracle.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct request {
	struct expected_call expected_call;
	struct guarded_array arrays[CALL_BUFFERS];
};

/* A signal handler reads this. */
static struct {
	const struct step *steps;
	struct request *requests; /* one for each step; those of init and shutdown stay empty */
	size_t count;

	struct stray_access *stray;
	struct sigaction former_action;
} driver;

static void note_stray_access(const unsigned char *address)
{
	for (size_t i = 0; i < driver.count * CALL_BUFFERS; i++) {
		const struct guarded_array *guarded_array =
			&driver.requests[i / CALL_BUFFERS].arrays[i % CALL_BUFFERS];

		if ((uintptr_t)address - (uintptr_t)guarded_array->mapping <
		    guarded_array->mapping_size)
			*driver.stray = (struct stray_access){
				true, !guarded_array->open, guarded_array->which,
				(unsigned int)(guarded_array->size / sizeof(int)),
				address - guarded_array->data};
	}
}

/* The access is made again on return, and then goes to whoever had the signal before. */
static void on_fault(int signal, siginfo_t *info, void *context)
{
	(void)context;
	sigaction(signal, &driver.former_action, NULL);
	if (info->si_code > 0)
		note_stray_access(info->si_addr);
	else
		raise(signal);
}

static void catch_faults(struct stray_access *stray)
{
	struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};

	if (!driver.stray)
		sigaction(SIGSEGV, &action, &driver.former_action);
	driver.stray = stray;
}

bool driver_calls_prepare(struct rig *rig, struct worker_shm *worker_shm,
			  const struct scenario *scenario, struct findings *findings)
{
	struct scenario_shm *shared = (struct scenario_shm *)worker_shm->service;
	size_t n_steps = scenario_list_steps(scenario, NULL);
	bool known = true;

	rig_enter_scratch(rig, true);
	catch_faults(&shared->stray);
	driver.requests = xcalloc(n_steps, sizeof(*driver.requests));
	driver.count = n_steps;
	driver.steps = shared->steps;
	shared->in_reference = scenario->trust_firmware;
	for (size_t i = 1; known && i < n_steps - 1; i++) {
		struct step *step = &shared->steps[i];
		struct expected_call *expected_call = &driver.requests[i].expected_call;

		oracle_predict(expected_call, scenario->traffic,
			       (struct stimulus_key){scenario->seed, step->thread, step->index});
		step->count = expected_call->shape.count;

		if (scenario->trust_firmware)
			known = oracle_consult_firmware(rig, expected_call, findings);
		step->odd_firmware = expected_call->odd_firmware;
		worker_shm_tick(worker_shm);
	}
	shared->in_reference = false;
	return known;
}

void driver_calls_clear(void)
{
	size_t count = driver.count;

	driver.count = 0;
	for (size_t i = 0; i < count; i++) {
		oracle_clear(&driver.requests[i].expected_call);
		for (size_t k = 0; k < CALL_BUFFERS; k++)
			guarded_array_clear(&driver.requests[i].arrays[k]);
	}
	free(driver.requests);
}

static bool is_passed(const struct request *request, size_t index)
{
	return index != CALL_INPUT2 || !request->expected_call.shape.same_input;
}

static void open_array(struct request *request, unsigned int index, bool follows_own)
{
	const struct expected_call *expected_call = &request->expected_call;
	const struct array *contents = &expected_call->vector->buffers[index].array;
	struct guarded_array *guarded_array = &request->arrays[index];
	struct guarded_array *earlier = &request[-1].arrays[index];

	if (expected_call->shape.same_arrays && follows_own &&
	    earlier->size == array_bytes(contents)) {
		*guarded_array = *earlier;
		*earlier = (struct guarded_array){0};
	} else {
		guarded_array_init(guarded_array, index, array_bytes(contents),
				   expected_call->shape.placement);
	}
	guarded_array_open(guarded_array);
	if (contents->data)
		memcpy(guarded_array->data, contents->data, guarded_array->size);
	else
		memset(guarded_array->data, expected_call->poison, guarded_array->size);
}

static int *array_of(const struct request *request, size_t index)
{
	return (int *)request->arrays[is_passed(request, index) ? index : CALL_INPUT1].data;
}

size_t driver_call_open(size_t index, struct caller_array arrays[CALL_BUFFERS])
{
	struct request *request = &driver.requests[index];
	const struct step *step = &driver.steps[index];
	bool follows_own = step[-1].kind == step->kind && step[-1].thread == step->thread;
	size_t count = 0;

	for (unsigned int i = 0; i < CALL_BUFFERS; i++) {
		if (!is_passed(request, i))
			continue;
		open_array(request, i, follows_own);
		arrays[count++] = (struct caller_array){
			traffic_array_names[i], array_of(request, i),	   request->arrays[i].size,
			i == CALL_OUTPUT,	GUARDED_ARRAY_LEAST_GUARD, true};
	}
	return count;
}

int driver_call_make(const struct plugin *plugin, size_t index)
{
	const struct request *request = &driver.requests[index];
	const struct vector_call *call = request->expected_call.vector->call;

	return plugin_call_driver(plugin, request->expected_call.shape.count,
				  array_of(request, CALL_INPUT1), array_of(request, CALL_INPUT2),
				  call->w1, call->w2, array_of(request, CALL_OUTPUT));
}

enum answer driver_call_judge(size_t index, int status, struct findings *findings)
{
	struct request *request = &driver.requests[index];
	struct outcome_buffer buffers[CALL_BUFFERS] = {0};
	struct outcome outcome = {.status = status,
				  .failed_step = CLRIG_NONE,
				  .has_data = true,
				  .poison = request->expected_call.poison,
				  .buffers = buffers};

	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		buffers[i].data = array_of(request, i);
		buffers[i].read_only = i != CALL_OUTPUT && is_passed(request, i);
		if (is_passed(request, i))
			buffers[i].overrun = guarded_array_check(&request->arrays[i]);
	}

	enum answer answer = oracle_judge(&request->expected_call, &outcome, findings);

	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		if (is_passed(request, i))
			guarded_array_close(&request->arrays[i]);
	}

	for (size_t i = 0; i < findings->count; i++) {
		char *shape = traffic_describe(&request->expected_call.shape);

		text_append(&findings->items[i].message, ", in a request of %s", shape);
		free(shape);
	}
	return answer;
}
