#include "config.h"

#include "testbench/commands/stress/random-faults.h"

#include <stdlib.h>

bool sabotage_init(struct sabotage *sabotage, const struct rig *rig, double rate, uint64_t seed)
{
	*sabotage = (struct sabotage){.control = rate > 0 ? injector_find_control(rig) : NULL};
	if (!sabotage->control)
		return rate == 0;
	sabotage->sheet = xcalloc(1, sizeof(*sabotage->sheet));
	sabotage->sheet->plan.rate = rate;
	sabotage->sheet->plan.seed = seed;
	return true;
}

void sabotage_clear(struct sabotage *sabotage)
{
	free(sabotage->sheet);
}

void sabotage_arm(const struct sabotage *sabotage, bool armed)
{
	if (sabotage->control)
		sabotage->control->arm(armed ? sabotage->sheet : NULL);
}

/* A driver may serve requests together, so a fault on any thread may rightly fail this one. */
static void judge(const struct feed *feed, struct response *response)
{
	const struct vector *vector = feed->fixture ? fixture_get_vector(feed->fixture) : NULL;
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

void sabotage_request(const struct sabotage *sabotage, const struct feed *feed,
		      const struct feed_context *context, struct stimulus_key key,
		      struct response *response)
{
	uint64_t before = sabotage->sheet ? sabotage->sheet->firings : 0;

	feed_request(feed, context, key, response);
	if (!sabotage->sheet || sabotage->sheet->firings == before)
		return;
	TALLY_SET(context->tally->faults, sabotage->sheet->firings);
	judge(feed, response);
}
