/*
 * A harness around a three-call driver and, with -DPROGRAM, a self-checking program around that.
 * The program exits with 3 when the driver says that it failed, and with 1 on wrong data.
 */
#include <driver.h>
#include <harness.h>

#include <stdio.h>

#define COUNT 8

int clrig_harness_setup(void **state)
{
	*state = init_driver();
	return *state ? 0 : -1;
}

enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t why_size)
{
	int a[COUNT], b[COUNT], output[COUNT];

	for (int i = 0; i < COUNT; i++) {
		a[i] = (int)((seed + thread + index) % 1000) + i;
		b[i] = a[i] + 1;
	}
	if (run_driver(state, COUNT, a, b, 2, 3, output) != 0)
		return CLRIG_ANSWER_CLEAN_ERROR;
	for (int i = 0; i < COUNT; i++) {
		if (output[i] != 2 * a[i] * a[i] + 3 * b[i] * b[i]) {
			snprintf(why, why_size, "element %d is wrong", i);
			return CLRIG_ANSWER_WRONG;
		}
	}
	return CLRIG_ANSWER_RIGHT;
}

int clrig_harness_teardown(void *state)
{
	return shutdown_driver(state);
}

#ifdef PROGRAM
int main(void)
{
	char why[64] = "";
	void *state;

	if (clrig_harness_setup(&state) != 0)
		return 3;

	enum clrig_answer answer = clrig_harness_request(state, 1, 0, 0, why, sizeof(why));

	clrig_harness_teardown(state);
	puts(why);
	return answer == CLRIG_ANSWER_RIGHT ? 0 : answer == CLRIG_ANSWER_CLEAN_ERROR ? 3 : 1;
}
#endif
