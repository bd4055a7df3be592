/* Faults in workers that otherwise run without the layer: those of campaigns and of stress. */
#ifndef SUPERVISOR_FAULT_ENVIRONMENT_H
#define SUPERVISOR_FAULT_ENVIRONMENT_H

#include "testbench/protocol/worker-api.h"
#include "testbench/report/report.h"
#include "testbench/worker/rig.h"

#define INJECTOR_MISSING                                                                           \
	"faults cannot be injected, since the layer did not load; it needs an OpenCL loader that " \
	"honours OPENCL_LAYERS, such as ocl-icd 2.3"

struct injector;

/*
 * In clrig: changes @p settings so that workers load the layer, while the injector lasts. What
 * goes wrong goes into the report, and gives NULL.
 */
struct injector *injector_new(struct rig_settings *settings, struct report *report);
void injector_free(struct injector *injector);

/* In a worker. NULL if the layer is not there. */
const struct worker_api *injector_find_control(const struct rig *rig);

#endif
