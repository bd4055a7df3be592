/* A harness around a library that doubles numbers. Each macro plants a defect. */
#include <harness.h>

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t twice(uint64_t number)
{
#ifdef SHARED_OPERAND
	static _Atomic uint64_t operand;

	operand = number;
	usleep(500);
	number = operand;
#endif
	return 2 * number;
}

int clrig_harness_setup(void **state)
{
	*state = malloc(1);
	return 0;
}

enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t why_size)
{
	uint64_t number = seed + thread * 1000 + index;

	if (thread == 2 && index == 5) {
#if defined(ANSWER)
		snprintf(why, why_size, "as planted");
		return ANSWER;
#elif defined(CRASH)
		abort();
#elif defined(INTERRUPT)
		kill(getppid(), SIGTERM);
#endif
	}
	if (state && twice(number) == number + number)
		return CLRIG_ANSWER_RIGHT;
	snprintf(why, why_size, "twice(%ju) is wrong", (uintmax_t)number);
	return CLRIG_ANSWER_WRONG;
}

int clrig_harness_teardown(void *state)
{
	free(state);
	return 0;
}
