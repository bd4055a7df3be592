/* Inside a worker: having the layer inject faults, for a vector's `faults` and for --fault-rate. */
#ifndef WORKER_FAULT_INJECTOR_H
#define WORKER_FAULT_INJECTOR_H

#include "testbench/protocol/worker-api.h"
#include "testbench/worker/rig.h"

#define FAULT_INJECTOR_MISSING                                                                     \
	"faults cannot be injected, since the layer did not load; it needs an OpenCL loader that " \
	"honours OPENCL_LAYERS, such as ocl-icd 2.3"

struct fault_injector {
	const struct worker_api *layer;
	struct run_control control; /* its `faults` count what has matched and fired */
};

/* Whether the worker is under the layer, as `injects_faults` in its settings asks. */
bool fault_injector_is_available(const struct rig *rig);

/* @return NULL unless it is available. Release it with free(). */
struct fault_injector *fault_injector_new(const struct rig *rig, const struct fault_plan *plan);

/* While no request is in flight. NULL is harmless. */
void fault_injector_arm(struct fault_injector *injector, bool armed);

#endif
