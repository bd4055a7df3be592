#include "config.h"

#include "testbench/commands/stress/random-faults.h"

#include <stdlib.h>

bool random_faults_init(struct random_faults *random_faults, const struct rig *rig, double rate,
			uint64_t seed)
{
	*random_faults =
		(struct random_faults){.layer = rate > 0 ? injector_find_control(rig) : NULL};
	if (!random_faults->layer)
		return rate == 0;
	random_faults->control = xcalloc(1, sizeof(*random_faults->control));
	random_faults->control->has_faults = true;
	random_faults->control->faults.plan.rate = rate;
	random_faults->control->faults.plan.seed = seed;
	return true;
}

void random_faults_clear(struct random_faults *random_faults)
{
	free(random_faults->control);
}

void random_faults_arm(const struct random_faults *random_faults, bool armed)
{
	if (random_faults->layer)
		(armed ? random_faults->layer->arm
		       : random_faults->layer->disarm)(random_faults->control);
}

/* A driver may serve requests together, so a fault on any thread may rightly fail this one. */
static void judge(const struct request_source *request_source, struct response *response)
{
	const struct vector *vector =
		request_source->fixture ? fixture_get_vector(request_source->fixture) : NULL;
	bool missed_error =
		vector && (vector->status || vector->any_failure) && response->status == STATUS_OK;
	struct findings *findings = &response->findings;

	if (!missed_error && findings->count == 1 && finding_is(findings->items, "wrong-status")) {
		response->faulted = true;
		findings_clear(findings);
	}
	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];

		if (finding_is(finding, "wrong-output") ||
		    finding_is(finding, "unwritten-output")) {
			text_replace(&finding->kind, "false-success");
			text_append(&finding->message, ", while an OpenCL call was made to fail");
		}
	}
}

void random_faults_request(const struct random_faults *random_faults,
			   const struct request_source *request_source,
			   const struct request_source_context *context, struct stimulus_key key,
			   struct response *response)
{
	uint64_t before = random_faults->control ? random_faults->control->faults.firings : 0;

	request_source_request(request_source, context, key, response);
	if (!random_faults->control || random_faults->control->faults.firings == before)
		return;
	TALLY_SET(context->tally->faults, random_faults->control->faults.firings);
	judge(request_source, response);
}
