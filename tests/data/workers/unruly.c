/*
 * A driver and a harness that compute on the host, and are right until they do $DEED in $PLACE:
 * load, init, run, shutdown or unload. In `run` that is for requests of 7 elements, or with the
 * index 7.
 */
#define _GNU_SOURCE

#include <driver.h>
#include <harness.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define ODD 7

static int is(const char *variable, const char *value)
{
	const char *actual = getenv(variable);

	return actual && strcmp(actual, value) == 0;
}

/* Leaves the worker's id in $PID_FILE for the test to signal it. */
static void await_signal(void)
{
	FILE *file = fopen(getenv("PID_FILE"), "a");

	fprintf(file, "%d\n", getpid());
	fclose(file);
	for (;;)
		pause();
}

static void misbehave(const char *place)
{
	if (!is("PLACE", place))
		return;
	if (is("DEED", "pthread_exit"))
		pthread_exit(NULL);
	if (is("DEED", "cancel"))
		pthread_cancel(pthread_self());
	if (is("DEED", "syscall"))
		syscall(SYS_exit, 0);
	if (is("DEED", "run") && system(getenv("COMMAND")) != 0)
		abort();
	if (is("DEED", "fork") && fork() > 0)
		wait(NULL);
	if (is("DEED", "term"))
		raise(SIGTERM);
	if (is("DEED", "kill"))
		kill(getpid(), SIGKILL);
	if (is("DEED", "wait"))
		await_signal();
}

__attribute__((constructor)) static void load(void)
{
	misbehave("load");
}

__attribute__((destructor)) static void unload(void)
{
	misbehave("unload");
}

/* Held across the deed, so that the other callers are left waiting. */
static void serve(int is_odd)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (is_odd)
		misbehave("run");
	pthread_mutex_unlock(&lock);
}

CLObject *init_driver(void)
{
	static CLObject object;

	misbehave("init");
	return &object;
}

int run_driver(CLObject *cl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	(void)cl;
	serve(count == ODD);
	for (unsigned int i = 0; i < count; i++)
		output[i] = (int)((unsigned int)w1 * input1[i] * input1[i] +
				  (unsigned int)w2 * input2[i] * input2[i]);
	return 0;
}

int shutdown_driver(CLObject *cl)
{
	(void)cl;
	misbehave("shutdown");
	return 0;
}

int clrig_harness_setup(void **state)
{
	*state = init_driver();
	return 0;
}

enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t why_size)
{
	(void)state, (void)seed, (void)thread, (void)why, (void)why_size;
	serve(index == ODD);
	return CLRIG_ANSWER_RIGHT;
}

int clrig_harness_teardown(void *state)
{
	return shutdown_driver(state);
}
