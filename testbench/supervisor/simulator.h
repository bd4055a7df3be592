/* clrig's side of the simulator: turning it on in the layer, and saying what it did. */
#ifndef SUPERVISOR_SIMULATOR_H
#define SUPERVISOR_SIMULATOR_H

#include "testbench/protocol/control-block.h"
#include "testbench/report/report.h"
#include "testbench/worker/rig-settings.h"

/* Why this clrig can simulate no kernel; NULL if it can. */
const char *simulator_find_obstacle(void);

bool simulator_has_debugger(void);

/* With --device sim, kernels then run in this very process, and trap at an error. */
bool simulator_is_debugged(const struct rig_settings *settings);

/* The settings of the command line, with the timeout. */
struct sim_settings simulator_get_settings(const struct rig_settings *settings, bool for_program);

/* Starts the layer's client: for every launch with --device sim, and otherwise on request. */
void simulator_enable(struct layer_clients *clients, const struct rig_settings *settings,
		      bool for_program);

/*
 * Adds what the processes that wrote the folder of journals counted and reached, and lists what
 * they left out. @p kernel_file is where their kernels are looked for first, or NULL.
 */
void simulator_collect(const char *journals, const char *kernel_file, struct sim_counts *counts,
		       struct report *report);

/* Adds to the "simulator" section the @p counts of another report's, unless that is NULL. */
void simulator_add_section(json_t *counts, struct report *report);

/* Once for a report: the "simulator" section, and what was only sampled. */
void simulator_report(const struct sim_counts *counts, struct report *report);

#endif
