#include "config.h"

#include "util/interrupt.h"

#include "util/alloc.h"
#include "util/clock.h"
#include "util/reaper.h"

#include <signal.h>
#include <unistd.h>

#define AWAIT_SECONDS 2
#define NAP_MICROSECONDS 10000

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught;
static _Atomic uint64_t first_caught;

static void remember(int signal)
{
	if (!caught)
		first_caught = clock_now();
	/* A driver may hang in this very process, as under `bench`. */
	if (clock_seconds_since(first_caught) > 2 * TERM_GRACE_SECONDS)
		_exit(128 + signal);
	caught = signal;
	if (signal == SIGTERM)
		reaper_hurry();
}

void interrupt_catch(void)
{
	struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART}, old;

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}
}

int interrupt_signal(void)
{
	return caught;
}

bool interrupt_is_kind(int signal)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signals[i] == signal)
			return true;
	}
	return false;
}

int interrupt_await(int signal)
{
	uint64_t start = clock_now();

	while (!caught && interrupt_is_kind(signal) && clock_seconds_since(start) < AWAIT_SECONDS)
		usleep(NAP_MICROSECONDS);
	return caught;
}

static void do_nothing(int signal)
{
	(void)signal;
}

/* Children would inherit SIG_IGN. */
void interrupt_survive_size_limit(void)
{
	sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
}
