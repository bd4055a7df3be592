#include "config.h"

#include "testbench/commands/stress/random-faults.h"

/* A driver may serve requests together, so a fault on any thread may rightly fail this one. */
static void judge(const struct request_source *request_source, struct response *response)
{
	const struct vector *vector =
		request_source->fixture ? fixture_get_vector(request_source->fixture) : NULL;
	bool missed_error =
		vector && (vector->status || vector->any_failure) && response->status == STATUS_OK;
	struct findings *findings = &response->findings;

	if (!missed_error && findings->count == 1 && findings->items->rule == RULE_WRONG_STATUS) {
		response->faulted = true;
		findings_clear(findings);
	}
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];

		if (finding->rule == RULE_WRONG_OUTPUT || finding->rule == RULE_UNWRITTEN_OUTPUT) {
			finding_set_rule(finding, RULE_FALSE_SUCCESS);
			text_append(&finding->message, ", while an OpenCL call was made to fail");
		}
	}
}

void random_faults_request(const struct fault_injector *injector,
			   const struct request_source *request_source,
			   const struct request_source_context *context, struct stimulus_key key,
			   struct response *response)
{
	uint64_t before = injector ? injector->control.faults.firings : 0;

	request_source_request(request_source, context, key, response);
	if (!injector || injector->control.faults.firings == before)
		return;
	COUNTER_SET(context->counters->faults, injector->control.faults.firings);
	judge(request_source, response);
}
