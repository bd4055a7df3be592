#include "config.h"

#include "testbench/worker/fault-injector.h"

bool fault_injector_is_available(const struct rig *rig)
{
	const struct worker_api *layer = rig_find_layer(rig);

	return layer && layer->clients.faults;
}

struct fault_injector *fault_injector_new(const struct rig *rig, const struct fault_plan *plan)
{
	if (!fault_injector_is_available(rig))
		return NULL;

	struct fault_injector *injector = xcalloc(1, sizeof(*injector));

	injector->layer = rig_find_layer(rig);
	injector->control.has_faults = true;
	injector->control.faults.plan = *plan;
	return injector;
}

void fault_injector_arm(struct fault_injector *injector, bool armed)
{
	if (injector)
		(armed ? injector->layer->arm : injector->layer->disarm)(&injector->control);
}
