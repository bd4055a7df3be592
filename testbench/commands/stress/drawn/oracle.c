/*
 * A model's process dies with the thread that started it, and the threads of the traffic come and
 * go. So each process has a thread of its own, to which the others hand their requests.
 */
#include "config.h"

#include "testbench/commands/stress/drawn/oracle.h"

#include "util/cores.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_PROCESSES 8

struct question {
	struct vector *vector; /* NULL ends the thread */
	struct findings *findings;
	struct model_error *error;
	int rc;
};

struct model_thread {
	const struct rig_settings *settings;
	const char *scratch;
	pthread_mutex_t lock; /* held from a question to its answer */
	bool is_running;
	pthread_t id;
	sem_t asked, answered;
	struct question question;
};

struct oracle {
	struct model_thread threads[MAX_PROCESSES];
	size_t count;
};

struct oracle *oracle_new(const struct rig_settings *settings, const char *scratch,
			  unsigned int threads)
{
	struct oracle *oracle = xcalloc(1, sizeof(*oracle));

	oracle->count = MIN(MIN(threads, cores_count()), MAX_PROCESSES);
	for (size_t i = 0; i < oracle->count; i++) {
		oracle->threads[i].settings = settings;
		oracle->threads[i].scratch = scratch;
		pthread_mutex_init(&oracle->threads[i].lock, NULL);
		sem_init(&oracle->threads[i].asked, 0, 0);
		sem_init(&oracle->threads[i].answered, 0, 0);
	}
	return oracle;
}

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore) < 0)
		;
}

static void *answer_questions(void *argument)
{
	struct model_thread *thread = argument;
	struct question *question = &thread->question;
	struct model_runner *runner = model_runner_new(thread->settings, thread->scratch);

	for (await(&thread->asked); question->vector; await(&thread->asked)) {
		question->rc = model_set_expectations(runner, question->vector, question->findings,
						      question->error);
		sem_post(&thread->answered);
	}
	model_runner_free(runner);
	return NULL;
}

void oracle_free(struct oracle *oracle)
{
	for (size_t i = 0; oracle && i < oracle->count; i++) {
		struct model_thread *thread = &oracle->threads[i];

		thread->question.vector = NULL;
		sem_post(&thread->asked);
		if (thread->is_running)
			pthread_join(thread->id, NULL);
	}
	free(oracle);
}

static int ask(struct model_thread *thread, struct question question)
{
	pthread_mutex_lock(&thread->lock);

	int cause = thread->is_running
			    ? 0
			    : pthread_create(&thread->id, NULL, answer_questions, thread);

	thread->is_running = !cause;
	if (cause) {
		question.error->trouble = TROUBLE_MACHINE;
		question.rc = FAIL(&question.error->message, "no thread starts for the model: %s",
				   strerror(cause));
	} else {
		thread->question = question;
		sem_post(&thread->asked);
		await(&thread->answered);
		question.rc = thread->question.rc;
	}
	pthread_mutex_unlock(&thread->lock);
	return question.rc;
}

/* At some sizes a region may be empty, which no plain vector can say. */
static bool checks_something(const struct expectation *expectation)
{
	return expectation->values.data &&
	       (!expectation->selected ||
		memchr(expectation->selected, true, expectation->values.count));
}

static void drop_idle_expectations(struct vector *vector)
{
	size_t kept = 0;

	for (size_t i = 0; i < vector->n_expectations; i++) {
		if (checks_something(&vector->expectations[i]))
			vector->expectations[kept++] = vector->expectations[i];
		else
			expectation_clear(&vector->expectations[i]);
	}
	vector->n_expectations = kept;
}

int oracle_complete(struct oracle *oracle, unsigned int thread, struct vector *vector,
		    struct findings *findings, struct model_error *error)
{
	struct question question = {.vector = vector, .findings = findings, .error = error};

	if (!vector->model || ask(&oracle->threads[thread % oracle->count], question) == 0) {
		drop_idle_expectations(vector);
		return 0;
	}

	char *values = vector_describe_variables(vector);

	text_replace(&error->message, "for %s%s%s, %s", vector->name, values ? " with " : "",
		     values ?: "", error->message);
	free(values);
	return -1;
}
