#include "config.h"

#include "testbench/worker/stall.h"

#include "util/text.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NAP_MICROSECONDS 50000
#define MAX_NAMED 5

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stall_watch watches = {.next = &watches, .previous = &watches}; /* oldest first */
static bool has_thread;
static _Thread_local atomic_bool *own_flag;

/* The first few distinct steps. */
struct steps {
	char *labels[MAX_NAMED];
	size_t count;
};

static void add_step(struct steps *steps, const struct vector *vector, size_t step)
{
	if (steps->count == MAX_NAMED)
		return;

	char *label = vector_step_label(vector, step);
	bool is_new = true;

	text_append(&label, " of %s", vector->name);
	for (size_t i = 0; i < steps->count; i++)
		is_new &= !text_equal(steps->labels[i], label);
	if (is_new)
		steps->labels[steps->count++] = label;
	else
		free(label);
}

static void clear_steps(struct steps *steps)
{
	while (steps->count)
		free(steps->labels[--steps->count]);
}

/* Steps that only wait for their turn are named if the device is at none. */
static char *describe(void)
{
	struct steps running = {0}, waiting = {0};
	char *text = NULL;

	pthread_mutex_lock(&lock);
	for (const struct stall_watch *watch = watches.next; watch != &watches;
	     watch = watch->next) {
		bool is_running = false;
		/* The query would count as one of the calls that a fault waits for. */
		size_t step = watch->vector->faults ? CLRIG_NONE
						    : clrig_run_find_step(watch->run, &is_running);

		if (step == CLRIG_NONE && watch->vector->n_steps == 1)
			step = 0;
		if (step != CLRIG_NONE)
			add_step(is_running ? &running : &waiting, watch->vector, step);
		if (watch->is_running && is_running)
			*watch->is_running = true;
	}
	pthread_mutex_unlock(&lock);

	const struct steps *named = running.count ? &running : &waiting;

	for (size_t i = 0; i < named->count; i++)
		text_append(&text, "%s%s", i ? ", " : " in ", named->labels[i]);
	clear_steps(&running);
	clear_steps(&waiting);
	return text;
}

static void *keep_watch(void *context)
{
	struct worker_shm *worker_shm = context;

	for (;;) {
		uint64_t progress = worker_shm->progress;

		usleep(NAP_MICROSECONDS);

		char *text = worker_shm->progress == progress ? describe() : NULL;

		snprintf(worker_shm->stuck, sizeof(worker_shm->stuck), "%s", text ? text : "");
		free(text);
	}
	return NULL;
}

void stall_begin(struct stall_watch *watch, struct worker_shm *worker_shm,
		 const struct vector *vector, struct clrig_run *run)
{
	pthread_t thread;

	pthread_mutex_lock(&lock);
	*watch = (struct stall_watch){&watches, watches.previous, vector, run, own_flag};
	watches.previous = watch->previous->next = watch;
	if (!has_thread && pthread_create(&thread, NULL, keep_watch, worker_shm) == 0)
		has_thread = pthread_detach(thread) == 0;
	pthread_mutex_unlock(&lock);
}

void stall_end(struct stall_watch *watch)
{
	pthread_mutex_lock(&lock);
	watch->previous->next = watch->next;
	watch->next->previous = watch->previous;
	pthread_mutex_unlock(&lock);
}

void stall_set_flag(atomic_bool *is_running)
{
	own_flag = is_running;
}
