/* The newcomer's driver, which also calls exercise() at the start of each request. */
#define _GNU_SOURCE
#define run_driver plain_run
#include "../replay/driver.c" /* NOLINT(bugprone-suspicious-include) */
#undef run_driver

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

static void exercise(CLObject *cl);

int run_driver(CLObject *cl, unsigned int count, int *a, int *b, int w1, int w2, int *output)
{
	exercise(cl);
	return plain_run(cl, count, a, b, w1, w2, output);
}

/* Runs @p first on a thread of its own, beside @p second on this one. */
static void side_by_side(void *(*first)(void *), void (*second)(void *), void *shared)
{
	pthread_t thread;

	pthread_create(&thread, NULL, first, shared);
	second(shared);
	pthread_join(thread, NULL);
}

struct letter {
	int text;
	atomic_int sent;
};
