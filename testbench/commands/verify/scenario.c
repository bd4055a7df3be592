#include "config.h"

#include "testbench/commands/verify/scenario.h"

#include <stdlib.h>

static size_t list(struct step *steps, size_t at, struct step first, unsigned int count)
{
	for (unsigned int i = 0; steps && i < count; i++) {
		steps[at + i] = first;
		steps[at + i].index += i;
	}
	return at + count;
}

size_t scenario_list_steps(const struct scenario *scenario, struct step *steps)
{
	/* The lone requests get a thread number of their own, and so values of their own. */
	struct step before = {.kind = STEP_BEFORE, .thread = scenario->threads};
	struct step after = {
		.kind = STEP_AFTER, .thread = scenario->threads, .index = scenario->before};
	struct step request = {.kind = STEP_REQUEST, .index = scenario->first};
	size_t count = list(steps, 0, (struct step){.kind = STEP_INIT}, 1);

	count = list(steps, count, before, scenario->before);
	for (; request.thread < scenario->threads; request.thread++)
		count = list(steps, count, request, scenario->requests);
	count = list(steps, count, after, scenario->after);
	return list(steps, count, (struct step){.kind = STEP_SHUTDOWN}, 1);
}

size_t run_result_count_requests(const struct run_result *run_result)
{
	size_t count = 0;

	for (size_t i = 1; i + 1 < run_result->n_steps; i++)
		count += run_result->steps[i].answer > ANSWER_PENDING;
	return count;
}

bool run_result_is_right(const struct run_result *run_result)
{
	for (size_t i = 0; i < run_result->n_steps; i++) {
		if (run_result->steps[i].answer != ANSWER_RIGHT)
			return false;
	}
	return !findings_have_error(&run_result->symptoms);
}

bool run_result_is_clean(const struct run_result *run_result)
{
	return run_result_is_right(run_result) && !findings_have_error(&run_result->violations) &&
	       !findings_have_error(&run_result->failures);
}

void run_result_clear(struct run_result *run_result)
{
	free(run_result->steps);
	findings_clear(&run_result->violations);
	findings_clear(&run_result->symptoms);
	findings_clear(&run_result->failures);
	findings_clear(&run_result->evidence);
	findings_clear(&run_result->cleared);
	*run_result = (struct run_result){0};
}
