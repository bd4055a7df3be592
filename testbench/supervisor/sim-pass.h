/*
 * The simulated pass: before a verb runs its vectors on the chosen device, each runs once on the
 * simulator. The pass has workers of its own, so it works beside any device, and nothing that
 * happens in it counts as a run or is charged to the hang budget.
 *
 * It comes first so that a kernel with a proven error can run last, where a wild write or a hang
 * cannot spoil another vector's verdict. Only findings in kernels are taken from it. Any other
 * failure, the machine's too, just leaves the vector unchecked, which the report lists.
 */
#ifndef SUPERVISOR_SIM_PASS_H
#define SUPERVISOR_SIM_PASS_H

#include "testbench/supervisor/plan.h"

/* A driver that hangs is for the device's runs to judge, so the pass waits no longer for one. */
#define SIM_PASS_DRIVER_SECONDS 10

/* False with --no-sim or no LLVM, which @p report then lists, and if the device is the simulator
 * itself. */
bool sim_pass_is_wanted(const struct rig_settings *settings, struct report *report);

/* The settings of the pass's workers, for a verb that has @p settings. */
struct rig_settings sim_pass_get_settings(const struct rig_settings *settings);

/* Takes what a pass left unchecked, or why it could not start, from its @p own report. */
void sim_pass_report(struct report *own, struct report *report);

/* Sets `simulated` in the items for which @p wants is true, or in all if it is NULL. */
void sim_pass_run(const struct campaign *campaign, const struct plan *plan,
		  bool (*wants)(const struct campaign *campaign, size_t index),
		  struct report *report);

/*
 * Once the device has run it too: moves to @p result those of the simulator's findings that
 * stand. @return what is then left unchecked, or NULL; release it with free()
 */
char *sim_pass_join(struct simulated *simulated, struct result *result);

/* Does that for each item, and lists what is left unchecked. */
void sim_pass_conclude(const struct campaign *campaign, const struct plan *plan,
		       struct report *report);

#endif
