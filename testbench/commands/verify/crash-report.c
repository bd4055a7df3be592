#include "config.h"

#include "testbench/commands/verify/crash-report.h"

#include "testbench/commands/verify/driver-requests.h"
#include "testbench/commands/verify/sanitizer.h"

#include <stdlib.h>

static void explain_stray_access(const struct stray_access *stray, struct finding *finding)
{
	const char *name = traffic_array_names[stray->array % CALL_BUFFERS];
	int64_t index = stray->offset / (int64_t)sizeof(int);

	if (stray->after_return && index >= 0 && index < stray->count) {
		finding_set_rule(finding, RULE_USE_AFTER_RETURN);
		text_replace(&finding->message, "%s[%jd] was touched after run_driver had returned",
			     name, (intmax_t)index);
		text_replace(
			&finding->hint,
			"wait for every command that uses the caller's arrays, on error paths too, and keep no pointer to them");
		return;
	}
	finding_set_rule(finding, RULE_OVERRUN);
	text_replace(&finding->message, "%s[%jd] was touched, but the array has %u element%s", name,
		     (intmax_t)index, stray->count, text_plural(stray->count));
	text_replace(
		&finding->hint,
		"each array has exactly buffer_size ints: round up the global size, not the transfers");
}

/* Names the request that was under way, if there was only one. */
static void add_request(const struct scenario *scenario, const struct run_result *run_result,
			struct finding *finding)
{
	const struct step *pending = NULL;
	size_t count = 0;

	for (size_t i = 0; i < run_result->n_steps; i++) {
		if (run_result->steps[i].answer == ANSWER_PENDING && run_result->steps[i].count) {
			pending = &run_result->steps[i];
			count++;
		}
	}
	if (count != 1)
		return;

	struct shape shape = traffic_get_shape(
		scenario->traffic,
		(struct stimulus_key){scenario->seed, pending->thread, pending->index});
	char *text = traffic_describe(&shape);

	text_append(&finding->message, ", in a request of %s", text);
	free(text);
}

void crash_report_add(const struct crash_context *crash, const struct scenario *scenario,
		      struct run_result *run_result)
{
	const struct scenario_shm *shared =
		(const struct scenario_shm *)worker_get_shm(crash->worker)->service;
	struct ending ending = run_result->ending;

	if (ending.phase == PHASE_PREPARE)
		ending.phase = PHASE_RUN;

	struct finding *finding =
		worker_explain(crash->worker, ending, BLAME_DRIVER, &run_result->symptoms);

	if (shared->in_reference) {
		text_append(&finding->message, " while clrig's own driver ran the firmware alone");
		finding->blame = BLAME_FIRMWARE;
		return;
	}
	watch_explain(crash->watch, run_result->pid, finding);

	enum sanitizer_verdict verdict =
		sanitizer_explain(crash->scratch, run_result->pid, crash->library, finding);

	hang_explain(ending.hang, crash->spin_seconds, finding);
	if (shared->stray.happened)
		explain_stray_access(&shared->stray, finding);
	else
		add_request(scenario, run_result, finding);
	/* That is a cause in itself, whatever rules were broken beside it. */
	if (verdict == SANITIZER_IN_LIBRARY)
		*PUSH(run_result->violations.items, run_result->violations.count) =
			run_result->symptoms.items[--run_result->symptoms.count];
}
