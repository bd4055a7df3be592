#include "config.h"

#include "testbench/commands/verify/worker/callee.h"

#include "testbench/commands/verify/worker/guard-pages.h"
#include "testbench/commands/verify/worker/oracle.h"
#include "testbench/worker/driver-plugin.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Ten times the tries that the contract allows. */
#define TRIES_PER_THREAD 1000

struct request {
	struct question question;
	struct guarded_array arrays[CALL_BUFFERS];
};

/* A signal handler reads this, so it is not the play's. */
static struct {
	struct plugin plugin;
	void *object;
	struct request *requests; /* one for each step; those of init and shutdown stay empty */
	size_t count;
	uint64_t try_limit;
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

static bool prepare(struct play *play, struct findings *findings)
{
	const struct scenario *scenario = &play->scenario;
	unsigned int largest = 0;
	bool known = true;

	rig_enter_scratch(play->rig, true);
	catch_faults(&play->shared->stray);
	driver.requests = xcalloc(play->n_steps, sizeof(*driver.requests));
	driver.count = play->n_steps;
	play->shared->in_reference = scenario->trust_firmware;
	for (size_t i = 1; known && i < play->n_steps - 1; i++) {
		struct step *step = &play->shared->steps[i];
		struct question *question = &driver.requests[i].question;

		oracle_ask(question, scenario->traffic,
			   (struct stimulus_key){scenario->seed, step->thread, step->index});
		step->count = question->shape.count;
		largest = step->count > largest ? step->count : largest;
		if (scenario->trust_firmware)
			known = oracle_consult_firmware(play->rig, question, findings);
		step->odd_firmware = question->odd_firmware;
		worker_shm_tick(play->worker_shm);
	}
	play->shared->in_reference = false;
	/* A driver may cut a request into as many launches as it has elements. */
	driver.try_limit = (uint64_t)(scenario->threads ? scenario->threads : 1) *
			   (TRIES_PER_THREAD + largest);
	return known;
}

static void release(void)
{
	size_t count = driver.count;

	driver.count = 0;
	for (size_t i = 0; i < count; i++) {
		oracle_clear(&driver.requests[i].question);
		for (size_t k = 0; k < CALL_BUFFERS; k++)
			guarded_array_clear(&driver.requests[i].arrays[k]);
	}
	free(driver.requests);
}

static int load(struct play *play, char **error)
{
	return plugin_load(play->library, &driver.plugin, error);
}

static void unload(void)
{
	plugin_unload(&driver.plugin);
}

static void init(struct play *play, struct step *step, struct findings *findings)
{
	struct moment moment = {.step = step};

	worker_shm_enter(play->worker_shm, PHASE_DRIVER_INIT);
	play_enter(&moment, driver.try_limit);
	moment.object = driver.object = driver.plugin.init();
	play_leave(&moment);
	step->answer = driver.object ? ANSWER_RIGHT : ANSWER_CLEAN_ERROR;
	if (driver.object)
		return;
	step->status = -1;
	play_note_sites(driver.plugin.init);
	rig_explain_failed_init(play->rig, findings);
}

static void shut_down(struct play *play, struct step *step, struct findings *findings)
{
	struct moment moment = {.step = step};

	worker_shm_enter(play->worker_shm, PHASE_DRIVER_SHUTDOWN);
	play_enter(&moment, driver.try_limit);
	step->status = driver.plugin.shutdown(driver.object);
	play_leave(&moment);
	step->answer = step->status ? ANSWER_CLEAN_ERROR : ANSWER_RIGHT;
	if (!step->status)
		return;
	play_note_sites(driver.plugin.shutdown);
	findings_add(findings, "wrong-status", BLAME_DRIVER,
		     "shutdown_driver returned %d, expected 0", step->status)
		->hint = xstrdup("return 0 when every release has succeeded");
}

static bool is_lent(const struct request *request, size_t index)
{
	return index != CALL_INPUT2 || !request->question.shape.same_input;
}

static void open_array(struct request *request, unsigned int index, bool follows_own)
{
	const struct question *question = &request->question;
	const struct array *contents = &question->vector->buffers[index].array;
	struct guarded_array *guarded_array = &request->arrays[index];
	struct guarded_array *earlier = &request[-1].arrays[index];

	if (question->shape.same_arrays && follows_own && earlier->size == array_bytes(contents)) {
		*guarded_array = *earlier;
		*earlier = (struct guarded_array){0};
	} else {
		guarded_array_init(guarded_array, index, array_bytes(contents),
				   question->shape.placement);
	}
	guarded_array_open(guarded_array);
	if (contents->data)
		memcpy(guarded_array->data, contents->data, guarded_array->size);
	else
		memset(guarded_array->data, question->poison, guarded_array->size);
}

static int *array_of(const struct request *request, size_t index)
{
	return (int *)request->arrays[is_lent(request, index) ? index : CALL_INPUT1].data;
}

static void call(struct play *play, struct step *step, struct request *request)
{
	const struct vector *vector = request->question.vector;
	struct lent_array loans[CALL_BUFFERS];
	struct moment moment = {.step = step, .loans = loans};
	bool follows_own = step[-1].kind == step->kind && step[-1].thread == step->thread;

	for (unsigned int i = 0; i < CALL_BUFFERS; i++) {
		if (!is_lent(request, i))
			continue;
		open_array(request, i, follows_own);
		loans[moment.n_loans++] = (struct lent_array){
			traffic_array_names[i], array_of(request, i),	   request->arrays[i].size,
			i == CALL_OUTPUT,	GUARDED_ARRAY_LEAST_GUARD, true};
	}
	concurrency_enter(&play->worker_shm->concurrency);
	play_enter(&moment, driver.try_limit);
	step->status = driver.plugin.run(driver.object, step->count, array_of(request, CALL_INPUT1),
					 array_of(request, CALL_INPUT2), vector->call->w1,
					 vector->call->w2, array_of(request, CALL_OUTPUT));
	play_leave(&moment);
	concurrency_leave(&play->worker_shm->concurrency);
}

static void run(struct play *play, struct step *step, struct findings *findings)
{
	struct request *request = &driver.requests[step - play->shared->steps];
	struct outcome_buffer buffers[CALL_BUFFERS] = {0};
	struct outcome outcome = {.failed_step = CLRIG_NONE,
				  .has_data = true,
				  .poison = request->question.poison,
				  .buffers = buffers};

	call(play, step, request);
	outcome.status = step->status;
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		buffers[i].data = array_of(request, i);
		buffers[i].read_only = i != CALL_OUTPUT && is_lent(request, i);
		if (is_lent(request, i))
			buffers[i].overrun = guarded_array_check(&request->arrays[i]);
	}
	step->answer = oracle_judge(&request->question, &outcome, findings);
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		if (is_lent(request, i))
			guarded_array_close(&request->arrays[i]);
	}
	if (findings->count)
		play_note_sites(driver.plugin.run);
	for (size_t i = 0; i < findings->count; i++) {
		char *shape = traffic_describe(&request->question.shape);

		text_append(&findings->items[i].message, ", in a request of %s", shape);
		free(shape);
	}
}

static void take_step(struct play *play, struct step *step, struct findings *findings)
{
	if (step->kind == STEP_INIT)
		init(play, step, findings);
	else if (step->kind == STEP_SHUTDOWN)
		shut_down(play, step, findings);
	else
		run(play, step, findings);
}

const struct callee driver_callee = {prepare, load, take_step, unload, release};
