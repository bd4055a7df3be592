/*
 * The search: before the traffic, each drawn vector's requests run on the simulator, on one thread
 * and steered by what they do there (drawn/steering.h). The traffic then goes round those requests
 * on the device.
 *
 * An error in a kernel is shrunk and saved at once. Any other failure, such as a value that differs
 * from the model's, may come of the simulator's rounding, so it counts only if the device fails
 * too.
 */
#ifndef STRESS_SEARCH_H
#define STRESS_SEARCH_H

#include "testbench/commands/stress/probe.h"

/* @p on_device is the run's prober. @return the seconds of --duration that it was given */
double search_run(struct source_list *source_list, struct prober *on_device);

#endif
